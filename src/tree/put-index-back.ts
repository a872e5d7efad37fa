import fs from 'node:fs';
import path from 'node:path';
import { toBytes } from '../base/bytes.js';
import { unique } from '../base/collections.js';
import { ask, type Checkout, git, headOf } from './git.js';
import { Journal, type JournalEntry, type Staged } from './journal.js';
import { checkoutOf, refresh, unstageMutation } from './staged.js';

async function keepStaged(journal: Journal, main: Checkout, record: Staged): Promise<string> {
  const file = path.join(record.folder, record.path);
  const [original] = record.before;
  if (!original) return `${file} was staged while it was mutated.`;
  const content = toBytes(await git(checkoutOf(main, record), ['cat-file', 'blob', original.oid]));
  const kept = journal.keep(file, { kind: 'file', mode: 0o644, content });
  return `${file} was staged while it was mutated. What the index held is kept at ${kept}`;
}

/** History is not ours to rewrite, but a mutation in it must not go unsaid. */
async function committed(main: Checkout, { head, staged }: JournalEntry): Promise<string[]> {
  if (staged.length === 0 || ((await headOf(main)) ?? null) === head) return [];
  const entryIn = async (commit: string | null, file: string) =>
    ((commit && (await ask(main, ['ls-tree', commit, '--', file]))) ?? '').replace(/ blob( \w+)\t[^]*/, '$1');
  const found: string[] = [];
  for (const { path: file, after } of staged.filter(({ folder }) => folder === '')) {
    if ((await entryIn('HEAD', file)) !== after || (await entryIn(head, file)) === after) continue;
    found.push(
      `HEAD holds the mutation of ${file}, which was committed meanwhile. Commit the restored file, or amend.`,
    );
  }
  return found;
}

/** Takes a mutation out of each index that may hold it, and says what had to be left alone. */
export async function putIndexBack(journal: Journal, entry: JournalEntry, env?: NodeJS.ProcessEnv): Promise<string[]> {
  const { repository, top } = journal;
  if (!repository) return [];
  const own = path.join(repository.gitDir, 'index');
  const used = entry.index !== null && path.dirname(entry.index) === repository.gitDir ? entry.index : own;
  // A commit that is under way has an index of its own, which may have picked the mutation up.
  const others = [used, repository.index].filter((index) => fs.existsSync(index));
  const conflicts = await committed({ top, env }, entry);
  for (const index of unique([...others, own])) {
    const main: Checkout = { top, index, env };
    const rewritten = new Set<string>();
    for (const record of entry.staged) {
      const found = await unstageMutation(main, record);
      if (found === 'mutation') rewritten.add(record.folder);
      if (found === 'other' && record.ours && index === used) conflicts.push(await keepStaged(journal, main, record));
    }
    for (const folder of rewritten) await refresh(checkoutOf(main, { folder }));
  }
  return conflicts;
}
