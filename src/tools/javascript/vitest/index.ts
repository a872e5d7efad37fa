import { byFlags, notGiven } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const vitest: Tool = {
  name: 'Vitest',
  docs: 'https://vitest.dev/guide/cli',
  languages: ['javascript'],
  commands: { vitest: { catches: ['test'] }, 'vitest --coverage': { catches: ['test', 'coverage'] } },
  flags: `--run --no-watch --watch=false -r= --root= -c= --config= --dir= --project= -t= --testNamePattern=
    --exclude= --shard= --changed --silent --hideSkippedTests --reporter= --outputFile* --coverage*
    --no-coverage --mode= --isolate --no-isolate --globals --dom --browser* --pool* --environment=
    --no-file-parallelism --maxWorkers= --minWorkers= --maxConcurrency= --passWithNoTests --logHeapUsage
    --allowOnly --sequence* --testTimeout= --hookTimeout= --bail= --retry= --typecheck --typecheck.only
    --typecheck.enabled --no-cache --color --no-color --configLoader=`,
  mayCatch: { type: /--typecheck|typecheck: *[{t]/ },
  coverageFloor: /\bthresholds\b/,
  settings: /^vite(st)?\.(config|workspace)\.(\w+\.)?[cm]?[jt]s$/,
  suppressions: { line: /\/\*\s*(v8|c8|istanbul) ignore (?!stop)/ },
  showAll: (argv, settings) => (/\bbail\b/.test(settings) ? notGiven(argv, ['--bail=0']) : []),
  watchFlags: '-w',
  otherCommands: { 'vitest dev': 'watches' },
  whyNoCheck: (argv) =>
    argv[1] === 'list' ? { how: 'disables', flag: 'list' } : byFlags({ fixes: '--update -u' })(argv),
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
};
