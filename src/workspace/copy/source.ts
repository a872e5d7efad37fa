import fs from 'node:fs';
import path from 'node:path';
import { CannotMeasure, UsageError } from '../../base/errors.js';
import { LIMITS, megabytes } from '../../base/limits.js';
import { ancestors, type Location, native } from '../../base/paths.js';
import { count } from '../../base/words.js';
import { type Checkout, git, GitFailed, indexEntries, joinNul, statusOf, unwatchedPaths } from '../../git/git.js';
import { openRepository, type Repository } from '../../git/repository.js';
import { child, walk } from '../files.js';
import { makePrivateGit } from './private-git.js';
import { staysInside } from './relocate.js';

/** What a copy holds: the original, less what is excluded or hidden, with the overlay on top. */
export interface Source {
  location: Location;
  exclude: string[];
  keep: string[];
  hidden: Set<string>;
  /** In milliseconds. */
  foundAt: number;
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
  const source: Source = {
    location: { projectRoot, repoRoot },
    exclude,
    keep,
    hidden: new Set(),
    foundAt: Date.now(),
    overlay: new Map(),
  };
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

export interface Survey {
  bytes: number;
  files: number;
  /** The folders that hold a `.git`, relative to the repository root. */
  repositories: string[];
  /** The links that are absolute or lead out of the tree. */
  movedLinks: string[];
}

const BLOCK = 4096;
/** Left free for logs and for what the gate builds. */
const HEADROOM = 1.1;

/** Sizes up what a copy would hold, and stops as soon as that is too many files. */
export function survey(
  repoRoot: string,
  excluded: (file: string) => boolean,
  most: number = LIMITS.filesToCopy,
): Survey {
  const found: Survey = { bytes: 0, files: 0, repositories: [], movedLinks: [] };
  walk(repoRoot, '', (file, stats) => {
    if (file === '.git' || file.endsWith('/.git')) found.repositories.push(file.slice(0, -'/.git'.length));
    else if (!excluded(file)) {
      if (stats.isSymbolicLink() && !staysInside(file, fs.readlinkSync(native(`${repoRoot}/${file}`)))) {
        found.movedLinks.push(file);
      }
      found.bytes += Math.ceil(stats.size / BLOCK) * BLOCK;
      if (++found.files <= most) return true;
      throw new UsageError(
        `The repository holds more than the limit of ${count(most, 'file')} to copy (counting stopped in ` +
          `${path.dirname(file)}). List large folders under tree.exclude, or use --in-place.`,
      );
    }
    return false;
  });
  return found;
}

/** How many copies fit in a folder. Throws unless one does. */
export function copiesThatFit({ bytes, files }: Pick<Survey, 'bytes' | 'files'>, folder: string): number {
  const disk = fs.statfsSync(folder);
  const free = disk.bavail * disk.bsize;
  // File systems that make inodes on demand report none.
  const fit = Math.floor(Math.min(free / (bytes + BLOCK), disk.files > 0 ? disk.ffree / files : Infinity) / HEADROOM);
  if (fit >= 1) return fit;
  throw new CannotMeasure(
    `A copy of the repository (${megabytes(bytes)} in ${count(files, 'file')}) does not fit on the disk of ` +
      `${path.dirname(folder)}, which has ${megabytes(free)} free. ` +
      'List large folders under tree.exclude, point TMPDIR at a larger disk, or use --in-place.',
  );
}
