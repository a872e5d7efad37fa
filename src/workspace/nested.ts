import path from 'node:path';
import { ancestors } from '../base/paths.js';
import { isAncestor, isIdentity, isRunning, self } from '../process/identity.js';
import type { Journal } from './in-place/journal.js';
import { type Holder, lockHolder } from './in-place/lock.js';
import { ownerOf } from './scratch.js';

/** Tells a gate's descendants which trees the runs above them are using. */
const RUNS = 'GATE_MUTATE_RUNS';

function outerRuns(): Holder[] {
  try {
    return (JSON.parse(process.env[RUNS] ?? '[]') as Holder[]).filter(isIdentity);
  } catch {
    return [];
  }
}

export const announceRun = (repoRoot: string): NodeJS.ProcessEnv => ({
  [RUNS]: JSON.stringify([...outerRuns(), { ...self(), top: repoRoot }]),
});

/** Whether a live run's gate is what called us on this tree. It holds even where the gate cleared the environment. */
export function isNested({ repoRoot, state }: Journal): boolean {
  if (outerRuns().some((run) => run.top === repoRoot && isRunning(run) !== false)) return true;
  // A copy is two levels below its run's folder.
  const owner = ownerOf([...ancestors(repoRoot)][2] ?? path.sep);
  if (owner && /^\d+$/.test(path.basename(path.dirname(repoRoot))) && isRunning(owner) !== false) return true;
  const holder = lockHolder(state);
  return holder?.top === repoRoot && isAncestor(holder);
}
