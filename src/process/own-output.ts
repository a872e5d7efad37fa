import fs from 'node:fs';
import { ignoreErrno } from '../base/errors.js';
import { GONE_OR_NOT_OURS, HAS_PROC, inspect, processIds } from './identity.js';

/** The files that a `tee` in our pipeline has open. Only Linux tells. */
function teed(): fs.Stats[] {
  const filesOf = (pid: number) =>
    fs.readFileSync(`/proc/${pid}/comm`, 'latin1') === 'tee\n' && inspect(pid)?.group === inspect(process.pid)?.group
      ? fs.readdirSync(`/proc/${pid}/fd`).map((fd) => fs.statSync(`/proc/${pid}/fd/${fd}`))
      : [];
  return HAS_PROC ? processIds().flatMap((pid) => ignoreErrno(GONE_OR_NOT_OURS, () => filesOf(pid)) ?? []) : [];
}

/** Tells the files that our own output goes to, whose growth is no change of the gate's. */
export function ownOutputTest(): (stats: fs.Stats) => boolean {
  const direct = [1, 2].flatMap((fd) => ignoreErrno(['EBADF'], () => fs.fstatSync(fd)) ?? []);
  const files = [...direct, ...(direct.some((stats) => stats.isFIFO()) ? teed() : [])];
  return (stats) => files.some(({ ino, dev }) => ino === stats.ino && dev === stats.dev);
}
