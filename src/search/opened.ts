import path from 'node:path';
import { groupBy } from '../base/collections.js';
import { toChange } from '../mutate/change.js';
import type { Strategy } from '../strategies/strategy.js';
import type { Tree } from './edits/catalogue.js';
import type { Guard } from './source/guard.js';

/** How many files are shown to the gate unchanged, to see which it reads. */
const MOST_WATCHED = 3000;

/** Writes files again as they are, which lets the trial tell which of them the gate reads. */
export function* openedFiles(tree: Tree, guard: Guard): Strategy<Set<string> | undefined> {
  const named = new Set(guard.clues.map(({ text }) => path.basename(text)));
  const byFolder = groupBy(tree.files, (file) =>
    named.has(path.basename(file)) ? file : path.dirname(file) + path.extname(file),
  );
  const ranked = [...byFolder.values()].flatMap((files) =>
    files.map((file, rank) => ({ file, rank: named.has(path.basename(file)) ? -1 : rank })),
  );
  const files = ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_WATCHED)
    .map(({ file }) => file);
  const changes = files.flatMap((file) => {
    const state = tree.read(file);
    return state?.kind === 'file' ? toChange({ path: path.join(tree.root, file), before: state, after: state }) : [];
  });
  const [trial] = yield [{ mutations: [{ changes, env: {}, hide: [] }] }];
  const opened = files.filter((file) => trial!.opened.get(path.join(tree.root, file)));
  // A gate that asks git for their content opens none of them.
  const asksGit = guard.scripts.some(({ text }) => /\bgit\W+(show|cat-file|diff|grep)\b/.test(text));
  return opened.length > 0 && !asksGit ? new Set(opened) : undefined;
}
