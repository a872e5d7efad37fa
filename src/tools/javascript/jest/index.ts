import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const jest: Tool = {
  name: 'Jest',
  docs: 'https://jestjs.io/docs/cli',
  languages: ['javascript'],
  commands: { jest: { catches: ['test'] }, 'jest --coverage': { catches: ['test', 'coverage'] } },
  flags: `-c= --config= --rootDir= --roots= --projects= --selectProjects= --ignoreProjects= --preset= --env=
    --testEnvironment= --ci -b --bail --all --cache --no-cache --cacheDirectory= --coverage* --no-coverage
    --collectCoverage* --color --colors --detectOpenHandles --errorOnDeprecated -e --expand --forceExit --json
    --outputFile= --logHeapUsage -w= --maxWorkers= --workerIdleMemoryLimit= -i --runInBand --passWithNoTests
    --randomize --reporters= --shard= --silent --verbose --noStackTrace --changedSince= --findRelatedTests
    --runTestsByPath -t= --testNamePattern= --testMatch= --testRegex= --testPath* --testTimeout=
    --testLocationInResults --setupFiles* --no-watchman --onlyFailures --watchAll=false`,
  mayCatch: { type: /ts-jest/ },
  coverageFloor: /coverageThreshold/,
  settings: /^jest\.config\.(\w+\.)?([cm]?[jt]s|json)$/,
  sharedSettings: ['package.json'],
  suppressions: { line: /\/[/*]\s*istanbul ignore / },
  showAll: (_argv, settings) => (/\bbail\b/.test(settings) ? ['--bail=0'] : []),
  whyNoCheck: byFlags({
    disables: '--listTests --showConfig --clearCache',
    exitCode: '--testFailureExitCode',
    fixes: '--updateSnapshot -u',
  }),
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
};
