import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const mocha: Tool = {
  name: 'Mocha',
  docs: 'https://mochajs.org/#command-line-usage',
  languages: ['javascript'],
  commands: { mocha: { catches: ['test'], aliases: ['_mocha'] } },
  mayCatch: { type: /ts-node|ts-mocha/ },
  settings: /^\.mocharc\.\w+$/,
  sharedSettings: ['package.json'],
  showAll: (argv, settings) => (argv.includes('-b') || /\bbail\b/.test(settings) ? ['--no-bail'] : []),
  watchFlags: '-w',
  whyNoCheck: byFlags({ disables: '--dry-run', exitsZero: '--pass-on-failing-test-suite' }),
  output: async () => (await import('./output.js')).output,
};
