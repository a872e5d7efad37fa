import { pushTo } from '../base/collections.js';
import { quote } from '../base/words.js';
import { Combination } from '../mutate/change.js';
import { cutShort } from '../output/observation.js';
import type { Baseline } from '../verdict/baseline.js';
import type { Claim, Outcome, Settled, Strategy, Trial } from './strategy.js';

const choose = (n: number, k: number): number => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

function* subsets(size: number, of: number, from = 0): Generator<number[]> {
  if (size === 0) yield [];
  else {
    for (let first = from; first < of; first++) {
      for (const rest of subsets(size - 1, of, first + 1)) yield [first, ...rest];
    }
  }
}

/** Gives each member its own set of trials. No set lies inside another, so no member can account for another's. */
export function design(members: number): { trials: number; sets: number[][] } {
  let trials = 2;
  while (choose(trials, trials >> 1) < members) trials++;
  const all = [...subsets(trials >> 1, trials)];
  // Spread over the whole list, so that each trial holds about half of the members.
  const sets = Array.from({ length: members }, (_, index) => all[Math.floor((index * all.length) / members)]!);
  return { trials, sets };
}

const canPool = ({ says, mutation }: Claim): boolean => says === undefined && Combination.isOnlyEdits(mutation);

/** Groups claims with different labels and edits that do not overlap. Keeps the groups that pooling makes cheaper. */
export function formPools<C extends Claim>(claims: C[]): C[][] {
  const pools: { edits: Combination; labels: Set<string> }[] = [];
  const members = new Map<number, C[]>();
  // The pools up to a label's last one all hold it or have refused it, so a row with many files stays cheap.
  const firstOpen = new Map<string | undefined, number>();
  for (const claim of claims.filter(canPool)) {
    const { labels, mutation } = claim;
    let index = firstOpen.get(labels[0]) ?? 0;
    for (; ; index++) {
      const pool = (pools[index] ??= { edits: new Combination(), labels: new Set() });
      if (!labels.some((label) => pool.labels.has(label)) && pool.edits.tryAdd(mutation)) break;
    }
    for (const label of labels) pools[index]!.labels.add(label);
    pushTo(members, index, claim);
    firstOpen.set(labels[0], index + 1);
  }
  return [...members.values()].filter((pool) => design(pool.length).trials < pool.length);
}

/** What one trial says of one label: the line that names it as failed, or that it passed, or neither. */
function sightingOf(label: string, baseline: Baseline, trial: Trial): { line?: string; passed: boolean } {
  const passed = baseline.reportsOf(label, trial).some(({ status }) => status === 'passed');
  return { line: baseline.evidence(label, trial), passed };
}

/**
 * Credits each claim whose labels fail in exactly its own trials. `jobs` trials run before the first look at whether
 * the gate reports several failures at once. Gives nothing if it does not.
 */
export function* pooled<C extends Claim>(
  pool: C[],
  baseline: Baseline,
  jobs: number,
): Strategy<Settled<C> | undefined> {
  const { trials: total, sets } = design(pool.length);
  const members = pool.map((claim, index) => ({ claim, set: sets[index]! }));
  const membersOf = (number: number) => members.filter(({ set }) => set.includes(number)).map(({ claim }) => claim);
  const rounds: Map<string, ReturnType<typeof sightingOf>>[] = [];
  let [anyUnreported, durationMs] = [false, 0];

  while (rounds.length < total) {
    const numbers = [...Array(total).keys()].slice(rounds.length, rounds.length === 0 ? jobs : total);
    const trials = yield numbers.map((number) => ({ mutations: membersOf(number).map(({ mutation }) => mutation) }));
    for (const trial of trials) {
      const round = new Map(pool.flatMap(({ labels }) => labels.map((one) => [one, sightingOf(one, baseline, trial)])));
      const own = membersOf(rounds.length).flatMap(({ labels }) => labels.map((label) => round.get(label)!));
      const named = own.filter(({ line }) => line !== undefined).length;
      const unreported = own.filter(({ line, passed }) => line === undefined && !passed).length;
      if (cutShort(trial) || !baseline.isRed(trial, named > 0) || named <= unreported) return undefined;
      anyUnreported ||= unreported > 0;
      durationMs += trial.ending.durationMs;
      rounds.push(round);
    }
  }

  const failsOnlyIn = (set: number[], label: string) =>
    rounds.every((round, number) => {
      const { line, passed } = round.get(label)!;
      if (set.includes(number)) return line !== undefined;
      // A check that did not get to run may have been about to fail for another row.
      return line === undefined && (passed || (!baseline.checkOf(label) && !anyUnreported));
    });
  const outcomeOf = (set: number[], label: string): Outcome => ({
    verdict: 'noticed',
    reason: `${quote(label)} failed in exactly the ${set.length} of ${total} pooled trials that held this mutation`,
    evidence: 'pooled',
    trials: { caught: 1, of: 1 },
    durationMs: Math.round(durationMs / pool.length),
    output: rounds[set[0]!]!.get(label)!.line,
  });
  const credited = members.filter(({ claim, set }) => claim.labels.every((label) => failsOnlyIn(set, label)));
  return new Map(credited.map(({ claim, set }) => [claim, claim.labels.map((label) => outcomeOf(set, label))]));
}
