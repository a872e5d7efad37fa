import type { Place } from '../../base/paths.js';
import type { Call, Script, ShellOptions } from '../state.js';

/** Shell text of the project's own that a command stands for. */
export interface Task {
  /** A package script, a make target, a shell script in a file, or text given as an argument. */
  kind: 'script' | 'target' | 'file' | 'inline';
  name: string;
  cwd: string;
  args: string[];
  place: Place;
  files: string[];
  /** A command that runs this task alone, from `cwd`. */
  command: string;
  /** Each runs in a shell of its own, until one fails. */
  scripts: (Script & { mayFail?: boolean })[];
  /** Whether its commands mean the same outside it. */
  isPlain: boolean;
}

export interface Tasks {
  tasks: Task[];
  /** One after another; one in each of several packages; or by a graph that brings in further tasks. */
  order: 'sequence' | 'packages' | 'graph';
  ignoresFailure?: boolean;
}

export const inlineTask = ({ cwd, place }: Call, text: string, options: ShellOptions = {}, argv?: string[]): Task => ({
  kind: 'inline',
  name: text,
  cwd,
  args: [],
  place,
  files: [],
  command: text,
  scripts: [{ text, place, cwd, options, argv }],
  isPlain: !argv?.length,
});
