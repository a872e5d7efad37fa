import fs from 'node:fs';
import path from 'node:path';
import { ancestors, type Location } from '../../base/paths.js';
import { type Checkout, git, GitFailed, indexEntries, joinNul } from '../../git/git.js';
import { openRepository, type Repository } from '../../git/repository.js';
import { statusOf, unwatchedPaths } from '../../git/status.js';
import { child } from '../files.js';
import { makePrivateGit } from './private-git.js';
import type { Survey } from './survey.js';

/** What a copy holds: the original, less what is excluded or hidden, with the overlay on top. */
export interface Source {
  location: Location;
  exclude: string[];
  keep: string[];
  hidden: Set<string>;
  /** Path in the copy → the file or folder that stands in for the original's. */
  overlay: Map<string, string>;
}

interface Original extends Location, Pick<Source, 'exclude' | 'keep'> {
  repository: Repository | undefined;
  /** The copies are to hold the index's content. */
  staged?: boolean;
}

/** Prepares, in `scratch`, all that stands in for the original's own. */
export async function makeSource(original: Original, found: Survey, scratch: string): Promise<Source> {
  const { projectRoot, repoRoot, exclude, keep, repository: main } = original;
  const source: Source = { location: { projectRoot, repoRoot }, exclude, keep, hidden: new Set(), overlay: new Map() };
  if (original.staged) await overlayIndex(source, main!, scratch);
  for (const folder of found.repositories.filter((one) => ![...ancestors(one)].some((up) => source.hidden.has(up)))) {
    const repository = folder === '' ? main : await openRepository(path.join(repoRoot, folder)).catch(ignoreGitFailure);
    // A `.git` that git cannot open is copied as it is.
    if (repository?.repoRoot !== path.join(repoRoot, folder)) continue;
    const template = fs.mkdtempSync(path.join(scratch, 'git-'));
    await makePrivateGit(repository, template);
    if (folder === '') await hideMovedLinksFromGit(found.movedLinks, { repoRoot, index: path.join(template, 'index') });
    source.overlay.set(child(folder, '.git'), template);
  }
  return source;
}

/** Links that need another target in a copy must not look modified to git there. */
async function hideMovedLinksFromGit(links: string[], checkout: Checkout): Promise<void> {
  const tracked = links.length > 0 ? (await indexEntries(checkout, links)).map((entry) => entry.path) : [];
  const args = ['-c', 'core.splitIndex=false', 'update-index', '--assume-unchanged', '-z', '--stdin'];
  if (tracked.length > 0) await git(checkout, args, joinNul(tracked));
}

function ignoreGitFailure(error: unknown): undefined {
  if (error instanceof GitFailed) return undefined;
  throw error;
}

/** Makes a source hold the index's content. Ignored files stay, as the gate needs what is installed. */
async function overlayIndex(source: Source, repository: Repository, scratch: string): Promise<void> {
  const [{ untracked, intended, unstaged }, unwatched] = await Promise.all([
    statusOf(repository),
    unwatchedPaths(repository),
  ]);
  const unseen = unwatched.filter((file) => fs.existsSync(path.join(repository.repoRoot, file)));
  const files = [...unstaged, ...unseen];
  const folder = fs.mkdtempSync(path.join(scratch, 'staged-'));
  const options = [...(unseen.length > 0 ? ['--ignore-skip-worktree-bits'] : []), `--prefix=${folder}/`, '--force'];
  if (files.length > 0) await git(repository, ['checkout-index', ...options, '-z', '--stdin'], joinNul(files));
  for (const file of [...untracked, ...intended]) source.hidden.add(file);
  for (const file of files) source.overlay.set(file, path.join(folder, file));
}
