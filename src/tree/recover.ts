import { stopAll } from '../process/stop.js';
import type { Journal } from './journal.js';
import { lockHeld, lockHolder, takeLock } from './lock.js';
import { putBack } from './put-back.js';

/** Throws while an in-place run is at work in this tree. */
export function refuseIfLive(journal: Journal): void {
  const holder = lockHolder(journal.state);
  if (holder?.top === journal.top) throw lockHeld(holder);
}

/** Puts back what a killed in-place run left, and gives the paths, relative to the top. */
export async function recover(journal: Journal): Promise<string[]> {
  refuseIfLive(journal);
  if (!journal.exists()) return [];
  const unlock = takeLock(journal.state, journal.top);
  try {
    const entry = journal.read();
    if (!entry) return [];
    // Its gate may still be running, and writing.
    await stopAll(entry.mark);
    await putBack(journal, entry);
    return entry.files.map((file) => file.path);
  } finally {
    unlock();
  }
}
