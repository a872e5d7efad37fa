import type { Output } from './output.js';

export type Status = 'passed' | 'failed' | 'skipped';

/** A check as a trial reported it. */
export interface Check {
  name: string;
  status: Status;
  /** What reported it, for people to read. */
  line: string;
  /** The suites or targets around it, which fail when it does. */
  within?: string[];
  /** It is such a suite, and needs no row of its own. */
  parent?: boolean;
  /** It was skipped only for want of files, so a planted one can wake it. */
  idle?: boolean;
}

export interface FormatInput {
  output: Output;
  /** Whether a row has this label, which settles what could be a name or could be noise. */
  isLabel(name: string): boolean;
}

export interface Format {
  /** A document is looked for on standard output first. Other formats read both streams. */
  document?: boolean;
  /** It reports failures only, so a check that passes cannot be told from a silent one. */
  failuresOnly?: boolean;
  /** Throws `NoReport` or `Unreadable` where the output is no evidence. */
  read(input: FormatInput): Iterable<Check>;
}

export class Unreadable extends Error {}

export class NoReport extends Unreadable {}

/** A check as part of a suite. If the suite is skipped or a TODO, so is the check, though Node 20 does not say so. */
export const inSuite = (check: Check, suite: string, excused: boolean): Check => ({
  ...check,
  status: excused ? 'skipped' : check.status,
  within: [...(check.within ?? []), suite],
});
