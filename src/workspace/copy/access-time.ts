// Tells whether a file was read, by its access time. Most mounts move that only if it is older than the last write.
import fs from 'node:fs';
import path from 'node:path';
import { lstat, native } from '../../base/paths.js';

const LONG_AGO_S = 1_000_000_000;

export function markUnread(file: string): void {
  const stats = lstat(file);
  if (stats) fs.lutimesSync(native(file), LONG_AGO_S, stats.mtimeMs / 1000);
}

/** Since `markUnread`. Nothing if the file has gone. */
export function wasRead(file: string): boolean | undefined {
  const stats = lstat(file);
  return stats && stats.atimeMs !== LONG_AGO_S * 1000;
}

/** False on a `noatime` mount. */
export function recordsReads(folder: string): boolean {
  const probe = path.join(folder, '.gate-mutate-probe');
  fs.writeFileSync(probe, 'x');
  markUnread(probe);
  fs.readFileSync(probe);
  const moved = wasRead(probe) === true;
  fs.unlinkSync(probe);
  return moved;
}
