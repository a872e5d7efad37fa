import path from 'node:path';
import { fingerprint, readState } from '../base/edit.js';
import { stopAll } from '../process/stop.js';
import type { Journal, JournalEntry } from './journal.js';
import { lockHeld, lockHolder, takeLock } from './lock.js';
import { putBack } from './put-back.js';

/** Throws while an in-place run is at work in this tree. */
export function refuseIfLive(journal: Journal): void {
  const holder = lockHolder(journal.state);
  if (holder?.top === journal.top) throw lockHeld(holder);
}

export interface Recovered {
  /** Relative to the top. */
  files: string[];
  /** Where the content of replaced report files went. */
  kept: string[];
}

/** There is no telling whether the gate wrote a report file or the user did since, so its content is kept. */
function keepOutputs(journal: Journal, { files }: JournalEntry): string[] {
  return files.flatMap(({ path: file, before, after }) => {
    const state = after === null ? readState(path.join(journal.top, file)) : null;
    return state && fingerprint(state) !== before ? [journal.keep(file, state)] : [];
  });
}

/** Puts back what a killed in-place run left, if anything. */
export async function recover(journal: Journal): Promise<Recovered | undefined> {
  refuseIfLive(journal);
  if (!journal.exists()) return undefined;
  const unlock = takeLock(journal.state, journal.top);
  try {
    const entry = journal.read();
    if (!entry) return undefined;
    // Its gate may still be running, and writing.
    await stopAll(entry.mark);
    const kept = keepOutputs(journal, entry);
    await putBack(journal, entry);
    return { files: entry.files.map((file) => file.path), kept };
  } finally {
    unlock();
  }
}
