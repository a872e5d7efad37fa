// What a tool can be asked about itself. An answer predicts and explains; only a trial decides.
import type { Place } from '../base/paths.js';
import type { ToolCall } from './tool.js';

/** One call of a tool in a private copy, with the means to run that tool as the gate does. */
export interface Asking extends ToolCall {
  /** The folder where the gate runs it. Absolute. */
  cwd: string;
  /** The project root in the copy. Absolute. Every file in a question or an answer is relative to it. */
  root: string;
  /** Runs a command in `cwd`, with the gate's variables and PATH. A string goes through the shell.
   * A question adds the call's own `env` and `launcher` itself. */
  run(command: string | string[], more?: { input?: string; env?: Record<string, string> }): Promise<Ran>;
  /** A path outside the copy for a new file, which is deleted when the run ends. */
  newFile(extension: string): string;
}

export interface Ran {
  ok: boolean;
  stdout: string;
  /** The end of both streams. */
  said: string;
}

/** Thrown when a tool does not answer. The message says what it printed instead. */
export class NoAnswer extends Error {}

/** Why a tool lets a fault through, as the tool or the file itself tells it. Never a guess. */
export interface Cause {
  /** A sentence, such as `tsconfig.json:3 lists the files to compile, and this is not among them`. */
  hint: string;
  place?: Place;
}

/** Something that a tool demands of a file: a lint rule, a compiler option or a coverage floor. */
export interface Rule {
  /** `warns`: breaking it is reported, and the tool still exits 0. A rule that is off is left out altogether. */
  level: 'fails' | 'warns';
  /** Numbers in its options, by a name that is the same however the option is written. */
  limits?: Record<string, { value: number; stricter: 'lower' | 'higher' }>;
  /** What it forbids, where that is a list, such as the modules of `no-restricted-imports`. */
  bans?: string[];
  /** What it makes an exception for, where that is a list. */
  exceptions?: string[];
  /** Its other options in one canonical spelling. If they change, nobody can tell in which direction. */
  options?: string;
  /** The setting that switches it on together with others, such as `strict`. */
  group?: string;
  /** The rules that its makers name as its successors. */
  replacedBy?: string[];
}

/** Rules by name. */
export type Rules = Record<string, Rule>;

/** What a tool demands, by effect: settings, imported modules, flags and whole-file comments are all taken in. */
export interface EffectiveRules {
  /** Files that have the same rules share an entry. A file that the tool does not check is in none. */
  sets: { files: string[]; rules: Rules }[];
  /** What holds for the run as a whole, such as `max-warnings` or a coverage floor. */
  overall: Rules;
  /** The tool itself, and each package that its rules come from → the installed version. */
  versions: Record<string, string>;
}

/** A test as its runner reported it. A suite that is skipped as a whole may stand in for the tests that it holds,
 * and a file for all of its own, with an empty name. */
export interface TestRun {
  file: string;
  /** With its suites, as in `cart > adds the prices`. */
  name: string;
  line?: number;
  /** A digest of its code, which stays the same under another name. */
  body?: string;
  /** `excused`: it ran, and its failure would not count, as with a TODO or an expected failure. */
  outcome: 'passed' | 'failed' | 'skipped' | 'excused';
}

export interface TestsRun {
  /** The runner exited 0. */
  ok: boolean;
  tests: TestRun[];
  /** The `body` of each function beside the tests that nothing runs → its line, or that of the function that hides it. */
  idle?: Record<string, number>;
}

/** Each takes a fixed number of runs of the tool, however many files there are. */
export interface Questions {
  /** For those of these files that the tool passes over, or checks without `rule`: why. The others get no entry. */
  whyMissed?(asking: Asking, files: string[], rule?: string): Promise<Map<string, Cause>>;
  /** The rules that hold for each of these files. */
  rules?(asking: Asking, files: string[]): Promise<EffectiveRules>;
  /** Runs the tests as the gate does, with a reporter that can be read. */
  tests?(asking: Asking): Promise<TestsRun>;
  /** Text to append to `file` that breaks this rule, or one of its bans or limits, and as little else as may be. */
  example?(file: string, name: string, broken: { ban?: string; limit?: number }): string | undefined;
}
