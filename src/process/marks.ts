// Marks tell which processes belong to a run. They decide which processes are ended, so they have one exact form.
import { randomBytes } from 'node:crypto';

/** Every descendant inherits this variable, so even one that leaves the process group can be found. */
const VARIABLE = 'GATE_MUTATE_MARKS';

/** A run's mark is `run-0123456789abcdef-`. The mark of one of its commands adds a number, as in `…cdef-7;`. */
const MARK = /run-[0-9a-f]{16}-(?:\d+;)?/g;

export const newRunMark = (): string => `run-${randomBytes(8).toString('hex')}-`;

export const commandMark = (runMark: string, serial: number): string => `${runMark}${serial};`;

export const isRunMark = (text: unknown): text is string =>
  typeof text === 'string' && /^run-[0-9a-f]{16}-$/.test(text);

/** The marks of the runs above us stay, so that each of them can end what we start. */
export const withMark = (env: NodeJS.ProcessEnv, mark: string): NodeJS.ProcessEnv => ({
  ...env,
  [VARIABLE]: `${env[VARIABLE] ?? ''}${mark}`,
});

/** Whether a process with these `NAME=value` entries belongs to a run or a command. Text that is no mark matches nothing. */
export function carriesMark(environment: string[], mark: string): boolean {
  const carried = environment.findLast((entry) => entry.startsWith(`${VARIABLE}=`))?.match(MARK) ?? [];
  return carried.some((one) => one === mark || (isRunMark(mark) && one.startsWith(mark)));
}

/** Leaves out process 1, ourselves and those that started us, whatever they carry. */
export const withoutSpared = (pids: number[], ownLine: number[]): number[] =>
  pids.filter((pid) => pid > 1 && !ownLine.includes(pid));
