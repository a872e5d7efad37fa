// Where the files that a table names have gone, as git's rename detection tells it.
import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { ABSENT, ignoreErrno } from '../base/errors.js';
import { baseOf, isGlob, matcher } from '../base/globs.js';
import { isInside, type Location, lstat, toProjectPath, toRepoPath } from '../base/paths.js';
import { git, GitFailed, headOf, joinNul, splitNul } from '../git/git.js';
import { findRepoRoot, findRepository, type Repository } from '../git/repository.js';
import { Scratch } from '../workspace/scratch.js';

/** Old path → new path, relative to the repository root. */
type Moves = Map<string, string>;

export interface Followed {
  /** The files under their new names, relative to the project root. */
  files: string[];
  /** What a table can say for them: one glob or folder like the old one if that fits, or else the files. */
  entries: string[];
}

interface History {
  repository: Repository;
  /** The staged moves, and those that are not staged. */
  pending: [Moves, Moves];
  /** Path → the last commit that removed it. */
  removals: Map<string, string>;
}

const COMMITS_SEARCHED = 200;
const RENAMES = ['--find-renames', '--diff-filter=R', '--name-status', '-z'];

function movesIn(output: string): Moves {
  const fields = splitNul(output);
  return new Map(Array.from({ length: fields.length / 3 }, (_, at) => [fields[3 * at + 1]!, fields[3 * at + 2]!]));
}

/** Git pairs only files that an index lists, so the untracked ones are entered in a copy of it. */
async function unstagedMoves(repository: Repository, head: string): Promise<Moves> {
  const untracked = splitNul(await git(repository, ['ls-files', '--others', '--exclude-standard', '-z']));
  const scratch = new Scratch(repository.repoRoot);
  const copy = { ...repository, index: path.join(scratch.folder, 'index') };
  try {
    ignoreErrno(ABSENT, () => fs.cpSync(repository.index, copy.index, { preserveTimestamps: true }));
    // Any id will do: an entry with no times is read from its file, so no object has to be written.
    const entries = untracked.filter((file) => !file.endsWith('/')).map((file) => `100644 ${head}\t${file}`);
    await git(copy, ['-c', 'core.splitIndex=false', 'update-index', '-z', '--index-info'], joinNul(entries));
    return movesIn(await git(copy, ['diff-index', ...RENAMES, head]));
  } finally {
    scratch.close();
  }
}

async function recentRemovals(repository: Repository): Promise<Map<string, string>> {
  const limit = `--max-count=${COMMITS_SEARCHED}`;
  const args = ['log', limit, '--no-show-signature', '--no-renames', '--diff-filter=D', '--name-only', '-z'];
  const removals = new Map<string, string>();
  let commit = '';
  // No path starts with a slash, so that marks a commit.
  for (const field of splitNul(await git(repository, [...args, '--format=/%H']))) {
    const file = field.replace(/^\n/, '');
    if (file.startsWith('/')) commit = file.slice(1);
    else if (!removals.has(file)) removals.set(file, commit);
  }
  return removals;
}

async function readHistory(repoRoot: string): Promise<History | undefined> {
  const repository = findRepoRoot(repoRoot) === repoRoot ? await findRepository(repoRoot) : undefined;
  const head = repository && (await headOf(repository));
  if (!repository || !head) return undefined;
  const staged = movesIn(await git(repository, ['diff-index', '--cached', ...RENAMES, head]));
  const pending: History['pending'] = [staged, await unstagedMoves(repository, head)];
  return { repository, pending, removals: await recentRemovals(repository) };
}

/** Where two paths differ, in whole folders, names and extensions. */
function differingParts(from: string, to: string): { head: string; was: string; now: string } {
  const [old, moved] = [from, to].map((file) => file.split(/(?<=\/)|(?=\.\w+$)/)) as [string[], string[]];
  let [head, tail] = [0, 0];
  while (head < old.length && old[head] === moved[head]) head++;
  while (head + tail < Math.min(old.length, moved.length) && old.at(-1 - tail) === moved.at(-1 - tail)) tail++;
  const middle = (parts: string[]) => parts.slice(head, parts.length - tail).join('');
  return { head: old.slice(0, head).join(''), was: middle(old), now: middle(moved) };
}

/** What a glob or a folder might be called now, given that a file which it matched has moved. */
function guessesFor(entry: string, from: string, to: string): string[] {
  const { head, was, now } = differingParts(from, to);
  const folder = isGlob(entry) ? entry : `${entry.replace(/\/$/, '')}/`;
  const rebased = folder.startsWith(head + was) ? [head + now + folder.slice(head.length + was.length)] : [];
  const reworded = was === '' ? [] : [folder.replace(was, () => now)];
  const both = `${path.dirname(to)}/${path.basename(entry).replace(/\.\w+$/, () => path.extname(to))}`;
  return [...rebased, ...reworded, path.normalize(both)].map((guess) => guess.replace(/\/$/, ''));
}

export class Renames {
  private history?: Promise<History | undefined>;
  private readonly committed = new Map<string, Moves>();

  constructor(private readonly location: Location) {}

  /** Where a path, folder or glob that matches nothing has gone. Gives nothing if git knows of no rename. */
  follow(written: string): Promise<Followed | undefined> {
    // A shallow or partial clone may lack what git needs, and then the files are simply missing.
    return this.search(path.normalize(written.trim())).catch((error: Error) =>
      error instanceof GitFailed ? undefined : Promise.reject(error),
    );
  }

  private async search(entry: string): Promise<Followed | undefined> {
    const { location } = this;
    const history = await (this.history ??= readHistory(location.repoRoot));
    if (!history) return undefined;
    const gone = [...history.pending.flatMap((moves) => [...moves.keys()]), ...history.removals.keys()];
    const base = toRepoPath(location, baseOf(entry));
    const moves = new Map<string, string>();
    for (const file of gone.filter((one) => one.startsWith(base)).filter(matcher(location, [entry]))) {
      const now = await this.pathNow(file, history);
      if (now !== undefined && now !== file) moves.set(toProjectPath(location, file), toProjectPath(location, now));
    }
    const [first] = moves;
    if (!first) return undefined;
    const files = [...moves.values()];
    const fits = (guess: string) =>
      files.every((file) => (isGlob(guess) ? picomatch.isMatch(file, guess, { dot: true }) : isInside(guess, file)));
    const glob = first[0] === entry ? undefined : guessesFor(entry, ...first).find(fits);
    return { files, entries: glob === undefined ? files : [glob] };
  }

  private async pathNow(file: string, history: History, seen = new Set<string>()): Promise<string | undefined> {
    const exists = (one: string | undefined) => one !== undefined && lstat(path.join(this.location.repoRoot, one));
    const found = [file, ...history.pending.map((moves) => moves.get(file))].find(exists);
    const commit = history.removals.get(file);
    if (found !== undefined || commit === undefined || seen.has(file)) return found;
    if (!this.committed.has(commit)) {
      const output = await git(history.repository, ['diff-tree', '-r', '--no-commit-id', ...RENAMES, commit]);
      this.committed.set(commit, movesIn(output));
    }
    const next = this.committed.get(commit)!.get(file);
    return next === undefined ? undefined : this.pathNow(next, history, seen.add(file));
  }
}
