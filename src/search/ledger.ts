// What the search knows of each check: whether it has its rows, how often it has led nowhere, and why it has no row.
import { unique } from '../base/collections.js';
import { messageHolds } from '../output/messages.js';
import type { Complaint, Target } from './complaints.js';
import { phraseOf } from './phrases.js';
import type { Guard, Site } from './source/guard.js';

/** How often a check may fail with no row coming of it, before it is no longer followed up. */
export const STRIKES = 6;

/** What the gate made of an edit that it complained of. */
export interface Refusal {
  verdict: string;
  reason: string;
  hint?: string;
  file: string;
}

/** A check that got no row. */
export interface Miss {
  name: string;
  site?: Site;
  /** It is surely a check, because the gate lists it or the script fails there. */
  isSure: boolean;
  refusal?: Refusal;
}

/** Whether some words mean a check: they are in its name or its message, or end in the name of its rule. */
export function isCalled(target: Target, words: string): boolean {
  if (typeof target === 'string') return messageHolds(target, words);
  return messageHolds(target.pieces.join(' '), words) || ` ${words}`.endsWith(` ${target.rule?.text}`);
}

/** No edit of a file brings about a complaint of the command line, so it is not held against the gate. */
const mayBeUsageError = ({ sentence }: Site): boolean =>
  /\busage\b|(?<!\S)--[a-z]|\bunknown (option|argument|flag)/i.test(sentence);

export class Ledger {
  /** The checks that are known before any is tripped. */
  readonly known: Target[];
  /** Those that have a row which trips them alone. */
  private readonly settled = new Set<Target>();
  /** Those that have a row, if only one that trips others too. */
  private readonly covered = new Set<Target>();
  private readonly strikes = new Map<Target, number>();
  private readonly refusals = new Map<Target, Refusal>();

  /** With a `label`, only the check of that name or those words is asked for. */
  constructor(
    private readonly guard: Guard,
    known: Target[],
    private readonly exempt: string[],
    private readonly label?: string,
  ) {
    this.known = known.filter((one) => this.isAsked(one));
  }

  get open(): Target[] {
    return this.known.filter((one) => !this.settled.has(one) && !this.isExempt(one));
  }

  nameOf(target: Target): string {
    return typeof target === 'string' ? target : phraseOf(target, this.guard);
  }

  isAsked(target: Target): boolean {
    return this.label === undefined || isCalled(target, this.label);
  }

  wants({ targets }: Complaint): boolean {
    const isOpen = (one: Target) => !this.settled.has(one) && (this.strikes.get(one) ?? 0) < STRIKES;
    return (
      targets.some((one) => this.isAsked(one)) && !targets.some((one) => this.isExempt(one)) && targets.some(isOpen)
    );
  }

  strike(targets: Iterable<Target>, strikes = 1): void {
    for (const one of targets) this.strikes.set(one, Math.min(STRIKES, (this.strikes.get(one) ?? 0) + strikes));
  }

  /** Gives each of these checks one more try, if it has had its last. */
  forgive(targets: Iterable<Target>): void {
    for (const one of targets) if (this.strikes.get(one) === STRIKES) this.strike([one], -1);
  }

  cover(targets: Target[], isSettled: boolean): void {
    for (const one of targets) this.covered.add(one);
    for (const one of isSettled ? targets : []) this.settled.add(one);
  }

  isCovered(targets: Target[]): boolean {
    return targets.every((one) => this.covered.has(one));
  }

  refuse(targets: Target[], refusal: Refusal): void {
    for (const one of targets) if (!this.refusals.has(one)) this.refusals.set(one, refusal);
  }

  get misses(): Miss[] {
    const { guard, known, covered, refusals } = this;
    const seen = [...covered].filter((one) => typeof one !== 'string');
    // A script may have other uses than the gate's, so it counts only if the gate was seen to use it or starts with it.
    const isUsed = ({ script }: Site) =>
      seen.some((one) => one.script === script) || script.file === guard.scripts.find(({ file }) => file)?.file;
    const complains = ({ role, fails, call }: Site) =>
      fails || (role === 'complaint' && seen.some((one) => one.call?.name === call?.name));
    const left = unique([...known, ...refusals.keys()]).filter((one) => !covered.has(one) && !this.isExempt(one));
    const labelled = left
      .filter((one) => typeof one === 'string')
      .map((name) => {
        const site = guard.sites.find((one) => isCalled(one, name));
        return { name, site, isSure: known.includes(name), refusal: refusals.get(name) };
      });
    const others = left
      .filter((one) => typeof one !== 'string')
      .filter((site) => (complains(site) || refusals.has(site)) && !labelled.some((one) => one.site === site))
      .map((site) => ({
        name: this.nameOf(site),
        site,
        isSure: isUsed(site) && !mayBeUsageError(site),
        refusal: refusals.get(site),
      }));
    return [...labelled, ...others];
  }

  private isExempt(target: Target): boolean {
    return this.exempt.some((name) => (typeof target === 'string' ? target === name : isCalled(target, name)));
  }
}
