import fs from 'node:fs';
import { toText } from '../base/bytes.js';
import { ABSENT, unless } from '../base/errors.js';
import { lstat, native } from '../base/paths.js';

export function namesIn(folder: string): string[] {
  const names = unless(ABSENT, () => fs.readdirSync(native(folder))) ?? [];
  if (!names.some((name) => name.includes('\ufffd'))) return names;
  return fs.readdirSync(native(folder), 'buffer').map(toText);
}

export const child = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** Visits all under `folder`, with paths relative to `top`. A folder is entered if `visit` returns true. */
export function walk(top: string, folder: string, visit: (file: string, stats: fs.Stats) => boolean): void {
  for (const name of namesIn(`${top}/${folder}`)) {
    const file = child(folder, name);
    const stats = lstat(`${top}/${file}`);
    if (stats && visit(file, stats) && stats.isDirectory()) walk(top, file, visit);
  }
}

/** Removes a file or a folder with all in it, read-only folders included. Links are never followed. */
export function remove(file: string): void {
  const stats = lstat(file);
  if (!stats?.isDirectory()) return void unless(ABSENT, () => fs.unlinkSync(native(file)));
  if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(native(file), 0o700);
  for (const name of namesIn(file)) {
    const inner = `${file}/${name}`;
    // Most entries are files, and trying first saves a call for each.
    if (!unless([...ABSENT, 'EISDIR', 'EPERM'], () => (fs.unlinkSync(native(inner)), true))) remove(inner);
  }
  unless(ABSENT, () => fs.rmdirSync(native(file)));
}
