// Finds which of many edits trips a check, in few runs of the gate: it makes them all at once, sees which checks fail,
// tries the likeliest edit for each by itself, and halves the rest only where that guess was wrong.
import { unique } from '../base/collections.js';
import { Combination, type Mutation } from '../mutate/change.js';
import type { Strategy, Trial } from '../strategies/strategy.js';
import type { Catalogue } from './edits/catalogue.js';
import type { Complaint, Listener, Reaction } from './complaints.js';
import { type Edit, mistakeOf } from './edits/edit.js';
import { likelihoodFor } from './likelihood.js';

/** Trials that may run side by side. It is not the number of jobs, so the rows do not depend on that. */
export const AT_ONCE = 4;
const GUESSES = 2;
const LARGEST_POOL = 20_000;

/** What the sieve is looking for. */
export interface Quest {
  wants(complaint: Complaint): boolean;
  /** Is given each edit that was tried by itself and that the gate complained of. */
  take(edit: Edit, trial: Trial, reaction: Reaction): Strategy<void>;
  /** No single edit among many brought this complaint about. */
  missed(complaint: Complaint): void;
  isOver(): boolean;
  /** Whether an edit can show nothing new. */
  skips?(edit: Edit): boolean;
}

/** Any number of members can be added at the end of one JSON object, as each brings its own comma. */
function addsMember({ step, planted }: Edit, { changes: [change] }: Mutation): boolean {
  const { start, end, insert } = change?.after?.splice ?? {};
  return (
    step.set !== undefined && planted !== undefined && start === end && insert?.toString().startsWith(',') === true
  );
}

