import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toText } from '../base/bytes.js';
import { type FileState, readState } from '../base/edit.js';
import { ABSENT, ignoreErrno } from '../base/errors.js';
import { ancestors, lstat, native } from '../base/paths.js';

export function namesIn(folder: string): string[] {
  const names = ignoreErrno(ABSENT, () => fs.readdirSync(native(folder))) ?? [];
  if (!names.some((name) => name.includes('\ufffd'))) return names;
  return fs.readdirSync(native(folder), 'buffer').map(toText);
}

export const child = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** Visits all under `folder`, with paths relative to `repoRoot`. A folder is entered if `visit` returns true. */
export function walk(repoRoot: string, folder: string, visit: (file: string, stats: fs.Stats) => boolean): void {
  for (const name of namesIn(`${repoRoot}/${folder}`)) {
    const file = child(folder, name);
    const stats = lstat(`${repoRoot}/${file}`);
    if (stats && visit(file, stats) && stats.isDirectory()) walk(repoRoot, file, visit);
  }
}

/** Removes a file or a folder with all in it, read-only folders included. Links are never followed. */
export function remove(file: string): void {
  const stats = lstat(file);
  if (!stats?.isDirectory()) return void ignoreErrno(ABSENT, () => fs.unlinkSync(native(file)));
  if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(native(file), 0o700);
  for (const name of namesIn(file)) {
    const inner = `${file}/${name}`;
    // Most entries are files, and trying first saves a call for each.
    if (!ignoreErrno([...ABSENT, 'EISDIR', 'EPERM'], () => (fs.unlinkSync(native(inner)), true))) remove(inner);
  }
  ignoreErrno(ABSENT, () => fs.rmdirSync(native(file)));
}

/** Creates a file or link at a path that is free. */
export function create(file: string, state: FileState, durable = false): void {
  if (state.kind === 'link') return fs.symlinkSync(state.content, file);
  const fd = fs.openSync(file, 'wx', 0o600);
  try {
    fs.writeFileSync(fd, state.content);
    fs.fchmodSync(fd, state.mode);
    if (durable) fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Makes a file's content, or a folder's list of names, survive a power cut. */
export function flush(file: string): void {
  const fd = ignoreErrno([...ABSENT, 'EACCES'], () => fs.openSync(file, 'r'));
  if (fd === undefined) return;
  try {
    ignoreErrno(['EINVAL', 'ENOTSUP'], () => fs.fsyncSync(fd));
  } finally {
    fs.closeSync(fd);
  }
}

/** The folders that writing these files would create, deepest first. All paths are relative to `repoRoot`. */
export function missingFolders(repoRoot: string, files: string[]): string[] {
  const folders = new Set(files.flatMap((file) => [...ancestors(path.dirname(file))]));
  return [...folders].filter((folder) => !lstat(path.join(repoRoot, folder))).sort((a, b) => b.length - a.length);
}

export function removeIfEmpty(folder: string): void {
  ignoreErrno([...ABSENT, 'ENOTEMPTY', 'EEXIST'], () => fs.rmdirSync(folder));
}

export const OWNER_READ = 0o400;

/** Reads a file that we may have made unreadable ourselves, with a chmod step. */
export function readOwnState(file: string): FileState | null | undefined {
  const stats = lstat(file);
  if (!stats?.isFile() || stats.mode & OWNER_READ) return readState(file);
  fs.chmodSync(file, stats.mode | OWNER_READ);
  try {
    return { kind: 'file', mode: stats.mode & 0o7777, content: fs.readFileSync(file) };
  } finally {
    fs.chmodSync(file, stats.mode);
  }
}

/** Whether a file was last changed so long before `at` that a change since then would have moved its ctime. */
export const isSettled = (changedAt: number, at: number): boolean =>
  // Whole seconds are the sign of a coarse file system.
  changedAt < at - (changedAt % 1000 === 0 ? 2000 : 50);

export const secondOf = (ms: number): number => Math.floor(ms / 1000);

/**
 * Gives files a new mtime, in a later second than `after` if that is given.
 * Some caches compare whole seconds, and make warns of times in the future, so the only way is to wait.
 */
export async function touch(repoRoot: string, files: string[], after?: number): Promise<void> {
  if (files.length === 0) return;
  while (after !== undefined && secondOf(Date.now()) === secondOf(after)) await sleep(1000 - (Date.now() % 1000));
  // Rounded up, to be later than all that the last trial wrote.
  const now = (Date.now() + 1) / 1000;
  for (const file of files) {
    ignoreErrno([...ABSENT, 'EPERM'], () => fs.lutimesSync(native(`${repoRoot}/${file}`), now, now));
  }
}
