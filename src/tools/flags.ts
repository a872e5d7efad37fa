// Helps a tool's module say which flags keep it from checking, and which are known not to.
import { cached } from '../base/cached.js';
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
  /** It exits 0 if this flag has the value 0. */
  exitCode?: string;
  /** It rewrites files in place of failing. */
  rewrites?: string;
  /** It mends what it can, and fails for the rest. */
  fixes?: string;
}

/** A `whyNoCheck` for a tool that checks unless it is given one of these flags. */
export const byFlags =
  ({ disables, exitsZero, exitCode, rewrites, fixes }: Flags) =>
  (argv: string[]): NoCheck | undefined => {
    const reason = (how: NoCheck['how'], flags?: string) => {
      const flag = flagIn(argv, flags);
      return flag === undefined ? undefined : { how, flag };
    };
    const isZero = argv.some((arg, at) => [arg, `${arg}=${argv[at + 1]}`].includes(`${exitCode}=0`));
    const fix = reason('rewrites', fixes);
    return (
      reason('rewrites', rewrites) ??
      reason('disables', disables) ??
      reason('exits 0', isZero ? exitCode : exitsZero) ??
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

/** A `doubtAboutStatus` for a tool that a setting in one of these files can switch off. The pattern captures its name. */
export const settingIn =
  (files: string, pattern: RegExp) =>
  (_argv: string[], textOf: (file: string) => string): string | undefined => {
    const file = files.split(' ').find((one) => pattern.test(textOf(one)));
    return file && `the setting \`${pattern.exec(textOf(file))![1]}\` in ${file}`;
  };

/** Many tools take `--max-workers` for `--maxWorkers`, and Go takes `--race` for `-race`. */
const spelling = (flag: string): string => (flag.length > 2 ? `--${flag.replaceAll('-', '').toLowerCase()}` : flag);

const readList = cached((list) => {
  const entries = list.split(/\s+/).map((entry) => entry.split(/(?=[=*])/));
  return {
    names: new Set(entries.map(([name = '', end = '']) => spelling(name) + end)),
    prefixes: entries.flatMap(([name = '', end]) => (end === '*' ? name : [])),
    valued: entries.flatMap(([name = '', end]) => (end === '=' ? name : [])).join(' '),
    // Where a long flag has one dash, as in Go, short flags cannot share one.
    joinsLetters: !entries.some(([name = '']) => /^-\w\w/.test(name)),
  };
});

/** The flags that take a value, from a list that is written as a tool's `flags` are. */
export const valuedIn = (list: string): string => readList(list).valued;

/** The first flag among these arguments that such a list lacks. `isOpen` tells a word that might be any flag. */
export function unknownFlagIn(args: string[], list: string, isOpen?: (word: string) => boolean): string | undefined {
  const { names, prefixes, joinsLetters } = readList(list);
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (isOpen?.(word)) return word;
    if (!/^--?[^-\s]/.test(word)) continue;
    // In `-xvn4`, the first letter that takes a value takes the rest.
    const isShort = joinsLetters && !word.startsWith('--');
    const [flag = '', value] = isShort ? [word.slice(0, 2), word.slice(2) || undefined] : word.split(/=(.*)/s);
    const name = spelling(flag);
    if (names.has(`${name}=`)) {
      if (value === undefined && !rest[0]?.startsWith('--')) rest.shift();
    } else if (names.has(name)) {
      if (isShort && value) rest.unshift(`-${value}`);
    } else if (!names.has(`${name}=${value ?? rest[0]}`) && !prefixes.some((start) => flag.startsWith(start))) {
      return isShort ? flag : word;
    }
  }
  return undefined;
}
