import path from 'node:path';
import type { Place } from '../base/paths.js';
import { shellWord } from '../base/words.js';
import { existsIn, testWords } from './conditions.js';
import { applyFlags, type Host, Jump, type Source, type State, Unfollowable } from './state.js';
import { ANOTHER, isKnown, UNKNOWN } from './unknown.js';

/** What a builtin may use of the shell that runs it. */
export interface Shell {
  state: State;
  host: Host;
  /** Gives the exit status for a condition, and asks if it is open. */
  statusFor: (answer: boolean | undefined) => number;
  place: () => Place;
  run: (source: Source) => number;
}

/** One that gives no status has succeeded. */
type Builtin = (args: string[], shell: Shell) => number | void;

const leave =
  (kind: 'exit' | 'return'): Builtin =>
  ([code], { state, statusFor }) => {
    const status = code === undefined ? state.status : /^\d+$/.test(code) ? Number(code) % 256 : statusFor(undefined);
    throw new Jump(kind, status);
  };

const leaveLoop =
  (kind: 'break' | 'continue'): Builtin =>
  ([levels]) => {
    throw new Jump(kind, Number(levels) || 1);
  };

const declare =
  (scope: 'local' | 'export' | 'plain'): Builtin =>
  (args, { state }) => {
    for (const arg of args.filter((one) => !one.startsWith('-'))) {
      const [name = '', value] = arg.split(/=(.*)/s);
      if (scope === 'export') state.exported.add(name);
      if (scope === 'local' && !state.hidden.has(name)) {
        state.hidden.set(name, state.variables.get(name));
        state.variables.set(name, ['']);
      }
      if (value !== undefined) state.variables.set(name, [value]);
    }
  };

const cd: Builtin = (args, { state }) => {
  const folder = args.find((arg) => !/^-./.test(arg)) ?? UNKNOWN;
  const before = state.cwd;
  state.cwd = path.resolve(before, folder === '-' ? (state.variables.get('OLDPWD')?.[0] ?? UNKNOWN) : folder);
  state.variables.set('OLDPWD', [before]);
};

const source: Builtin = ([file = ''], { host, state, run }) => {
  const found = host.include(path.resolve(state.cwd, file));
  return found ? run(found) : 0;
};

const evaluate: Builtin = (args, { run, place }) => run({ text: args.join(' '), place: place() });
const test: Builtin = (args, { statusFor, state, host }) => statusFor(testWords(args, existsIn(state, host)));

const prints =
  (text: (args: string[], state: State) => string): Builtin =>
  (args, { state }) => {
    state.print(`${text(args, state)}\n`);
  };

const operand = (args: string[]): string => args.findLast((arg) => !arg.startsWith('-')) ?? UNKNOWN;
const absolute = prints((args, { cwd }) => (isKnown(operand(args)) ? path.resolve(cwd, operand(args)) : UNKNOWN));
const nothing: Builtin = () => 0;

/** The shell's own commands, and the few programs that scripts find their own folder with. */
export const BUILTINS = new Map<string, Builtin>(
  Object.entries<Builtin>({
    ':': nothing,
    true: nothing,
    umask: nothing,
    ulimit: nothing,
    alias: nothing,
    false: () => 1,
    getopts: (_args, { state, statusFor }) => (state.argv.length > 1 ? statusFor(undefined) : 1),
    exit: leave('exit'),
    return: leave('return'),
    break: leaveLoop('break'),
    continue: leaveLoop('continue'),
    local: declare('local'),
    declare: declare('local'),
    typeset: declare('local'),
    export: declare('export'),
    readonly: declare('plain'),
    unset: (names, { state }) => names.forEach((name) => state.variables.set(name, [])),
    cd,
    pushd(args, shell) {
      shell.state.folders = [shell.state.cwd, ...shell.state.folders];
      cd(args, shell);
    },
    popd(_args, { state }) {
      [state.cwd = state.cwd, ...state.folders] = state.folders;
    },
    set(args, { state }) {
      const { rest, unknown } = applyFlags(args, state.options);
      if (unknown) throw new Unfollowable(`\`set ${unknown}\` is not understood`);
      if (rest.length > 0 || args.includes('--')) state.argv = [state.argv[0]!, ...rest];
    },
    shopt(args, { state }) {
      if (args.some((arg) => /^-\w*o|^(lastpipe|expand_aliases)$/.test(arg))) {
        throw new Unfollowable(`\`shopt ${args.join(' ')}\` is not understood`);
      }
      if (args.includes('inherit_errexit')) state.options.inheritErrexit = args.includes('-s');
    },
    shift([count], { state }) {
      state.argv = state.argv.toSpliced(1, Number(count ?? 1));
    },
    trap([action = '-', ...signals], { state }) {
      // Whether bash runs it there depends on the kind of command that the subshell is for.
      if (state.isSubshell && /\b(exit|\w+=)/.test(action)) throw new Unfollowable('a trap is set in a subshell');
      for (const signal of signals) state.traps.set(signal === '0' ? 'EXIT' : signal, action === '-' ? '' : action);
    },
    wait(args, { state, statusFor }) {
      const last = args.at(-1);
      if (last === undefined) return 0;
      return state.jobs[Number(last.replace('%', '')) - 1] ?? (state.jobs.some(Boolean) ? statusFor(undefined) : 0);
    },
    read(args, { state, statusFor }) {
      for (const name of args) {
        state.variables.set(name, [state.variables.get(name)?.[0] === UNKNOWN ? ANOTHER : UNKNOWN]);
      }
      return state.tested ? statusFor(undefined) : 0;
    },
    mapfile: (args, { state }) => void state.variables.set(operand(args), [UNKNOWN]),
    let: (args, shell) => evaluate([`((${args.join(', ')}))`], shell),
    test,
    '[': (args, shell) => test(args.slice(0, -1), shell),
    eval: evaluate,
    exec(args, shell) {
      if (args.length === 0) return;
      shell.state.traps.clear();
      throw new Jump('exit', evaluate(args.map(shellWord), shell) ?? 0);
    },
    source,
    '.': source,
    echo: prints((args) => args.filter((arg, index) => index > 0 || !/^-[ne]+$/.test(arg)).join(' ')),
    printf([format = '', ...args], { state }) {
      state.print(format.replaceAll('\\n', '\n').replace(/%[sd]/g, () => args.shift() ?? ''));
    },
    pwd: prints((_args, { cwd }) => cwd),
    dirname: prints((args) => (isKnown(operand(args)) ? path.dirname(operand(args)) : UNKNOWN)),
    realpath: absolute,
    readlink: absolute,
  }),
);
