import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { matcher } from '../base/globs.js';
import { isInside, toRepoPath } from '../base/paths.js';
import { headOf } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import type { RunOptions } from '../project/options.js';
import { type Project, readTable } from '../project/project.js';
import { findTableFiles, TABLE_FOLDER } from '../table/find.js';
import { loadTable } from '../table/load.js';
import type { Table } from '../table/model.js';
import { Scratch } from '../workspace/scratch.js';
import { changedInIndex, changedSince, checkOutPaths, hasUnstaged, mergeBase } from './changed.js';

/** What `--changed` or `--staged` found. */
export interface Difference {
  /** Relative to the repository root. */
  files: string[];
  /** The table before the change, unless there was none that can be read. */
  earlier: Table | undefined;
}

/** The files and folders that a table is read from, relative to the repository root. */
async function tablePaths(project: Project): Promise<string[]> {
  const { projectRoot, repoRoot, tableGlobs } = project;
  const named = tableGlobs.length > 0 ? await findTableFiles(projectRoot, tableGlobs) : [];
  return [TABLE_FOLDER, ...named.filter((file) => isInside(repoRoot, path.resolve(projectRoot, file)))].map((file) =>
    toRepoPath(project, file),
  );
}

/** The table as a commit has it, or the index. */
async function tableAt(project: Project, repository: Repository, paths: string[], commit?: string) {
  const scratch = new Scratch(project.repoRoot);
  try {
    const repoRoot = await checkOutPaths(repository, commit, paths, scratch.folder);
    const projectRoot = path.join(repoRoot, path.relative(project.repoRoot, project.projectRoot));
    const files = fs.existsSync(projectRoot) ? await findTableFiles(projectRoot, project.tableGlobs) : [];
    return files.length > 0 ? await loadTable(project, files, projectRoot) : undefined;
  } finally {
    scratch.close();
  }
}

/** The table to run and, under `--changed` or `--staged`, how the tree differs. */
export async function readRevisions(project: Project, { changed, staged }: RunOptions): Promise<[Table, Difference?]> {
  if (changed === undefined && !staged) return [await readTable(project)];
  const { repository } = project;
  if (!repository) throw new UsageError(`${staged ? '--staged' : '--changed'} needs a git repository.`);
  const base = staged ? undefined : await mergeBase(repository, changed!);
  const present = await tablePaths(project);
  // The working tree's table is most often the one, so it is parsed while git works.
  const asked = Promise.all([
    base === undefined ? changedInIndex(repository) : changedSince(repository, base),
    staged && hasUnstaged(repository, present),
  ]);
  const working = readTable(project);
  await Promise.allSettled([asked, working]);
  const [files, unstaged] = await asked;
  const paths = unique([...present, ...files.filter(matcher(project, project.tableGlobs))]);
  const table = await (unstaged || (staged && paths.length > present.length)
    ? tableAt(project, repository, paths)
    : working);
  if (!table) {
    throw new UsageError(`--staged reads the table from the index, which has none. Run: git add ${TABLE_FOLDER}`);
  }
  if (!files.some((file) => paths.some((one) => isInside(one, file)))) return [table, { files, earlier: table }];
  const commit = base ?? (await headOf(repository));
  const unreadable = (error: unknown) => (error instanceof UsageError ? undefined : Promise.reject(error as Error));
  const earlier =
    commit === undefined ? undefined : await tableAt(project, repository, paths, commit).catch(unreadable);
  return [table, { files, earlier }];
}
