// A sweep breaks many files at once, puts back those that the gate names, and tries the rest again.
// Rows and probes are swept alike. They differ only in which complaints count, and a `Sweeper` says that.
import path from 'node:path';
import { groupBy } from '../base/collections.js';
import { type Mutation, pathsOf } from '../mutate/change.js';
import type { Diagnostic } from '../output/diagnostic.js';
import { cutShort } from '../output/observation.js';
import { sideBySide, type Strategy, type Trial } from './strategy.js';

/** How many groups are tried before the limits are looked at again. */
const ROUND = 8;

export interface Sweepable {
  readonly mutation: Mutation;
}

/** What one trial says of a group of broken files. */
export interface Reading<T> {
  red: boolean;
  /** The members that the gate complained of, with the complaints that count. */
  named: Map<T, Diagnostic[]>;
  /** The gate made a complaint that counts and names no file, so it may be about any member. */
  unplaced: boolean;
  /** Members on which the gate fails whether or not they hold the fault, so that trying again would tell no more. */
  drowned?: Map<T, 'missed' | 'undecided'>;
}

/** What a sweep has settled about one member. */
export interface Sighting {
  verdict: 'caught' | 'missed' | 'unenforced' | 'undecided';
  complaints: Diagnostic[];
  trial: Trial;
  /** How many members were broken in that trial. */
  among: number;
}

export interface Sweeper<T> {
  /** It may ask for more trials, to tell what a failure is about. */
  read(group: T[], trial: Trial): Strategy<Reading<T>>;
  /** Smaller parts of a split are left unsettled. */
  smallest: number;
  /** Whether to try another group, given how many have been tried, and how many of those settled nothing. */
  goOn(tried: number, wasted: number): boolean;
}

/** The one verdict of a sweep on one member. Nothing if this trial does not settle it. */
function verdictOn<T>(member: T, { red, named, unplaced, drowned }: Reading<T>): Sighting['verdict'] | undefined {
  if (named.has(member)) return red ? 'caught' : 'unenforced';
  if (drowned?.has(member)) return drowned.get(member);
  // A red gate may have stopped before it came to this file, so only a green one shows a miss.
  return red || unplaced ? undefined : 'missed';
}

/** Breaks a group in one trial, and settles the members that it can. */
export function* tryGroup<T extends Sweepable>(
  group: T[],
  sweeper: Pick<Sweeper<T>, 'read'>,
): Strategy<{ seen: Map<T, Sighting>; trial: Trial }> {
  const [trial] = (yield [{ mutations: group.map(({ mutation }) => mutation) }]) as [Trial];
  const seen = new Map<T, Sighting>();
  if (cutShort(trial)) return { seen, trial };
  const reading = yield* sweeper.read(group, trial);
  for (const member of group) {
    const verdict = verdictOn(member, reading);
    if (verdict) seen.set(member, { verdict, complaints: reading.named.get(member) ?? [], trial, among: group.length });
  }
  return { seen, trial };
}

/** Splits a group in two: by whether the gate opened the files, else by their top folders, by extension, or in the middle. */
export function split<T extends Sweepable>(group: T[], opened = new Map<string, boolean>()): T[][] {
  const files = new Map(group.map((member) => [member, pathsOf(member.mutation)[0] ?? '']));
  const fileOf = (member: T) => files.get(member) ?? '';
  const foldersOf = (member: T) => fileOf(member).split('/').slice(0, -1);
  const depth = group.reduce((most, member) => Math.max(most, foldersOf(member).length), 0);
  const keys = [
    (member: T) => opened.get(fileOf(member)) === false,
    ...Array.from({ length: depth }, (_, level) => (member: T) => foldersOf(member)[level]),
    (member: T) => path.extname(fileOf(member)),
  ];
  const keyOf = keys.find((key) => new Set(group.map((member) => key(member))).size > 1);
  const parts = keyOf ? [...groupBy<T, unknown>(group, keyOf).values()] : group.map((member) => [member]);
  return [parts.slice(0, parts.length >> 1).flat(), parts.slice(parts.length >> 1).flat()];
}

/** Tries groups until all their members are settled or the sweeper stops. A group of which none is settled is split. */
export function* sweepGroups<T extends Sweepable>(groups: T[][], sweeper: Sweeper<T>): Strategy<Map<T, Sighting>> {
  const settled = new Map<T, Sighting>();
  const queue = groups.filter((group) => group.length > 0);
  let [tried, wasted] = [0, 0];
  for (;;) {
    const round = queue.splice(0, ROUND).filter((_, index) => sweeper.goOn(tried + index, wasted));
    if (round.length === 0) return settled;
    const answers = yield* sideBySide(round.map((group) => tryGroup(group, sweeper)));
    for (const [index, { seen, trial }] of answers.entries()) {
      const rest = (round[index] ?? []).filter((member) => !seen.has(member));
      for (const [member, sighting] of seen) settled.set(member, sighting);
      if (seen.size > 0 && rest.length > 0) queue.push(rest);
      else if (rest.length > 1) {
        queue.push(...split(rest, trial.opened).filter((part) => part.length >= sweeper.smallest));
      }
      tried++;
      wasted += Number(seen.size === 0);
    }
  }
}

/**
 * The member to try alone, since files may fail together that would each pass, as warnings do that are allowed up to a number.
 * The last to be caught had the weakest evidence.
 */
export const sampleOf = <T>(seen: Map<T, Sighting>, wanted: Sighting['verdict'] = 'caught'): T | undefined =>
  [...seen].findLast(([, { verdict, among }]) => verdict === wanted && among > 1)?.[0];
