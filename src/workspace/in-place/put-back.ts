import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../../base/collections.js';
import { fingerprint, readState } from '../../base/edit.js';
import { explain, TreeChanged } from '../../base/errors.js';
import { lstat, resolveFolder } from '../../base/paths.js';
import { indent } from '../../base/words.js';
import { stopAll } from '../../process/stop.js';
import { flush, readOwnState, remove, removeIfEmpty, touch } from '../files.js';
import { faultyBuilds } from './faulty-builds.js';
import { duplicate, type Journal, type JournalEntry, pathsIn } from './journal.js';
import { lockHeld, lockHolder, takeLock } from './lock.js';
import { putIndexBack } from './staged.js';

/** Says why not, where the file is left alone. */
function putFileBack(journal: Journal, entry: JournalEntry, index: number): string | undefined {
  const { path: file, before, after } = entry.files[index]!;
  const full = path.join(journal.repoRoot, file);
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
      if (conflict.length === 0 && after !== null && lstat(path.join(journal.repoRoot, file))) restored.push(file);
    } catch (error) {
      failed(error);
    }
  }
  for (const folder of entry.folders) removeIfEmpty(path.join(journal.repoRoot, folder));
  await touch(journal.repoRoot, restored, began);
  conflicts.push(...((await putIndexBack(journal, entry, env).catch(failed)) ?? []));
  if (failures.length > 0) {
    throw new TreeChanged(
      `The working tree could not be put back:\n${indent([...failures, ...conflicts].join('\n'))}\n` +
        `The originals are safe in ${journal.folder}. Mend the cause, then run: npx gate-mutate recover`,
    );
  }
  journal.clear();
  if (conflicts.length > 0) {
    throw new TreeChanged(`Left alone, so that no edit is lost:\n${indent(conflicts.join('\n'))}`);
  }
}

/** Throws while an in-place run is at work in this tree. */
export function refuseIfLive(journal: Journal): void {
  const holder = lockHolder(journal.state);
  if (holder?.top === journal.repoRoot) throw lockHeld(holder);
}

export interface Recovered {
  /** Relative to the repository root. */
  files: string[];
  /** Where the content of replaced report files went. */
  kept: string[];
  /** The ignored folders and files that were written while the mutation was there. */
  built: string[];
}

/** There is no telling whether the gate wrote a report file or the user did since, so its content is kept. */
function keepOutputs(journal: Journal, { files }: JournalEntry): string[] {
  return files.flatMap(({ path: file, before, after }) => {
    const state = after === null ? readState(path.join(journal.repoRoot, file)) : null;
    return state && fingerprint(state) !== before ? [journal.keep(file, state)] : [];
  });
}

/** Puts back what a killed in-place run left, if anything. */
export async function recover(journal: Journal): Promise<Recovered | undefined> {
  refuseIfLive(journal);
  if (!journal.exists()) return undefined;
  const unlock = takeLock(journal.state, journal.repoRoot);
  try {
    const entry = journal.read();
    if (!entry) return undefined;
    // Its gate may still be running, and writing.
    await stopAll(entry.mark);
    const kept = keepOutputs(journal, entry);
    const since = lstat(journal.folder)?.mtimeMs ?? Date.now();
    await putBack(journal, entry);
    const files = pathsIn(entry);
    return { files, kept, built: await faultyBuilds(journal.repository, since, files) };
  } finally {
    unlock();
  }
}
