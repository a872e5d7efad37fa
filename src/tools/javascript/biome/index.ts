import { byFlags, notGiven } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const biome: Tool = {
  name: 'Biome',
  docs: 'https://biomejs.dev/reference/cli/',
  languages: ['javascript', 'json'],
  commands: {
    'biome check': { catches: ['syntax', 'lint', 'format'], aliases: ['biome ci'] },
    'biome lint': { catches: ['syntax', 'lint'], includedIn: 'biome check', languages: ['javascript'] },
    'biome format': { catches: ['syntax', 'format'], includedIn: 'biome check' },
  },
  flags: `--config-path= --changed --since= --only= --skip= --vcs-* --files-* --colors= --verbose --max-diagnostics=
    --no-errors-on-unmatched --error-on-warnings --reporter= --reporter-file= --diagnostic-level= --log-*
    --threads=`,
  failsWith: { lint: 'lint/suspicious/noDebugger', format: 'format' },
  mayCatch: { secret: /noSecrets/ },
  settings: /^\.?biome\.jsonc?$/,
  suppressions: {
    file: /^[ \t]*\/[/*]\s*biome-ignore-(all|start)\s(?<rules>[^:\n]*):/m,
    end: /\/[/*]\s*biome-ignore-end\s(?<rules>[^:\n]*):/,
    line: /\/[/*]\s*biome-ignore\s(?<rules>[^:\n]*):/,
  },
  showAll: (argv) => notGiven(argv, ['--max-diagnostics=none']),
  whyNoCheck: (argv, command) =>
    command === 'biome format'
      ? byFlags({ rewrites: '--write --fix' })(argv)
      : byFlags({ disables: '--suppress', fixes: '--write --fix --apply --apply-unsafe' })(argv),
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
};
