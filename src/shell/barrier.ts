// What stands between a pipeline and a command. Each reader lists what it understands, and makes a barrier of the rest.
import type { Arguments } from '../base/arguments.js';
import type { Place } from '../base/paths.js';
import { isKnown, showUnknown } from './unknown.js';

/** A command behind a barrier is still read, so that it can be named, but its failure does not count. */
export interface Barrier {
  /** `absent` if the command is known not to run, and `unknown` if something on the way is not understood. */
  status: 'absent' | 'unknown';
  reason: string;
  place: Place;
  hint?: string;
}

/** A setting that makes a failure count as a success. */
export interface Excuse {
  setting: string;
  place: Place;
}

export const notUnderstood = (what: string, place: Place): Barrier => ({
  status: 'unknown',
  reason: `${showUnknown(what)} is not understood`,
  place,
});

export const neverRun = (reason: string, place: Place, hint: string): Barrier => ({
  status: 'absent',
  reason,
  place,
  hint,
});

/** The first of the barriers on one way. Behind one that is not understood, nothing is certain, not even a skip. */
export const firstOf = (...barriers: (Barrier | undefined | false)[]): Barrier | undefined =>
  barriers.find(Boolean) || undefined;

/** The first of these names that is not in `known`, a list with spaces in which `*` ends a prefix. */
export function firstUnknown(names: Iterable<string>, known: string): string | undefined {
  const list = known.split(/\s+/);
  const prefixes = list.filter((one) => one.endsWith('*')).map((one) => one.slice(0, -1));
  return [...names].find((name) => !list.includes(name) && !prefixes.some((prefix) => name.startsWith(prefix)));
}

/** A barrier for a flag that is not `known`, or for a word that the files do not give, as it could be any flag. */
export function unknownFlag(program: string, read: Arguments, known: string, place: Place): Barrier | undefined {
  const flag = firstUnknown(read.flags.keys(), known);
  if (flag !== undefined) return notUnderstood(`the flag \`${flag}\` of ${program}`, place);
  const isOpen = read.operands.some((word) => !isKnown(word[0] ?? ''));
  return isOpen ? notUnderstood(`an argument of ${program} that the files do not give`, place) : undefined;
}
