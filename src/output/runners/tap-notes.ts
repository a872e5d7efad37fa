import { type Diagnostic, placeAt, type Test } from '../diagnostic.js';
import { neverRan } from './failures.js';
import { NEVER_RAN } from './node.js';

/** The keys of the YAML under a failed TAP point that bear on what failed. */
export type Notes = Partial<Record<'failureType' | 'signal' | 'location' | 'at' | 'operator' | 'duration_ms', unknown>>;

const PLACE = /(?:^|\()(?:file:\/\/)?([^()]+?):(\d+):\d+\)?$/;
const COMMENT = /^# (?!Subtest\b|(?:tests|pass|fail) +\d)(\S.*)/;

/** The name that a comment gives to the points below it, as tape's do. */
export const titleIn = (line: string): string | undefined => COMMENT.exec(line)?.[1];

/** A point, by its notes. `inner` are its subtests, and `title` is the last comment above it. */
export function noted(point: Test, notes: Notes, inner: Diagnostic[], title?: string): Diagnostic[] {
  if (point.status !== 'failed') return [point];
  const { failureType, signal, location, at, operator, duration_ms: duration } = notes;
  const place = [location, at].find((value) => typeof value === 'string');
  const [, file, line] = PLACE.exec(place ?? '') ?? [];
  const test = { ...point, place: placeAt(file, line) ?? point.place };
  if (typeof signal === 'string' && signal.startsWith('SIG')) return neverRan({ ...test, skip: 'killed' });
  const isHollow = failureType === 'subtestsFailed' && !inner.some((one) => one.check && one.status === 'failed');
  if (isHollow || NEVER_RAN.test(String(failureType))) return neverRan(test);
  // tape's points are assertions, and its tests are the comments.
  const isTape = title !== undefined && operator !== undefined && duration === undefined;
  return [isTape ? { ...test, check: title, aliases: [test.check] } : test];
}

/** Reads those notes in TAP that is mixed with other text. */
export class TapNotes {
  private open: { point: Test; inner: Diagnostic[]; indent: string; notes: Notes } | undefined;
  private title: string | undefined;

  get isOpen(): boolean {
    return this.open !== undefined;
  }

  noteComment(line: string): void {
    this.title = titleIn(line) ?? this.title;
  }

  /** Takes a point if notes follow it. */
  opens(point: Test, inner: Diagnostic[], next: string): boolean {
    const indent = /^( +)---$/.exec(next)?.[1];
    if (indent) this.open = { point, inner, indent, notes: {} };
    return this.isOpen;
  }

  read(line: string, next: string): Diagnostic[] {
    const { indent, notes } = this.open!;
    const [, key, value] = /^ {0,2}(\w+): '?(.*?)'?$/.exec(line.slice(indent.length)) ?? [];
    if (key) notes[key as keyof Notes] ??= value;
    return line === `${indent}...` || (next !== '' && !next.startsWith(indent)) ? this.close() : [];
  }

  close(): Diagnostic[] {
    const { open } = this;
    this.open = undefined;
    return open ? noted(open.point, open.notes, open.inner, this.title) : [];
  }
}
