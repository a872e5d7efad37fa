import path from 'node:path';
import { lstat, resolveLinks } from '../base/paths.js';
import { git, splitNul } from './git.js';
import { findRepoRoot } from './repository.js';

interface Listing {
  /** Tracked, or untracked and not ignored. */
  seen: Set<string>;
  /** Tracked, and left out of the working tree by a sparse checkout. */
  absent: string[];
}

async function list(repoRoot: string): Promise<Listing> {
  const lines = splitNul(
    await git({ repoRoot }, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']),
  );
  const nameIn = (line: string) => line.slice(2).replace(/\/$/, '');
  const skipped = lines.filter((line) => line.startsWith('S')).map(nameIn);
  return { seen: new Set(lines.map(nameIn)), absent: skipped.filter((file) => !lstat(path.join(repoRoot, file))) };
}

/** What git knows of the files in a tree. Each repository, submodules included, is asked once and only when needed. */
export class KnownFiles {
  private readonly listings = new Map<string, Promise<Listing>>();

  constructor(private readonly repoRoot: string) {}

  /** Whether an absolute path leads to a file that exists and that git ignores. Its content may be secret. */
  async isIgnored(file: string): Promise<boolean> {
    let inner = resolveLinks(file);
    if (!lstat(inner)) return false;
    // A repository may itself be in a folder that the one around it ignores.
    while (inner.startsWith(path.join(this.repoRoot, '/')) && inner !== this.repoRoot) {
      const holder = findRepoRoot(path.dirname(inner));
      if (holder === undefined) break;
      if (!(await this.listingOf(holder)).seen.has(path.relative(holder, inner))) return true;
      inner = holder;
    }
    return false;
  }

  /** The tracked files that a sparse checkout leaves out, relative to the repository root. */
  async outsideCheckout(): Promise<string[]> {
    return findRepoRoot(this.repoRoot) === this.repoRoot ? (await this.listingOf(this.repoRoot)).absent : [];
  }

  private listingOf(repoRoot: string): Promise<Listing> {
    const listing = this.listings.get(repoRoot) ?? list(repoRoot);
    this.listings.set(repoRoot, listing);
    return listing;
  }
}
