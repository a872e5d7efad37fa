import { quote } from '../base/words.js';
import { Baseline, whyRed } from '../verdict/baseline.js';
import { isCaught, judge } from '../verdict/judge.js';
import { type Claim, type Outcome, type Settled, shownOutput, type Strategy } from './strategy.js';

/** Tries claims that all have the same labels with the gate's `focus`, against a baseline of each of those checks. */
export function* focused<C extends Claim>(
  claims: C[],
  whole: Baseline,
): Strategy<{ settled: Settled<C>; note?: string }> {
  const settled: Settled<C> = new Map(claims.map((claim) => [claim, []]));
  for (const label of claims[0]!.labels) {
    const [opening] = yield [{ mutations: [], focus: label }];
    const why = whyRed(whole.reader, opening!);
    if (why !== undefined) {
      const note = `The focus on ${quote(label)} is red with nothing broken (${why}), so it gets full trials.`;
      return { settled: new Map(), note };
    }
    const baseline = new Baseline(whole.reader, opening!);

    const open = [...settled.keys()];
    const trials = yield open.map(({ mutation }) => ({ mutations: [mutation], focus: label }));
    for (const [index, claim] of open.entries()) {
      const trial = trials[index]!;
      const judgement = judge(label, { expected: claim, baseline, trial, strict: false });
      const outcome: Outcome = {
        verdict: 'noticed',
        evidence: 'focused',
        reason: `the focused check failed, naming ${quote(label)}`,
        output: shownOutput(trial, judgement),
        durationMs: trial.ending.durationMs,
        trials: { caught: 1, of: 1 },
      };
      if (isCaught(judgement.verdict) && whole.evidence(label, trial) !== undefined) {
        settled.get(claim)!.push(outcome);
      } else settled.delete(claim);
    }
  }
  return { settled };
}
