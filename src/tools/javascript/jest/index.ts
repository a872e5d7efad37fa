import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const jest: Tool = {
  name: 'Jest',
  docs: 'https://jestjs.io/docs/cli',
  languages: ['javascript'],
  commands: { jest: { catches: ['test'] }, 'jest --coverage': { catches: ['test', 'coverage'] } },
  mayCatch: { type: /ts-jest/ },
  coverageFloor: /coverageThreshold/,
  settings: /^jest\.config\.(\w+\.)?([cm]?[jt]s|json)$/,
  sharedSettings: ['package.json'],
  suppressions: { line: /\/[/*]\s*istanbul ignore / },
  showAll: (_argv, settings) => (/\bbail\b/.test(settings) ? ['--bail=0'] : []),
  whyNoCheck: (argv) =>
    /--testFailureExitCode[= ]0\b/.test(argv.join(' '))
      ? { how: 'exits 0', flag: '--testFailureExitCode' }
      : byFlags({ disables: '--listTests --showConfig --clearCache', fixes: '--updateSnapshot -u' })(argv),
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
};
