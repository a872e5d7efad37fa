import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { toBytes } from '../../base/bytes.js';
import { pushTo, unique } from '../../base/collections.js';
import type { Edit, FileState } from '../../base/edit.js';
import {
  type Checkout,
  git,
  gitMode,
  type IndexEntry,
  indexEntries,
  indexLookup,
  isUnwatched,
  joinNul,
  MOST_ARGUMENTS,
  REFRESH,
} from '../../git/git.js';
import { byRepository } from '../../git/repository.js';
import type { TrialState } from '../workspace.js';

interface Head {
  oid?: string;
  author?: string;
  message: string;
}

type Blob = Pick<IndexEntry, 'path' | 'mode' | 'oid'>;

async function readHead(checkout: Checkout): Promise<Head> {
  const answer = await git(checkout, ['cat-file', '--batch'], 'HEAD\n');
  const oid = /^(\w+) commit /.exec(answer)?.[1];
  if (oid === undefined) return { message: 'Initial commit\n' };
  const author = /^author (.*<.*>) \d+ [+-]\d{4}$/m.exec(answer)?.[1];
  return { oid, author, message: answer.slice(answer.indexOf('\n\n') + 2, -1) };
}

const quoted = (file: string): string => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** The entry that git makes of a new version of a tracked file, if it keeps its mode and no filter applies. */
function plainBlob(entry: IndexEntry | undefined, state: FileState | null): Blob | undefined {
  if (entry?.tag !== 'H' || !state || gitMode(state) !== entry.mode) return undefined;
  const hash = createHash(entry.oid.length === 40 ? 'sha1' : 'sha256').update(`blob ${state.content.length}\0`);
  return { ...entry, oid: hash.update(state.content).digest('hex') };
}

/** One repository of a copy. Its git directory is reset after each trial, so its HEAD and its index are read only once. */
class CopiedRepository {
  private head?: Head;
  private lookup?: (file: string) => IndexEntry | undefined;
  /** Files that came back with a new mtime, and hold just what the index does. */
  private readonly touched = new Set<string>();

  constructor(
    readonly repoRoot: string,
    /** Other files are newer than the index knows, so that git must look at all of them. */
    private refreshAll: boolean,
  ) {}

  async entryOf(file: string): Promise<IndexEntry | undefined> {
    return (this.lookup ??= await indexLookup(this))(file);
  }

  async headOid(): Promise<string | undefined> {
    return (this.head ??= await readHead(this)).oid;
  }

  /** Notes a file that will get a new mtime, and then hold `before` if that is certain. */
  async willTouch(file: string, before: FileState | null): Promise<void> {
    const entry = await this.entryOf(file);
    if (path.basename(file) === '.gitattributes') this.refreshAll = true;
    if (!entry) return;
    // A filter may make something else of a carriage return.
    const isClean = plainBlob(entry, before)?.oid === entry.oid && !before!.content.includes('\r');
    if (isClean && file.isWellFormed() && this.touched.size < MOST_ARGUMENTS) this.touched.add(file);
    else this.refreshAll = true;
  }

  /** Stages these paths, and tells the index the new times of files that came back. */
  async stage(paths: string[], edited: Set<string>): Promise<void> {
    const unwatched = paths.filter((file) => isUnwatched(this.lookup?.(file)));
    for (const flag of unwatched.length > 0 ? ['--no-assume-unchanged', '--no-skip-worktree'] : []) {
      await git(this, ['update-index', flag, '-z', '--stdin'], joinNul(unwatched));
    }
    const touched = [...this.touched].filter((file) => !edited.has(file)).map((file) => `./${file}`);
    if (paths.length + touched.length === 0 && !this.refreshAll) return;
    const refresh = this.refreshAll ? REFRESH : ['--info-only', ...touched, '--no-info-only'];
    await git(this, ['update-index', ...refresh, '--add', '--remove', '--replace', '-z', '--stdin'], joinNul(paths));
  }

  /** Commits these staged paths alone, without reading the rest of the tree as `git commit` would. */
  async commit(paths: string[], date: number, ownMessage: string | undefined, only?: FileState | null): Promise<void> {
    const { oid, author = 'gate-mutate <gate-mutate@invalid>', message } = (this.head ??= await readHead(this));
    const text = ownMessage?.replace(/\n?$/, '\n') ?? message;
    const blobs = oid === undefined ? await indexEntries(this) : await this.staged(paths, only ?? null);
    const stream = [
      'commit HEAD',
      `committer ${author} ${date} +0000`,
      `data ${toBytes(text).length}`,
      text,
      ...(oid === undefined ? [] : ['from HEAD^0']),
      ...paths.map((file) => `D ${quoted(file)}`),
      ...blobs.map((blob) => `M ${blob.mode} ${blob.oid} ${quoted(blob.path)}`),
    ];
    const settings = ['-c', 'fastimport.unpackLimit=0', '-c', 'core.fsync=none'];
    await git(this, [...settings, 'fast-import', '--quiet', '--force'], `${stream.join('\n')}\n\n`);
  }

  /** The usual trial edits `only` one file. If staging it wrote the object that we expect, git need not be asked. */
  private async staged(paths: string[], only: FileState | null): Promise<Blob[]> {
    if (paths.length === 0) return [];
    const blob = paths.length === 1 ? plainBlob(await this.entryOf(paths[0]!), only) : undefined;
    const isWritten =
      blob && fs.existsSync(`${this.repoRoot}/.git/objects/${blob.oid.slice(0, 2)}/${blob.oid.slice(2)}`);
    return isWritten ? [blob] : indexEntries(this, paths);
  }
}

