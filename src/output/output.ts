import fs from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { shorten } from '../base/words.js';

const LONGEST_LINE = 1024 * 1024;
const LONGEST_RAW = 50;

/* eslint-disable no-control-regex -- these are what is taken out */
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\ufeff]/g;
const COLOUR = /\x1b\[[\d;]*m/g;
/* eslint-enable no-control-regex */

function clean(text: string): string {
  // Nearly all control characters are colour, which is much quicker to take out by itself.
  const plain = text.includes('\x1b') ? text.replace(COLOUR, '') : text;
  if (plain.search(CONTROL) === -1) return plain.normalize('NFC');
  return stripVTControlCharacters(plain)
    .replace(/\r+\n?/g, '\n')
    .replace(CONTROL, '')
    .normalize('NFC');
}

/** A short copy of a piece of output. A mere slice would keep the whole block alive. */
export const detach = (text: string, length = 400): string => Buffer.from(shorten(text, length)).toString();

/** What a command printed, without colour or control characters. It is read anew each time, in little memory. */
export class Output {
  constructor(private readonly read: () => Iterable<string>) {}

  /** Runs of whole lines, each ending in a line feed. */
  *blocks(): Generator<string> {
    let rest = '';
    for (const chunk of this.read()) {
      const end = chunk.lastIndexOf('\n') + 1;
      if (end > 0) yield clean(rest + chunk.slice(0, end));
      rest = end > 0 ? chunk.slice(end) : rest + chunk;
      if (rest.length < LONGEST_LINE) continue;
      yield `${clean(rest)}\n`;
      rest = '';
    }
    if (rest) yield `${clean(rest)}\n`;
  }

  /** Each block after the whole lines that hold the `length` characters before it, so that no edge hides a match. */
  private *overlapping(length: number): Generator<string> {
    let text = '';
    for (const block of this.blocks()) {
      text += block;
      yield text;
      if (text.length > length) text = text.slice(text.lastIndexOf('\n', text.length - length - 1) + 1);
    }
  }

  *lines(): Generator<string> {
    for (const block of this.blocks()) yield* linesIn(block);
  }

  *linesWith(text: string): Generator<string> {
    for (const block of this.blocks()) yield* linesHolding(block, text);
  }

  /** Whether a multi-line pattern matches anywhere. */
  has(pattern: RegExp): boolean {
    for (const block of this.blocks()) if (block.search(pattern) !== -1) return true;
    return false;
  }

  /** Whether one of some short texts was printed, colour and all. This is much quicker than `has`. */
  hasRaw(texts: string[]): boolean {
    let edge = '';
    for (const chunk of this.read()) {
      const across = edge + chunk.slice(0, LONGEST_RAW);
      if (texts.some((text) => chunk.includes(text) || across.includes(text))) return true;
      edge = chunk.length < LONGEST_RAW ? across.slice(-LONGEST_RAW) : chunk.slice(-LONGEST_RAW);
    }
    return false;
  }

  includes(text: string): boolean {
    for (const block of this.overlapping(text.length)) if (block.includes(text)) return true;
    return false;
  }

  /** All of it at once, for formats that are one document and may be one line. */
  text(): string {
    return clean([...this.read()].join(''));
  }
}

export const linesIn = (block: string): string[] => block.slice(0, -1).split('\n');

function* linesHolding(text: string, part: string): Generator<string> {
  for (let at = text.indexOf(part); at !== -1;) {
    const end = text.indexOf('\n', at);
    yield text.slice(text.lastIndexOf('\n', at) + 1, end === -1 ? undefined : end);
    at = end === -1 ? -1 : text.indexOf(part, end + 1);
  }
}

// The block in hand outlives each minor collection, and V8 grows its heap by what does, so it is small.
const buffer = Buffer.allocUnsafe(8 * 1024);

export function outputOf(file: string): Output {
  return new Output(function* () {
    const decoder = new StringDecoder();
    const fd = fs.openSync(file, 'r');
    try {
      for (let length; (length = fs.readSync(fd, buffer)) > 0;) yield decoder.write(buffer.subarray(0, length));
      yield decoder.end();
    } finally {
      fs.closeSync(fd);
    }
  });
}

const WHOLE = 14;
const TAIL = 6;
const AFTER = 3;
const MOST_FOCUSED = 4;

/** The lines worth showing: all of a short output, or else those of interest, what follows them, and the end. */
export function excerpt(output: Output, ofInterest: string[] = [], tailLength = TAIL): string {
  const wanted = new Set(ofInterest.slice(0, MOST_FOCUSED).map((line) => line.trim().slice(0, 200)));
  const most = Math.max(WHOLE, tailLength);
  const found: string[] = [];
  let last = '';
  let beforeLast = '';
  for (const block of output.blocks()) {
    for (const line of wanted) {
      const at = block.indexOf(line);
      if (at === -1) continue;
      const from = block.lastIndexOf('\n', at) + 1;
      const lines = block.slice(from).split('\n', 1 + AFTER);
      found.push(...lines.filter((one) => one.trim() && !found.includes(one)).map((one) => detach(one)));
      wanted.delete(line);
    }
    [beforeLast, last] = [last, block];
  }
  const end = (beforeLast + last).split('\n').filter((line) => line.trim());
  const kept = end.slice(end.length <= most ? 0 : -tailLength).map((line) => detach(line));
  const above = found.filter((line) => !kept.includes(line));
  return [...above, ...(end.length > kept.length ? ['…'] : []), ...kept].join('\n');
}
