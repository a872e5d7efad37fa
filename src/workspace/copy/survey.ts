import fs from 'node:fs';
import path from 'node:path';
import { CannotMeasure, UsageError } from '../../base/errors.js';
import { LIMITS, megabytes } from '../../base/limits.js';
import { native } from '../../base/paths.js';
import { count } from '../../base/words.js';
import { walk } from '../files.js';
import { staysInside } from './relocate.js';

export interface Survey {
  bytes: number;
  files: number;
  /** The folders that hold a `.git`, relative to the repository root. */
  repositories: string[];
  /** The links that are absolute or lead out of the tree. */
  movedLinks: string[];
}

const BLOCK = 4096;
/** Left free for logs and for what the gate builds. */
const HEADROOM = 1.1;

/** Sizes up what a copy would hold, and stops as soon as that is too many files. */
export function survey(
  repoRoot: string,
  excluded: (file: string) => boolean,
  most: number = LIMITS.filesToCopy,
): Survey {
  const found: Survey = { bytes: 0, files: 0, repositories: [], movedLinks: [] };
  walk(repoRoot, '', (file, stats) => {
    if (file === '.git' || file.endsWith('/.git')) found.repositories.push(file.slice(0, -'/.git'.length));
    else if (!excluded(file)) {
      if (stats.isSymbolicLink() && !staysInside(file, fs.readlinkSync(native(`${repoRoot}/${file}`)))) {
        found.movedLinks.push(file);
      }
      found.bytes += Math.ceil(stats.size / BLOCK) * BLOCK;
      if (++found.files <= most) return true;
      throw new UsageError(
        `The repository holds more than the limit of ${count(most, 'file')} to copy (counting stopped in ` +
          `${path.dirname(file)}). List large folders under tree.exclude, or use --in-place.`,
      );
    }
    return false;
  });
  return found;
}

/** How many copies fit in a folder. Throws unless one does. */
export function copiesThatFit({ bytes, files }: Pick<Survey, 'bytes' | 'files'>, folder: string): number {
  const disk = fs.statfsSync(folder);
  const free = disk.bavail * disk.bsize;
  // File systems that make inodes on demand report none.
  const fit = Math.floor(Math.min(free / (bytes + BLOCK), disk.files > 0 ? disk.ffree / files : Infinity) / HEADROOM);
  if (fit >= 1) return fit;
  throw new CannotMeasure(
    `A copy of the repository (${megabytes(bytes)} in ${count(files, 'file')}) does not fit on the disk of ` +
      `${path.dirname(folder)}, which has ${megabytes(free)} free. ` +
      'List large folders under tree.exclude, point TMPDIR at a larger disk, or use --in-place.',
  );
}
