import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const oxlint: Tool = {
  name: 'Oxlint',
  docs: 'https://oxc.rs/docs/guide/usage/linter/cli',
  languages: ['javascript'],
  commands: { oxlint: { catches: ['syntax', 'lint'] } },
  failsWith: { lint: 'no-debugger' },
  settings: /^(\.oxlintrc\.jsonc?|oxlint\.config\.[cm]?ts)$/,
  ignoreFiles: ['.gitignore', '.eslintignore'],
  suppressions: {
    file: /^[ \t]*\/[/*]\s*(es|ox)lint-disable(?![-\w])(?<rules>[^*\n]*)/m,
    end: /\/[/*]\s*(es|ox)lint-enable(?![-\w])(?<rules>[^*\n]*)/,
    line: /\/[/*]\s*(es|ox)lint-disable-(next-)?line(?<rules>[^*\n]*)/,
  },
  whyNoCheck: byFlags({ disables: '--rules --print-config', fixes: '--fix --fix-suggestions --fix-dangerously' }),
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
};
