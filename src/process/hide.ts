import fs from 'node:fs';
import path from 'node:path';
import { ABSENT, ignoreErrno } from '../base/errors.js';

const foldersOf = (searchPath: string | undefined, cwd: string): string[] =>
  (searchPath ?? '').split(':').map((entry) => path.resolve(cwd, entry));

const holds = (folder: string, program: string): boolean => fs.existsSync(path.join(folder, program));

export const isOnPath = (program: string, searchPath: string | undefined, cwd: string): boolean =>
  foldersOf(searchPath, cwd).some((folder) => holds(folder, program));

/** A PATH without some programs: each folder that has one gives way to links to the rest of it. */
export function pathWithout(programs: string[], searchPath: string | undefined, cwd: string, scratch: string): string {
  const entries = foldersOf(searchPath, cwd).map((folder) => {
    if (!programs.some((program) => holds(folder, program))) return folder;
    const standIn = fs.mkdtempSync(path.join(scratch, 'path-'));
    for (const name of ignoreErrno([...ABSENT, 'EACCES'], () => fs.readdirSync(folder)) ?? []) {
      if (!programs.includes(name)) fs.symlinkSync(path.join(folder, name), path.join(standIn, name));
    }
    return standIn;
  });
  return entries.join(':');
}
