import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { toBytes } from '../../base/bytes.js';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { matcher } from '../../base/globs.js';
import { isInside, type Location, lstat, native, resolveFolder } from '../../base/paths.js';
import { child, isSettled, namesIn, remove } from '../files.js';
import { isInstalled, unfitToRest } from '../source/installed.js';
import { type Entry, isCache, isFolder, parentOf, type Size, sizeOf } from '../source/listing.js';
import { piecesOf, savedContent } from '../source/originals.js';
import { Relocation } from '../source/relocate.js';
import type { Evidence } from '../workspace.js';
import { writtenSince } from '../written.js';
import { holdsEvidence } from './old-logs.js';

export interface MirrorSpec {
  original: Location;
  keep: string[];
  /** The copy's. */
  repoRoot: string;
}

/** What a copy is to hold. */
export interface Content {
  entries: Entry[];
  foundAt: number;
  /** The file of saved originals. */
  originals: string;
}

/** A path of the copy as it was when it last matched its entry. Any write moves its ctime, and none can fake it. */
interface Known {
  inode: number;
  changedAt: number;
  /** The original that it was made from. */
  fromInode: number;
  fromChangedAt: number;
}

/** A time that equals none. */
const NEVER = NaN;
const UNKNOWN: Known = { inode: 0, changedAt: NEVER, fromInode: 0, fromChangedAt: NEVER };
const OWNER_ALL = 0o700;
// Without EXCL the new file is truncated first, which makes ext4 write it out at once: several times slower.
const CLONE_IF_ABLE = fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL;

const LARGE = 64 * 1024 * 1024;
/** Looking at a file takes about 10 µs, so this is about 10 ms and a twentieth of a trial's time. */
const [FEW_FILES, FILES_PER_MS] = [1000, 5];

const isSame = (stats: fs.Stats | undefined, known: Pick<Known, 'inode' | 'changedAt'> | undefined): boolean =>
  stats !== undefined && stats.ino === known?.inode && stats.ctimeMs === known.changedAt;

/** A copy of a tree that can be brought back to it, by what has changed. Its calls block. */
export class Mirror {
  private content: Content = { entries: [], foundAt: 0, originals: '' };
  private byPath = new Map<string, Entry>();
  private unkept: Entry[] = [];
  private outermostKept: Entry[] = [];
  private readonly known = new Map<string, Known>();
  /** Folders that hold something which the gate made and which is kept. */
  private readonly sparing = new Set<string>();
  /** What the gate made and is kept, without what is inside those. */
  private readonly spared = new Set<string>();
  private readonly listedAsKept: (file: string) => boolean;
  private readonly relocation: Relocation;

  constructor(private readonly spec: MirrorSpec) {
    this.listedAsKept = matcher(spec.original, spec.keep);
    this.relocation = new Relocation(spec.original.repoRoot, spec.repoRoot);
  }

  /** Takes up a copy that an earlier run left, trusting only the paths that are still as `record` has them. */
  resume(record: string): void {
    try {
      const [paths, numbers] = v8.deserialize(fs.readFileSync(record)) as [string, Float64Array];
      paths.split('\0').forEach((file, index) => {
        const at = (column: number) => numbers[index * 4 + column]!;
        const known = { inode: at(0), changedAt: at(1), fromInode: at(2), fromChangedAt: at(3) };
        const stats = ignoreErrno(['EACCES', 'ELOOP'], () => lstat(this.at(file)));
        this.known.set(file, isSame(stats, known) ? known : UNKNOWN);
      });
    } catch {
      // Without a record nothing is trusted, and all is copied afresh.
      this.known.clear();
    }
  }

  /** Makes the copy hold exactly this, kept folders and mtimes too. Gives the files whose originals have changed. */
  update(content: Content): string[] {
    const { entries } = (this.content = content);
    this.byPath = new Map(entries.map((entry) => [entry.path, entry]));
    this.unkept = entries.filter(({ kept }) => !kept);
    this.outermostKept = entries.filter((entry) => entry.kept && !this.byPath.get(parentOf(entry.path))!.kept);
    for (const file of this.known.keys()) {
      if (this.byPath.has(file)) continue;
      this.known.delete(file);
      if (this.byPath.has(parentOf(file))) this.known.set(parentOf(file), UNKNOWN);
    }
    const changed = this.bring(entries, 'exact', (entry) => {
      const known = this.known.get(entry.path);
      return !entry.holdsPaths && known?.fromInode === entry.inode && known.fromChangedAt === entry.changedAt;
    });
    this.settle();
    return changed;
  }

  /** Undoes what a trial did, kept folders aside. `lost` are the files whose originals have changed and were not saved. */
  reset(): { lost: string[]; hasKept: boolean } {
    const lost = this.bring(this.unkept, 'sparing', (entry) => this.isUntouched(entry));
    const gone = this.outermostKept.filter((entry) => !lstat(this.at(entry.path)));
    if (gone.length > 0) {
      const held = this.content.entries.filter((entry) => gone.some((outer) => isInside(outer.path, entry.path)));
      this.bring(held, 'sparing', () => false);
    }
    return { lost, hasKept: this.outermostKept.length + this.sparing.size > 0 };
  }

