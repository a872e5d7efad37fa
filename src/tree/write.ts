import fs from 'node:fs';
import path from 'node:path';
import { type FileState, readState } from '../base/edit.js';
import { ABSENT, unless } from '../base/errors.js';
import { ancestors, lstat } from '../base/paths.js';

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
  const fd = unless([...ABSENT, 'EACCES'], () => fs.openSync(file, 'r'));
  if (fd === undefined) return;
  try {
    unless(['EINVAL', 'ENOTSUP'], () => fs.fsyncSync(fd));
  } finally {
    fs.closeSync(fd);
  }
}

/** The folders that writing these files would create, deepest first. All paths are relative to `top`. */
export function missingFolders(top: string, files: string[]): string[] {
  const folders = new Set(files.flatMap((file) => [...ancestors(path.dirname(file))]));
  return [...folders].filter((folder) => !lstat(path.join(top, folder))).sort((a, b) => b.length - a.length);
}

export function removeIfEmpty(folder: string): void {
  unless([...ABSENT, 'ENOTEMPTY', 'EEXIST'], () => fs.rmdirSync(folder));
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
