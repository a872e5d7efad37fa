import path from 'node:path';
import { ancestors } from '../base/paths.js';
import { type Identity, isAncestor, isRunning, self } from '../process/identity.js';
import type { Journal } from './journal.js';
import { lockHolder } from './lock.js';
import { ownerOf } from './scratch.js';

/** Tells a gate's descendants which trees the runs above them are using. */
const RUNS = 'GATE_MUTATE_RUNS';

interface OuterRun extends Identity {
  top: string;
}

function outerRuns(): OuterRun[] {
  try {
    return [...(JSON.parse(process.env[RUNS] ?? '[]') as OuterRun[])];
  } catch {
    return [];
  }
}

export const announceRun = (top: string): NodeJS.ProcessEnv => ({
  [RUNS]: JSON.stringify([...outerRuns(), { ...self(), top }]),
});

/** Whether a live run's gate is what called us on this tree. It holds even where the gate cleared the environment. */
export function isNested({ top, state }: Journal): boolean {
  if (outerRuns().some((run) => run.top === top && isRunning(run) !== false)) return true;
  // A copy is two levels below its run's folder.
  const owner = ownerOf([...ancestors(top)][2] ?? path.sep);
  if (owner && /^\d+$/.test(path.basename(path.dirname(top))) && isRunning(owner) !== false) return true;
  const holder = lockHolder(state);
  return holder?.top === top && isAncestor(holder);
}
