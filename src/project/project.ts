import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { ancestors, isInside, type Location, resolveLinks, toProjectPath } from '../base/paths.js';
import { listed } from '../base/words.js';
import { headOf } from '../git/git.js';
import { findRepository, type Repository } from '../git/repository.js';
import type { Report } from '../results/report.js';
import { findProjectRoot, findTableFiles, TABLE_FOLDER } from '../table/find.js';
import { loadTable } from '../table/load.js';
import type { Table } from '../table/model.js';
import { aboutFaultyBuilds } from '../workspace/in-place/faulty-builds.js';
import { Journal } from '../workspace/in-place/journal.js';
import { recover } from '../workspace/in-place/put-back.js';
import { isNested } from '../workspace/nested.js';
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
  const found = options.root === undefined ? findProjectRoot(start) : undefined;
  const ownTable = options.root === undefined && fs.existsSync(path.join(start, TABLE_FOLDER));
  const repository = await findRepository(start);
  // Outside a repository the current folder's own table comes first, as nothing ties it to a project above.
  const projectRoot = tableGlobs.length > 0 || (ownTable && !repository) ? start : (found ?? start);
  const repoRoot = repository && isInside(repository.repoRoot, projectRoot) ? repository.repoRoot : projectRoot;
  const journal = new Journal(repoRoot, repository);
  return { projectRoot, repoRoot, repository, journal, nested: isNested(journal), tableGlobs };
}

/** For commands that need no table. Without one, the root is the nearest folder in which later commands will look. */
export async function locateOrStart(options: Pick<RunOptions, 'cwd' | 'root' | 'table'>): Promise<Project> {
  const found = await locate(options);
  const { projectRoot, repoRoot, tableGlobs } = found;
  if (options.root !== undefined || tableGlobs.length > 0 || (await findTableFiles(projectRoot, [])).length > 0) {
    return found;
  }
  const isRoot = (folder: string) => folder === repoRoot || fs.existsSync(path.join(folder, 'package.json'));
  return { ...found, projectRoot: [...ancestors(projectRoot)].find(isRoot)! };
}

/** Gives what to tell the user, if there was anything to put back. */
export async function recoverProject(project: Project): Promise<string | undefined> {
  const recovered = await recover(project.journal);
  if (!recovered) return undefined;
  const files = listed(recovered.files.map((file) => toProjectPath(project, file)));
  const kept = recovered.kept.map((file) => ` What the report file held is kept at ${file}`);
  const built = asList(aboutFaultyBuilds(project, recovered.built));
  return [`Put back what a killed in-place run left: ${files}.${kept.join('')}`, ...built].join('\n');
}

export async function readTable(project: Project): Promise<Table> {
  const files = await findTableFiles(project.projectRoot, project.tableGlobs);
  if (files.length > 0) return loadTable(project, files);
  if (project.tableGlobs.length > 0) throw new UsageError(`--table: no file matches ${listed(project.tableGlobs)}.`);
  throw new UsageError(
    `There is no table in ${path.join(project.projectRoot, TABLE_FOLDER)}. To start one, run: npx gate-mutate init`,
  );
}

export async function readTableIfAny(project: Project): Promise<Table | undefined> {
  const exists = project.tableGlobs.length > 0 || (await findTableFiles(project.projectRoot, [])).length > 0;
  return exists ? readTable(project) : undefined;
}

/** What a report says of where and when it was made. */
export async function originOf(
  { repoRoot, projectRoot, repository }: Project,
  started: number,
  withCommit = true,
): Promise<Pick<Report['instrument'], 'root' | 'repository' | 'date' | 'commit'>> {
  const commit = withCommit && repository && (await headOf(repository));
  const date = new Date(started).toISOString();
  return {
    root: path.relative(repoRoot, projectRoot),
    repository: path.basename(repoRoot),
    date,
    ...(commit && { commit }),
  };
}
