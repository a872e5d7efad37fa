import { listed } from '../base/words.js';
import { type Mutation, pathsOf } from '../mutate/change.js';
import type { Observation } from '../output/observation.js';
import { excerpt } from '../output/output.js';
import type { Result } from '../results/report.js';
import type { Expectation, Judgement } from '../verdict/judge.js';

/** An observation whose output is on the disk until it is discarded. */
export interface Trial extends Observation {
  /** Of the workspace in which it ran. */
  repoRoot: string;
  /** For each edited file of which it can be told, whether the gate read it. */
  opened: Map<string, boolean>;
  log: string;
  discard(): void;
}

export interface TrialRequest {
  mutations: Mutation[];
  /** Only this check of the gate runs. */
  focus?: string;
  /** The same files are edited, but harmlessly. */
  harmless?: boolean;
}

/** It yields the trials to run next, is given what they showed, and returns its answer. It runs nothing itself. */
export type Strategy<Answer> = Generator<TrialRequest[], Answer, Trial[]>;

/** A mutation, and what a gate is expected to make of it. */
export interface Claim extends Expectation {
  mutation: Mutation;
  /** How many full trials it gets. */
  trials: number;
}

/** The verdict on one label of a claim. `log` lasts only until the strategy's answer has been used. */
export type Outcome = Judgement & Partial<Pick<Result, 'evidence' | 'trials' | 'durationMs' | 'output' | 'log'>>;

/** The claims that a shortcut has settled, with an outcome for each label. The rest need full trials. */
export type Settled<C extends Claim> = Map<C, Outcome[]>;

/** The output that a judgement rests on. A report's own lines come first, as the log may not have them. */
export function shownOutput(trial: Observation, { lines = [] }: Pick<Judgement, 'lines'>): string {
  const apart = (trial.report ?? trial.stdout) ? lines : [];
  return [...apart, excerpt(trial.output, apart.length > 0 ? [] : lines)].join('\n').trim();
}

/** Follows several strategies at once, so that their trials can run side by side. */
export function* sideBySide<A>(strategies: Strategy<A>[]): Strategy<A[]> {
  let steps = strategies.map((strategy) => strategy.next());
  while (steps.some(({ done }) => !done)) {
    const trials = [...(yield steps.flatMap((step) => (step.done ? [] : step.value)))];
    steps = steps.map((step, index) =>
      step.done ? step : strategies[index]!.next(trials.splice(0, step.value.length)),
    );
  }
  return steps.map(({ value }) => value as A);
}

/** Adds to a survivor's outcome whether the gate read its files at all. That can hint, and never prove. */
export function withOpening(outcome: Outcome, mutation: Mutation, { opened }: Trial): Outcome {
  const files = pathsOf(mutation);
  if (outcome.verdict !== 'survived' || files.length === 0) return outcome;
  const read = files.filter((file) => opened.get(file));
  if (read.length > 0) return { ...outcome, reason: `${outcome.reason}, though it opened ${listed(read, 3)}` };
  if (!files.every((file) => opened.has(file))) return outcome;
  return {
    ...outcome,
    reason: `${outcome.reason}, and never opened ${listed(files, 3)}`,
    hint: [
      ...(outcome.hint?.includes('never seen to run') ? ['the check was never seen to run'] : []),
      'either no check reads this file, or the gate reads your real tree through an install, a build folder or a daemon; --in-place tells which',
    ].join(': '),
  };
}
