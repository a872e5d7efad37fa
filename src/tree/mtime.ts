import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ABSENT, unless } from '../base/errors.js';
import { native } from '../base/paths.js';

export const secondOf = (ms: number): number => Math.floor(ms / 1000);

/**
 * Gives files a new mtime, in a later second than `after` if that is given.
 * Some caches compare whole seconds, and make warns of times in the future, so the only way is to wait.
 */
export async function touch(top: string, files: string[], after?: number): Promise<void> {
  if (files.length === 0) return;
  while (after !== undefined && secondOf(Date.now()) === secondOf(after)) await sleep(1000 - (Date.now() % 1000));
  // Rounded up, to be later than all that the last trial wrote.
  const now = (Date.now() + 1) / 1000;
  for (const file of files) unless([...ABSENT, 'EPERM'], () => fs.lutimesSync(native(`${top}/${file}`), now, now));
}
