// A pool tries many rows in a few trials. Each row is in its own set of them, so the pattern of a check's failures tells whose they are.
import { sumOf } from '../base/collections.js';
import { quote } from '../base/words.js';
import { cutShort } from '../output/observation.js';
import type { Baseline } from '../verdict/baseline.js';
import type { Design } from './pool-design.js';
import type { Claim, Outcome, Settled, Strategy, Trial } from './strategy.js';

/** What one trial says of one label. With neither, the check may not have got to run. */
interface Answer {
  /** The line that names it as failed. */
  failed?: string;
  passed: boolean;
}

function answerOf(label: string, baseline: Baseline, trial: Trial): Answer {
  if (cutShort(trial)) return { passed: false };
  const { evidence } = baseline.weigh(label, trial);
  // A mere remark needs a trial of its own, in which nothing else fails.
  if (evidence) {
    return evidence.kind !== 'remark' && baseline.isRed(trial, true)
      ? { failed: evidence.text, passed: false }
      : { passed: false };
  }
  const saysPassed = baseline.reportsOf(label, trial).some(({ status }) => status === 'passed');
  return { passed: saysPassed || !baseline.isRed(trial, false) };
}

const bitsWhere = (trials: Trial[], holds: (trial: Trial, index: number) => unknown): number =>
  trials.reduce((bits, trial, index) => (holds(trial, index) ? bits | (1 << index) : bits), 0);

/**
 * Whether a member is certainly a cause of something that was `seen` in some trials and `absent` from others: it was seen in
 * all of the member's trials, and in one of those every other member is ruled out, by a trial of its own that lacks it.
 */
function isCertainCause(own: number, all: Iterable<number>, seen: number, absent: number): boolean {
  let explained = 0;
  for (const set of all) if (set !== own && !(set & absent)) explained |= set;
  return !(own & ~seen) && (own & ~explained) !== 0;
}

/**
 * Credits each member that certainly made its labels fail. `jobs` trials run before the first look at whether the gate
 * reports several failures at once. Gives nothing if it does not.
 */
export function* pooled<C extends Claim>(
  { trials: total, sets }: Design<C>,
  baseline: Baseline,
  jobs: number,
): Strategy<Settled<C> | undefined> {
  const numbers = [...Array(total).keys()];
  const membersOf = (number: number) => [...sets].filter(([, set]) => set & (1 << number)).map(([claim]) => claim);
  const request = (number: number) => ({ mutations: membersOf(number).map(({ mutation }) => mutation) });
  const tally = (trial: Trial, number: number) => {
    const answers = membersOf(number).flatMap(({ labels }) => labels.map((label) => answerOf(label, baseline, trial)));
    const named = answers.filter(({ failed }) => failed !== undefined).length;
    return { named, unreported: answers.filter(({ passed }) => !passed).length - named };
  };

  const first = yield numbers.slice(0, jobs).map(request);
  if (first.map(tally).some(({ named, unreported }) => unreported > 0 && named <= unreported)) return undefined;
  const trials = [...first, ...(yield numbers.slice(jobs).map(request))];
  // If so, the gate may stop early, and its silence about a check shows nothing.
  const mayStopEarly = trials.map(tally).some(({ unreported }) => unreported > 0);

  function outcomeOf(own: number, label: string): Outcome | undefined {
    const answers = trials.map((trial) => answerOf(label, baseline, trial));
    const printsOnlyFailures = !baseline.checkOf(label) && !mayStopEarly;
    const seen = bitsWhere(trials, (_, index) => answers[index]?.failed !== undefined);
    const absent = printsOnlyFailures ? ~seen : bitsWhere(trials, (_, index) => answers[index]?.passed);
    if (!isCertainCause(own, sets.values(), seen, absent)) return undefined;
    return {
      verdict: 'noticed',
      reason: `${quote(label)} failed in each of the pooled trials that held this mutation, and no other mutation explains that`,
      evidence: 'pooled',
      trials: { caught: 1, of: 1 },
      durationMs: Math.round(sumOf(trials, ({ ending }) => ending.durationMs) / sets.size),
      output: answers.find((_, index) => own & (1 << index))?.failed,
    };
  }

  function saysItself(own: number, says: string): boolean {
    if (mayStopEarly || baseline.trial.says(says)) return false;
    const seen = bitsWhere(trials, (trial) => trial.says(says));
    return isCertainCause(own, sets.values(), seen, ~seen);
  }

  const settled: Settled<C> = new Map();
  for (const [claim, own] of sets) {
    const outcomes = claim.labels.flatMap((label) => outcomeOf(own, label) ?? []);
    const isCredited =
      outcomes.length === claim.labels.length && (claim.says === undefined || saysItself(own, claim.says));
    if (isCredited) settled.set(claim, outcomes);
  }
  return settled;
}
