import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../base/collections.js';
import { fingerprint, readState } from '../base/edit.js';
import { explain, TreeChanged } from '../base/errors.js';
import { lstat, resolveFolder } from '../base/paths.js';
import { indent } from '../base/words.js';
import { duplicate, type Journal, type JournalEntry } from './journal.js';
import { touch } from './mtime.js';
import { putIndexBack } from './put-index-back.js';
import { remove } from './walk.js';
import { flush, readOwnState, removeIfEmpty } from './write.js';

/** Says why not, where the file is left alone. */
function putFileBack(journal: Journal, entry: JournalEntry, index: number): string | undefined {
  const { path: file, before, after } = entry.files[index]!;
  const full = path.join(journal.top, file);
  const original = journal.original(index);
  const temporary = journal.temporaryFor(file, entry);
  const reachable = resolveFolder(full) === full;
  const now = () => (reachable ? fingerprint(readOwnState(full)) : 'other');
  const holdsMutation = () => (after === null ? now() !== 'other' : now() === after);
  const saved = readState(original);
  if (reachable) remove(temporary);
  // An editor that had the file open may have written to the original meanwhile, so it is not taken on trust.
  const wanted = saved ? fingerprint(saved) : before;
  if (now() === wanted) return undefined;
  if (holdsMutation()) {
    if (!saved && before !== 'absent') throw new Error(`the original of ${file} is missing from ${journal.folder}`);
    if (saved) fs.mkdirSync(path.dirname(full), { recursive: true });
    if (saved) duplicate(original, temporary, () => saved);
    // Once more, so that as little time as can be lies between the look and the write.
    if (holdsMutation()) {
      if (saved) fs.renameSync(temporary, full);
      else remove(full);
      flush(path.dirname(full));
      if (now() === wanted) return undefined;
    }
    remove(temporary);
  }
  if (!saved) return `${file} was planted by a row and then changed by something else. Delete it unless you want it.`;
  return `${file} changed while it was mutated, so it may still hold the mutation. Its original is kept at ${journal.keep(file, saved)}`;
}

/**
 * Undoes what a journal records, and clears it. It is safe to repeat after an interruption at any point.
 * Throws if anything had to be left alone.
 */
export async function putBack(journal: Journal, entry: JournalEntry, env?: NodeJS.ProcessEnv): Promise<void> {
  const began = Date.now();
  const conflicts: string[] = [];
  const failures: string[] = [];
  const failed = (error: unknown) =>
    void failures.push('syscall' in Object(error) ? explain(error).message : (error as Error).message);
  const restored: string[] = [];
  for (const [index, { path: file, after }] of entry.files.entries()) {
    try {
      const conflict = asList(putFileBack(journal, entry, index));
      conflicts.push(...conflict);
      if (conflict.length === 0 && after !== null && lstat(path.join(journal.top, file))) restored.push(file);
    } catch (error) {
      failed(error);
    }
  }
  for (const folder of entry.folders) removeIfEmpty(path.join(journal.top, folder));
  await touch(journal.top, restored, began);
  conflicts.push(...((await putIndexBack(journal, entry, env).catch(failed)) ?? []));
  if (failures.length > 0) {
    throw new TreeChanged(
      `The working tree could not be put back:\n${indent([...failures, ...conflicts].join('\n'))}\n` +
        `The originals are safe in ${journal.folder}. Mend the cause, then run: gate-mutate recover`,
    );
  }
  journal.clear();
  if (conflicts.length > 0) {
    throw new TreeChanged(`Left alone, so that no edit is lost:\n${indent(conflicts.join('\n'))}`);
  }
}
