import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { ignoreErrno } from '../base/errors.js';

export const HAS_PROC = fs.existsSync('/proc/self/stat');

export const GONE_OR_NOT_OURS = ['ESRCH', 'ENOENT', 'EPERM', 'EACCES'];

export const processIds = (): number[] => fs.readdirSync('/proc').map(Number).filter(Boolean);

/** Enough to tell later whether a process still runs, though its id may have been used again. */
export interface Identity {
  pid: number;
  started: string;
  /** Process ids mean something only on one machine, and in one container. */
  host: string;
}

export interface ProcessInfo {
  parent: number;
  group: number;
  started: string;
}

export function ps(args: string[]): string {
  const env = { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' };
  return execFileSync('ps', args, { env, encoding: 'latin1', stdio: 'pipe', maxBuffer: Infinity });
}

function statusLine(pid: number): string | undefined {
  if (HAS_PROC) {
    return ignoreErrno(['ENOENT', 'ESRCH'], () => fs.readFileSync(`/proc/${pid}/stat`, 'latin1'))?.replace(
      /^.*\) /s,
      '',
    );
  }
  try {
    return ps(['-o', 'stat=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'lstart=', '-p', String(pid)]);
  } catch (error) {
    // For a process that has gone, ps exits with 1 and says nothing.
    const { status, stderr } = error as { status?: number; stderr?: string };
    if (status === 1 && !stderr) return undefined;
    throw error;
  }
}

/** Nothing for a process that has ended, even if its parent has not yet collected it. Throws if it cannot tell. */
export function inspect(pid: number): ProcessInfo | undefined {
  const [state, parent, group, ...rest] = statusLine(pid)?.trim().split(/\s+/) ?? [];
  if (!state || /^[ZX]/.test(state)) return undefined;
  return { parent: Number(parent), group: Number(group), started: HAS_PROC ? rest[16]! : rest.join(' ') };
}

/** Whether what was read from a lock, an owner's record or a variable names a process. If not, it is damaged. */
export function isIdentity(value: unknown): value is Identity {
  const { pid, started, host } = Object(value) as Partial<Identity>;
  return Number.isInteger(pid) && Number(pid) > 0 && typeof started === 'string' && typeof host === 'string';
}

let own: Identity | undefined;

export function self(): Identity {
  own ??= {
    pid: process.pid,
    started: inspect(process.pid)?.started ?? '',
    host: `${os.hostname()} ${HAS_PROC && fs.existsSync('/proc/self/ns/pid') ? fs.readlinkSync('/proc/self/ns/pid') : ''}`,
  };
  return own;
}

/** `undefined` where there is no way to tell: it ran on another host, or we may not look at it. */
export function isRunning({ pid, started, host }: Identity): boolean | undefined {
  return host === self().host ? ignoreErrno(['EACCES', 'EPERM'], () => inspect(pid)?.started === started) : undefined;
}

/** Our parent, its parent, and so on, as far as we may look. */
export function ownAncestors(): number[] {
  const found: number[] = [];
  const parentOf = (pid: number) => ignoreErrno(GONE_OR_NOT_OURS, () => inspect(pid))?.parent ?? 0;
  for (let next = process.ppid; next > 0 && !found.includes(next); next = parentOf(next)) found.push(next);
  return found;
}

export const isAncestor = ({ pid, host }: Identity): boolean => host === self().host && ownAncestors().includes(pid);
