import { detached, type Diagnostic, type Rule } from './diagnostic.js';
import type { Failures } from './failures.js';
import type { FormatInput, Names } from './format.js';
import type { KnownTools } from './known-tools.js';

/** What the readers of one task share. */
export interface Task extends Names, Pick<FormatInput, 'needsPass'> {
  tools: KnownTools;
  /** Its failed tests, of which a runner says more further down. */
  failures: Failures;
  /** The text of a file that the output names, if it can be found. */
  source(file: string): string | undefined;
  /** A test runner's reader sets this to say that the mark on the line at hand is one of its tests. */
  runner?: { tool: string; blocked?: boolean };
}

/** Reads one shape of text. Each task of a gate gets its own, and the first reader to take a line has it. */
export interface LineReader {
  /** The diagnostics that this line completes, or nothing if the line is not of this shape. */
  read(line: string, next: string): Diagnostic[] | undefined;
  /** Whether it is in the middle of something. If so it sees the next line, and before other readers do. */
  isOpen?(): boolean;
  /** The diagnostics that it still holds when the output ends. */
  end?(): Diagnostic[];
}

export interface Shape {
  /** Matches each line that the reader needs to see while it is not open. It starts with `^` and has no flags. */
  sign: RegExp;
  /** Text that each such line holds. Give it if the sign must search the line, as that is slow. */
  keyword?: string;
  /** The reader also needs the line above one that matches. */
  above?: boolean;
  reader(task: Task): LineReader;
}

/** A shape of one line, which needs no memory. */
export const oneLine = (
  sign: RegExp,
  read: (match: RegExpExecArray, next: string) => Rule | undefined,
  keyword?: string,
): Shape => ({
  sign,
  keyword,
  reader: () => ({
    read(line, next) {
      const found = read(sign.exec(line)!, next);
      return found && [found];
    },
  }),
});

/** The line is of this shape, and completes no diagnostic. */
export const TAKEN: Diagnostic[] = [];

export const MOST_HELD = 50_000;

/** Warnings that wait for their tool to say whether it fails for them. */
export class Warnings {
  private held: Rule[] = [];

  /** Gives back what there is no room for. */
  hold(warning: Rule): Diagnostic[] {
    if (this.held.length >= MOST_HELD) return [Object.assign(warning, { warning: 'tolerated' } as const)];
    this.held.push(detached(warning));
    return TAKEN;
  }

  asFailed(): Rule[] {
    return this.held.splice(0).map((one) => Object.assign(one, { status: 'failed', warning: 'fatal' } as const));
  }

  asTolerated(): Rule[] {
    return this.held.splice(0).map((one) => Object.assign(one, { warning: 'tolerated' } as const));
  }
}
