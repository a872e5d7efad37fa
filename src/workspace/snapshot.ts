import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { digest, toText } from '../base/bytes.js';
import { ABSENT, ignoreErrno, TreeChanged } from '../base/errors.js';
import { matcher } from '../base/globs.js';
import { ancestors, type Location, lstat, native, toProjectPath } from '../base/paths.js';
import { isOwnReport } from '../base/report-file.js';
import { indent, listed } from '../base/words.js';
import { type Checkout, gitBytes, statusOf, tryGit } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { ownOutputTest } from '../process/own-output.js';
import { child, isSettled, namesIn, walk } from './files.js';
import type { TreeDifference, WorkspacesSpec } from './workspace.js';

export interface FoundFile {
  mode: number;
  /** A file's hash, a link's target, or for a folder whether it is empty. */
  content: string;
  inode: number;
  changedAt: number;
}

const [EMPTY, FILLED] = ['empty folder', 'folder'];
const buffer = Buffer.allocUnsafe(256 * 1024);

/** Hashed a piece at a time, so that a signal is seen meanwhile. */
const LARGE = 32 * 1024 * 1024;

async function hashLargeFile(file: string, size: number, signal?: AbortSignal): Promise<string> {
  const fd = ignoreErrno([...ABSENT, 'EACCES'], () => fs.openSync(native(file), 'r'));
  if (fd === undefined) return `unreadable ${size}`;
  const hash = createHash('sha256');
  for await (const piece of fs.createReadStream('', { fd, highWaterMark: 1024 * 1024 })) {
    signal?.throwIfAborted();
    hash.update(piece as Buffer);
  }
  return hash.digest('base64');
}

function hashFile(file: string, size: number): string {
  const fd = ignoreErrno([...ABSENT, 'EACCES'], () => fs.openSync(native(file), 'r'));
  if (fd === undefined) return `unreadable ${size}`;
  try {
    const hash = createHash('sha256');
    for (let length; (length = fs.readSync(fd, buffer)) > 0;) hash.update(buffer.subarray(0, length));
    return hash.digest('base64');
  } finally {
    fs.closeSync(fd);
  }
}

/** What changed files, which are relative to the repository root, mean for a run. */
export function difference(location: Location, files: string[], cause: string): TreeDifference {
  const changes = files.map((file) => toProjectPath(location, file));
  if (changes.length === 0) return { changes };
  const message = `The working tree is not as it was found:\n${indent(listed(changes, 20))}\n${cause}`;
  return { changes, error: new TreeChanged(message) };
}

/** The working tree as it was found: all that is not ignored, with each repository's index and HEAD. */
export class Snapshot {
  private readonly entries = new Map<string, FoundFile | undefined>();
  private readonly gitState = new Map<string, string>();
  private readonly watched = new Set<string>();
  private readonly isOwnOutput = ownOutputTest();
  private untracked: string[] = [];
  /** What git ignores. A folder stands for all in it. */
  ignored: string[] = [];
  /** The files that may not be as HEAD has them: untracked, edited, staged or deleted. */
  readonly uncommitted = new Set<string>();
  private ignoredSet?: Set<string>;

  private constructor(
    private readonly repoRoot: string,
    private readonly repository: Repository | undefined,
    private readonly excluded: (file: string) => boolean,
    private readonly takenAt: number,
    /** What a path is known to hold, without reading it. */
    private readonly recall: (file: string, stats: fs.Stats) => FoundFile | undefined,
  ) {}

  /** The files in `found`, read since `foundAt`, are recorded as they were then. */
  static async take(
    spec: Pick<WorkspacesSpec, 'repoRoot' | 'projectRoot' | 'repository' | 'exclude' | 'signal'>,
    found?: ReadonlyMap<string, FoundFile>,
    foundAt = Date.now(),
  ): Promise<Snapshot> {
    const { repoRoot, repository, exclude, signal } = spec;
    const snapshot = new Snapshot(repoRoot, repository, matcher(spec, exclude), foundAt, (file) => found?.get(file));
    await snapshot.record('', repository, signal);
    return snapshot;
  }

  /** Whether git would not ignore this path, which was there at the start. */
  holds(file: string): boolean {
    return this.entries.has(file) && !this.watched.has(file);
  }

  /** Whether git ignored this path, or a folder above it, at the start. */
  isIgnored(file: string): boolean {
    this.ignoredSet ??= new Set(this.ignored);
    return [...ancestors(file)].some((one) => this.ignoredSet?.has(one));
  }

  /** Adds paths that count even if they are ignored. */
  watch(files: Iterable<string>): void {
    for (const file of files) {
      if (this.entries.has(file)) continue;
      this.watched.add(file);
      this.entries.set(file, this.describe(file));
    }
  }

