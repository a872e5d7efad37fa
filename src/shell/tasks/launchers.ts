import path from 'node:path';
import { programName, readArguments, valuesOf } from '../../base/arguments.js';
import { toolFor } from '../../tools/index.js';
import { firstUnknown } from '../barrier.js';

/** The flags that take a value, and then those that take none. Any other is not understood. */
type Flags = [valued: string, plain?: string];

const NPX: Flags = [
  '-p --package --registry --prefix',
  '-y --yes --no --no-install -q --quiet --silent --offline --prefer-offline --ignore-scripts --bun',
];
const UV: Flags = [
  '--with --with-requirements --with-editable --from --group --only-group --no-group --extra --python -p --project ' +
    '--directory --package --env-file --resolution --exclude-newer --index',
  '--locked --frozen --no-* --all-* --dev --only-dev --isolated --active --exact --offline -q --quiet -v -U --upgrade -m',
];
const NONE: Flags = [''];

/** Programs that start the command in their arguments and exit as it does. */
const LAUNCHERS = new Map(
  Object.entries<Flags>({
    npx: NPX,
    pnpx: NPX,
    bunx: NPX,
    'bun x': NPX,
    'npm exec': NPX,
    'pnpm exec': NONE,
    'pnpm dlx': NPX,
    'yarn exec': NONE,
    'yarn dlx': NPX,
    corepack: NONE,
    uvx: UV,
    'uv run': UV,
    'uv tool run': UV,
    'poetry run': NONE,
    'pdm run': ['', '-v'],
    'pipenv run': NONE,
    'pipx run': ['--spec --python'],
    'bundle exec': NONE,
    'python -m': NONE,
    'coverage run': [
      '--source --rcfile --include --omit --data-file --context',
      '-m -p --parallel* -a --append --branch',
    ],
    env: ['-u -C'],
    'cross-env': NONE,
    dotenv: ['-e -v'],
    time: ['-f -o', '-p -v'],
    timeout: ['-k -s', '--kill-after --signal --foreground --preserve-status -v'],
    nice: ['-n'],
    sudo: ['-u -g', '-E -H -n --preserve-env'],
    command: NONE,
    builtin: NONE,
    'xvfb-run': ['-s -n -e', '-a --auto-servernum --server-args -d'],
    xargs: ['-n -P -I -L -d', '-0 -r -t --null --no-run-if-empty -n* -P* -I* -L*'],
  }),
);

const flagsOf = (launcher: string): Flags | undefined => LAUNCHERS.get(launcher) ?? toolFor(launcher)?.launches;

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
  const words =
    name === 'python'
      ? args
          .map((arg, at) => (at === 0 && /^-[IuBEs]+m$/.test(arg) ? '-m' : arg))
          .slice(
            Math.max(
              0,
              args.findIndex((arg) => /^(-[IuBEs]*m|[^-].*\.py)$/.test(arg)),
            ),
          )
      : args;
  const length = [2, 1, 0].find((count) => flagsOf([name, ...words.slice(0, count)].join(' ')));
  if (length === undefined) return undefined;
  const launcher = [name, ...words.slice(0, length)].join(' ');
  const [valued, plain = ''] = flagsOf(launcher)!;
  const read = readArguments(words.slice(length), valued, 0);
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
    unknown: firstUnknown(read.flags.keys(), `${valued} ${plain}`),
  };
}
