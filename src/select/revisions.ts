import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { matcher } from '../base/globs.js';
import { isInside, resolveLinks, toProjectPath, toRepoPath } from '../base/paths.js';
import { git, headOf, splitNul } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import type { RunOptions } from '../project/options.js';
import { type Project, readTable } from '../project/project.js';
import { findTableFiles, TABLE_FOLDER } from '../table/find.js';
import { loadTable } from '../table/load.js';
import type { FileLister } from '../table/family.js';
import { hasFamily, type Table } from '../table/model.js';
import { Scratch } from '../workspace/scratch.js';
import { changedInIndex, changedSince, type Changes, checkOutPaths, mergeBase } from './changed.js';
import { IndexListing } from './index-listing.js';
import { keptTable } from './kept-table.js';
import { hopsOf, withLinkedNames } from './links.js';

/** What `--changed` or `--staged` found. A file behind a link is listed under each name that it has. */
export interface Difference extends Changes {
  index: IndexListing;
  /** The table before the change, unless there was none that can be read. */
  earlier: Table | undefined;
}

/** The files and folders that a table is read from, and what their links lead to, relative to the repository root. */
async function tablePaths(project: Project): Promise<string[]> {
  const { projectRoot, repoRoot, tableGlobs } = project;
  const files = await findTableFiles(projectRoot, tableGlobs);
  const written = [TABLE_FOLDER, ...files].map((file) => toRepoPath(project, file));
  const paths = [...written, ...written.flatMap((file) => hopsOf(repoRoot, file))];
  return unique(paths).filter((file) => file !== '' && !isInside('..', file));
}

/** The table as a commit has it, or the index. */
async function tableAt(project: Project, repository: Repository, paths: string[], list?: FileLister, commit?: string) {
  const scratch = new Scratch(project.repoRoot);
  try {
    const repoRoot = await checkOutPaths(repository, commit, paths, scratch.folder);
    const projectRoot = path.join(repoRoot, path.relative(project.repoRoot, project.projectRoot));
    const files = fs.existsSync(projectRoot) ? await findTableFiles(projectRoot, project.tableGlobs) : [];
    // An absolute link leads back to the working tree, whose table would pass for the earlier one.
    const leadsBack = (file: string) => isInside(project.repoRoot, resolveLinks(path.resolve(projectRoot, file)));
    if (files.length === 0 || (commit && files.some(leadsBack))) return undefined;
    return await loadTable(project, files, projectRoot, list);
  } finally {
    scratch.close();
  }
}

/** Lists among the files of the index or of a commit, which are relative to the repository root. */
const listIn =
  (files: () => string[], project: Project): FileLister =>
  (glob) => {
    const matches = picomatch(path.normalize(glob), { dot: true });
    return Promise.resolve(
      files()
        .map((file) => toProjectPath(project, file))
        .filter((file) => matches(file)),
    );
  };

/** The table as a commit has it, if it has one. */
export async function tableOfCommit(
  project: Project,
  repository: Repository,
  commit: string,
): Promise<Table | undefined> {
  const files = splitNul(await git(repository, ['ls-tree', '-r', '-z', '--name-only', commit]));
  return tableAt(
    project,
    repository,
    await tablePaths(project),
    listIn(() => files, project),
    commit,
  );
}

/** The paths that a table names, any of which may be or pass a link that git does not track. */
const namedPaths = ({ gates, rows }: Table): string[] =>
  unique([...[...gates.values()].flatMap(({ sources = [] }) => sources), ...rows.flatMap(({ files }) => files)]);

/** The table to run and, under `--changed` or `--staged`, how the tree differs. */
export async function readRevisions(
  project: Project,
  { changed, staged, cold }: RunOptions,
): Promise<[Table, Difference?]> {
  if (changed === undefined && !staged) return [await readTable(project)];
  const { repository } = project;
  if (!repository) throw new UsageError(`${staged ? '--staged' : '--changed'} needs a git repository.`);
  const base = staged ? undefined : await mergeBase(repository, changed!);
  // The working tree's table is most often the one, so it is parsed while git works.
  const asked = Promise.all([
    base === undefined ? changedInIndex(repository) : changedSince(repository, base),
    IndexListing.read(repository),
  ]);
  const working = staged && !cold ? keptTable(project) : readTable(project);
  await Promise.allSettled([asked, working]);
  const [changes, index] = await asked;

  const present = await tablePaths(project);
  const paths = unique([...present, ...changes.files.filter(matcher(project, project.tableGlobs))]);
  const isUnstaged = staged && (paths.length > present.length || index.differsFromDisk(present));
  // The gates of an `each` are those that the commit will have.
  const list = staged ? listIn(() => index.paths(), project) : undefined;
  const isAsWorking =
    !staged ||
    (!isUnstaged &&
      (await working.then(
        (one) => !hasFamily(one),
        () => false,
      )));
  const table = await (isAsWorking ? working : tableAt(project, repository, paths, list));
  if (!table && !isUnstaged) await working;
  if (!table) {
    throw new UsageError(`--staged reads the table from the index, which has none. Run: git add ${TABLE_FOLDER}`);
  }
  const files = withLinkedNames(project, changes.files, index.links(), namedPaths(table));
  const difference = { files, deleted: changes.deleted, index };
  if (!files.some((file) => paths.some((one) => isInside(one, file)))) {
    return [table, { ...difference, earlier: table }];
  }

  const commit = base ?? (await headOf(repository));
  const unreadable = (error: unknown) => (error instanceof UsageError ? undefined : Promise.reject(error as Error));
  const earlier =
    commit === undefined ? undefined : await tableAt(project, repository, paths, list, commit).catch(unreadable);
  return [table, { ...difference, earlier }];
}
