// Helps a tool's module say which flags keep it from checking.
import type { NoCheck } from './tool.js';

/** The first of these flags, given with spaces between them, that a call switches on. */
export function flagIn(argv: string[], flags = ''): string | undefined {
  const isOn = (flag: string) =>
    argv.some((arg, at) =>
      arg === flag ? argv[at + 1] !== 'false' : arg.startsWith(`${flag}=`) && !arg.endsWith('=false'),
    );
  return flags.split(' ').filter(Boolean).find(isOn);
}

/** Those of these flags, such as `--limit=0`, that a call does not set itself. */
export const notGiven = (argv: string[], flags: string[]): string[] =>
  flags.filter((flag) => !argv.some((arg) => arg.startsWith(flag.replace(/=.*/, ''))));

/** `-lw` as `-l -w`, for a tool that lets short flags share a dash. */
export const splitShortFlags = (argv: string[]): string[] =>
  argv.flatMap((arg) => (/^-[a-z]{2,3}$/i.test(arg) ? Array.from(arg.slice(1), (letter) => `-${letter}`) : arg));

interface Flags {
  disables?: string;
  exitsZero?: string;
  /** It rewrites files in place of failing. */
  rewrites?: string;
  /** It mends what it can, and fails for the rest. */
  fixes?: string;
}

/** A `whyNoCheck` for a tool that checks unless it is given one of these flags. */
export const byFlags =
  ({ disables, exitsZero, rewrites, fixes }: Flags) =>
  (argv: string[]): NoCheck | undefined => {
    const reason = (how: NoCheck['how'], flags?: string) => {
      const flag = flagIn(argv, flags);
      return flag === undefined ? undefined : { how, flag };
    };
    const fix = reason('rewrites', fixes);
    return (
      reason('rewrites', rewrites) ??
      reason('disables', disables) ??
      reason('exits 0', exitsZero) ??
      (fix && { ...fix, partly: true })
    );
  };

/** A `whyNoCheck` for a formatter that rewrites files unless it is given one of these flags. */
export const rewritesUnless =
  (checks: string) =>
  (argv: string[], command: string): NoCheck | undefined =>
    flagIn(argv, checks) ? undefined : { how: 'rewrites', flag: command };

/** A `whyNoCheck` for a tool that only prints, and exits 0, unless it is given one of these flags. */
export const exitsZeroUnless =
  (fails: string) =>
  (argv: string[], command: string): NoCheck | undefined =>
    flagIn(argv, fails) ? undefined : { how: 'exits 0', flag: command };