const deepest = (pending: Map<string, string[]>): string =>
  [...pending.keys()].reduce((a, b) => (a.length >= b.length ? a : b));

/** What is known of the files as they were found. */
export interface FileFacts {
  isIgnored(file: string): boolean;
  isKept(file: string): boolean;
  isUncommitted(file: string): boolean;
}

/** Shows edits to git in a copy: in the submodules that hold them, and from there up to the top. */
export class Committer {
  private readonly repositories: Map<string, CopiedRepository>;
  /** The files that some trial will edit. */
  private readonly expected = new Set<string>();
  private unsettled?: Promise<Map<string, string[]>>;

  constructor(
    private readonly repoRoot: string,
    /** Of each commit, in seconds. */
    private readonly date: number,
    private readonly files: FileFacts,
    /** Some files are newer than the index knows. */
    isStale: boolean,
  ) {
    this.repositories = new Map([['', new CopiedRepository(repoRoot, isStale)]]);
  }

  expect(files: string[]): void {
    for (const file of files) this.expected.add(file);
    this.unsettled = undefined;
  }

  /**
   * Called before the edits are made. Showing a mutated file to git also shows the user's uncommitted edits to it,
   * and those could fail a check in the mutation's place. So each trial, and the baseline too, first gets the
   * uncommitted edits of all expected files: staged, and with `git: commit` in a commit of their own.
   */
  async showUncommitted({ edits, git: mode }: TrialState): Promise<void> {
    if (mode === 'none') return;
    const unexpected = edits.map((edit) => edit.path).filter((file) => !this.expected.has(file));
    const ofExpected = await (this.unsettled ??= this.uncommittedAmong([...this.expected]));
    const pending = await this.uncommittedAmong(unexpected);
    for (const [folder, paths] of ofExpected) pending.set(folder, [...paths, ...(pending.get(folder) ?? [])]);
    while (pending.size > 0) {
      const folder = deepest(pending);
      const [repository, paths] = [this.at(folder), unique(pending.get(folder) ?? [])];
      pending.delete(folder);
      await repository.stage(paths, new Set(paths));
      // With no commit yet, the trial's own commit takes all that is staged.
      if (mode !== 'commit' || (await repository.headOid()) === undefined) continue;
      await repository.commit(paths, this.date, undefined);
      await this.addLink(pending, folder);
    }
  }

  /** By their repository. A submodule that is not at its recorded commit is an uncommitted edit too. */
  private async uncommittedAmong(files: string[]): Promise<Map<string, string[]>> {
    const found = new Map<string, string[]>();
    for (const [folder, paths] of byRepository(this.repoRoot, files)) {
      const repository = this.at(folder);
      for (const file of paths.filter((one) => this.files.isUncommitted(path.join(folder, one)))) {
        // The index is read once, and that must be before anything is staged.
        await repository.entryOf(file);
        pushTo(found, folder, file);
      }
      if (folder !== '') await this.addLink(found, folder, await repository.headOid());
    }
    return found;
  }

  /** Adds a submodule's entry in the repository around it, unless that is at the commit `unlessAt`. */
  private async addLink(pending: Map<string, string[]>, folder: string, unlessAt?: string): Promise<void> {
    for (const [outer, [link = '']] of byRepository(this.repoRoot, folder === '' ? [] : [folder])) {
      const entry = await this.at(outer).entryOf(link);
      if (entry && entry.oid !== unlessAt) pushTo(pending, outer, link);
    }
  }

  async show({ edits, git: mode, message }: TrialState): Promise<void> {
    const byPath = new Map(edits.map((edit) => [edit.path, edit]));
    const edited = byRepository(this.repoRoot, [...byPath.keys()]);
    // A planted file is forced in, as the row is about git seeing it. A file that git ignored stays unseen.
    const isShown = ({ path: file, before }: Edit) => mode !== 'none' && (!before || !this.files.isIgnored(file));
    const pending = byRepository(
      this.repoRoot,
      edits.filter(isShown).map((edit) => edit.path),
    );
    for (const folder of this.repositories.keys()) pending.set(folder, pending.get(folder) ?? []);
    while (pending.size > 0) {
      const folder = deepest(pending);
      const [repository, paths, own] = [this.at(folder), pending.get(folder)!, edited.get(folder) ?? []];
      const editOf = (file = '') => byPath.get(path.join(folder, file));
      pending.delete(folder);
      for (const file of own) {
        const { path: full, before } = editOf(file)!;
        await repository.willTouch(file, this.files.isKept(full) ? null : before);
      }
      await repository.stage(paths, new Set(own));
      // The top one always gets a commit, so that a baseline differs from a trial by the mutation alone.
      if (mode !== 'commit' || (folder !== '' && paths.length === 0)) continue;
      await repository.commit(paths, this.date, message, editOf(paths[0])?.after);
      await this.addLink(pending, folder);
    }
  }

  private at(folder: string): CopiedRepository {
    if (!this.repositories.has(folder)) {
      this.repositories.set(folder, new CopiedRepository(path.join(this.repoRoot, folder), false));
    }
    return this.repositories.get(folder)!;
  }
}
