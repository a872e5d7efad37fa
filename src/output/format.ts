import type { Diagnostic } from './diagnostic.js';
import type { KnownTools } from './known-tools.js';
import type { Output } from './output.js';
import type { Sources } from './sources.js';

/** What settles whether a word is a name or is noise. */
export interface Names {
  /** Whether a row has this label. */
  isLabel(name: string): boolean;
  /** The longest label that a text starts with, as whole words. */
  labelAt(text: string): string | undefined;
  /** False only if a text cannot hold any label. It is quick. */
  mayHoldLabel(text: string): boolean;
  /** Whether a printed path may be that of a file which the trial broke. */
  isBroken(file: string): boolean;
}

export interface FormatInput extends Names {
  /** Where the results are. */
  output: Output;
  /** Both streams. */
  log: Output;
  tools: KnownTools;
  source: Sources;
  /** Whether the passing check on this line is of any use. If not, a reader may save the work of reading it. */
  needsPass(line: string): boolean;
}

export interface Format {
  /** A document is looked for on standard output first. Other formats read both streams. */
  document?: boolean;
  /** It reports failures only, so a check that passes cannot be told from a silent one. */
  failuresOnly?: boolean;
  /** Throws `NoReport` or `Unreadable` where the output is no evidence. */
  read(input: FormatInput): Iterable<Diagnostic>;
}

export class Unreadable extends Error {}

export class NoReport extends Unreadable {}
