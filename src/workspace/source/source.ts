import fs from 'node:fs';
import path from 'node:path';
import { matcher } from '../../base/globs.js';
import { LIMITS } from '../../base/limits.js';
import { type Checkout, git, GitFailed, indexEntries, joinNul } from '../../git/git.js';
import { openRepository, type Repository } from '../../git/repository.js';
import { child, isSettled } from '../files.js';
import type { WorkspacesSpec } from '../workspace.js';
import { type Entry, isFile, type Listing, listStandIn, listTree, type View } from './listing.js';
import { Originals } from './originals.js';
import { withoutTies } from './outside.js';
import { makePrivateGit } from './private-git.js';
import { StagedView } from './staged.js';

/** What each copy of a run holds: the tree as it was found. */
export interface Source {
  entries: Entry[];
  /** When the listing began. */
  foundAt: number;
  originals: Originals;
  /** The paths that hold the index's content in place of the working tree's. */
  fromIndex: ReadonlySet<string>;
}

/** Those that a reset needs and those that may be changing right now, the smallest first, up to the limit. */
function worthSaving(entries: Entry[], foundAt: number): (entry: Entry) => boolean {
  const needed = (entry: Entry) => isFile(entry) && !entry.from && !(entry.kept && isSettled(entry.changedAt, foundAt));
  const sizes = Float64Array.from(entries.filter(needed), ({ size }) => size).sort();
  let total = 0;
  const tooLarge = sizes.find((size) => (total += size) > LIMITS.savedBytes) ?? Infinity;
  return (entry) => needed(entry) && entry.size < tooLarge;
}

async function privateGit(repository: Repository, scratch: string): Promise<string> {
  const folder = fs.mkdtempSync(path.join(scratch, 'git-'));
  await makePrivateGit(repository, folder);
  return folder;
}

/** Points the HEAD and the index of a private git directory at another commit. No working file is touched. */
async function moveTo(commit: string, gitDir: string, repoRoot: string): Promise<void> {
  const own = [`--git-dir=${gitDir}`, '-c', 'core.splitIndex=false'];
  await git({ repoRoot }, [...own, 'update-ref', '--no-deref', 'HEAD', commit]);
  await git({ repoRoot }, [...own, 'read-tree', '--reset', '--no-recurse-submodules', commit]);
}

function ignoreGitFailure(error: unknown): undefined {
  if (error instanceof GitFailed) return undefined;
  throw error;
}

/** What stands in for the `.git` in a folder. One that git cannot open is copied as it is. */
async function gitStandIn(repoRoot: string, scratch: string): Promise<string> {
  const repository = await openRepository(repoRoot).catch(ignoreGitFailure);
  return repository?.repoRoot === repoRoot ? privateGit(repository, scratch) : path.join(repoRoot, '.git');
}

/** Links that need another target in a copy must not look modified to git there. */
async function hideMovedLinksFromGit(entries: Entry[], checkout: Checkout): Promise<void> {
  const links = entries.filter((entry) => entry.holdsPaths && !isFile(entry)).map((entry) => entry.path);
  const tracked = links.length > 0 ? (await indexEntries(checkout, links)).map((entry) => entry.path) : [];
  const args = ['-c', 'core.splitIndex=false', 'update-index', '--assume-unchanged', '-z', '--stdin'];
  if (tracked.length > 0) await git(checkout, args, joinNul(tracked));
}

/** Lists the tree, and prepares in the run's folder all that stands in for the original's own. */
export async function makeSource(spec: WorkspacesSpec): Promise<Source> {
  const { repoRoot, repository } = spec;
  const scratch = spec.scratch.folder;
  const ownGit = repository?.repoRoot === repoRoot ? await privateGit(repository, scratch) : undefined;
  if (ownGit && spec.commit) await moveTo(spec.commit, ownGit, repoRoot);
  // Our copy of the index, which no `git add` can change from here on.
  const checkout = ownGit === undefined ? repository : { repoRoot, index: path.join(ownGit, 'index') };
  const staged =
    spec.kind === 'staged'
      ? await StagedView.open(checkout!, fs.mkdtempSync(path.join(scratch, 'staged-')))
      : undefined;
  const excluded = matcher(spec, spec.exclude);
  const view: View = {
    excluded,
    listedAsKept: matcher(spec, spec.keep),
    ...(staged && { overlay: staged.overlay, hidden: (file, stats) => staged.hides(file, stats) }),
  };

  const foundAt = Date.now();
  const originals = new Originals(repoRoot, path.join(fs.mkdtempSync(path.join(scratch, 'found-')), 'originals'));
  let listing: Listing;
  let entries: Entry[];
  do {
    listing = listTree(repoRoot, view);
    entries = originals.save(listing.entries, worthSaving(listing.entries, foundAt));
  } while (await staged?.catchUp(entries, excluded));

  entries = withoutTies(repoRoot, entries);
  if (ownGit) await hideMovedLinksFromGit(entries, checkout!);
  for (const { path: folder, kept } of listing.repositories) {
    const from = (folder === '' && ownGit) || (await gitStandIn(path.join(repoRoot, folder), scratch));
    entries = entries.concat(listStandIn(child(folder, '.git'), from, kept));
  }
  return { entries, foundAt, originals, fromIndex: new Set(staged?.overlay.keys()) };
}
