import path from 'node:path';
import type { Place } from '../base/paths.js';
import { type Barrier, type Excuse, firstOf, notUnderstood } from './barrier.js';
import { interpret } from './interpret.js';
import { launchedBy } from './tasks/launchers.js';
import type { RepoFiles } from './repo-files.js';
import { type Call, type Host, type Script, type ShellOptions, Unfollowable } from './state.js';
import type { Task, Tasks } from './tasks/task.js';
import { tasksOf } from './tasks/resolve.js';
import { type Decide, SETTING, UNKNOWN } from './unknown.js';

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
  /** What the program that was last seen has printed, if anything is known of that. */
  output?(): string | undefined;
  /** Gives a task's exit status. Calling `enter` works that out from its text. */
  task(task: Task, enter: () => number, trail: Task[], call: Call): number;
  /** Sees each command as it is written, before its launchers and tasks are looked through. */
  call?(call: Call, trail: Task[]): void;
  statusOf?(text: string, cwd: string, place: () => Place, trail: Task[], barrier?: Barrier): number | undefined;
  /** The tasks that a program runs besides its own work, as a runner of git hooks does. */
  hooksOf?(program: Program): Tasks | undefined;
  /** If it has this, it is also taken through the tasks that a runner skips. */
  barrier?(barrier: Barrier): void;
  forgiven?(excuse: Excuse): void;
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
  const { argv, folder, launcher, env, unknown } = launched;
  const barrier = firstOf(
    call.barrier,
    unknown !== undefined && notUnderstood(`the flag \`${unknown}\` of ${launcher}`, call.place),
  );
  const inner = {
    ...call,
    argv,
    barrier,
    cwd: path.resolve(call.cwd, folder),
    env: env ? { ...call.env, ...env } : call.env,
  };
  return withoutLaunchers(inner, [...launchers, launcher]);
}

/** The same for every spelling of a task, whatever its arguments. */
export const taskKey = ({ kind, name, place }: Task): string => `${kind}\0${place.file}\0${name}`;

/** An installer branches on much, and is taken down one way only. */
const installs = ({ kind, name }: Task): boolean => kind === 'file' && /(^|\/)(un)?install(\.\w+)?$/.test(name);

/** Works out a script's exit status through the package scripts, make targets and shell scripts that it calls. */
export function follow(first: Script, files: RepoFiles, watcher: Watcher, budget: Budget): number {
  let [commands, questions] = [0, 0];

  const decideIn = (trail: Task[]): Decide => {
    const isAside = trail.some(installs);
    return (question) => (questions++, isAside || watcher.decide(question));
  };

  function enter(task: Task, { env, barrier }: Call, trail: Task[]): number {
    const isSame = (other: Task) => taskKey(other) === taskKey(task) && String(other.args) === String(task.args);
    if (trail.some(isSame)) return 0;
    if (trail.length > 30) throw new Unfollowable(`${task.name} calls itself`);
    for (const script of task.scripts) {
      if (script.barrier) watcher.barrier?.(script.barrier);
      const inherited = {
        env: script.env ? { ...env, ...script.env } : env,
        barrier: firstOf(
          barrier,
          script.barrier,
          installs(task) && notUnderstood('which way an installer goes', task.place),
        ),
      };
      const status = start({ ...script, ...inherited }, [...trail, task]);
      if (status !== 0 && !script.mayFail) return status;
      if (status !== 0 && script.mayFail) watcher.forgiven?.(script.mayFail);
    }
    return 0;
  }

  function runTasks(found: Tasks, call: Call, { env, barrier: outer }: Program, trail: Task[]): number {
    if (found.barrier) watcher.barrier?.(found.barrier);
    for (const task of [...(watcher.barrier ? (found.skipped ?? []) : []), ...found.tasks]) {
      if (task.barrier) watcher.barrier?.(task.barrier);
      const inner = { ...call, env, barrier: firstOf(outer, found.barrier, task.barrier) };
      const status = watcher.task(task, () => enter(task, inner, trail), trail, inner);
      if (status === 0 || !found.tasks.includes(task)) continue;
      if (!found.ignoresFailure) return status;
      watcher.forgiven?.(found.ignoresFailure);
    }
    return 0;
  }

  function run(call: Call, print: (text: string) => void, trail: Task[]): number {
    watcher.call?.(call, trail);
    const program = withoutLaunchers(call);
    const found = tasksOf(program, files);
    const tasks = found ?? watcher.hooksOf?.(program);
    const own = found ? 0 : watcher.program(program, trail, decideIn(trail));
    const status = own || (tasks ? runTasks(tasks, call, program, trail) : 0);
    const isRoot = call.argv.join(' ') === 'git rev-parse --show-toplevel';
    print(isRoot ? files.location.repoRoot : (watcher.output?.() ?? (call.argv[0] === 'cat' ? SETTING : UNKNOWN)));
    return status;
  }

  const hostFor = (trail: Task[], barrier?: Barrier): Host => ({
    decide: decideIn(trail),
    asked: () => questions,
    run: (call, print) => run(barrier ? { ...call, barrier } : call, print, trail),
    statusOf: watcher.statusOf && ((text, cwd, place) => watcher.statusOf!(text, cwd, place, trail, barrier)),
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
    interpret({ ...script, options: { ...script.options, ...watcher.options } }, hostFor(trail, script.barrier));

  return start(first, []);
}
