import path from 'node:path';
import { sumOf, unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { isFileOrLink, resolveFolder, showPlace } from '../base/paths.js';
import { untilAborted } from '../base/promises.js';
import { count, didYouMean, listed, quote } from '../base/words.js';
import { FileFinder, fileSets } from '../mutate/files.js';
import { parseShard, type RunOptions, type Shard } from '../project/options.js';
import type { Project } from '../project/project.js';
import { labelsOf, normalName, type Row, type Table } from '../table/model.js';
import { type Affected, affectedRows, rowsWatching, whyAllRowsAreSelected } from './affected.js';
import { type Difference, readRevisions } from './revisions.js';
import { missingSources } from './sources.js';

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

/** The rows with these ids or labels. Any other name must be a file, and stands for the rows that watch it. */
async function namedRows(table: Table, written: string[], finder: FileFinder, options: RunOptions): Promise<Affected> {
  const { location } = finder;
  const known = new Set(table.rows.flatMap((row) => [row.id, ...labelsOf(row)]));
  const names = new Set(written.map(normalName));
  const files: string[] = [];
  const unknown: string[] = [];
  for (const name of written.filter((one) => !known.has(normalName(one)))) {
    const full = path.resolve(options.cwd ?? '.', options.root ?? '.', name);
    const file = path.relative(location.repoRoot, resolveFolder(full));
    if (isFileOrLink(full) || table.rows.some((row) => row.files.includes(name))) files.push(file);
    else unknown.push(name);
  }
  const complaint = (name: string) =>
    `No row has the id or label ${quote(name)}, and it is no file.${didYouMean(name, known) || ' To see the rows, run: npx gate-mutate list'}`;
  if (unknown.length > 0) throw new UsageError(unique(unknown).map(complaint).join('\n'));
  const named = await rowsWatching(table.rows, { files, deleted: new Set() }, finder);
  for (const row of table.rows) {
    if ([row.id, ...labelsOf(row)].some((name) => names.has(name))) named.set(row, undefined);
  }
  return named;
}

/** How many trials a row costs. */
async function weightOf(row: Row, table: Table, finder: FileFinder, only?: Set<string>): Promise<number> {
  const sets = only ? [...only] : await fileSets(row, finder);
  const gates = [...row.targets.keys()].map((name) => table.gates.get(name)!);
  const perSet = sumOf(gates, (gate) => gate.columns.length * (row.trials ?? gate.trials));
  return perSet * (Array.isArray(sets) ? sets.length : 1);
}

/** The rows that a change bears on, and the gates of which it bears on all. */
async function selectByChange(table: Table, difference: Difference, finder: FileFinder) {
  const reasons = new Map<string, string>();
  for (const gate of table.gates.values()) {
    const why = await whyAllRowsAreSelected(gate, table, difference, finder);
    if (why) reasons.set(gate.name, why);
  }
  const affected = await affectedRows(table, difference, finder);
  for (const row of table.rows) {
    if ([...row.targets.keys()].some((gate) => reasons.has(gate))) affected.set(row, undefined);
  }
  return { affected, reasons };
}

export async function select(project: Project, options: RunOptions): Promise<Selection> {
  const [table, difference] = await untilAborted(readRevisions(project, options), options.signal);
  const finder = new FileFinder(project, table.exclude);
  const named = options.names?.length ? await namedRows(table, options.names, finder, options) : undefined;
  const change = difference && (await selectByChange(table, difference, finder));
  const candidates = table.rows.filter((row) => named?.has(row) ?? true);
  let rows = candidates.filter((row) => change?.affected.has(row) ?? true);
  const judged = new Set(named ? [] : (change?.reasons ?? table.gates).keys());
  const onlyFiles: Selection['onlyFiles'] = new Map();
  for (const row of rows) {
    const only = named?.get(row) ?? change?.affected.get(row);
    if (only) onlyFiles.set(row, only);
  }

  const notes: string[] = [];
  const titleOf = (gate: string) => (table.gates.size > 1 ? gate : 'the gate');
  for (const [gate, why] of change?.reasons ?? []) notes.push(`All rows of ${titleOf(gate)} are selected: ${why}.`);
  for (const gate of change ? [] : table.gates.values()) {
    const missing = listed(missingSources(gate, project).map(quote));
    if (missing) {
      notes.push(
        `${showPlace(gate.place)}: "sources" names ${missing}, which is not there. Until that is mended, every change selects all rows of ${titleOf(gate.name)}.`,
      );
    }
  }
  if (rows.length < candidates.length) {
    const what = options.staged ? 'the staged changes' : `the changes since ${options.changed}`;
    notes.push(`Left out ${count(candidates.length - rows.length, 'row')}: unaffected by ${what}.`);
  }
  if (onlyFiles.size > 0) {
    notes.push(`Of ${count(onlyFiles.size, 'fast row')}, only the ${named ? 'named' : 'changed'} files are tried.`);
  }
  if (named) {
    notes.push(
      `Named rows only: ${count(table.rows.length - named.size, 'row')} left out, and coverage is not judged.`,
    );
  }

  const allShards = rows;
  const shardNotes: string[] = [];
  const shard = parseShard(options.shard);
  if (shard) {
    const weights: number[] = [];
    for (const row of rows) weights.push(await weightOf(row, table, finder, onlyFiles.get(row)));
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
  return { table, rows, onlyFiles, allShards, shard, judged, notes: [...notes, ...shardNotes], shardNotes };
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
