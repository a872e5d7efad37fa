import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const node: Tool = {
  name: 'node:test',
  docs: 'https://nodejs.org/api/test.html',
  languages: ['javascript'],
  commands: {
    'node --test': { catches: ['test'], aliases: ['tsx --test'] },
    'node --check': { catches: ['syntax'], languages: ['plain javascript'] },
  },
  flags: `--test --check -r= --require= --import= --loader= --experimental-* --no-experimental-* --enable-source-maps
    --expose-gc --no-warnings --disable-warning= --trace-* --conditions= --env-file= --max-old-space-size=
    --test-concurrency= --test-coverage-* --test-force-exit --test-isolation= --test-name-pattern=
    --test-skip-pattern= --test-reporter= --test-reporter-destination= --test-shard= --test-timeout=`,
  mayCatch: { type: /ts-node/ },
  coverageFloor: /--test-coverage-(lines|branches|functions)/,
  whyNoCheck: byFlags({ fixes: '--test-update-snapshots' }),
  ask: async () => (await import('./ask.js')).questions,
  output: async () => (await import('./output.js')).output,
};
