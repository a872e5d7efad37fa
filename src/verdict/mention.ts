import path from 'node:path';
import { markOf } from './formats/text.js';
import { detach, linesHolding, type Output } from './output.js';

/** The files that a trial broke, which a gate may well quote. */
export interface Broken {
  paths: string[];
  /** Their text, before and after. */
  texts(): string[];
}

const WORD = /[\p{L}\p{N}_/-]/u;
/** This much of a source line around the label, and the output is taken to quote it. */
const QUOTED_CONTEXT = 8;
const MOST_SOURCE_LINES = 200;
/** A numbered line of source, as test runners and compilers show around an error. */
const CODE_FRAME = /^[ >❯]*\d+ *[|│]/;
const ESLINT_LINE = /^\s*\d+:\d+\s+(warning|error)\s/;

function* wholeWords(line: string, label: string): Generator<number> {
  for (let at = line.indexOf(label); at !== -1; at = line.indexOf(label, at + 1)) {
    if (!WORD.test(line[at - 1] ?? '') && !WORD.test(line[at + label.length] ?? '')) yield at;
  }
}

export function holdsWord(output: Output, label: string): boolean {
  for (const line of output.linesWith(label)) if (!wholeWords(line, label).next().done) return true;
  return false;
}

/** Whether the label at `at` in an output line is there because the line repeats `source`. */
function repeats(line: string, at: number, label: string, source: string): boolean {
  for (let own = source.indexOf(label); own !== -1; own = source.indexOf(label, own + 1)) {
    let [left, right] = [0, label.length];
    while (left < own && source[own - left - 1] === line[at - left - 1]) left++;
    while (own + right < source.length && source[own + right] === line[at + right]) right++;
    if (left + right === source.length || left + right - label.length >= QUOTED_CONTEXT) return true;
  }
  return false;
}

function quoteTest(label: string, broken: Broken): (line: string, at: number) => boolean {
  const names = broken.paths.flatMap((file) => [file, path.basename(file)]).filter((name) => name.includes(label));
  const lines = new Set<string>();
  for (const text of broken.texts()) {
    for (const line of linesHolding(text, label)) if (lines.size < MOST_SOURCE_LINES) lines.add(line.trim());
  }
  // "'no-eval' is not defined" quotes the file too, if only a word of it.
  const inQuotes = (line: string, at: number) => /['"`‘“]/.test(line[at - 1] ?? '') && lines.size > 0;
  return (line, at) => inQuotes(line, at) || [...names, ...lines].some((source) => repeats(line, at, label, source));
}

/** A warning does not fail ESLint, so it proves nothing where something else turned the gate red. */
function warningsAreIdle(output: Output, red: boolean): boolean {
  return output.has(/^ *\d+:\d+ +error /m) || (red && !output.includes('too many warnings'));
}

/** The first unmarked line that names a label, by the trial's output alone. */
export function mention(output: Output, label: string, broken: Broken, red: boolean): string | undefined {
  let isQuote: ReturnType<typeof quoteTest> | undefined;
  let idle: boolean | undefined;
  let found: string | undefined;
  let [cleared, failed] = [false, false];
  for (const line of output.linesWith(label)) {
    const places = [...wholeWords(line, label)];
    const mark = places.length > 0 ? markOf(line) : undefined;
    // As in "✓ suite > label", where the label is only the end of a name.
    cleared ||= mark !== undefined && mark !== 'failed';
    failed ||= mark === 'failed';
    if (found !== undefined || mark || CODE_FRAME.test(line)) continue;
    if (places.every((at) => (isQuote ??= quoteTest(label, broken))(line, at))) continue;
    if (ESLINT_LINE.exec(line)?.[1] === 'warning' && (idle ??= warningsAreIdle(output, red))) continue;
    found = detach(line);
  }
  return cleared && !failed ? undefined : found;
}
