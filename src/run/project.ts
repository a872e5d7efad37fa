import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { fromRoot, isInside, type Location, resolveLinks } from '../base/paths.js';
import { listed } from '../base/words.js';
import { findRoot, findTableFiles, TABLE_FOLDER } from '../table/find.js';
import { loadTable } from '../table/load.js';
import type { Table } from '../table/model.js';
import { Journal } from '../tree/journal.js';
import { isNested } from '../tree/nested.js';
import { recover } from '../tree/recover.js';
import { findRepository, type Repository } from '../tree/repository.js';
import type { RunOptions } from './options.js';

export interface Project extends Location {
  repository: Repository | undefined;
  journal: Journal;
  /** A live run's gate called us, on the tree that it is using. */
  nested: boolean;
  /** The globs of `--table`. */
  tableGlobs: string[];
}

export async function locate(options: Pick<RunOptions, 'cwd' | 'root' | 'table'>): Promise<Project> {
  const given = path.resolve(options.cwd ?? '.', options.root ?? '.');
  if (!fs.existsSync(`${given}/`)) throw new UsageError(`${given} is not a folder.`);
  const start = resolveLinks(given);
  const tableGlobs = asList(options.table);
  const found = options.root === undefined ? findRoot(start) : undefined;
  const ownTable = options.root === undefined && fs.existsSync(path.join(start, TABLE_FOLDER));
  const repository = await findRepository(start);
  // Outside a repository the current folder's own table comes first, as nothing ties it to a project above.
  const root = tableGlobs.length > 0 || (ownTable && !repository) ? start : (found ?? start);
  const top = repository && isInside(repository.top, root) ? repository.top : root;
  const journal = new Journal(top, repository);
  return { root, top, repository, journal, nested: isNested(journal), tableGlobs };
}

/** Gives what to tell the user, if there was anything to put back. */
export async function recoverProject(project: Project): Promise<string | undefined> {
  const recovered = await recover(project.journal);
  if (!recovered) return undefined;
  const files = listed(recovered.files.map((file) => fromRoot(project, file)));
  const kept = recovered.kept.map((file) => ` What the report file held is kept at ${file}`);
  return `Put back what a killed in-place run left: ${files}.${kept.join('')}`;
}

export async function readTable(project: Project): Promise<Table> {
  const files = await findTableFiles(project.root, project.tableGlobs);
  if (files.length > 0) return loadTable(project, files);
  if (project.tableGlobs.length > 0) throw new UsageError(`--table: no file matches ${listed(project.tableGlobs)}.`);
  throw new UsageError(
    `There is no table in ${path.join(project.root, TABLE_FOLDER)}. To start one, run: gate-mutate init`,
  );
}
