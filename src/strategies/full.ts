import { sumOf } from '../base/collections.js';
import type { Baseline } from '../verdict/baseline.js';
import { judge, needsHarmlessTrial, overTrials } from '../verdict/judge.js';
import { type Claim, type Outcome, shownOutput, type Strategy, type Trial, withOpening } from './strategy.js';

/** Runs the whole gate on one mutation. Gives an outcome for each label, or one for a control. */
export function* full(claim: Claim, baseline: Baseline, strict = false): Strategy<Outcome[]> {
  const trials: Trial[] = [];
  while (trials.length < claim.trials) trials.push(...(yield [{ mutations: [claim.mutation] }]));
  return yield* judgeTrials(claim, baseline, trials, strict);
}

/** The outcomes of trials that have run. Where one rests on a doubtful line, a harmless edit of the same files is tried too. */
export function* judgeTrials(claim: Claim, baseline: Baseline, trials: Trial[], strict = false): Strategy<Outcome[]> {
  const isDoubtful = trials.some((trial) => claim.labels.some((label) => needsHarmlessTrial(label, baseline, trial)));
  const [harmless] = isDoubtful ? yield [{ mutations: [claim.mutation], harmless: true }] : [];
  const durationMs = sumOf(trials, ({ ending }) => ending.durationMs);
  return (claim.labels.length > 0 ? claim.labels : [null]).map((label) => {
    const judgements = trials.map((trial) => judge(label, { expected: claim, baseline, trial, harmless, strict }));
    const { caught, shown, ...judgement } = overTrials(judgements);
    const trial = trials[shown]!;
    const output = shownOutput(trial, judgement);
    const outcome = { ...judgement, output, log: trial.log, durationMs, trials: { caught, of: trials.length } };
    return withOpening(outcome, claim.mutation, trial);
  });
}
