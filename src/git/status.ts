import { type Checkout, git, splitNul } from './git.js';

/** Paths relative to the checkout. An ignored folder stands for all in it. */
export interface Status {
  ignored: string[];
  untracked: string[];
  /** Where the working tree differs from the index. */
  unstaged: string[];
  /** Announced with `git add -N`, and not yet staged. */
  intended: string[];
}

export async function statusOf(checkout: Checkout): Promise<Status> {
  const options = ['--ignored=matching', '--untracked-files=all', '--ignore-submodules=all', '--no-renames'];
  const status: Status = { ignored: [], untracked: [], unstaged: [], intended: [] };
  for (const line of splitNul(await git(checkout, ['status', '--porcelain', '-z', ...options]))) {
    const [code, file] = [line.slice(0, 2), line.slice(3).replace(/\/$/, '')];
    if (code === '!!') status.ignored.push(file);
    else if (code === '??') status.untracked.push(file);
    else if (code === ' A') status.intended.push(file);
    else if (code[1] !== ' ') status.unstaged.push(file);
  }
  return status;
}

/** The entries marked assume-unchanged or skip-worktree, whose files git does not look at. */
export async function unwatchedPaths(checkout: Checkout): Promise<string[]> {
  const listing = await git(checkout, ['ls-files', '-v', '-z']);
  return Array.from(listing.matchAll(/(?:^|\0)[a-zS] ([^\0]+)/g), (match) => match[1]!);
}
