import { asList, isRecord } from '../base/collections.js';
import { whyGlobIsTooLarge } from '../base/globs.js';
import { quote } from '../base/words.js';
import type { Complain } from './problems.js';

/** Where a row, a gate and a file's settings hold globs. */
const GLOB_KEYS = [['files'], ['sources'], ['reportFile'], ['checks', 'files'], ['tree', 'exclude'], ['tree', 'keep']];

/** Complains of each glob in a part of a table that would expand hugely. */
export function checkGlobs(part: unknown, complain: Complain): void {
  for (const at of GLOB_KEYS) {
    const written = at.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), part);
    for (const glob of asList(written as string | string[] | undefined)) {
      const why = whyGlobIsTooLarge(glob);
      if (why) complain(at, `${quote(glob)} ${why}`);
    }
  }
}