export class Sieve {
  runs = 0;
  /** The edits on which the gate failed without a word. */
  readonly silent: Edit[] = [];
  /** Until the gate is seen to report two failures, it may be one that stops at the first. */
  private goesOn = false;
  /** The edits that have been tried by themselves. */
  private readonly done = new Map<Edit, [Trial, Reaction]>();
  /** What the gate complained of in the smallest pool that each edit was in, where it ran to its end. */
  private readonly heard = new Map<Edit, Reaction>();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly listener: Listener,
  ) {}

  /** Whether an edit is yet to be tried, and may still bring about a complaint that is wanted. */
  isOpen(edit: Edit, quest: Quest): boolean {
    const mayMatter = this.heard.get(edit)?.complaints.some((one) => quest.wants(one)) ?? true;
    return mayMatter && !this.done.has(edit) && !quest.skips?.(edit) && this.catalogue.mutationOf(edit) !== undefined;
  }

  /** Sifts edits in as few pools as they fit in, and gives up on those that would need more than `most`. */
  *siftAll(edits: Edit[], quest: Quest, most: number): Strategy<void> {
    let left = edits;
    for (let pools = 0; pools < most && left.length > 0 && !quest.isOver(); pools++) {
      const [combination, changed, pool, rest] = [
        new Combination(),
        new Map<string, string>(),
        [] as Edit[],
        [] as Edit[],
      ];
      for (const edit of left.filter((one) => this.isOpen(one, quest))) {
        const mutation = this.catalogue.mutationOf(edit)!;
        const hasRival = edit.was !== undefined && (changed.get(edit.was) ?? edit.file) !== edit.file;
        const fits =
          !hasRival && pool.length < LARGEST_POOL && (addsMember(edit, mutation) || combination.tryAdd(mutation));
        (fits ? pool : rest).push(edit);
        if (fits && edit.was !== undefined) changed.set(edit.was, edit.file);
      }
      yield* this.sift(pool, quest);
      left = rest;
    }
  }

  /** Gives each edit a trial of its own, unless what has been heard of it rules that out. */
  *tryAgain(edits: Edit[], quest: Quest): Strategy<void> {
    const mayMatter = (edit: Edit) => this.heard.get(edit)?.complaints.some((one) => quest.wants(one)) ?? true;
    for (const edit of edits) {
      const [trial, reaction] = this.done.get(edit) ?? [];
      if (trial && reaction && reaction.complaints.length > 0) yield* quest.take(edit, trial, reaction);
    }
    yield* this.tryEach(
      edits.filter((edit) => !this.done.has(edit) && mayMatter(edit)),
      quest,
    );
  }

  private *tryEach(edits: Edit[], quest: Quest): Strategy<Reaction[]> {
    const reactions: Reaction[] = [];
    for (let at = 0; at < edits.length && !quest.isOver(); at += AT_ONCE) {
      const batch = edits.slice(at, at + AT_ONCE);
      this.runs += batch.length;
      const trials = yield batch.map((edit) => ({ mutations: [this.catalogue.mutationOf(edit)!] }));
      for (const [index, edit] of batch.entries()) {
        const reaction = this.hear(trials[index]!, [edit]);
        this.done.set(edit, [trials[index]!, reaction]);
        reactions.push(reaction);
        // A script that is made to exit says nothing, and that is no check's fault.
        if (reaction.isSilent && !edit.kind.startsWith('exit')) this.silent.push(edit);
        if (reaction.complaints.length > 0) yield* quest.take(edit, trials[index]!, reaction);
      }
    }
    return reactions;
  }

  private hear(trial: Trial, edits: Edit[]): Reaction {
    const reaction = this.listener.hear(trial, unique(edits.flatMap(({ planted }) => planted ?? [])));
    this.goesOn ||=
      reaction.isRed && reaction.complaints.filter(({ label }) => !label === !reaction.complaints[0]!.label).length > 1;
    if (!this.hidesMore(reaction)) for (const edit of edits) this.heard.set(edit, reaction);
    return reaction;
  }

  private hidesMore({ isRed, crashed, complaints }: Reaction): boolean {
    return isRed && (crashed || !this.goesOn || complaints.some(({ site }) => site?.stops));
  }

  /** `known` is what the pool is known to bring about. Gives whether the gate minded the pool. */
  private *sift(all: Edit[], quest: Quest, known?: Reaction): Strategy<boolean> {
    const pool = all.filter((edit) => this.isOpen(edit, quest));
    if (pool.length === 0 || quest.isOver()) return true;
    if (pool.length === 1) return (yield* this.tryEach(pool, quest)).some(({ isRed }) => isRed);
    const reaction = known ?? (yield* this.observe(pool));
    if (!reaction.isRed && reaction.complaints.length === 0) return false;

    const wanted = () => reaction.complaints.filter((one) => quest.wants(one));
    const untried = () => pool.filter((edit) => !this.done.has(edit));
    const likeliest = (complaint: Complaint): Edit[] => {
      const scored = untried().map((edit) => ({ edit, points: likelihoodFor(complaint)(edit) }));
      const most = scored.reduce((best, { points }) => Math.max(best, points), 2);
      return scored.filter(({ points }) => points === most).map(({ edit }) => edit);
    };
    let isExplained = false;
    for (let round = 0; round < (known ? 0 : GUESSES); round++) {
      const guesses = unique(wanted().flatMap((one) => likeliest(one).slice(0, 1)));
      for (const [index, one] of (yield* this.tryEach(guesses, quest)).entries()) {
        isExplained ||= one.isRed;
        // The same mistake in another file would most likely do the same.
        const alike = pool.filter(
          (edit) => one.isRed && one.complaints.length < 2 && mistakeOf(edit) === mistakeOf(guesses[index]!),
        );
        if (guesses[index]!.planted !== undefined && this.hidesMore(one)) {
          for (const edit of alike) this.heard.set(edit, one);
        }
      }
    }
    const [open] = wanted();
    if (!open && !this.hidesMore(reaction)) return true;

    // What hides the other checks is taken out, as far as it can be told, and the rest is tried again.
    const [first] = open ? [open] : reaction.complaints;
    const suspects = first ? likeliest(first) : [];
    const rest = untried();
    if (!open && (isExplained || (suspects.length > 0 && suspects.length <= 3))) {
      yield* this.sift(
        rest.filter((edit) => !suspects.includes(edit) || (isExplained && suspects.length > 3)),
        quest,
      );
      return true;
    }
    const isNarrower = suspects.length > 0 && suspects.length <= rest.length / 2;
    const some = new Set(isNarrower ? suspects : rest.slice(0, Math.ceil(rest.length / 2)));
    const isMinded = yield* this.sift([...some], quest);
    const others = rest.filter((edit) => !some.has(edit));
    if (wanted().length > 0 || this.hidesMore(reaction)) {
      yield* this.sift(others, quest, isMinded || isExplained ? undefined : reaction);
    }
    if (!known && all.length > 1 && !quest.isOver()) for (const one of wanted()) quest.missed(one);
    return true;
  }

  private *observe(pool: Edit[]): Strategy<Reaction> {
    this.runs++;
    const [trial] = yield [{ mutations: pool.map((edit) => this.catalogue.mutationOf(edit)!) }];
    const reaction = this.hear(trial!, pool);
    trial!.discard();
    return reaction;
  }
}
