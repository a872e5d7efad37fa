// A gate may log a failure in a kept folder and print it again in a later trial, where it would pass for evidence.
import fs from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { native } from '../../base/paths.js';
import type { Evidence } from '../workspace.js';

/** What a build makes is no log, even where a stack trace quotes it, and an incremental build would not make it again. */
const BUILT =
  /\.([cm]?[jt]sx?|map|tsbuildinfo|py[ci]?|rs|go|java|[ch](pp)?|css|d|o|rlib|rmeta|so|class|jar|wasm|node)$/;
const LOG = /\.(log|out)$|(^|\/)logs?\//;
const PIECE = 1024 * 1024;
/** Longer than any line that is looked for. */
const OVERLAP = 4096;

/** Whether a file holds a line of a trial's failure. A file that is named as a log need only mention a check. */
export function holdsEvidence(repoRoot: string, file: string, { lines, labels }: Evidence): boolean {
  const wanted = BUILT.test(file) ? [] : [...lines, ...(LOG.test(file) ? labels : [])];
  if (wanted.length === 0) return false;
  const fd = ignoreErrno([...ABSENT, 'EACCES'], () => fs.openSync(native(`${repoRoot}/${file}`), 'r'));
  if (fd === undefined) return false;
  try {
    const buffer = Buffer.allocUnsafe(Math.min(PIECE, fs.fstatSync(fd).size + 1));
    for (let at = 0; ; at += PIECE - OVERLAP) {
      const piece = buffer.subarray(0, fs.readSync(fd, buffer, 0, buffer.length, at));
      if (piece.includes(0)) return false;
      const text = stripVTControlCharacters(piece.toString());
      if (wanted.some((line) => text.includes(line))) return true;
      if (piece.length < PIECE) return false;
    }
  } finally {
    fs.closeSync(fd);
  }
}
