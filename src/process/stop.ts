import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoreErrno } from '../base/errors.js';
import { GONE_OR_NOT_OURS, HAS_PROC, inspect, ownAncestors, processIds, ps } from './identity.js';
import { carriesMark, withoutSpared } from './marks.js';

/** Time for the likes of `exec > >(tee log)` to pass on the last of the output. */
const LINGER_MS = 250;
const GRACE_MS = 1000;
const GIVE_UP_MS = 10_000;

const signal = (pid: number, name: NodeJS.Signals | 0) => ignoreErrno(GONE_OR_NOT_OURS, () => process.kill(pid, name));

/** The process group of a command. `started` is from `performance.now()`. */
interface Group {
  id: number;
  started: number;
}

/** Too short for process ids to go all the way round. */
const BRIEF_MS = 1000;

/** The lowest id that a process of the command can have, which spares reading the environment of all older ones. */
function firstId(group?: Group): number {
  if (!group || performance.now() - group.started > BRIEF_MS) return 0;
  const latest = ignoreErrno(GONE_OR_NOT_OURS, () => fs.readFileSync('/proc/sys/kernel/ns_last_pid', 'latin1'));
  return Number(latest) >= group.id ? group.id : 0;
}

function survivors(mark: string, group?: Group): number[] {
  if (!HAS_PROC) {
    return ps(['-axEww', '-o', 'pid=', '-o', 'pgid=', '-o', 'stat=', '-o', 'command='])
      .split('\n')
      .map((line) => ({ line, fields: line.trim().split(/\s+/, 3) }))
      .filter(
        ({ line, fields }) =>
          !fields[2]?.startsWith('Z') && (Number(fields[1]) === group?.id || carriesMark(line.split(' '), mark)),
      )
      .map(({ fields }) => Number(fields[0]));
  }
  const groupExists = group !== undefined && signal(-group.id, 0);
  const environmentOf = (pid: number) =>
    ignoreErrno(GONE_OR_NOT_OURS, () => fs.readFileSync(`/proc/${pid}/environ`, 'latin1'))?.split('\0') ?? [];
  const isInGroup = (pid: number) =>
    groupExists && ignoreErrno(GONE_OR_NOT_OURS, () => inspect(pid))?.group === group.id;
  const [all, first] = [processIds(), firstId(group)];
  return all.filter((pid) => pid >= first && (carriesMark(environmentOf(pid), mark) || isInGroup(pid)));
}

/** Ends a process group and all that carries a mark, and waits until they are gone. They may first `linger` a while. */
export async function stopAll(mark: string, group?: Group, linger = false): Promise<void> {
  const asked = new Set<number>();
  for (const start = Date.now() + (linger ? LINGER_MS : 0); Date.now() - start < GIVE_UP_MS; await sleep(10)) {
    const found = survivors(mark, group);
    const alive = found.length === 0 ? [] : withoutSpared(found, [process.pid, ...ownAncestors()]);
    if (alive.length === 0) return;
    if (Date.now() < start) continue;
    const patient = Date.now() - start < GRACE_MS;
    if (!patient && group !== undefined) signal(-group.id, 'SIGKILL');
    for (const pid of alive) {
      if (!patient || !asked.has(pid)) signal(pid, patient ? 'SIGTERM' : 'SIGKILL');
      asked.add(pid);
    }
  }
}
