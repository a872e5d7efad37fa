import type { Place } from '../../base/paths.js';
import type { Barrier, Excuse } from '../barrier.js';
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
  scripts: (Script & { mayFail?: Excuse })[];
  /** Whether its commands mean the same outside it. */
  isPlain: boolean;
  barrier?: Barrier;
}

export interface Tasks {
  tasks: Task[];
  /** One after another; one in each of several packages; or by a graph that brings in further tasks. */
  order: 'sequence' | 'packages' | 'graph';
  /** The tasks that the command names and does not run. The barrier of each says why. */
  skipped?: Task[];
  ignoresFailure?: Excuse;
  /** What is not understood about the command. It holds for all of its tasks, and there may be others. */
  barrier?: Barrier;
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

/** The same command, if `barrier` keeps it from running any of its tasks. */
export const skipping = (found: Tasks, barrier: Barrier | undefined | false): Tasks =>
  barrier ? { ...found, tasks: [], skipped: found.tasks.map((task) => ({ ...task, barrier })) } : found;
