import path from 'node:path';
import { programName, readArguments, valuesOf } from '../../base/arguments.js';
import { unknownFlagIn, valuedIn } from '../../tools/flags.js';
import { toolFor } from '../../tools/index.js';

const NPX = `-p= --package= --registry= --prefix= -y --yes --no --no-install -q --quiet --silent --offline --prefer-offline
  --ignore-scripts --bun`;
const UV = `--with= --with-requirements= --with-editable= --from= --group= --only-group= --no-group= --extra= --python= -p=
  --project= --directory= --package= --env-file= --resolution= --exclude-newer= --index= --locked --frozen --no-* --all-*
  --dev --only-dev --isolated --active --exact --offline -q --quiet -v -U --upgrade -m`;

/** Programs that start the command in their arguments and exit as it does. Their flags are written as a tool's are. */
const LAUNCHERS = new Map([
  ...['npx', 'pnpx', 'bunx', 'bun x', 'npm exec', 'pnpm dlx', 'yarn dlx'].map((name) => [name, NPX] as const),
  ...['uvx', 'uv run', 'uv tool run'].map((name) => [name, UV] as const),
  ...['pnpm exec', 'yarn exec', 'poetry run', 'pipenv run', 'bundle exec'].map((name) => [name, ''] as const),
  ...['python -m', 'corepack', 'cross-env', 'command', 'builtin'].map((name) => [name, ''] as const),
  ...Object.entries({
    'pdm run': '-v',
    'pipx run': '--spec= --python=',
    'coverage run':
      '--source= --rcfile= --include= --omit= --data-file= --context= --debug= --concurrency= -m -p --parallel* -a --append --branch',
    env: '-u= -C=',
    dotenv: '-e= -v=',
    time: '-f= -o= -p -v',
    timeout: '-k= -s= --kill-after= --signal= --foreground --preserve-status -v',
    nice: '-n=',
    sudo: '-u= -g= -E -H -n --preserve-env',
    'xvfb-run': '-s= -n= -e= -a --auto-servernum --server-args= -d',
    xargs: '-n= -P= -I= -L= -d= -0 -r -t --null --no-run-if-empty',
  }),
]);

const flagsOf = (launcher: string): string | undefined =>
  LAUNCHERS.get(launcher) ?? (toolFor(launcher)?.launches ? toolFor(launcher)?.flags : undefined);

export interface Launched {
  /** The launcher's name, such as `uv run`. */
  launcher: string;
  argv: string[];
  folder: string;
  /** The variables that it sets, as `env` and `cross-env` do. */
  env?: Record<string, string>;
  /** A flag of the launcher that is not understood. */
  unknown?: string;
}

/** The command that a launcher starts, if this is one. */
export function launchedBy([program = '', ...args]: string[]): Launched | undefined {
  const name = programName(program);
  const script = name === 'node' ? readArguments(args, '-r --require --import --loader', 0).rest : [];
  if (script[0]?.includes('node_modules/')) {
    return {
      launcher: name,
      argv: [path.basename(script[0]).replace(/\.[cm]?js$/, ''), ...script.slice(1)],
      folder: '.',
    };
  }
  // Python's own flags come before `-m`, which may share a dash with them.
  const at = name === 'python' ? args.findIndex((arg) => /^(-[IuBEs]*m|[^-].*\.py)$/.test(arg)) : -1;
  const words = args[at]?.startsWith('-') ? ['-m', ...args.slice(at + 1)] : args;
  const length = [2, 1, 0].find((count) => flagsOf([name, ...words.slice(0, count)].join(' ')) !== undefined);
  if (length === undefined) return undefined;
  const launcher = [name, ...words.slice(0, length)].join(' ');
  const flags = flagsOf(launcher)!;
  const read = readArguments(words.slice(length), valuedIn(flags), 0);
  if (launcher === 'command' && read.flags.size > 0) return undefined;
  const start = read.rest.findIndex((arg, index) => !/^\w+=/.test(arg) && (launcher !== 'timeout' || index > 0));
  const argv = start < 0 ? [] : read.rest.slice(start);
  if (argv.length === 0 || toolFor(launcher)?.reportCommands?.includes(argv[0]!)) {
    return undefined;
  }
  const pairs = read.rest.slice(0, start).flatMap((word) => (word.includes('=') ? [word.split(/=(.*)/s, 2)] : []));
  return {
    ...{ launcher, argv, folder: valuesOf(read, '--directory -C')[0] ?? '.' },
    env: pairs.length > 0 ? (Object.fromEntries(pairs) as Record<string, string>) : undefined,
    unknown: unknownFlagIn(words.slice(length, -read.rest.length), flags),
  };
}
