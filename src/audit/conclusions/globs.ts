// Short lists of globs for the `files` of the rows that --write saves.
import path from 'node:path';
import glob from 'fast-glob';
import { groupBy, unique } from '../../base/collections.js';
import { ancestors } from '../../base/paths.js';

export const extensionOf = (file: string): string => path.extname(file).slice(1);

export function globOf(folder: string, extensions: string[]): string {
  const start = folder === '.' ? '' : `${glob.posix.escapePath(folder)}/`;
  return `${start}**/*.${extensions.length > 1 ? `{${extensions.toSorted().join(',')}}` : extensions[0]}`;
}

/** The fewest entries that hold all of `files` and none of `others`: whole folders where that can be, else the files. */
function cover(files: string[], others: string[]): { folder?: string; files: string[] }[] {
  const mixed = new Set(others.flatMap((file) => [...ancestors(path.dirname(file))]).concat('.'));
  const widest = (file: string) =>
    extensionOf(file) ? [...ancestors(path.dirname(file))].findLast((folder) => !mixed.has(folder)) : undefined;
  return [...groupBy(files, (file) => widest(file) ?? `\0${file}`)].map(([key, own]) => ({
    folder: key.startsWith('\0') ? undefined : key,
    files: own,
  }));
}

/** Globs and paths that match these files, and no other file of `all`. */
export function entriesFor(files: string[], all: string[]): string[] {
  const [own, extensions] = [new Set(files), new Set(files.map(extensionOf))];
  const others = all.filter((file) => !own.has(file) && extensions.has(extensionOf(file)));
  return cover(files, others).map(({ folder, files: some }) =>
    folder ? globOf(folder, unique(some.map(extensionOf))) : some[0]!,
  );
}

/** Entries such as `!old/**` that take these files out of a row again, and leave the `kept` ones in. */
export const exclusionsFor = (files: string[], kept: string[]): string[] =>
  cover(files, kept).map(({ folder, files: [file] }) => (folder ? `!${glob.posix.escapePath(folder)}/**` : `!${file}`));