  /** Equal for trees with the same files. The reports of earlier shards do not count. */
  digest(): string {
    const reports = new Set(this.untracked.filter((file) => isOwnReport(`${this.repoRoot}/${file}`)));
    const hash = createHash('sha256');
    for (const file of [...this.entries.keys()].sort()) {
      const entry = this.entries.get(file);
      if (!entry || !this.holds(file) || reports.has(file) || [EMPTY, FILLED].includes(entry.content)) continue;
      hash.update(`${file}\0${entry.mode & 0o100}${entry.content}\0`);
    }
    return hash.digest('hex');
  }

  indexDigest(): string {
    return this.gitState.get('.git/index')!;
  }

  /** The paths, relative to the repository root, that are not as they were. */
  async changes(): Promise<string[]> {
    const now = new Snapshot(this.repoRoot, this.repository, this.excluded, Date.now(), (file, stats) => {
      const known = this.entries.get(file);
      const same = known?.inode === stats.ino && known.changedAt === stats.ctimeMs;
      return same && isSettled(known.changedAt, this.takenAt) ? known : undefined;
    });
    await now.record('', this.repository);
    now.watch(this.entries.keys());
    const differs = (file: string) => {
      const [before, after] = [this.entries.get(file), now.entries.get(file)];
      // Another shard may have finished meanwhile.
      if (!before && isOwnReport(`${this.repoRoot}/${file}`)) return false;
      // A folder with something in it is told by its files, which may all be ignored.
      if (!before || !after) return ![undefined, FILLED].includes((before ?? after)?.content);
      return (
        before.mode !== after.mode || (before.content !== after.content && ![EMPTY, FILLED].includes(after.content))
      );
    };
    const moved = [...this.gitState].filter(([name, state]) => now.gitState.get(name) !== state);
    return [...[...now.entries.keys()].filter(differs).sort(), ...moved.map(([name]) => name)];
  }

  private async record(folder: string, checkout: Checkout | undefined, signal?: AbortSignal): Promise<void> {
    const ignored = new Set(checkout ? await this.recordGit(folder, checkout) : []);
    const nested: string[] = [];
    const large: [string, fs.Stats][] = [];
    walk(this.repoRoot, folder, (file, stats) => {
      if (file === child(folder, '.git') || ignored.has(file) || this.excluded(file) || this.isOwnOutput(stats)) {
        return false;
      }
      if (stats.isFile() && stats.size > LARGE && !this.recall(file, stats)) large.push([file, stats]);
      else this.entries.set(file, this.describe(file, stats));
      if (!stats.isDirectory() || !lstat(`${this.repoRoot}/${file}/.git`)) return true;
      nested.push(file);
      return false;
    });
    for (const [file, { mode, size, ino, ctimeMs }] of large) {
      const content = await hashLargeFile(`${this.repoRoot}/${file}`, size, signal);
      this.entries.set(file, { mode, content, inode: ino, changedAt: ctimeMs });
    }
    for (const inner of nested) {
      const repoRoot = path.join(this.repoRoot, inner);
      await this.record(
        inner,
        (await tryGit({ repoRoot }, ['rev-parse', '--show-toplevel'])) === repoRoot ? { repoRoot } : undefined,
        signal,
      );
    }
  }

  /** Notes a repository's index and HEAD, and gives its ignored paths. */
  private async recordGit(folder: string, checkout: Checkout): Promise<string[]> {
    const [status, index] = await Promise.all([
      statusOf(checkout),
      gitBytes(checkout, ['ls-files', '--stage', '-v', '-z']),
    ]);
    this.gitState.set(child(folder, '.git/index'), digest(index));
    // `git status` does not look at a file that is marked assume-unchanged or skip-worktree.
    const unwatched = Array.from(toText(index).matchAll(/(?:^|\0)[a-zS] [^\t]*\t([^\0]*)/g), ([, file = '']) => file);
    this.gitState.set(child(folder, '.git/HEAD'), status.head);
    this.untracked = this.untracked.concat(status.untracked.map((file) => child(folder, file)));
    for (const files of [status.untracked, status.unstaged, status.staged, status.intended, unwatched]) {
      for (const file of files) this.uncommitted.add(child(folder, file));
    }
    const ignored = status.ignored.map((file) => child(folder, file));
    this.ignored = this.ignored.concat(ignored);
    return ignored;
  }

  private describe(file: string, stats = lstat(`${this.repoRoot}/${file}`)): FoundFile | undefined {
    if (!stats) return undefined;
    const full = `${this.repoRoot}/${file}`;
    const known = this.recall(file, stats);
    if (known) return known;
    let content = 'special';
    if (stats.isFile()) content = hashFile(full, stats.size);
    else if (stats.isSymbolicLink()) content = `link ${fs.readlinkSync(native(full), 'latin1')}`;
    else if (stats.isDirectory()) content = namesIn(full).length === 0 ? EMPTY : FILLED;
    return { mode: stats.mode, content, inode: stats.ino, changedAt: stats.ctimeMs };
  }
}
