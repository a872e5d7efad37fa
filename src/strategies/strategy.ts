import type { Mutation } from '../mutate/change.js';
import type { Observation } from '../output/observation.js';
import { excerpt } from '../output/output.js';
import type { Result } from '../results/report.js';
import type { Expectation, Judgement } from '../verdict/judge.js';

/** An observation whose output is on the disk until it is discarded. */
export interface Trial extends Observation {
  log: string;
  discard(): void;
}

/** With `focus`, only that check of the gate runs. */
export interface TrialRequest {
  mutations: Mutation[];
  focus?: string;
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
