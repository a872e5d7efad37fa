import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../base/cached.js';
import { groupBy } from '../base/collections.js';
import { ancestors, lstat, resolveLinks } from '../base/paths.js';
import { git, GITLINK, indexEntries } from './git.js';

export interface Repository {
  repoRoot: string;
  gitDir: string;
  commonDir: string;
  /** Inside `git commit -a` or `git commit PATH`, this is the temporary index that will be committed. */
  index: string;
}

/** The repository whose `.git` is in this very folder. */
export async function openRepository(repoRoot: string): Promise<Repository> {
  const output = await git({ repoRoot }, ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir']);
  const [found, gitDir, commonDir] = output.split('\n').map((line) => resolveLinks(path.resolve(repoRoot, line)));
  return { repoRoot: found!, gitDir: gitDir!, commonDir: commonDir!, index: path.join(gitDir!, 'index') };
}

const isGitEntry = (file: string): boolean => lstat(file)?.isFile() || fs.existsSync(path.join(file, 'HEAD'));

export const findRepoRoot = (folder: string): string | undefined =>
  [...ancestors(folder)].find((candidate) => isGitEntry(path.join(candidate, '.git')));

/** A hook of some other repository may be what started us. An index outside any git directory is told by its objects. */
async function ownsIndex(repository: Repository, index: string): Promise<boolean> {
  const folder = path.dirname(index);
  if (folder === repository.gitDir) return true;
  if (!fs.existsSync(index) || fs.existsSync(path.join(folder, 'HEAD'))) return false;
  const entries = await indexEntries({ ...repository, index });
  // What a sparse checkout leaves out may never have been fetched.
  const objects = entries.filter(({ mode, tag }) => mode !== GITLINK && tag !== 'S').map(({ oid }) => `${oid}\n`);
  return !(await git(repository, ['cat-file', '--batch-check'], objects.join(''))).includes(' missing\n');
}

export async function findRepository(folder: string): Promise<Repository | undefined> {
  const repoRoot = findRepoRoot(folder);
  if (repoRoot === undefined) return undefined;
  const repository = await openRepository(repoRoot);
  const inherited = process.env.GIT_INDEX_FILE && resolveLinks(path.resolve(repoRoot, process.env.GIT_INDEX_FILE));
  return inherited && (await ownsIndex(repository, inherited)) ? { ...repository, index: inherited } : repository;
}

/** Groups paths by the innermost repository that holds them, a submodule or the top one, and makes them relative. */
export function byRepository(repoRoot: string, paths: string[]): Map<string, string[]> {
  const repositoryOf = cached((folder) =>
    path.relative(repoRoot, findRepoRoot(path.join(repoRoot, folder)) ?? repoRoot),
  );
  const groups = groupBy(paths, (file) => repositoryOf(path.dirname(file)));
  return new Map(Array.from(groups, ([folder, own]) => [folder, own.map((file) => path.relative(folder, file))]));
}
