// What a step was seen to start, and how it came to.
import type { Place } from '../base/paths.js';
import type { Barrier } from '../shell/barrier.js';
import type { Program } from '../shell/follow.js';
import type { Script } from '../shell/state.js';
import type { Task } from '../shell/tasks/task.js';

/** One command on the way from a step to a program, as it is written. */
export interface Link {
  text: string;
  place: Place;
}

export interface Way {
  /** From the step's own command down to this one. */
  commands: Link[];
  /** The tasks that it is inside. */
  trail: Task[];
  /** The places of `commands`, each after a line break. */
  site: string;
  barrier?: Barrier;
}

export type SeenProgram = Program & Way;
export type SeenTask = Task & Way;

/** All that a step may start. */
export interface Seen {
  programs: SeenProgram[];
  tasks: SeenTask[];
  /** The texts of the files that it sources. */
  sourced: Set<string>;
  /** The barriers inside it. */
  barriers: Set<Barrier>;
  /** Why it could not be followed to its end. */
  problem?: string;
}

export const wayOf = (commands: Link[], trail: Task[], barrier: Barrier | undefined): Way => {
  const own = commands.slice(0, trail.length + 1);
  return { commands: own, trail, barrier, site: own.map(({ place }) => `\n${place.file}:${place.line}`).join('') };
};

/** The shell text of a step, and of the tasks inside it. */
export const textsOf = (step: Script, { tasks }: Seen): string[] =>
  [step, ...(step.more ?? []), ...tasks.flatMap((task) => task.scripts)].map(({ text }) => text);
