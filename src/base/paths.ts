import fs from 'node:fs';
import path from 'node:path';
import { toBytes } from './bytes.js';
import { ABSENT, ignoreErrno } from './errors.js';
import type { Place } from './place.js';

/** A project's root, and the top of the repository that holds it. Without git they are the same. */
export interface Location {
  projectRoot: string;
  repoRoot: string;
}

export const isInside = (folder: string, file: string): boolean =>
  file === folder || file.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

/** The same for paths relative to a root, which is the folder `.`. */
export const liesIn = (folder: string, file: string): boolean => folder === '.' || isInside(folder, file);

/** A path as the file system wants it, when its name is not UTF-8 too. */
export const native = (file: string): string | Buffer => (file.isWellFormed() ? file : toBytes(file));

export const lstat = (file: string): fs.Stats | undefined =>
  ignoreErrno([...ABSENT, 'ELOOP'], () => fs.lstatSync(native(file), { throwIfNoEntry: false }));

/** Whether a path is a file or a link. One that is too long for the system is neither. */
export const isFileOrLink = (file: string): boolean =>
  ignoreErrno(['ENAMETOOLONG'], () => lstat(file))?.isDirectory() === false;

export const readText = (file: string): string | undefined => ignoreErrno(ABSENT, () => fs.readFileSync(file, 'utf8'));

export function* ancestors(folder: string): Generator<string> {
  yield folder;
  if (path.dirname(folder) !== folder) yield* ancestors(path.dirname(folder));
}

const MOST_LINKS = 40;

/** Where a path really leads, even if its end, or the end of a link on the way, does not exist. */
export function resolveLinks(file: string, followed = 0): string {
  const real = ignoreErrno([...ABSENT, 'ELOOP', 'EACCES', 'ENAMETOOLONG'], () => fs.realpathSync.native(file));
  if (real !== undefined) return real;
  const entry = resolveFolder(file);
  const target = ignoreErrno([...ABSENT, 'EINVAL', 'ELOOP', 'EACCES', 'ENAMETOOLONG'], () => fs.readlinkSync(entry));
  if (target === undefined || followed > MOST_LINKS) return entry;
  return resolveLinks(path.resolve(path.dirname(entry), target), followed + 1);
}

/** The real path of a folder entry itself: a link at the end is not followed. */
export const resolveFolder = (file: string): string => path.join(resolveLinks(path.dirname(file)), path.basename(file));

/** Why a table may not name this path, if it may not. */
export function whyForbidden({ projectRoot, repoRoot }: Location, file: string): string | undefined {
  if (file.includes('\0')) return 'holds a NUL character';
  if (!file.isWellFormed()) return 'has a name that is not UTF-8; rename it, or leave it out with a "!" entry';
  if (path.isAbsolute(file)) return 'is absolute; write it relative to the project root';
  const written = path.resolve(projectRoot, file);
  const real = resolveLinks(written);
  for (const place of real === written ? [written] : [written, resolveFolder(written), real]) {
    const how = place === written ? '' : ' through a link';
    if (!isInside(repoRoot, place)) return `leads outside the repository${how}; name a file inside it`;
    if (/(^|\/)\.git(\/|$)/i.test(place.slice(repoRoot.length))) return `leads into .git${how}; name a working file`;
  }
  return undefined;
}

/** Relative, and in its shortest form. Such a path needs no work, which a hook would spend on each one of a table. */
const isTidy = (file: string): boolean => !/(^|\/)\.{0,2}(\/|$)/.test(file);

export const toProjectPath = ({ projectRoot, repoRoot }: Location, file: string): string =>
  path.relative(projectRoot, path.join(repoRoot, file));

export const toRepoPath = ({ projectRoot, repoRoot }: Location, file: string): string =>
  projectRoot === repoRoot && isTidy(file) ? file : path.relative(repoRoot, path.resolve(projectRoot, file));

export type { Place };

export const showPlace = ({ file, line }: Place): string => (line === null ? file : `${file}:${line}`);
