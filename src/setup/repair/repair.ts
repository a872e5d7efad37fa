import fs from 'node:fs';
import path from 'node:path';
import { toText } from '../../base/bytes.js';
import { groupBy } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import type { Place } from '../../base/paths.js';
import { FileFinder } from '../../mutate/files.js';
import { Unapplied } from '../../mutate/unapplied.js';
import type { RunOptions } from '../../project/options.js';
import type { Project } from '../../project/project.js';
import { check, type Checked } from '../../prove/inspect.js';
import { prove } from '../../prove/prove.js';
import type { RunEvent } from '../../results/report.js';
import { findTableFiles } from '../../table/find.js';
import type { Gate, Row, Table } from '../../table/model.js';
import { followEntry, withNewAnchors, withNewNames } from './mend.js';
import { listRewrites, type Rewrite, rowRewrites, withRewrites } from './rewrite.js';
import { draftFile } from '../table-file.js';

/** What became of a row that needed repair, or of a gate's `sources`. */
export interface Repair {
  subject: string;
  place: Place;
  /** What was written or, with a `failure`, what was tried. */
  rewrites: Rewrite[];
  failure?: { reason: string; hint?: string };
}

interface Job {
  project: Project;
  options: RunOptions;
  emit(event: RunEvent): void;
}

function repairOf(table: Table, old: Row, mended: Row, failure?: Repair['failure']): Repair {
  const index = table.rows.filter(({ place }) => place.file === old.place.file).indexOf(old);
  return { subject: `row ${old.id}`, place: old.place, rewrites: rowRewrites(old, mended, index), failure };
}

/** Runs rows in place of the table's own. Gives, by id, why each one does not pass. */
async function failuresOf(rows: Row[], checked: Checked, { project, options, emit }: Job) {
  const byId = new Map(rows.map((row) => [row.id, row]));
  const table = { ...checked.table, inPlace: false, rows: checked.table.rows.map((row) => byId.get(row.id) ?? row) };
  const selection = { ...checked, table, rows, allShards: rows, judged: new Set<string>(), onlyFiles: new Map() };
  const { results = [], errors = [] } = await prove(project, selection, options, emit);
  if (errors.length > 0) throw errors.at(-1)!;
  const resultsOf = groupBy(results, ({ id }) => id);
  const failures = new Map<string, Repair['failure']>();
  for (const { id } of rows) {
    const own = resultsOf.get(id) ?? [];
    const failed = own.find(({ ok, verdict }) => !ok || verdict === 'skipped');
    if (failed) failures.set(id, { reason: `${failed.verdict} on ${failed.files.join(', ')}: ${failed.reason}` });
    else if (own.length === 0) failures.set(id, { reason: 'it was not run' });
  }
  return failures;
}

/** Tries the forms of each row in turn, all rows together, until one passes. */
async function repairRows(checked: Checked, finder: FileFinder, job: Job): Promise<Repair[]> {
  const { table } = checked;
  const unapplied = groupBy(checked.unapplied, ({ row }) => row);
  const repairs = new Map<Row, Repair>();
  const untried = new Map<Row, Row[]>();
  for (const row of checked.rows) {
    const renamed = await withNewNames(row, finder);
    const isChanged = (form: Row) => rowRewrites(row, form, 0).length > 0;
    if (!unapplied.has(row) && !isChanged(renamed)) continue;
    const forms = (await withNewAnchors(renamed, finder)).filter(isChanged);
    if (forms.length > 0 || isChanged(renamed)) untried.set(row, forms.length > 0 ? forms : [renamed]);
    else {
      const { reason } = unapplied.get(row)![0]!.unapplied!;
      const hint = 'no rename or similar text was found; mend the row by hand, or remove it';
      repairs.set(row, repairOf(table, row, row, { reason, hint }));
    }
  }
  while (untried.size > 0) {
    const round = Array.from(untried, ([row, forms]) => ({ row, form: forms.shift()! }));
    const failures = await failuresOf(
      round.map(({ form }) => form),
      checked,
      job,
    );
    for (const { row, form } of round) {
      const failure = failures.get(row.id);
      // Of the forms that fail, the likeliest is the one to show.
      if (!failure || !repairs.has(row)) repairs.set(row, repairOf(table, row, form, failure));
      if (!failure || untried.get(row)!.length === 0) untried.delete(row);
    }
  }
  return checked.rows.flatMap((row) => repairs.get(row) ?? []);
}

async function repairSources({ name, place, sources = [] }: Gate, finder: FileFinder): Promise<Repair[]> {
  const followed: string[] = [];
  for (const entry of sources) followed.push(...(await followEntry(entry, finder)));
  const rewrites = listRewrites(['gates', name, 'sources'], sources, followed);
  return rewrites.length > 0 ? [{ subject: name === 'gate' ? 'the gate' : `gate ${name}`, place, rewrites }] : [];
}

const byHand = (one: Repair, cause: string): Repair => ({
  ...one,
  failure: { reason: `this mends it, but ${one.place.file} ${cause}`, hint: 'make the change by hand' },
});

/** Makes repairs in a table file that still holds `asFound`. Gives them again, with a failure for any that cannot be made. */
async function save(project: Project, file: string, asFound: string, repairs: Repair[]): Promise<Repair[]> {
  if (!/\.(ya?ml|json)$/i.test(file)) return repairs.map((one) => byHand(one, 'is code'));
  const refuse = (cause: string) =>
    new UsageError(`${file} ${cause}, and was left alone. Run gate-mutate repair again.`);
  const outcomes: Repair[] = [];
  let text = asFound;
  for (const one of repairs) {
    try {
      text = await withRewrites(text, file, one.rewrites);
      outcomes.push(one);
    } catch (error) {
      if (!(error instanceof Unapplied)) throw error;
      outcomes.push(byHand(one, 'is laid out so that it cannot be edited'));
    }
  }
  // Rows are found by their place in the file, which an edit since then may have moved.
  const edit = async (content: string) => (content === asFound ? text : Promise.reject(refuse('has just been edited')));
  if (text !== asFound) (await draftFile(project, file, edit, refuse)).write();
  return outcomes;
}

/** Follows renamed files and changed anchors, and rewrites the rows that then pass. Gives those that are repaired first. */
export async function repair(job: Job): Promise<Repair[]> {
  const { project, options } = job;
  const read = (file: string) => toText(fs.readFileSync(path.resolve(project.projectRoot, file)));
  const files = await findTableFiles(project.projectRoot, project.tableGlobs);
  const asFound = new Map(files.map((file) => [file, read(file)]));
  const checked = await check(options);
  const finder = new FileFinder(project, checked.table.exclude);
  const found = await repairRows(checked, finder, job);
  const gates = options.names?.length ? [] : checked.table.gates.values();
  for (const gate of gates) found.push(...(await repairSources(gate, finder)));

  const saved: Repair[] = [];
  for (const [file, content] of asFound) {
    const sound = found.filter(({ place, failure }) => place.file === file && !failure);
    saved.push(...(await save(project, file, content, sound)));
  }
  return [...saved, ...found.filter(({ failure }) => failure)];
}
