import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const mocha: Tool = {
  name: 'Mocha',
  docs: 'https://mochajs.org/#command-line-usage',
  languages: ['javascript'],
  commands: { mocha: { catches: ['test'], aliases: ['_mocha'] } },
  flags: `--config= --no-config --package= --opts= --extension= --file= --ignore= --exclude= --recursive -r=
    --require= --import= --loader= -n= --node-option= --experimental-* --expose-gc --no-warnings
    --throw-deprecation --trace-* -S --sort -f= --fgrep= -g= --grep= -i --invert -A --async-only -b --bail
    --check-leaks --exit --fail-zero --forbid-* --globals= -j= --jobs= -p --parallel --retries= -s= --slow= -t=
    --timeout= -u= --ui= -c --color --colors --no-color --full-trace --inline-diffs -R= --reporter= -O=
    --reporter-option*`,
  mayCatch: { type: /ts-node|ts-mocha/ },
  settings: /^\.mocharc\.\w+$/,
  sharedSettings: ['package.json'],
  showAll: (argv, settings) => (argv.includes('-b') || /\bbail\b/.test(settings) ? ['--no-bail'] : []),
  watchFlags: '-w',
  whyNoCheck: byFlags({ disables: '--dry-run', exitsZero: '--pass-on-failing-test-suite' }),
  output: async () => (await import('./output.js')).output,
};
