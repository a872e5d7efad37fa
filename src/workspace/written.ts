// Finds what a gate has written in folders that are never reset.
import type fs from 'node:fs';
import { ignoreErrno } from '../base/errors.js';
import { lstat } from '../base/paths.js';
import { child, isSettled, namesIn } from './files.js';

/** The files at or under a path that have changed since a time. It does not enter the folders that `skips` names. */
export function* writtenSince(
  repoRoot: string,
  file: string,
  since: number,
  skips: (folder: string) => boolean,
): Generator<[file: string, stats: fs.Stats]> {
  const stats = ignoreErrno(['EACCES'], () => lstat(`${repoRoot}/${file}`));
  if (stats?.isFile() && !isSettled(stats.ctimeMs, since)) yield [file, stats];
  if (!stats?.isDirectory() || skips(file)) return;
  for (const name of ignoreErrno(['EACCES'], () => namesIn(`${repoRoot}/${file}`)) ?? []) {
    yield* writtenSince(repoRoot, child(file, name), since, skips);
  }
}
