import fs from 'node:fs';
import path from 'node:path';
import type { Location } from '../base/paths.js';
import { git, GitFailed, joinNul } from './git.js';
import { makePrivateGit } from './private-git.js';
import { openRepository, type Repository } from './repository.js';
import { statusOf } from './status.js';
import { child } from './walk.js';

/** What a copy holds: the original, less what is excluded or hidden, with the overlay on top. */
export interface Source {
  location: Location;
  exclude: string[];
  keep: string[];
  hidden: Set<string>;
  /** Path in the copy → the file or folder that stands in for the original's. */
  overlay: Map<string, string>;
}

/** Gives each repository in the tree a private git directory. A `.git` that git cannot open is copied as it is. */
export async function overlayGit(
  source: Source,
  folders: string[],
  main: Repository | undefined,
  scratch: string,
): Promise<void> {
  for (const folder of folders) {
    const top = path.join(source.location.top, folder);
    const repository = folder === '' ? main : await openRepository(top).catch(unopened);
    if (repository?.top !== top) continue;
    const template = fs.mkdtempSync(path.join(scratch, 'git-'));
    await makePrivateGit(repository, template);
    source.overlay.set(child(folder, '.git'), template);
  }
}

function unopened(error: unknown): undefined {
  if (error instanceof GitFailed) return undefined;
  throw error;
}

/** Makes a source hold the index's content. Ignored files stay, as the gate needs what is installed. */
export async function overlayIndex(source: Source, repository: Repository, scratch: string): Promise<void> {
  const [{ untracked, intended, unstaged }, flagged] = await Promise.all([
    statusOf(repository),
    git(repository, ['ls-files', '-v', '-z']),
  ]);
  // git does not look at a file that is marked assume-unchanged or skip-worktree.
  const unseen = Array.from(flagged.matchAll(/(?:^|\0)[a-zS] ([^\0]+)/g), (match) => match[1]!).filter((file) =>
    fs.existsSync(path.join(repository.top, file)),
  );
  const files = [...unstaged, ...unseen];
  const folder = fs.mkdtempSync(path.join(scratch, 'staged-'));
  const options = ['--ignore-skip-worktree-bits', `--prefix=${folder}/`, '--force', '-z', '--stdin'];
  if (files.length > 0) {
    await git(repository, ['checkout-index', ...options.slice(unseen.length ? 0 : 1)], joinNul(files));
  }
  for (const file of [...untracked, ...intended]) source.hidden.add(file);
  for (const file of files) source.overlay.set(file, path.join(folder, file));
}
