// The checks for which the search found no row.
import { unique } from '../base/collections.js';
import { messageHolds } from '../output/messages.js';
import type { Target } from './complaints.js';
import type { Guard, Site } from './source/guard.js';
import { FAILS } from './source/messages.js';
import { phraseOf } from './naming.js';

/** A check that got no row. */
export interface Miss {
  name: string;
  site?: Site;
  /** The gate lists it, so a run demands a row for it. */
  isListed: boolean;
  /** What the gate made of an edit that it complained of. */
  refusal?: { verdict: string; reason: string; hint?: string; file: string };
}

export const nameOf = (target: Target, guard: Guard): string =>
  typeof target === 'string' ? target : phraseOf(target, guard);

/** Whether some words mean a check: they are in its name or its message, or end in the name of its rule. */
export function isCalled(target: Target, words: string): boolean {
  if (typeof target === 'string') return messageHolds(target, words);
  return messageHolds(target.pieces.join(' '), words) || ` ${words}`.endsWith(` ${target.rule?.text}`);
}

/** `known` are the checks that the gate lists or its source shows, and `covered` those that have a row. */
export function missesOf(
  guard: Guard,
  known: Target[],
  covered: Set<Target>,
  refusals: Map<Target, Miss['refusal']>,
  isExempt: (target: Target) => boolean,
): Miss[] {
  const sites = [...covered].filter((one) => typeof one !== 'string');
  // A call is known to complain if one like it was seen to, or if its name says so.
  const isSure = ({ call }: Site) =>
    sites.some((one) => one.call?.name === call?.name) || call?.name === 'echo' || FAILS.test(call?.name ?? '');
  const left = unique([...known, ...refusals.keys()]).filter((one) => !covered.has(one) && !isExempt(one));
  const labels = left.filter((one) => typeof one === 'string');
  const siteFor = (label: string) => guard.sites.find((site) => isCalled(site, label));
  const others = left
    .filter((one) => typeof one !== 'string')
    .filter((site) => !labels.some((label) => siteFor(label) === site));
  return [
    ...labels.map((name) => ({
      name,
      site: siteFor(name),
      isListed: known.includes(name),
      refusal: refusals.get(name),
    })),
    ...others
      .filter((site) => isSure(site) || refusals.has(site))
      .map((site) => ({ name: nameOf(site, guard), site, isListed: false, refusal: refusals.get(site) })),
  ];
}
