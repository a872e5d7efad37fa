// The base's rows are the witnesses for a hand-written gate: they are tried against the head's gate.
import { groupBy, unique } from '../../base/collections.js';
import { matcher } from '../../base/globs.js';
import { toRepoPath } from '../../base/paths.js';
import type { Campaign } from '../../engine/campaign.js';
import { FileFinder } from '../../mutate/files.js';
import { proveIn } from '../../prove/prove.js';
import type { Result } from '../../results/report.js';
import type { Gate, Row, Table } from '../../table/model.js';
import { isCaught } from '../../verdict/judge.js';
import type { Change } from '../change/change.js';
import { type Claim, claimsOf, rewrittenClaims, sameGateIn } from './claims.js';
import type { Difference, Loss } from '../losses/loss.js';
import type { Bearings } from '../change/scope.js';
import type { OpenSide } from './side.js';

/** Runs rows against the gates of a table that need not be their own. `place` gives a claim's gate and files there. */
async function tryRows(
  campaign: Campaign,
  claims: Claim[],
  table: Table,
  place: (claim: Claim) => { gate?: Gate; files: string[] },
): Promise<Map<Claim, Result[]>> {
  const rows = new Map<Claim, Row>();
  for (const [index, claim] of claims.entries()) {
    const { gate, files } = place(claim);
    if (!gate) continue;
    const targets = new Map([[gate.name, [gate.format === 'exit' ? gate.name : claim.label]]]);
    rows.set(claim, { ...claim.row, id: String(index), gap: undefined, files, targets });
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

const createsFile = ({ steps }: Row): boolean => steps.some(({ create }) => create !== undefined);

/** The words that a step writes or looks for, which the check that it trips is likely to hold too. */
function wordsOf({ append, prepend, create, replace, unset }: Row['steps'][number]): string[] {
  return [append, prepend, create, replace?.with, replace?.find, unset]
    .flat()
    .flatMap((text) => text?.match(/[\w-]{4,}/g) ?? []);
}

/** The table and the gate as they are in the head, beside the base's rows. */
export class RowComparison {
  private readonly claims: Claim[];
  private atHead = new Map<Claim, Result[]>();
  private atBase = new Map<Claim, Result[]>();
  /** The claims that the head's table no longer makes, each with the files in which it is no longer tried. */
  private readonly untried = new Map<Claim, string[]>();

  constructor(
    private readonly base: Table | undefined,
    private readonly head: OpenSide,
    private readonly change: Change,
  ) {
    this.claims = claimsOf(base);
  }

  /** Where the files of a row have moved to. */
  private movedFiles(row: Row): string[] {
    const { project } = this.head;
    const moved = [...this.change.files.values()].filter(({ how }) => how === 'moved');
    if (moved.length === 0 || row.files.length === 0 || createsFile(row)) return [];
    const takes = matcher(project, row.files);
    const isTaken = (file = '') => takes(toRepoPath(project, file));
    return moved.filter(({ before, file }) => isTaken(before) && !isTaken(file)).map(({ file }) => file);
  }

  /** A base row's `files`, as they would be written in the head. */
  private filesInHead(row: Row): string[] {
    const hasMoved = (file: string) => (this.change.inHead(file) ?? file) !== file;
    return [...row.files.filter((file) => !hasMoved(file)), ...this.movedFiles(row)];
  }

  /** Notes the rows that have gone, and those whose successors no longer take each of their files. */
  private async findUntried(successors: Map<Claim, Claim | undefined>): Promise<void> {
    const { project, table } = this.head;
    const [old, now] = [this.base, table].map((one) => new FileFinder(project, one?.exclude ?? [])) as [
      FileFinder,
      FileFinder,
    ];
    const byLabel = groupBy(claimsOf(table), ({ label }) => label);
    for (const [claim, successor] of successors) {
      const { row } = claim;
      const files = createsFile(row) ? [] : (await old.find(this.filesInHead(row))).files;
      if (!successor) {
        const wentWithItsFiles = files.length === 0 && row.files.length > 0 && !createsFile(row);
        if (!wentWithItsFiles) this.untried.set(claim, files);
        continue;
      }
      // A row of one file may take another as its example.
      if (row.files.length <= 1 && files.length <= 1) continue;
      const rows = (byLabel.get(successor.label) ?? []).map((one) => one.row).filter((one) => !createsFile(one));
      const found = await Promise.all(rows.map((one) => now.find(one.files)));
      const taken = new Set(found.flatMap((one) => one.files));
      const left = files.filter((file) => !taken.has(file));
      if (left.length > 0) this.untried.set(claim, left);
    }
  }

  /** Tries the rows that were removed or rewritten or whose files have moved, and all rows of a gate that may have changed. */
  async tryAtHead(bearings: Bearings): Promise<void> {
    const { table, gates, campaign } = this.head;
    const rewritten = rewrittenClaims(this.claims, table);
    // A longer `exclude` takes files from rows that are as they were.
    const excludesOthers = String(table?.exclude) !== String(this.base?.exclude);
    const kept = excludesOthers ? this.claims.map((claim) => [claim, claim] as const) : [];
    await this.findUntried(new Map([...kept, ...rewritten]));

    const mayBeWeaker = (gate: Gate) => {
      const now = sameGateIn(table, gate);
      if (!now) return false;
      const found = gates.find(({ whole }) => whole.gate.name === now.name);
      const hasChanged = found?.stages.some((stage) => bearings.get(stage.gate.name) === 'settings');
      // The rules of a known tool are compared one by one, so only a hand-written gate needs its rows for that.
      return now.definition !== gate.definition || (hasChanged && found?.whole.unknown);
    };
    const toTry = this.claims.filter(
      (claim) => rewritten.has(claim) || mayBeWeaker(claim.gate) || this.movedFiles(claim.row).length > 0,
    );
    const place = ({ gate, row }: Claim) => ({ gate: sameGateIn(table, gate), files: this.filesInHead(row) });
    if (table) this.atHead = await tryRows(campaign, toTry, table, place);
  }

  /** The rows that the head's gate lets through. They are a loss only if the base's gate caught them. */
  get doubtful(): Claim[] {
    return [...this.atHead].flatMap(([claim, results]) => (results.some(letThrough) ? claim : []));
  }

  async tryAtBase(campaign: Campaign): Promise<void> {
    const place = ({ gate, row }: Claim) => ({ gate, files: row.files });
    if (this.base) this.atBase = await tryRows(campaign, this.doubtful, this.base, place);
  }

  /** The head's results that let through what the base caught. */
  private lostResults(claim: Claim): Result[] {
    const inHead = (files: string[]) => String(files.map((file) => this.change.inHead(file) ?? file));
    const caught = (this.atBase.get(claim) ?? []).filter(({ verdict }) => isCaught(verdict));
    const held = new Set(caught.map(({ files }) => inHead(files)));
    return (this.atHead.get(claim) ?? []).filter((result) => letThrough(result) && held.has(String(result.files)));
  }

  difference(settings: string[]): Difference {
    const tables = unique([...(this.base?.files ?? []), ...(this.head.table?.files ?? [])]);
    const scripts = settings.filter((file) => !tables.includes(file));
    const losses = this.claims.flatMap((claim): Loss[] => {
      const { row, gate, label } = claim;
      const clues = [...row.steps.flatMap(wordsOf), label, row.id];
      const about = { kind: 'row', tool: gate.name, name: label, clues } as const;
      const lost = this.lostResults(claim);
      if (lost[0]) {
        const files = lost.flatMap((result) => result.files);
        const hasOnlyMoved = settings.length === 0 && files.every((file) => this.movedFiles(row).includes(file));
        const fault = { steps: row.steps, files: row.files.length > 0 ? lost[0].files : [] };
        const what: Loss['what'] = [
          'no longer catches the fault of its row',
          'no longer catch the faults of their rows',
        ];
        const suspects = scripts.length > 0 ? scripts : tables;
        return [{ ...about, ...(hasOnlyMoved && { kind: 'reach' }), what, files, fault, suspects }];
      }
      const files = this.untried.get(claim);
      const neverHeld = this.atHead.get(claim)?.some(letThrough);
      const what: Loss['what'] = ['is no longer tried', 'are no longer tried'];
      const hint = `the base's row ${row.id} has gone, takes fewer files, has a gap, or belongs to a gate that no longer counts`;
      return files && !neverHeld ? [{ ...about, what, hint, files, suspects: tables }] : [];
    });
    return { losses, notices: [] };
  }
}
