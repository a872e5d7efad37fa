import path from 'node:path';
import { programName, readArguments, valuesOf } from '../../base/arguments.js';

const NPX = '-p --package --registry --prefix';
const UV = '--with --from --group --only-group --extra --python -p --project --directory --package --env-file';
const COVERAGE = '-r --reporter -x --exclude -n --include --lines --branches --functions --statements -o --require';

/** Programs that start the command in their arguments and exit as it does → their flags that take a value. */
const LAUNCHERS = new Map(
  Object.entries({
    npx: NPX,
    pnpx: NPX,
    bunx: NPX,
    'bun x': NPX,
    'npm exec': NPX,
    'pnpm exec': '',
    'pnpm dlx': NPX,
    'yarn exec': '',
    'yarn dlx': NPX,
    corepack: '',
    uvx: UV,
    'uv run': UV,
    'uv tool run': UV,
    'poetry run': '',
    'pdm run': '',
    'pipenv run': '',
    'pipx run': '--spec --python',
    'bundle exec': '',
    'python -m': '',
    'coverage run': '--source --rcfile --include --omit --data-file',
    c8: COVERAGE,
    nyc: COVERAGE,
    env: '-u -C',
    'cross-env': '',
    dotenv: '-e -v',
    time: '-f -o',
    timeout: '-k -s',
    nice: '-n',
    sudo: '-u -g',
    command: '',
    builtin: '',
    'xvfb-run': '-s -n -e',
    xargs: '-n -P -I -L -d',
  }),
);

export interface Launched {
  /** The launcher's name, such as `uv run`. */
  launcher: string;
  argv: string[];
  folder: string;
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
      ? args.slice(
          Math.max(
            0,
            args.findIndex((arg) => /^(-m|[^-].*\.py)$/.test(arg)),
          ),
        )
      : args;
  const length = [2, 1, 0].find((count) => LAUNCHERS.has([name, ...words.slice(0, count)].join(' ')));
  if (length === undefined) return undefined;
  const launcher = [name, ...words.slice(0, length)].join(' ');
  const read = readArguments(words.slice(length), LAUNCHERS.get(launcher)!, 0);
  if (launcher === 'command' && read.flags.size > 0) return undefined;
  const start = read.rest.findIndex((arg, index) => !/^\w+=/.test(arg) && (launcher !== 'timeout' || index > 0));
  const argv = start < 0 ? [] : read.rest.slice(start);
  if (argv.length === 0 || (/^(c8|nyc)$/.test(launcher) && /^(report|check-coverage)$/.test(argv[0]!))) {
    return undefined;
  }
  return { launcher, argv, folder: valuesOf(read, '--directory -C')[0] ?? '.' };
}
