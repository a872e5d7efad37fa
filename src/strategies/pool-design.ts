// Which mutations go into which trials of a pool. A set of trials is a number with one bit for each trial.
import { groupBy, pushTo } from '../base/collections.js';
import { Combination, pathsOf } from '../mutate/change.js';
import type { Claim } from './strategy.js';

export interface Design<C> {
  trials: number;
  /** Each member's own trials. All sets are of one size, so none lies inside another. */
  sets: Map<C, number>;
}

/** Enough for any table of hand-written rows. What is left over waits for the next pool. */
const MOST_MEMBERS = 2000;
const MOST_OF_A_LABEL = 6;
/** How many trials more than the fewest possible are considered, to fit in members that must stay apart. */
const MOST_EXTRA_TRIALS = 6;

const choose = (n: number, k: number): number => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

function* setsOfSize(size: number, of: number, from = 0): Generator<number> {
  if (size === 0) yield 0;
  for (let first = from; size > 0 && first < of; first++) {
    for (const rest of setsOfSize(size - 1, of, first + 1)) yield rest | (1 << first);
  }
}

/** For each claim, those that must never share a trial with it: they have its label, or their edits overlap. */
function conflictsAmong<C extends Claim>(claims: C[]): Map<C, C[]> {
  const conflicts = new Map<C, C[]>();
  const overlap = (one: C, other: C) => {
    const both = new Combination();
    return both.tryAdd(one.mutation) && !both.tryAdd(other.mutation);
  };
  const compare = (keysOf: (claim: C) => string[], conflict: (one: C, other: C) => boolean) => {
    const byKey = new Map<string, C[]>();
    for (const claim of claims) for (const key of keysOf(claim)) pushTo(byKey, key, claim);
    for (const group of byKey.values()) {
      for (const one of group) {
        for (const other of group) if (one !== other && conflict(one, other)) pushTo(conflicts, one, other);
      }
    }
  };
  compare(
    ({ labels }) => labels,
    () => true,
  );
  compare(({ mutation }) => pathsOf(mutation), overlap);
  return conflicts;
}

/** Gives as many claims as it can a set of this size, beginning with those that are hardest to place. */
function assign<C extends Claim>(claims: C[], conflicts: Map<C, C[]>, trials: number, size: number): Map<C, number> {
  const all = [...setsOfSize(size, trials)];
  // Taken in strides, so that each trial holds about as many members as the next.
  const stride = Math.max(1, Math.floor(all.length / claims.length));
  const free = new Set([...all.filter((_, index) => index % stride === 0), ...all]);
  const sets = new Map<C, number>();
  const ofLabel = new Map<string, number>();
  for (const claim of claims) {
    const taken = (conflicts.get(claim) ?? []).reduce((bits, other) => bits | (sets.get(other) ?? 0), 0);
    const siblings = claim.labels.reduce((bits, label) => bits | (ofLabel.get(label) ?? 0), 0);
    // A member that lies inside the trials of a label's rows could pass for one of them.
    const blursLabel = (set: number) =>
      siblings !== 0 &&
      [...sets].some(
        ([other, its]) => !(its & ~(siblings | set)) && !other.labels.some((one) => claim.labels.includes(one)),
      );
    for (const set of free) {
      if (set & taken || blursLabel(set)) continue;
      sets.set(claim, set);
      free.delete(set);
      for (const label of claim.labels) ofLabel.set(label, set | (ofLabel.get(label) ?? 0));
      for (const other of siblings ? free : []) if (!(other & ~(siblings | set))) free.delete(other);
      break;
    }
  }
  return sets;
}

/** Drops the few members that fit pair by pair and still not together, as a file does not with one planted below it. */
function combinable<C extends Claim>({ trials, sets }: Design<C>): Design<C> {
  const kept = new Map(sets);
  for (let trial = 0; trial < trials; trial++) {
    const edits = new Combination();
    for (const [claim, set] of kept) if (set & (1 << trial) && !edits.tryAdd(claim.mutation)) kept.delete(claim);
  }
  return { trials, sets: kept };
}

/** The pool that saves the most trials, if any saves one. Claims that it has no place for are left out. */
export function designPool<C extends Claim>(candidates: C[]): Design<C> | undefined {
  const poolable = candidates.filter(({ mutation }) => Combination.isOnlyEdits(mutation));
  const byLabel = groupBy(poolable, ({ labels }) => labels[0]);
  const some = [...byLabel.values()].flatMap((own) => own.slice(0, MOST_OF_A_LABEL)).slice(0, MOST_MEMBERS);
  const conflicts = conflictsAmong(some);
  const claims = some.toSorted((a, b) => (conflicts.get(b)?.length ?? 0) - (conflicts.get(a)?.length ?? 0));

  let fewest = 4;
  while (choose(fewest, fewest >> 1) < byLabel.size && choose(fewest, fewest >> 1) < MOST_MEMBERS) fewest++;
  let best: Design<C> | undefined;
  const savingOf = (design?: Design<C>) => (design ? design.sets.size - design.trials : 0);
  for (let trials = fewest; trials <= fewest + MOST_EXTRA_TRIALS && claims.length - trials > savingOf(best); trials++) {
    // Small sets come first: the fewer members a trial holds, the less they disturb one another.
    for (let size = 2; size <= trials >> 1 && choose(trials, size - 1) < 4 * claims.length; size++) {
      const design = { trials, sets: assign(claims, conflicts, trials, size) };
      if (savingOf(design) > savingOf(best)) best = design;
    }
  }
  return best && combinable(best);
}
