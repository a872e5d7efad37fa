// The YAML and the comments around a TAP point, which say where a test is and whether it ran.
import { type Diagnostic, placeAt, type Test } from './diagnostic.js';
import { neverRan } from './failures.js';
import type { KnownTools, Notes } from './known-tools.js';
import type { Task } from './line-reader.js';

const PLACE = /(?:^|\()(?:file:\/\/)?([^()]+?):(\d+):\d+\)?$/;
const COMMENT = /^# (?!Subtest\b|(?:tests|pass|fail) +\d)(\S.*)/;

/** The text of a comment that may name the points below it. */
export const commentIn = (line: string): string | undefined => COMMENT.exec(line)?.[1];

/** What a point comes to, given its notes. */
export function noted(point: Test, notes: Notes, tools: KnownTools): Diagnostic[] {
  if (point.status !== 'failed') return [point];
  const { signal, location, at } = notes.fields;
  const [, file, line] = PLACE.exec([location, at].find((value) => typeof value === 'string') ?? '') ?? [];
  const test = { ...point, place: placeAt(file, line) ?? point.place };
  const isKilled = typeof signal === 'string' && signal.startsWith('SIG');
  return isKilled ? neverRan({ ...test, skip: 'killed' }) : tools.test(test, notes);
}

/** Reads those notes in TAP that is mixed with other text. */
export class TapNotes {
  private open: { point: Test; inner: Diagnostic[]; indent: string; fields: Notes['fields'] } | undefined;
  private comment: string | undefined;

  constructor(private readonly task: Task) {}

  get isOpen(): boolean {
    return this.open !== undefined;
  }

  noteComment(line: string): void {
    this.comment = commentIn(line) ?? this.comment;
  }

  /** Takes a point if notes follow it. */
  opens(point: Test, inner: Diagnostic[], next: string): boolean {
    const indent = /^( +)---$/.exec(next)?.[1];
    if (indent) this.open = { point, inner, indent, fields: {} };
    return this.isOpen;
  }

  read(line: string, next: string): Diagnostic[] {
    const { point, indent, fields } = this.open!;
    const text = line.slice(indent.length);
    const field = point.status === 'failed' ? /^ {0,2}(\w+): '?(.*?)'?$/.exec(text) : null;
    if (field) fields[field[1]!] ??= field[2];
    return text === '...' || (next !== '' && !next.startsWith(indent)) ? this.close() : [];
  }

  close(): Diagnostic[] {
    const { open, comment, task } = this;
    this.open = undefined;
    if (!open) return [];
    return noted(open.point, { fields: open.fields, inner: open.inner, comment, source: task.source }, task.tools);
  }
}
