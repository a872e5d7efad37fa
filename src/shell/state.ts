import { type Function as FunctionNode, parse, type ParsedScript } from 'unbash';
import { programName } from '../base/arguments.js';
import type { Place } from '../base/paths.js';
import { shorten } from '../base/words.js';
import type { Barrier } from './barrier.js';
import { cached } from '../base/cached.js';
import { type Decide, showUnknown, UNKNOWN } from './unknown.js';

/** Shell text, and where it starts. The place's file is absolute. */
export interface Source {
  text: string;
  /** The lines of a folded text are not those of its file, as in a quoted string with `\n`. */
  place: Place & { isFolded?: boolean };
}

export interface ShellOptions {
  errexit?: boolean;
  pipefail?: boolean;
  /** Whether functions and subshells keep the ERR trap. */
  errtrace?: boolean;
  /** Whether `$(…)` keeps `errexit`, as it does in every shell but bash. */
  inheritErrexit?: boolean;
}

/** A script with all that it is started with. Folders are absolute. */
export interface Script extends Source {
  cwd: string;
  options: ShellOptions;
  env?: Record<string, string>;
  /** Further pieces of the script, which are written in other places. */
  more?: Source[];
  /** `$0` and the arguments. */
  argv?: string[];
  barrier?: Barrier;
}

/** A program that a script starts. */
export interface Call {
  argv: string[];
  /** The same words as they are written, with their quotes and variables. */
  written: string[];
  cwd: string;
  env: Record<string, string>;
  place: Place;
  /** How the script branches on its exit status: by `if` or `while`, by `||` or `!`, or only by `&&`. */
  tested: false | 'condition' | 'list' | 'chain';
  /** The files that its input and output are redirected to. The commands of a pipe share a name that starts with `|`. */
  redirected: string[];
  /** The here-document that it is given, as it is written. */
  input?: string;
  /** It is inside `$(…)`, so it is run for its output. */
  isCaptured?: boolean;
  /** The first barrier on the way to it. */
  barrier?: Barrier;
}

/** The world outside the shell. Nothing is really run, read or written. */
export interface Host {
  decide: Decide;
  /** How many questions have been asked so far, about programs too. */
  asked(): number;
  /** Gives the program's exit status. `print` takes what it writes to its standard output. */
  run(call: Call, print: State['print']): number;
  /** Gives an exit status for a whole command as it is written, if that is not to be worked out. */
  statusOf?(text: string, cwd: string, place: () => Place): number | undefined;
  exists(file: string): boolean;
  /** The text of a file that the script sources. */
  include(file: string): Source | undefined;
  write(file: string, text: string): void;
  /** Counts a command against the limit of work. */
  tick(): void;
}

/** The script cannot be followed, for the reason in the message. */
export class Unfollowable extends Error {}

/** Leaves a script, a function or a loop. It is thrown. */
export class Jump {
  constructor(
    readonly kind: 'exit' | 'return' | 'break' | 'continue',
    /** The exit status, or how many loops to leave. */
    readonly value: number,
  ) {}
}

export const parseShell = cached((text): ParsedScript => parse(text));

export const showCommand = (text: string): string => shorten(showUnknown(text.trim().replace(/\s+/g, ' ')), 80);

const lineEndsOf = cached((text) => Array.from(text.matchAll(/\n|$/g), ({ index }) => index));

export function placeAt(source: Source, offset: number): Place {
  const { file, line, isFolded } = source.place;
  if (line === null || isFolded || offset === 0) return { file, line };
  return { file, line: line + lineEndsOf(source.text).findIndex((end) => end >= offset) };
}

/** All that a shell process remembers. */
export interface State {
  source: Source;
  cwd: string;
  /** The folders that `popd` returns to. */
  folders: string[];
  argv: string[];
  options: ShellOptions;
  /** The environment that it was started with. */
  inherited: Record<string, string>;
  /** Those that it has set itself. */
  variables: Map<string, string[]>;
  exported: Set<string>;
  functions: ReadonlyMap<string, { node: FunctionNode; source: Source }>;
  /** What `local` has hidden, in the function that is running. */
  hidden: Map<string, string[] | undefined>;
  traps: Map<string, string>;
  /** The exit statuses of background jobs. A job's process id is its index plus one. */
  jobs: number[];
  isSubshell?: boolean;
  isCaptured?: boolean;
  status: number;
  tested: Call['tested'];
  redirected: string[];
  print(text: string): void;
}

export function startState({ cwd, options, env = {}, argv = [UNKNOWN], text, place }: Script): State {
  return {
    source: { text, place },
    cwd,
    folders: [],
    argv,
    options: { ...options },
    inherited: env,
    variables: new Map(),
    exported: new Set(),
    functions: new Map(),
    hidden: new Map(),
    traps: new Map(),
    jobs: [],
    status: 0,
    tested: false,
    redirected: [],
    print() {},
  };
}

/** The state of a subshell. */
export const forkState = (state: State): State => ({
  ...state,
  isSubshell: true,
  options: { ...state.options },
  variables: new Map(state.variables),
  exported: new Set(state.exported),

  hidden: new Map(),
  traps: new Map([...state.traps].filter(([signal]) => signal === 'ERR' && state.options.errtrace)),
  jobs: [],
});

const SHELL = /^(ba|da|z|k)?sh$/;
const KNOWN_FLAG = /^([-+][aBbCcEefHhlmoPTuvx]+|--(noprofile|norc|login|verbose))$/;
const KNOWN_OPTION = /^(errexit|errtrace|pipefail|nounset|xtrace|verbose|noglob|noclobber|allexport|functrace|igncr|)$/;

interface Flags {
  /** The arguments that follow the flags. */
  rest: string[];
  /** A flag that is not understood. */
  unknown?: string;
}

/** Applies the flags of `set` or `bash`. */
export function applyFlags(args: string[], options: ShellOptions): Flags {
  const rest = [...args];
  let unknown: string | undefined;
  while (/^[-+]./.test(rest[0] ?? '')) {
    const flag = rest.shift()!;
    if (flag === '--') break;
    if (!KNOWN_FLAG.test(flag)) unknown ??= flag;
    if (flag.startsWith('--')) continue;
    const name = flag.includes('o') ? rest.shift() : undefined;
    if (!KNOWN_OPTION.test(name ?? '')) unknown ??= `${flag} ${name}`;
    if (flag.includes('e') || name === 'errexit') options.errexit = flag[0] === '-';
    if (flag.includes('E') || name === 'errtrace') options.errtrace = flag[0] === '-';
    if (name === 'pipefail') options.pipefail = flag[0] === '-';
  }
  return { rest, unknown };
}

/** If the command is a shell, such as `bash -eo pipefail`: the options that it starts with, and its further arguments. */
export function startShell([program = '', ...args]: string[]): (Flags & { options: ShellOptions }) | undefined {
  const options: ShellOptions = { inheritErrexit: programName(program) !== 'bash' };
  return SHELL.test(programName(program)) ? { options, ...applyFlags(args, options) } : undefined;
}
