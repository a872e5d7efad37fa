import { detached, type Diagnostic, type Rule } from './diagnostic.js';
import type { Names } from './format.js';
import type { Failures } from './runners/failures.js';

/** Reads one shape of text. Each task of a gate gets its own, and the first reader to take a line has it. */
export interface LineReader {
  /** The diagnostics that this line completes, or nothing if the line is not of this shape. */
  read(line: string, next: string): Diagnostic[] | undefined;
  /** Those that it still holds when the output ends. */
  end?(): Diagnostic[];
}

/** Makes a reader. `failures` are the failed tests of its task, of which runners say more further down. */
export type Shape = (names: Names, failures: Failures) => LineReader;

/** The line is of this shape, and completes no diagnostic. */
export const TAKEN: Diagnostic[] = [];

export const MOST_HELD = 50_000;

/** Warnings that wait for their tool to say whether it fails for them. */
export class Warnings {
  private held: Rule[] = [];

  /** Gives back what there is no room for. */
  hold(warning: Rule): Diagnostic[] {
    if (this.held.length >= MOST_HELD) return [{ ...warning, warning: 'tolerated' }];
    this.held.push(detached(warning));
    return TAKEN;
  }

  asFailed(): Rule[] {
    return this.held.splice(0).map((warning) => ({ ...warning, status: 'failed', warning: 'fatal' }));
  }

  asTolerated(): Rule[] {
    return this.held.splice(0).map((warning) => ({ ...warning, warning: 'tolerated' }));
  }
}
