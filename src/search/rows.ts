// Turns the edits that tripped a check into rows. Each is judged as a run would judge it, from the trial that it has had.
import { unique } from '../base/collections.js';
import type { Mutation } from '../mutate/change.js';
import { readObservation, type Reader } from '../output/observation.js';
import { judgeTrials } from '../strategies/full.js';
import type { Outcome, Strategy, Trial } from '../strategies/strategy.js';
import type { RowDefinition } from '../table/schema.js';
import { Baseline } from '../verdict/baseline.js';
import { type Complaint, isAlone, type Listener, type Reaction } from './complaints.js';
import type { Edit } from './edits/edit.js';
import { checkSites, type Guard, type Site } from './source/guard.js';
import { checksFor } from './listing.js';
import { type GateKeys, type Name, type Naming, namingsFor } from './naming.js';

/** An edit that was tried by itself, and the complaint that its row is for. */
export interface Hit {
  edit: Edit;
  mutation: Mutation;
  trial: Trial;
  reaction: Reaction;
  complaint: Complaint;
}

export interface FoundRow {
  row: RowDefinition & Name & { files: string };
  verdict: Outcome['verdict'];
  /** Other checks fail too. A gate that names no checks is `proven` all the same. */
  tripsOthers: boolean;
  /** The text that it adds, which the gate may forbid in the table too. */
  planted?: string;
  site?: Site;
  /** The line of success that its failure takes the place of. */
  displaced?: string;
}

export interface Setting {
  baseline: Baseline;
  guard: Guard;
  listener: Listener;
  hasRows: boolean;
  /** The gate is defined in code, so no key can be written for it. */
  isFixed: boolean;
  /** How the gate's output would be read with these keys and labels. */
  readerFor(keys: GateKeys, labels: string[]): Reader;
}

export class Rows {
  private naming?: Naming;
  private rows = new Map<Hit, FoundRow>();

  constructor(private readonly setting: Setting) {}

  /** The rows in the order of the gate's checks, and the keys that the gate needs for them. */
  get found(): { rows: FoundRow[]; keys: GateKeys } {
    const { guard, baseline, listener, isFixed } = this.setting;
    const place = ({ site }: FoundRow) => (site ? guard.sites.indexOf(site) : guard.sites.length);
    const rows = [...this.rows.values()];
    const isListed =
      listener.listed.length > listener.items.size &&
      (listener.listed.length > 1 || rows.some(({ row }) => row.label && baseline.checkOf(row.label)));
    const mayList = baseline.reader.gate.checks === 'reported' && !isListed && !isFixed;
    const shown = [...this.rows.keys()].flatMap(({ complaint }) => [complaint.site, complaint.outer]);
    const rowless = checkSites(guard).filter((site) => !shown.includes(site));
    const named = rows.map(({ site, row }) => ({ site, name: row }));
    // If the gate has a line of success for each item, each new item would need a row.
    const checks = mayList ? (checksFor(named, rowless) ?? (listener.items.size > 0 ? false : undefined)) : undefined;
    return {
      rows: rows.sort((a, b) => place(a) - place(b)),
      keys: { ...this.naming?.keys, ...(checks !== undefined && { checks }) },
    };
  }

  /** Gives the hit's row, or else why it has none. The gate's keys change if that alone lets every hit have a row. */
  *add(hit: Hit): Strategy<FoundRow | Outcome> {
    const { baseline, guard, listener, hasRows } = this.setting;
    const { gate } = baseline.reader;
    const hits = [...this.rows.keys(), hit];
    const alone = isAlone(hit.reaction);
    const namings = namingsFor(
      hits.flatMap(({ complaint, reaction }) => (alone ? [complaint] : [complaint, ...reaction.complaints])),
      {
        ...{ gate, guard, isLasting: (label) => listener.isLasting(label) },
        mayChange:
          !hasRows &&
          !this.setting.isFixed &&
          !gate.patterns.failed &&
          !gate.reportFile &&
          ['text', 'exit'].includes(gate.format),
      },
    );
    let refusal: Outcome | undefined;
    for (const naming of [...(this.naming ? [this.naming] : []), ...namings]) {
      // One exit code cannot stand for the checks that the gate lists.
      if (naming.keys.format === 'exit' && listener.listed.length > 1) continue;
      const rows = new Map(naming === this.naming ? this.rows : []);
      for (const one of hits.filter((other) => !rows.has(other)).reverse()) {
        const judged = yield* this.judge(one, naming);
        const wanted = this.rows.get(one)?.verdict ?? (alone ? 'proven' : 'noticed');
        if ('row' in judged && [wanted, 'proven'].includes(judged.verdict)) rows.set(one, judged);
        else {
          refusal ??= 'row' in judged ? { verdict: judged.verdict, reason: 'another check failed too' } : judged;
          break;
        }
      }
      if (rows.size < hits.length) continue;
      [this.naming, this.rows] = [naming, new Map(hits.map((one) => [one, rows.get(one)!]))];
      return rows.get(hit)!;
    }
    return refusal!;
  }

  private *judge({ edit, mutation, trial, reaction, complaint }: Hit, naming: Naming): Strategy<FoundRow | Outcome> {
    const name = naming.nameOf(complaint);
    if (!name) {
      return {
        verdict: 'wrong-red',
        reason: 'the gate failed, and gave the check no name',
        hint: 'give the gate a "fail" pattern that reads it',
      };
    }
    const { baseline: old, readerFor } = this.setting;
    const { label = old.reader.gate.name, says } = name;
    const others = reaction.complaints.flatMap((one) => naming.nameOf(one)?.label ?? []);
    const reader = readerFor(naming.keys, unique([label, ...others]));
    const baseline = new Baseline(reader, readObservation(reader, old.trial));
    const reread = (one: Trial): Trial => ({ ...one, ...readObservation(reader, one) });

    const claim = { mutation, labels: [label], also: [], says, trials: reader.gate.trials };
    const more =
      claim.trials > 1 ? yield Array.from({ length: claim.trials - 1 }, () => ({ mutations: [mutation] })) : [];
    const judging = judgeTrials(claim, baseline, [trial, ...more].map(reread));
    let step = judging.next();
    while (!step.done) step = judging.next((yield step.value).map(reread));
    const outcome = step.value[0]!;
    const { verdict, collateral: also = [] } = outcome;
    if (verdict !== 'proven' && verdict !== 'noticed') return outcome;
    const row = { ...name, files: edit.file, mutation: edit.step, ...(also.length > 0 && { also }), why: edit.why };
    const tripsOthers = verdict !== 'proven' || !isAlone(reaction);
    return { row, verdict, tripsOthers, planted: edit.planted, site: complaint.site, displaced: outcome.displaced };
  }
}