  /** Ends a reset. These files are taken as they are, as their mtime was moved on. */
  accept(files: string[]): void {
    for (const entry of files.flatMap((file) => this.byPath.get(file) ?? [])) this.note(entry, false);
    this.settle();
  }

  /** The files in kept folders that a trial wrote. Installed packages are looked through only if that adds little to its time. */
  keptWritten({ from, to }: { from: number; to: number }): string[] {
    const isCheap = this.content.entries.length - this.unkept.length < FEW_FILES + (to - from) * FILES_PER_MS;
    const skips = (folder: string) => !isCheap && this.byPath.has(folder) && isInstalled(`${folder}/`);
    return [...this.outermostKept.map((entry) => entry.path), ...this.spared]
      .filter((folder) => resolveFolder(this.at(folder)) === this.at(folder))
      .flatMap((folder) => [...writtenSince(this.spec.repoRoot, folder, from, skips)])
      .filter(([file, stats]) => !isSame(stats, this.known.get(file)))
      .map(([file]) => file);
  }

  /** Of these files, puts back or removes those that hold a trial's failure. Build caches stay. */
  dropLogs({ files, evidence }: { files: string[]; evidence: Evidence }): void {
    const originals = fs.openSync(this.content.originals, 'r');
    try {
      for (const file of files.filter((one) => holdsEvidence(this.spec.repoRoot, one, evidence))) {
        const entry = this.byPath.get(file);
        remove(this.at(file));
        if (entry && !isFolder(entry)) this.write(entry, originals);
      }
    } finally {
      fs.closeSync(originals);
    }
    this.settle();
  }

  /** Removes all but the `tracked` files and installed packages, and writes what `resume` needs. Gives the size of the rest. */
  suspend({ record, tracked }: { record: string; tracked: string[] }): Size {
    const unfit = unfitToRest(this.content.entries, new Set(tracked));
    for (const { path: file } of unfit) {
      this.byPath.delete(file);
      this.known.delete(file);
      // Its folder is then cleared of what does not belong there.
      this.known.set(parentOf(file), UNKNOWN);
    }
    // An installed file may hold whatever the gate wrote to it, and after an abort so may a tracked one.
    const written = this.content.entries.filter((entry) => this.byPath.has(entry.path) && !this.isUntouched(entry));
    this.bring(written.filter(isFolder), 'exact', () => false);
    for (const entry of written.filter((one) => !isFolder(one))) remove(this.at(entry.path));
    const numbers = new Float64Array(this.known.size * 4);
    let next = 0;
    for (const { inode, changedAt, fromInode, fromChangedAt } of this.known.values()) {
      numbers.set([inode, changedAt, fromInode, fromChangedAt], 4 * next++);
    }
    fs.writeFileSync(record, v8.serialize([[...this.known.keys()].join('\0'), numbers]));
    this.settle();
    const [all, gone] = [sizeOf(this.content.entries), sizeOf(unfit)];
    return { bytes: all.bytes - gone.bytes, files: all.files - gone.files };
  }

  remove(): void {
    remove(this.spec.repoRoot);
  }

  private at(file: string): string {
    return file ? `${this.spec.repoRoot}/${file}` : this.spec.repoRoot;
  }

  private isUntouched(entry: Entry): boolean {
    return isSame(lstat(this.at(entry.path)), this.known.get(entry.path));
  }

  /** `exact` says that it is just as a new copy would have it, so that a later run may use it. */
  private note(entry: Entry, exact: boolean, stats = lstat(this.at(entry.path))): void {
    if (!stats) return void this.known.set(entry.path, UNKNOWN);
    const lasting = exact && !entry.holdsPaths && isSettled(entry.changedAt, this.content.foundAt);
    this.known.set(entry.path, {
      inode: stats.ino,
      // What was spared may lose its reason to stay, so its folder is looked through each time.
      changedAt: this.sparing.has(entry.path) ? NEVER : stats.ctimeMs,
      fromInode: entry.inode,
      fromChangedAt: lasting ? entry.changedAt : NEVER,
    });
  }

