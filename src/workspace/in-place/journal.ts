import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { digest } from '../../base/bytes.js';
import { type Edit, type FileState, fingerprint } from '../../base/edit.js';
import { CannotMeasure, ignoreErrno, TreeChanged } from '../../base/errors.js';
import { readText } from '../../base/paths.js';
import type { Repository } from '../../git/repository.js';
import { isRunMark } from '../../process/marks.js';
import { create, flush, remove } from '../files.js';
import { stateFolder } from './lock.js';

const relativePath = z.string().check(z.refine((file) => !path.isAbsolute(file) && !file.split('/').includes('..')));

const stagedSchema = z.object({
  /** The repository that holds the file, and the file's path in it. */
  folder: relativePath,
  path: relativePath,
  before: z.array(z.object({ tag: z.string(), mode: z.string(), oid: z.string(), stage: z.string() })),
  intentToAdd: z.boolean(),
  /** The mutation as an index holds it: "MODE OID", or "" for no entry. */
  after: z.string(),
  /** We staged it. Otherwise only the gate or the user can have. */
  ours: z.boolean(),
});

// Journals outlive releases: a change here needs a new version, and the old one must still be read.
const firstVersion = z.object({
  version: z.literal(1),
  /** What the run's processes carry, so that recovery can end them. */
  mark: z.string().check(z.refine(isRunMark)),
  /** The index file that the run used. */
  index: z.nullable(z.string()),
  /** The commit that HEAD was. */
  head: z.nullable(z.string()),
  /** Fingerprints. An `after` of null is a file that the gate writes. File N's original is beside the journal as N. */
  files: z.array(z.object({ path: relativePath, before: z.string(), after: z.nullable(z.string()) })),
  /** Created for the mutation, deepest first. */
  folders: z.array(relativePath),
  staged: z.array(stagedSchema),
});

const secondVersion = z.extend(firstVersion, {
  version: z.literal(2),
  /** The index file that the run used, relative to the git directory if it is in there. */
  index: z.nullable(z.string()),
  /** The repositories whose staged content is beside the journal, the Nth's as `staged-N.pack`. */
  packs: z.array(relativePath),
});

export type JournalEntry = z.infer<typeof secondVersion>;
export type Staged = z.infer<typeof stagedSchema>;

export function parseEntry(text: string): JournalEntry {
  const entry = z.union([firstVersion, secondVersion]).parse(JSON.parse(text));
  if (entry.version === 2) return entry;
  return { ...entry, version: 2, index: entry.index && path.basename(entry.index), packs: [] };
}

/** Gives a new file the owner of the one that it stands in for, as far as we may. */
export function copyOwner(from: string, to: string): void {
  const [wanted, made] = [fs.lstatSync(from), fs.lstatSync(to)];
  if (wanted.uid === made.uid && wanted.gid === made.gid) return;
  ignoreErrno(['EPERM', 'EINVAL'], () => fs.lchownSync(to, wanted.uid, wanted.gid));
  // A change of owner clears the set-user-ID bit.
  if (made.isFile()) fs.chmodSync(to, made.mode);
}

/** Links to the very file where it can, which keeps its owner, attributes and other links. Copies it otherwise. */
export function duplicate(from: string, to: string, state: () => FileState): void {
  try {
    // On macOS a link to a symbolic link would lead to its target.
    if (fs.lstatSync(from).isSymbolicLink()) create(to, state());
    else fs.linkSync(from, to);
    if (fs.lstatSync(to).isFile()) flush(to);
  } catch {
    remove(to);
    create(to, state(), true);
  }
  copyOwner(from, to);
}

/** The record of the one mutation that a working tree may hold, with the originals. */
export class Journal {
  readonly state: string;
  readonly folder: string;
  private readonly file: string;

  constructor(
    readonly repoRoot: string,
    readonly repository: Repository | undefined,
  ) {
    this.state = stateFolder(repoRoot, repository);
    // Named for the worktree and not for its path, so that it is found after the repository has moved.
    const worktree = repository && path.relative(repository.commonDir, repository.gitDir);
    this.folder = path.join(this.state, worktree ? `journal-${digest(worktree).slice(0, 16)}` : 'journal');
    this.file = path.join(this.folder, 'journal.json');
  }

  exists(): boolean {
    return fs.existsSync(this.file);
  }

  original(index: number): string {
    return path.join(this.folder, String(index));
  }

  pack(index: number): string {
    return path.join(this.folder, `staged-${index}.pack`);
  }

  /** The name under which a file is written before it is renamed into place. */
  temporaryFor(file: string, { mark }: JournalEntry): string {
    return path.join(this.repoRoot, path.dirname(file), `.gate-mutate-${digest(mark).slice(0, 12)}`);
  }

  /** Keeps content beside the journal for good, and gives its path. */
  keep(file: string, state: FileState): string {
    const kept = path.join(fs.mkdtempSync(path.join(this.state, 'kept-')), path.basename(file));
    create(kept, state, true);
    for (const folder of [path.dirname(kept), this.state]) flush(folder);
    return kept;
  }

  read(): JournalEntry | undefined {
    const text = readText(this.file);
    try {
      return text === undefined ? undefined : parseEntry(text);
    } catch {
      throw new TreeChanged(
        `The journal ${this.file} is damaged, or was written by a later gate-mutate. Nothing was changed. ` +
          'The numbered files beside it are the originals: put them back, then remove that folder.',
      );
    }
  }

  /** Returns once all is on the disk. `befores` go with the files of the entry, and `packs` with its packs. */
  write(entry: JournalEntry, befores: Edit['before'][], packs: Buffer[]): void {
    remove(this.folder);
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const [index, before] of befores.entries()) {
      if (before) this.saveOriginal(entry.files[index]!.path, this.original(index), before);
    }
    for (const [index, content] of packs.entries()) {
      create(this.pack(index), { kind: 'file', mode: 0o600, content }, true);
    }
    const content = Buffer.from(JSON.stringify(entry));
    create(`${this.file}.new`, { kind: 'file', mode: 0o600, content }, true);
    flush(this.folder);
    fs.renameSync(`${this.file}.new`, this.file);
    for (const folder of [this.folder, this.state, path.dirname(this.state)]) flush(folder);
  }

  clear(): void {
    // The record goes first: without it, the originals are no longer needed.
    remove(this.file);
    flush(this.folder);
    remove(this.folder);
  }

  private saveOriginal(file: string, to: string, state: FileState): void {
    const from = path.join(this.repoRoot, file);
    duplicate(from, to, () => state);
    const [original, saved] = [fs.lstatSync(from), fs.lstatSync(to)];
    if (original.uid === saved.uid && original.gid === saved.gid) return;
    throw new CannotMeasure(
      `${file} cannot be mutated in place, as it would come back with another owner. Run without --in-place.`,
    );
  }
}

export const recordOf = ({ path: file, before, after }: Edit): JournalEntry['files'][number] => ({
  path: file,
  before: fingerprint(before),
  after: fingerprint(after),
});

/** The files that a journal puts back. That of a baseline may have only entries of the index. */
export const pathsIn = ({ files, staged }: JournalEntry): string[] =>
  files.length > 0 ? files.map((file) => file.path) : staged.map((record) => path.join(record.folder, record.path));
