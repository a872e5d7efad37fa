// The base's rows are the witnesses for a hand-written gate: they are tried against the head's gate.
import { groupBy, unique } from '../base/collections.js';
import type { Campaign } from '../engine/campaign.js';
import { FileFinder } from '../mutate/files.js';
import { proveIn } from '../prove/prove.js';
import type { Result } from '../results/report.js';
import { definitionOf, type Gate, type Row, type Table } from '../table/model.js';
import { isCaught } from '../verdict/judge.js';
import type { Change } from './change.js';
import type { Difference, Loss } from './loss.js';
import type { OpenSide } from './side.js';

/** One check of one row, at one gate. */
interface Claim {
  row: Row;
  gate: Gate;
  label: string;
}

function claimsOf(table: Table | undefined): Claim[] {
  const hasGap = ({ gap }: Row, gate: Gate) =>
    typeof gap === 'string' ||
    (gap !== undefined &&
      [gate.name, ...gate.columns.map(({ name }) => name)].some((key) => key !== null && key in gap));
  return (table?.rows ?? []).flatMap((row) =>
    [...row.targets].flatMap(([name, labels]) => {
      const gate = table?.gates.get(name);
      return !gate || gate.advisory || hasGap(row, gate) ? [] : labels.map((label) => ({ row, gate, label }));
    }),
  );
}

/** Equal for claims that try the same thing, whatever their rows' ids, places and remarks. */
const essenceOf = ({ row, label, gate }: Claim): string =>
  definitionOf([label, row.files, row.steps, row.together, row.says, row.when, gate.when]);

/** Runs rows against the gates of another table than their own. `gateOf` gives the gate for each of theirs. */
async function tryRows(
  campaign: Campaign,
  claims: Claim[],
  table: Table,
  gateOf: (gate: Gate) => Gate | undefined,
): Promise<Map<Claim, Result[]>> {
  const rows = new Map<Claim, Row>();
  for (const [index, claim] of claims.entries()) {
    const gate = gateOf(claim.gate);
    if (gate)
      rows.set(claim, {
        ...claim.row,
        id: String(index),
        gap: undefined,
        targets: new Map([[gate.name, [gate.format === 'exit' ? gate.name : claim.label]]]),
      });
  }
  if (rows.size === 0) return new Map();
  const tried = [...rows.values()];
  const selection = {
    table: { ...table, rows: [...tried, ...table.rows] },
    rows: tried,
    onlyFiles: new Map(),
    judged: new Set<string>(),
  };
  const { results, errors } = await proveIn(campaign, selection, { fast: true });
  if (errors[0]) throw errors[0];
  const byId = groupBy(results, ({ id }) => id);
  return new Map(Array.from(rows, ([claim, { id }]) => [claim, byId.get(id) ?? []]));
}

const letThrough = ({ verdict }: Result): boolean => verdict === 'survived' || verdict === 'unenforced';

/** The table and the gate as they are in the head, beside the base's rows. */
export class RowComparison {
  private readonly before: Claim[];
  private readonly after: Claim[];
  private atHead = new Map<Claim, Result[]>();
  private atBase = new Map<Claim, Result[]>();
  private readonly untried = new Map<Claim, string[]>();

  constructor(
    private readonly base: Table | undefined,
    private readonly head: OpenSide,
    private readonly change: Change,
  ) {
    [this.before, this.after] = [claimsOf(base), claimsOf(head.table)];
  }

  /** The head's gate of the same name or command. */
  private gateInHead(gate: Gate): Gate | undefined {
    const gates = [...(this.head.table?.gates.values() ?? [])];
    return gates.find(({ name }) => name === gate.name) ?? gates.find(({ run }) => String(run) === String(gate.run));
  }

