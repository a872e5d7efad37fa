import { UsageError } from '../base/errors.js';
import { untilAborted } from '../base/promises.js';
import { count, didYouMean, quote } from '../base/words.js';
import { FileFinder, fileSets } from '../mutate/files.js';
import { parseShard, type RunOptions, type Shard } from '../project/options.js';
import type { Project } from '../project/project.js';
import { labelsOf, normalName, type Row, type Table } from '../table/model.js';
import { affectedRows, whyAllRowsAreSelected } from './affected.js';
import { readRevisions } from './revisions.js';

export interface Selection {
  table: Table;
  /** The rows to run. */
  rows: Row[];
  /** For a `fast` row that a change selects only through some of its files: those, relative to the project root. */
  onlyFiles: Map<Row, Set<string>>;
  /** The selected rows of all shards. */
  allShards: Row[];
  shard: Shard | null;
  /** The gates whose coverage is judged. */
  judged: Set<string>;
  /** What was left out, and why. */
  notes: string[];
  /** Those of the notes that speak of this shard alone. */
  shardNotes: string[];
}

function namedRows(table: Table, written: string[]): Row[] {
  const names = new Set(written.map(normalName));
  const known = new Set(table.rows.flatMap((row) => [row.id, ...labelsOf(row)]));
  const unknown = [...names].filter((name) => !known.has(name));
  const complaint = (name: string) =>
    `No row has the id or label ${quote(name)}.${didYouMean(name, known) || ' To see them, run: gate-mutate list'}`;
  if (unknown.length > 0) throw new UsageError(unknown.map(complaint).join('\n'));
  return table.rows.filter((row) => [row.id, ...labelsOf(row)].some((name) => names.has(name)));
}

/** How many trials a row costs. */
async function weightOf(row: Row, table: Table, finder: FileFinder): Promise<number> {
  const sets = await fileSets(row, finder);
  const gates = [...row.targets.keys()].map((name) => table.gates.get(name)!);
  const perSet = gates.reduce((sum, gate) => sum + gate.columns.length * (row.trials ?? gate.trials), 0);
  return perSet * (Array.isArray(sets) ? sets.length : 1);
}

export async function select(project: Project, options: RunOptions): Promise<Selection> {
  const [table, difference] = await untilAborted(readRevisions(project, options), options.signal);
  const finder = new FileFinder(project, table.exclude);
  const notes: string[] = [];
  const named = options.names?.length ? namedRows(table, options.names) : undefined;
  let rows = named ?? table.rows;
  const judged = new Set(table.gates.keys());

  if (difference) {
    for (const gate of table.gates.values()) {
      const why = whyAllRowsAreSelected(gate, table, difference, finder);
      if (why) notes.push(`All rows of ${table.gates.size > 1 ? gate.name : 'the gate'} are selected: ${why}.`);
      else judged.delete(gate.name);
    }
    const affected = await affectedRows(table, difference, finder);
    const before = rows.length;
    rows = rows.filter((row) => affected.has(row) || [...row.targets.keys()].some((gate) => judged.has(gate)));
    const change = options.staged ? 'the staged changes' : `the changes since ${options.changed}`;
    if (rows.length < before) notes.push(`Left out ${count(before - rows.length, 'row')}: unaffected by ${change}.`);
  }
  if (named) {
    judged.clear();
    notes.push(
      `Named rows only: ${count(table.rows.length - named.length, 'row')} left out, and coverage is not judged.`,
    );
  }

  const allShards = rows;
  const shardNotes: string[] = [];
  const shard = parseShard(options.shard);
  if (shard) {
    const weights: number[] = [];
    for (const row of rows) weights.push(await weightOf(row, table, finder));
    rows = shareOf(rows, weights, shard);
    shardNotes.push(`Shard ${shard.index}/${shard.of} has ${rows.length} of ${count(allShards.length, 'row')}.`);
    // A gate is judged wherever it runs anyway, and by the first shard if it runs nowhere.
    for (const gate of judged) {
      const runsIn = (some: Row[]) => some.some((row) => row.targets.has(gate));
      if (!runsIn(rows) && (runsIn(allShards) || shard.index > 1)) judged.delete(gate);
    }
  }
  if (rows.length + judged.size === 0) {
    (allShards.length > 0 ? shardNotes : notes).push('Nothing is selected, so nothing was run.');
  }
  return { table, rows, onlyFiles: new Map(), allShards, shard, judged, notes: [...notes, ...shardNotes], shardNotes };
}

/** One shard's share: the heaviest item first, each to the lightest shard, so that all shards agree. */
export function shareOf<T>(items: T[], weights: number[], { index, of }: Shard): T[] {
  const loads = Array<number>(Math.min(of, items.length)).fill(0);
  const own = new Set<number>();
  for (const item of [...items.keys()].sort((a, b) => weights[b]! - weights[a]!)) {
    const lightest = loads.reduce((best, load, shard) => (load < loads[best]! ? shard : best), 0);
    loads[lightest]! += Math.max(1, weights[item]!);
    if (lightest === index - 1) own.add(item);
  }
  return items.filter((_, item) => own.has(item));
}
