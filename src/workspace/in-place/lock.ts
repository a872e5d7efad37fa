import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { digest } from '../../base/bytes.js';
import { ABSENT, CannotMeasure, ignoreErrno } from '../../base/errors.js';
import { lstat, readText } from '../../base/paths.js';
import type { Repository } from '../../git/repository.js';
import { type Identity, isIdentity, isRunning, self } from '../../process/identity.js';
import { namesIn, remove, removeIfEmpty } from '../files.js';

export interface Holder extends Identity {
  /** The repository root. Other releases read this key from the lock. */
  top: string;
}

const HEARTBEAT_MS = 5000;
const SILENT_MS = 60_000;

/** Where the lock and the journals of a tree live. */
export function stateFolder(repoRoot: string, repository: Repository | undefined): string {
  if (repository) return path.join(repository.commonDir, 'gate-mutate');
  const state = process.env.XDG_STATE_HOME || path.join(os.homedir(), '.local', 'state');
  return path.join(state, 'gate-mutate', digest(repoRoot).slice(0, 16));
}

function liveHolder(file: string): Holder | undefined {
  let holder: Holder;
  try {
    holder = JSON.parse(readText(file) ?? '') as Holder;
  } catch {
    return undefined;
  }
  if (!isIdentity(holder)) return undefined;
  return (isRunning(holder) ?? Date.now() - (lstat(file)?.mtimeMs ?? 0) < SILENT_MS) ? holder : undefined;
}

/** The live process that holds the lock, if any. */
export function lockHolder(state: string): Holder | undefined {
  const lock = path.join(state, 'lock');
  return namesIn(lock).flatMap((name) => liveHolder(path.join(lock, name)) ?? [])[0];
}

export const lockHeld = ({ pid, top }: Holder): CannotMeasure =>
  new CannotMeasure(
    `${top} is under mutation: an in-place run (process ${pid}) holds the lock. Wait for it, or stop it.`,
  );

/**
 * The lock is a folder with one file in it, which is named for its holder.
 * A folder can only be renamed onto an empty one, and a dead holder's file can be removed with no risk to the next.
 */
export function takeLock(state: string, repoRoot: string): () => void {
  const lock = path.join(state, 'lock');
  fs.mkdirSync(state, { recursive: true });
  const claim = fs.mkdtempSync(path.join(state, 'claim-'));
  const name = path.basename(claim);
  try {
    fs.writeFileSync(path.join(claim, name), JSON.stringify({ ...self(), top: repoRoot } satisfies Holder));
    while (!ignoreErrno(['ENOTEMPTY', 'EEXIST'], () => (fs.renameSync(claim, lock), true))) {
      for (const file of namesIn(lock).map((other) => path.join(lock, other))) {
        const holder = liveHolder(file);
        if (holder) throw lockHeld(holder);
        remove(file);
      }
    }
  } finally {
    remove(claim);
  }
  const own = path.join(lock, name);
  // For those on another host or in another container, who cannot see our process.
  const heartbeat = setInterval(() => fs.utimes(own, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    ignoreErrno(ABSENT, () => fs.unlinkSync(own));
    removeIfEmpty(lock);
  };
}