  /** Tries the rows that were removed or rewritten, and all those of a gate whose definition or own scripts changed. */
  async tryAtHead(settings: string[]): Promise<void> {
    const { head, change } = this;
    const kept = groupBy(this.after, essenceOf);
    const isKept = (claim: Claim) =>
      kept.get(essenceOf(claim))?.some(({ gate }) => gate === this.gateInHead(claim.gate));
    const isHandWritten = (gate: Gate) =>
      head.gates.some(({ whole }) => whole.gate.name === gate.name && whole.unknown);
    const hasOwnChanges = settings.some((file) => !head.table?.files.includes(file));
    const mayBeWeaker = (gate: Gate) => {
      const now = this.gateInHead(gate);
      return now !== undefined && (now.definition !== gate.definition || (hasOwnChanges && isHandWritten(now)));
    };
    const changed = this.before.filter((claim) => !isKept(claim));

    // A row that was rewritten has a successor among the head's new rows, which must still take each of its files.
    const old = new Set(this.before.map(essenceOf));
    const successors = this.after.filter(
      (claim) =>
        !old.has(essenceOf(claim)) || !this.before.some((one) => essenceOf(one) === essenceOf(claim) && isKept(one)),
    );
    const finder = new FileFinder(head.project, head.table?.exclude ?? []);
    const filesOf = async ({ files, steps }: Row) =>
      steps.some(({ create }) => create !== undefined)
        ? []
        : (await finder.find(files.map((file) => change.inHead(file) ?? file))).files;
    for (const claim of changed) {
      const { row, label, gate } = claim;
      const fit = (one: Claim) =>
        4 * Number(one.label === label) +
        2 * Number(one.row.id === row.id) +
        3 *
          Number(
            definitionOf(one.row.steps) === definitionOf(row.steps) && String(one.row.files) === String(row.files),
          );
      const [best] = successors
        .filter((one) => fit(one) >= 2 && one.row.when === row.when && one.gate.when === gate.when)
        .sort((a, b) => fit(b) - fit(a));
      const files = await filesOf(row);
      if (best) successors.splice(successors.indexOf(best), 1);
      const isGlob = row.files.length > 1 || files.length > 1;
      const taken = new Set(
        (
          await Promise.all(this.after.filter((one) => one.label === best?.label).map((one) => filesOf(one.row)))
        ).flat(),
      );
      const left = best ? files.filter((file) => isGlob && !taken.has(file)) : files;
      const isMoot =
        files.length === 0 && row.files.length > 0 && row.steps.every(({ create }) => create === undefined);
      if (best ? left.length > 0 : !isMoot) this.untried.set(claim, left);
    }
    const toTry = unique([...changed, ...this.before.filter(({ gate }) => mayBeWeaker(gate))]);
    if (head.table) this.atHead = await tryRows(head.campaign, toTry, head.table, (gate) => this.gateInHead(gate));
  }

  /** The rows that the head's gate lets through. They are a loss only if the base's gate caught them. */
  get doubtful(): Claim[] {
    return [...this.atHead].flatMap(([claim, results]) => (results.some(letThrough) ? claim : []));
  }

  async tryAtBase(campaign: Campaign): Promise<void> {
    if (this.base) this.atBase = await tryRows(campaign, this.doubtful, this.base, (gate) => gate);
  }

  difference(settings: string[]): Difference {
    const tables = unique([...(this.base?.files ?? []), ...(this.head.table?.files ?? [])]);
    const scripts = settings.filter((file) => !tables.includes(file));
    const losses = this.before.flatMap((claim): Loss[] => {
      const { row, gate, label } = claim;
      const loss = {
        kind: 'row',
        tool: gate.name,
        name: label,
        clues: [...row.steps.flatMap(wordsOf), label, row.id],
      } satisfies Partial<Loss>;
      const held = new Set(
        this.atBase.get(claim)?.flatMap(({ verdict, files }) => (isCaught(verdict) ? String(files) : [])),
      );
      const through =
        this.atHead.get(claim)?.filter((result) => letThrough(result) && held.has(String(result.files))) ?? [];
      const [first] = through;
      if (first) {
        const files = through.flatMap((result) => result.files);
        const fault = { steps: row.steps, files: row.files.length > 0 ? first.files : [] };
        return [
          {
            ...loss,
            what: `no longer catches the row ${row.id}`,
            files,
            fault,
            suspects: scripts.length > 0 ? scripts : tables,
          },
        ];
      }
      const files = this.untried.get(claim);
      const neverHeld = this.atHead.get(claim)?.some(letThrough);
      return files && !neverHeld
        ? [{ ...loss, what: `is no longer tried by the row ${row.id}`, files, suspects: tables }]
        : [];
    });
    return { losses, notices: [] };
  }
}

/** The words that a step writes or looks for, which the check that it trips is likely to hold too. */
function wordsOf({ append, prepend, create, replace, unset }: Row['steps'][number]): string[] {
  return [append, prepend, create, replace?.with, replace?.find, unset]
    .flat()
    .flatMap((text) => text?.match(/[\w-]{4,}/g) ?? []);
}
