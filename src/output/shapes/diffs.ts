import { finding } from '../diagnostic.js';
import { oneLine, type Shape, TAKEN } from '../line-reader.js';

const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** Follows the lines of a unified diff. Says of each line whether it lies in a hunk. */
export function hunkTracker(): (line: string) => boolean {
  let [oldLines, newLines] = [0, 0];
  return (line) => {
    if ((oldLines > 0 || newLines > 0) && /^[ +\\-]/.test(line)) {
      if (/^[ -]/.test(line)) oldLines--;
      if (/^[ +]/.test(line)) newLines--;
      return true;
    }
    const hunk = HUNK.exec(line);
    [oldLines, newLines] = hunk ? [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)] : [0, 0];
    return hunk !== null;
  };
}

/** The lines of a diff are some file's text, and say nothing of a check. */
export const diffs: Shape = {
  sign: HUNK,
  reader() {
    const track = hunkTracker();
    let inHunk = false;
    return {
      isOpen: () => inHunk,
      read(line) {
        inHunk = track(line);
        return inHunk ? TAKEN : undefined;
      },
    };
  },
};

/** The header of a formatter's diff, as a failure of `check`. `isOwn` tells it by the two names that it compares. */
export const formatterDiff = (check: string, isOwn: (before: string, after: string) => boolean): Shape =>
  oneLine(/^--- ([^\t]+).*/, ([line, before], next) => {
    const file = /^\+\+\+ ([^\t]+)/.exec(next)?.[1];
    return file !== undefined && isOwn(before!, file) ? finding(check, check, 'failed', line, { file }) : undefined;
  });
