import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { ABSENT, ignoreErrno, UsageError } from '../base/errors.js';
import { ancestors, lstat } from '../base/paths.js';
import { allDone } from '../base/promises.js';
import { quote } from '../base/words.js';
import { type Checkout, git, indexEntries, joinNul, splitNul, tryGit } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { namesIn } from '../workspace/files.js';
import { Scratch } from '../workspace/scratch.js';

export async function mergeBase(repository: Repository, ref: string): Promise<string> {
  const commit = await tryGit(repository, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${ref}^{commit}`]);
  if (commit === undefined) throw new UsageError(`--changed: git knows no commit ${quote(ref)}. Fetch it first.`);
  const base = await tryGit(repository, ['merge-base', commit, 'HEAD']);
  if (base !== undefined) return base;
  throw new UsageError(
    `--changed: ${quote(ref)} and HEAD have no merge base. In a shallow clone, run: git fetch --unshallow`,
  );
}

/** Paths relative to the repository root. A renamed file is a deleted one and a new one. */
export interface Changes {
  files: string[];
  deleted: Set<string>;
}

const NAMES = ['--name-status', '-z', '--no-renames', '--no-relative', '--no-ext-diff', '--ignore-submodules=none'];

function changesIn(diff: string, untracked: string[] = []): Changes {
  const fields = splitNul(diff);
  const files = fields.filter((_, index) => index % 2 === 1);
  const deleted = new Set(files.filter((_, index) => fields[2 * index] === 'D'));
  for (const file of untracked) deleted.delete(file);
  return { files: unique([...files, ...untracked]), deleted };
}

/** The paths in which the working tree differs from a commit, untracked ones included. */
export async function changedSince(repository: Repository, commit: string): Promise<Changes> {
  // `git diff` writes the index as it refreshes it, so it is given a copy.
  const scratch = new Scratch(repository.repoRoot);
  const index = path.join(scratch.folder, 'index');
  try {
    ignoreErrno(ABSENT, () => fs.cpSync(repository.index, index, { preserveTimestamps: true }));
    const [diff, others] = await allDone([
      git({ ...repository, index }, [
        '-c',
        'core.splitIndex=false',
        '-c',
        'diff.autoRefreshIndex=true',
        'diff',
        ...NAMES,
        commit,
        '--',
      ]),
      git(repository, ['ls-files', '--others', '--exclude-standard', '-z']),
    ]);
    return changesIn(
      diff!,
      splitNul(others!).map((file) => file.replace(/\/$/, '')),
    );
  } finally {
    scratch.close();
  }
}

/** The paths in which the index differs from HEAD. */
export async function changedInIndex(repository: Repository): Promise<Changes> {
  return changesIn(await git(repository, ['diff', '--cached', ...NAMES]));
}

/**
 * Builds a stand-in for the tree in `folder`, with the given paths as a commit has them, or the index.
 * All beside them are links to the working tree, so that a code table's imports resolve.
 */
export async function checkOutPaths(
  repository: Repository,
  commit: string | undefined,
  paths: string[],
  folder: string,
): Promise<string> {
  const repoRoot = path.join(folder, 'tree');
  const checkout: Checkout = commit ? { ...repository, index: path.join(folder, 'index') } : repository;
  if (commit) await git(checkout, ['-c', 'core.splitIndex=false', 'read-tree', commit]);
  const under = (file: string) => paths.some((one) => file === one || file.startsWith(`${one}/`));
  const files = (await indexEntries(checkout)).map((entry) => entry.path).filter(under);
  fs.mkdirSync(repoRoot);
  await git(checkout, ['checkout-index', `--prefix=${repoRoot}/`, '--force', '-z', '--stdin'], joinNul(unique(files)));
  const parents = unique(paths.flatMap((one) => [...ancestors(path.dirname(one))])).filter((one) => !under(one));
  for (const parent of parents) fs.mkdirSync(path.join(repoRoot, parent), { recursive: true });
  for (const parent of parents) {
    for (const file of namesIn(path.join(repository.repoRoot, parent)).map((name) => path.join(parent, name))) {
      if (!under(file) && !lstat(path.join(repoRoot, file))) {
        fs.symlinkSync(path.join(repository.repoRoot, file), path.join(repoRoot, file));
      }
    }
  }
  return repoRoot;
}