  /** Waits for the file system's clock to tick, so that no later write can share a ctime that we have noted. */
  private settle(): void {
    const probe = path.dirname(this.spec.repoRoot);
    const now = () => (fs.chmodSync(probe, OWNER_ALL), fs.statSync(probe).ctimeMs);
    for (const start = now(); now() === start;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }

  /** Makes anew each entry that is not intact. Gives the files that could not be made as they were found. */
  private bring(entries: Entry[], how: 'exact' | 'sparing', isIntact: (entry: Entry) => boolean): string[] {
    const [made, written, changed] = [new Set<string>(), new Set<string>(), [] as string[]];
    const originals = fs.openSync(this.content.originals, 'r');
    try {
      for (const entry of entries) {
        const isFree = made.size > 0 && made.has(parentOf(entry.path));
        if (!isFree && isIntact(entry)) continue;
        const to = this.at(entry.path);
        if (isFolder(entry)) written.add(entry.path);
        if (isFolder(entry) && !isFree && lstat(to)?.isDirectory()) {
          this.clear(entry.path, how);
          continue;
        }
        if (!isFree) remove(to);
        written.add(parentOf(entry.path));
        if (isFolder(entry)) {
          fs.mkdirSync(native(to), OWNER_ALL);
          made.add(entry.path);
          this.sparing.delete(entry.path);
        } else if (!this.write(entry, originals)) changed.push(entry.path);
      }
    } finally {
      fs.closeSync(originals);
    }
    for (const entry of Array.from(written, (folder) => this.byPath.get(folder)!)) {
      const to = native(this.at(entry.path));
      fs.chmodSync(to, entry.mode | OWNER_ALL);
      // Between trials it keeps the time of its last change, which a cache may go by.
      if (how === 'exact') fs.utimesSync(to, entry.modifiedAt / 1000, entry.modifiedAt / 1000);
      this.note(entry, how === 'exact');
    }
    return changed;
  }

  /** Removes from a folder what does not belong in it, and tells whether any of that was spared. */
  private clear(folder: string, how: 'exact' | 'sparing'): boolean {
    fs.chmodSync(native(this.at(folder)), 0o755);
    const strangers = namesIn(this.at(folder))
      .map((name) => child(folder, name))
      .filter((file) => !this.byPath.has(file));
    let spared = false;
    for (const file of strangers) {
      if (how === 'sparing' && this.spare(file)) spared = true;
      else remove(this.at(file));
    }
    if (spared) this.sparing.add(folder);
    else this.sparing.delete(folder);
    return spared;
  }

  /** Whether something that the gate made is to be kept, or holds what is. In that case the rest of it is removed. */
  private spare(file: string): boolean {
    if (/(^|\/)\.git(\/|$)/.test(file)) return false;
    const isDirectory = lstat(this.at(file))?.isDirectory() === true;
    const holds = (name: string) => fs.existsSync(native(`${this.at(file)}/${name}`));
    if (!this.listedAsKept(file) && !(isDirectory && isCache(file, holds))) {
      return isDirectory && this.clear(file, 'sparing');
    }
    this.spared.add(file);
    return true;
  }

  /** Tells whether it is as it was found. */
  private write(entry: Entry, originals: number): boolean {
    const [to, time] = [native(this.at(entry.path)), entry.modifiedAt / 1000];
    if (entry.savedAt !== undefined) {
      const pieces = savedContent(originals, entry);
      this.create(entry, entry.holdsPaths ? [this.relocation.content(Buffer.concat([...pieces]))] : pieces);
      return true;
    }
    if (entry.target !== undefined) fs.symlinkSync(toBytes(this.relocation.link(entry.path, entry.target)), to);
    else if (!this.copyOriginal(entry)) return (this.known.set(entry.path, UNKNOWN), false);
    fs.lutimesSync(to, time, time);
    this.note(entry, true);
    return true;
  }

  private create(entry: Entry, pieces: Iterable<Buffer>): void {
    const fd = fs.openSync(native(this.at(entry.path)), 'wx', 0o600);
    try {
      for (const piece of pieces) fs.writeFileSync(fd, piece);
      fs.fchmodSync(fd, entry.mode);
      fs.futimesSync(fd, entry.modifiedAt / 1000, entry.modifiedAt / 1000);
      this.note(entry, true, fs.fstatSync(fd));
    } finally {
      fs.closeSync(fd);
    }
  }

  /** A piece at a time unless it can be cloned, as a thread cannot be stopped in the middle of one call. */
  private copyLarge(entry: Entry, from: string): void {
    try {
      fs.copyFileSync(
        native(from),
        native(this.at(entry.path)),
        fs.constants.COPYFILE_FICLONE_FORCE | fs.constants.COPYFILE_EXCL,
      );
    } catch {
      remove(this.at(entry.path));
      this.create(entry, piecesOf(from));
    }
  }

  /** Tells whether the original is still as it was found. */
  private copyOriginal(entry: Entry): boolean {
    const from = entry.from ?? `${this.spec.original.repoRoot}/${entry.path}`;
    const copied = ignoreErrno([...ABSENT, 'EISDIR'], () => {
      if (entry.holdsPaths) this.create(entry, [this.relocation.content(fs.readFileSync(native(from)))]);
      else if (entry.size > LARGE) this.copyLarge(entry, from);
      else fs.copyFileSync(native(from), native(this.at(entry.path)), CLONE_IF_ABLE);
      return true;
    });
    return copied === true && isSame(lstat(from), entry);
  }
}
