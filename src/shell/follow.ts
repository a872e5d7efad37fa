import path from 'node:path';
import type { Place } from '../base/paths.js';
import { interpret } from './interpret.js';
import { launchedBy } from './tasks/launchers.js';
import type { RepoFiles } from './repo-files.js';
import { type Call, type Host, type Script, type ShellOptions, Unfollowable } from './state.js';
import type { Task } from './tasks/task.js';
import { tasksOf } from './tasks/resolve.js';
import { type Decide, UNKNOWN } from './unknown.js';

/** A call without its launchers: `npx c8 mocha` is `mocha`. */
export interface Program extends Call {
  launchers: string[];
}

/** Is told what a script does, and says how that turns out. `trail` holds the tasks that it is inside. */
export interface Watcher {
  decide: Decide;
  /** Every script starts with these, whatever it would start with. */
  options?: ShellOptions;
  /** Gives the exit status of a program that is not the project's own shell text. */
  program(program: Program, trail: Task[], decide: Decide): number;
  /** Gives a task's exit status. Calling `enter` works that out from its text. */
  task(task: Task, enter: () => number, trail: Task[], call: Call): number;
  /** Sees each command as it is written, before its launchers and tasks are looked through. */
  call?(call: Call, trail: Task[]): void;
  statusOf?(text: string, cwd: string, place: () => Place, trail: Task[]): number | undefined;
  sourced?(file: string): void;
  write?(file: string, text: string): void;
}

/** How many more commands may be followed, over all the ways in which one script is tried. */
export interface Budget {
  left: number;
}

const MOST_COMMANDS = 20_000;

export function withoutLaunchers(call: Call, launchers: string[] = []): Program {
  const launched = launchedBy(call.argv);
  if (!launched) return { ...call, launchers };
  const inner = { ...call, argv: launched.argv, cwd: path.resolve(call.cwd, launched.folder) };
  return withoutLaunchers(inner, [...launchers, launched.launcher]);
}

/** The same for every spelling of a task, whatever its arguments. */
export const taskKey = ({ kind, name, place }: Task): string => `${kind}\0${place.file}\0${name}`;

/** Works out a script's exit status through the package scripts, make targets and shell scripts that it calls. */
export function follow(first: Script, files: RepoFiles, watcher: Watcher, budget: Budget): number {
  let [commands, questions] = [0, 0];

  function decide(question: string): boolean {
    questions++;
    return watcher.decide(question);
  }

  function enter(task: Task, { env }: Call, trail: Task[]): number {
    const isSame = (other: Task) => taskKey(other) === taskKey(task) && String(other.args) === String(task.args);
    if (trail.some(isSame)) return 0;
    if (trail.length > 30) throw new Unfollowable(`${task.name} calls itself`);
    for (const script of task.scripts) {
      const status = start({ ...script, env }, [...trail, task]);
      if (status !== 0 && !script.mayFail) return status;
    }
    return 0;
  }

  function run(call: Call, trail: Task[]): number {
    watcher.call?.(call, trail);
    const program = withoutLaunchers(call);
    const found = tasksOf(program, files);
    if (!found) return watcher.program(program, trail, decide);
    for (const task of found.tasks) {
      const status = watcher.task(task, () => enter(task, call, trail), trail, call);
      if (status !== 0 && !found.ignoresFailure) return status;
    }
    return 0;
  }

  const hostFor = (trail: Task[]): Host => ({
    decide,
    asked: () => questions,
    run: (call) => run(call, trail),
    statusOf: watcher.statusOf && ((text, cwd, place) => watcher.statusOf!(text, cwd, place, trail)),
    outputOf: (argv) => (argv.join(' ') === 'git rev-parse --show-toplevel' ? files.location.repoRoot : UNKNOWN),
    exists: (file) => files.stat(file) !== undefined,
    include(file) {
      watcher.sourced?.(file);
      return files.source(file);
    },
    write: (file, text) => watcher.write?.(file, text),
    tick() {
      if (++commands > MOST_COMMANDS || budget.left-- < 0) {
        throw new Unfollowable('a script loops, or is too long to follow');
      }
    },
  });

  const start = (script: Script, trail: Task[]): number =>
    interpret({ ...script, options: { ...script.options, ...watcher.options } }, hostFor(trail));

  return start(first, []);
}
