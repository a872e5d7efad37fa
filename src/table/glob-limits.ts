import { asList } from '../base/collections.js';
import { whyGlobIsTooLarge } from '../base/globs.js';
import { quote } from '../base/words.js';
import type { Complain } from './problems.js';
import { valueAt } from './validate.js';

/** Where a row, a gate and a file's settings hold globs. */
const GLOB_KEYS = [['files'], ['sources'], ['reportFile'], ['checks', 'files'], ['tree', 'exclude'], ['tree', 'keep']];

/** Complains of each glob in a part of a table that would expand hugely. */
export function checkGlobs(part: unknown, complain: Complain): void {
  for (const at of GLOB_KEYS) {
    for (const glob of asList(valueAt(part, at) as string | string[] | undefined)) {
      const why = whyGlobIsTooLarge(glob);
      if (why) complain(at, `${quote(glob)} ${why}`);
    }
  }
}
