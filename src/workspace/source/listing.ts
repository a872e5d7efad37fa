import fs from 'node:fs';
import path from 'node:path';
import { toText } from '../../base/bytes.js';
import { pushTo, sumOf, unique } from '../../base/collections.js';
import { ABSENT, CannotMeasure, ignoreErrno, UsageError } from '../../base/errors.js';
import { LIMITS, megabytes } from '../../base/limits.js';
import { lstat, native } from '../../base/paths.js';
import { count } from '../../base/words.js';
import { child, namesIn } from '../files.js';
import { DOTENV, installedWithPaths, staysInside } from './relocate.js';

/** A file, link or folder that a copy holds, as its original was found. */
export interface Entry {
  /** Relative to the repository root. */
  path: string;
  mode: number;
  size: number;
  inode: number;
  changedAt: number;
  modifiedAt: number;
  /** It is not reset between trials. */
  kept: boolean;
  /** It may name the original tree, so each copy needs a version of its own. */
  holdsPaths?: boolean;
  /** What stands in for the original. */
  from?: string;
  /** A link's. */
  target?: string;
  /** Where its content begins among the saved originals. */
  savedAt?: number;
}

const typeOf = ({ mode }: Entry): number => mode & fs.constants.S_IFMT;
export const isFolder = (entry: Entry): boolean => typeOf(entry) === fs.constants.S_IFDIR;
export const isFile = (entry: Entry): boolean => typeOf(entry) === fs.constants.S_IFREG;

export const parentOf = (file: string): string => file.slice(0, Math.max(0, file.lastIndexOf('/')));

/** Nothing for what cannot be copied, such as a socket or a link that has just gone. */
function entryOf(file: string, from: string, stats: fs.Stats, kept: boolean): Entry | undefined {
  const { mode, size, ino: inode, ctimeMs: changedAt, mtimeMs: modifiedAt } = stats;
  const entry: Entry = { path: file, mode, size, inode, changedAt, modifiedAt, kept };
  if (isFile(entry) || isFolder(entry)) return entry;
  const bytes = ignoreErrno([...ABSENT, 'EINVAL'], () => fs.readlinkSync(native(from), 'buffer'));
  return bytes && { ...entry, target: toText(bytes), holdsPaths: !staysInside(file, toText(bytes)) };
}

/** Lists all that is at `from` as if it were at `file`. */
export function listStandIn(file: string, from: string, kept: boolean): Entry[] {
  const stats = lstat(from);
  const entry = stats && entryOf(file, from, stats, kept);
  if (!entry) return [];
  const inner = isFolder(entry) ? namesIn(from) : [];
  return [{ ...entry, from }, ...inner.flatMap((name) => listStandIn(`${file}/${name}`, `${from}/${name}`, kept))];
}

const LARGEST_WITH_PATHS = 32 * 1024 * 1024;
const ALWAYS_KEPT = /(^|\/)(node_modules|\.venv)$/;

/** Whether a folder holds what is installed or cached. */
export const isCache = (folder: string, holds: (name: string) => boolean): boolean =>
  folder !== '' && (ALWAYS_KEPT.test(folder) || holds('CACHEDIR.TAG'));

/** How a copy differs from the tree on the disk. */
export interface View {
  excluded(file: string): boolean;
  listedAsKept(file: string): boolean;
  /** Left out, and so is a folder that holds nothing else. */
  hidden?(file: string, stats: fs.Stats): boolean;
  /** Path in the copy → the file that stands in for the original's. */
  overlay?: ReadonlyMap<string, string>;
}

export interface Listing {
  /** Each folder comes before what it holds. */
  entries: Entry[];
  /** The folders that hold a `.git`, which is not among the entries. */
  repositories: Entry[];
}

/** Folder → the names that the overlay needs in it. */
function namesNeeded(files: Iterable<string>): Map<string, string[]> {
  const needed = new Map<string, string[]>();
  for (const file of files) {
    const names = file.split('/');
    names.forEach((name, depth) => pushTo(needed, names.slice(0, depth).join('/'), name));
  }
  return needed;
}

