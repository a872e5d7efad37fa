// Which mutations go into which trials of a pool. A set of trials is a number with one bit for each trial.
import { groupBy, pushTo, unique } from '../base/collections.js';
import { Combination, pathsOf } from '../mutate/change.js';
import type { Claim } from './strategy.js';

export interface Design<C> {
  trials: number;
  /** Each member's own trials. */
  sets: Map<C, number>;
}

/** Enough for any table of hand-written rows. What is left over waits for the next pool. */
const MOST_MEMBERS = 2000;
const MOST_OF_A_LABEL = 6;
/** How many trials more than the fewest possible are considered, to fit in members that must stay apart. */
const MOST_EXTRA_TRIALS = 6;

/** After this many sets that would not do, a claim is left for the next pool. */
const MOST_TRIES = 30;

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

/** The trials in which a label is expected to fail. */
interface Pattern {
  /** The set of each member that has the label. */
  sets: number[];
  all: number;
  /** The trials of other members that lie wholly inside, so that nothing rules them out as a cause. */
  blurred: number;
}

/** Each member needs one trial in which only it can have made its label fail. */
const isTelling = ({ sets, blurred }: Pattern, more = 0): boolean => sets.every((set) => set & ~(blurred | more));

/** The sets of one size, taken in strides, so that each trial holds about as many members as the next. */
function spread(size: number, trials: number, members: number): Set<number> {
  const all = [...setsOfSize(size, trials)];
  const stride = Math.max(1, Math.floor(all.length / members));
  return new Set([...all.filter((_, index) => index % stride === 0), ...all]);
}

/** Gives as many claims as it can a set of trials, in the order given. */
function assign<C extends Claim>(
  claims: C[],
  conflicts: Map<C, C[]>,
  trials: number,
  sizeOf: (claim: C) => number,
): Map<C, number> {
  const free = new Map(unique(claims.map(sizeOf)).map((size) => [size, spread(size, trials, claims.length)]));
  const sets = new Map<C, number>();
  const patterns = new Map<string, Pattern>();
  const around = (set: number) => [...patterns.values()].filter(({ all }) => !(set & ~all));
  function patternWith(label: string, set: number): Pattern {
    const before: Pattern = patterns.get(label) ?? { sets: [], all: 0, blurred: 0 };
    const pattern = { sets: [...before.sets, set], all: before.all | set, blurred: 0 };
    for (const other of sets.values()) {
      if (!(other & ~pattern.all || before.sets.includes(other))) pattern.blurred |= other;
    }
    return pattern;
  }
  for (const claim of claims) {
    const taken = (conflicts.get(claim) ?? []).reduce((bits, other) => bits | (sets.get(other) ?? 0), 0);
    const choices = free.get(sizeOf(claim))!;
    let tries = 0;
    for (const set of choices) {
      if (set & taken) continue;
      if (++tries > MOST_TRIES) break;
      const outer = around(set);
      if (!outer.every((pattern) => isTelling(pattern, set))) choices.delete(set);
      else if (claim.labels.every((label) => isTelling(patternWith(label, set)))) {
        for (const pattern of outer) pattern.blurred |= set;
        for (const label of claim.labels) patterns.set(label, patternWith(label, set));
        sets.set(claim, set);
        choices.delete(set);
        break;
      }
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

/** The trials for all claims, if those that are left out get more pools like this one, or else a trial each. */
function costOf({ trials, sets }: Design<unknown>, claims: number): number {
  return trials * Math.floor(claims / sets.size) + Math.min(trials, claims % sets.size);
}

/** The pool that saves the most trials, if any saves one. Claims that it has no place for are left out. */
export function designPool<C extends Claim>(candidates: C[]): Design<C> | undefined {
  const poolable = candidates.filter(({ mutation }) => Combination.isOnlyEdits(mutation));
  const byLabel = groupBy(poolable, ({ labels }) => labels[0]);
  const some = [...byLabel.values()].flatMap((own) => own.slice(0, MOST_OF_A_LABEL)).slice(0, MOST_MEMBERS);
  const conflicts = conflictsAmong(some);
  const countOf = (claim: C) => conflicts.get(claim)?.length ?? 0;
  const turnOf = (claim: C) => byLabel.get(claim.labels[0])!.indexOf(claim);
  const claims = some.toSorted((a, b) => countOf(b) - countOf(a));
  const inTurns = claims.toSorted((a, b) => turnOf(a) - turnOf(b));

  let fewest = 4;
  while (choose(fewest, fewest >> 1) < byLabel.size && choose(fewest, fewest >> 1) < MOST_MEMBERS) fewest++;
  let best: Design<C> | undefined;
  let least = claims.length;
  for (let trials = fewest; trials <= fewest + MOST_EXTRA_TRIALS && trials < least; trials++) {
    // Small sets come first: the fewer members a trial holds, the less they disturb one another.
    for (let size = 2; size <= trials >> 1 && choose(trials, size - 1) < 4 * claims.length; size++) {
      // All may fit if the hardest come first, with small sets. If not, most fit if each label gets a row before any gets two.
      const hardestFirst = assign(claims, conflicts, trials, (one) => ((countOf(one) + 1) * size > trials ? 2 : size));
      for (const sets of [hardestFirst, assign(inTurns, conflicts, trials, () => size)]) {
        const cost = costOf({ trials, sets }, claims.length);
        if (cost < least) [best, least] = [{ trials, sets }, cost];
      }
    }
  }
  return best && combinable(best);
}
