import path from 'node:path';
import { groupBy } from '../base/collections.js';
import { baseOf, isGlob, matcher } from '../base/globs.js';
import { ancestors, toProjectPath, toRepoPath } from '../base/paths.js';
import { quote } from '../base/words.js';
import type { FileFinder } from '../mutate/files.js';
import type { Gate, Row, Table } from '../table/model.js';
import { filesOfSteps, takesFiles } from '../table/steps.js';
import type { Difference } from './revisions.js';
import { changedSource, deadSource } from './sources.js';

/** What a gate's rows claim: if one of these goes, a check may have lost its row. */
const claimsOf = (table: Table, gate: string): string[] =>
  table.rows.flatMap((row) =>
    row.targets.has(gate) ? [`id ${row.id}`, ...row.targets.get(gate)!.map((label) => `label ${label}`)] : [],
  );

function howTableChanged(gate: Gate, table: Table, earlier: Table | undefined): string | undefined {
  if (earlier === table) return undefined;
  if (!earlier) return 'the table is new, or was invalid before';
  const settings = ({ exclude, keep, inPlace }: Table) => JSON.stringify([exclude, keep, inPlace]);
  if (earlier.gates.get(gate.name)?.definition !== gate.definition || settings(earlier) !== settings(table)) {
    return 'its definition changed';
  }
  const claims = new Set(claimsOf(table, gate.name));
  return claimsOf(earlier, gate.name).some((claim) => !claims.has(claim)) ? 'a row was removed' : undefined;
}

/** Why all of a gate's rows are selected, if they are. */
export async function whyAllRowsAreSelected(
  gate: Gate,
  table: Table,
  difference: Difference,
  finder: FileFinder,
): Promise<string | undefined> {
  if (difference.files.length === 0) return undefined;
  const edited = howTableChanged(gate, table, difference.earlier);
  if (edited) return edited;
  if (!gate.sources) return 'it has no "sources", so any change could affect it';
  const dead = await deadSource(gate, difference, finder);
  if (dead) return `${quote(dead)} in its "sources" matches no file, so any change could affect it`;
  const source = changedSource(gate, difference, finder.location);
  return source && `${source} changed`;
}

/** A row that is selected, with the only files to try where the others need no trial. */
export type Affected = Map<Row, Set<string> | undefined>;

/** Tells which of a row's entries and files a list of changed paths reaches. */
class Reach {
  private readonly changed: Set<string>;
  private readonly byEntries = new Map<string, boolean>();

  constructor(
    private readonly difference: Pick<Difference, 'files' | 'deleted'>,
    private readonly finder: FileFinder,
  ) {
    this.changed = new Set(difference.files);
  }

  /** By name alone, so that a file that has gone counts too. */
  reaches(entries: string[]): boolean {
    const key = entries.join('\0');
    if (!this.byEntries.has(key)) {
      const wanted = entries.filter((entry) => !entry.startsWith('!'));
      const byPath = wanted.some((entry) => this.isChanged(entry) || this.isChanged(baseOf(entry)));
      const byGlob = () =>
        this.difference.files.some(
          matcher(
            this.finder.location,
            entries.map((one) => one.trim()),
          ),
        );
      this.byEntries.set(key, byPath || (wanted.some(isGlob) && byGlob()));
    }
    return this.byEntries.get(key)!;
  }

  /** The changed files that are still there. Gives nothing if an entry has lost its last file, which the row must report. */
  async filesLeft(entries: string[]): Promise<Set<string> | undefined> {
    const { location } = this.finder;
    const isLeft = (file: string) => !this.difference.deleted.has(toRepoPath(location, file));
    const negated = entries.filter((entry) => entry.startsWith('!'));
    const left = new Set<string>();
    for (const entry of entries.filter((one) => !negated.includes(one))) {
      const files = (await this.finder.find([entry, ...negated])).files.filter(isLeft);
      if (files.length === 0) return undefined;
      for (const file of files) if (this.isChanged(file)) left.add(file);
    }
    // The index may hold a file that has since gone from the working tree.
    const staged = this.difference.files
      .filter(matcher(location, entries))
      .map((file) => toProjectPath(location, file));
    return new Set([...left, ...staged.filter((file) => isLeft(file) && !this.finder.isFile(file))]);
  }

  /** A submodule, or a link to a folder, is reported as one path. */
  private isChanged(file: string): boolean {
    return [...ancestors(toRepoPath(this.finder.location, path.normalize(file)))].some((one) => this.changed.has(one));
  }
}

function isSwept({ fast, together, steps }: Row): boolean {
  const first = steps.find(takesFiles);
  return fast && !together && first !== undefined && first.create === undefined;
}

/** The rows that watch any of these paths, and of a `fast` row the files among them. */
export async function rowsWatching(
  rows: Row[],
  changes: Pick<Difference, 'files' | 'deleted'>,
  finder: FileFinder,
): Promise<Affected> {
  const reach = new Reach(changes, finder);
  const affected: Affected = new Map();
  for (const row of changes.files.length > 0 ? rows : []) {
    // A function's own text does not show what it uses from the rest of its file.
    const code = row.steps.some((step) => step.call) ? [row.place.file] : [];
    if (reach.reaches([...filesOfSteps(row.steps), ...row.patchFiles, ...code])) affected.set(row, undefined);
    else if (reach.reaches(row.files)) {
      const only = isSwept(row) ? await reach.filesLeft(row.files) : undefined;
      if (only?.size !== 0) affected.set(row, only);
    }
  }
  return affected;
}

/** The rows of which a file or the definition changed. */
export async function affectedRows(table: Table, difference: Difference, finder: FileFinder): Promise<Affected> {
  const affected = await rowsWatching(table.rows, difference, finder);
  if (difference.files.length === 0 || difference.earlier === table) return affected;
  const known = groupBy(difference.earlier?.rows ?? [], (row) => row.definition);
  for (const row of table.rows) if (!known.get(row.definition)?.pop()) affected.set(row, undefined);
  return affected;
}