const tooMany = (most: number, folder: string): UsageError =>
  new UsageError(
    `The repository holds more than the limit of ${count(most, 'file')} to copy (counting stopped in ` +
      `${folder || '.'}). List large folders under tree.exclude, or use --in-place.`,
  );

/** Lists what a copy is to hold, and stops as soon as that is too many files. */
export function listTree(repoRoot: string, view: View, most: number = LIMITS.filesToCopy): Listing {
  const [entries, repositories]: [Entry[], Entry[]] = [[], []];
  const needed = namesNeeded(view.overlay?.keys() ?? []);

  /** Tells whether all of it is hidden. Without `stats`, only the overlay has this folder. */
  function addFolder(folder: string, stats: fs.Stats | undefined, inKept: boolean, outerPaths?: RegExp): boolean {
    const found = stats ? namesIn(`${repoRoot}/${folder}`) : [];
    const names = needed.has(folder) ? unique([...found, ...needed.get(folder)!]) : found;
    const kept = inKept || isCache(folder, (name) => names.includes(name));
    const paths = installedWithPaths(folder, names) ?? outerPaths;
    const own = entryOf(folder, '', stats ?? fs.statSync(repoRoot), kept)!;
    entries.push(stats ? own : { ...own, changedAt: Date.now() });
    let hidden = 0;
    for (const name of names) {
      const file = child(folder, name);
      if (name === '.git') repositories.push(own);
      else if (!view.excluded(file) && add(file, stats !== undefined, kept || view.listedAsKept(file), paths)) hidden++;
      if (entries.length > most + 1) throw tooMany(most, folder);
    }
    return !kept && folder !== '' && hidden > 0 && hidden === names.length && Boolean(entries.pop());
  }

  function add(file: string, onDisk: boolean, kept: boolean, paths?: RegExp): boolean {
    const standIn = view.overlay?.get(file);
    const from = standIn ?? `${repoRoot}/${file}`;
    const stats = onDisk || standIn ? lstat(from) : undefined;
    if (needed.has(file)) return addFolder(file, stats?.isDirectory() ? stats : undefined, kept, paths);
    if (!stats) return false;
    if (!standIn && view.hidden?.(file, stats)) return true;
    if (stats.isDirectory()) return addFolder(file, standIn ? undefined : stats, kept, paths);
    const entry = entryOf(file, from, stats, kept);
    if (entry && standIn) entry.from = standIn;
    const mayHoldPaths = paths?.test(file) || (!kept && DOTENV.test(file));
    if (entry && mayHoldPaths && isFile(entry) && entry.size < LARGEST_WITH_PATHS) entry.holdsPaths = true;
    if (entry) entries.push(entry);
    return false;
  }

  addFolder('', fs.statSync(repoRoot), false);
  return { entries, repositories };
}

export interface Size {
  bytes: number;
  files: number;
}

const BLOCK = 4096;
/** Left free for logs and for what the gate builds. */
const HEADROOM = 1.1;

export const sizeOf = (entries: Entry[]): Size => ({
  bytes: sumOf(entries, ({ size }) => Math.ceil(size / BLOCK) * BLOCK),
  files: entries.length,
});

/** How many copies fit in a folder. The warm copies that are `there` already need room only for what they lack. Throws unless one fits. */
export function copiesThatFit({ bytes, files }: Size, folder: string, there: Size[] = []): number {
  const disk = fs.statfsSync(folder);
  const free = disk.bavail * disk.bsize;
  const fitting = (available: number, key: keyof Size, each: number) =>
    Math.floor((available / HEADROOM + sumOf(there, (size) => Math.min(size[key], each))) / Math.max(1, each));
  // File systems that make inodes on demand report none.
  const fit = Math.min(fitting(free, 'bytes', bytes), disk.files > 0 ? fitting(disk.ffree, 'files', files) : Infinity);
  if (fit >= 1) return fit;
  throw new CannotMeasure(
    `A copy of the repository (${megabytes(bytes)} in ${count(files, 'file')}) does not fit on the disk of ` +
      `${path.dirname(folder)}, which has ${megabytes(free)} free. ` +
      'List large folders under tree.exclude, point TMPDIR at a larger disk, or use --in-place.',
  );
}
