import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const oxlint: Tool = {
  name: 'Oxlint',
  docs: 'https://oxc.rs/docs/guide/usage/linter/cli',
  languages: ['javascript'],
  commands: { oxlint: { catches: ['syntax', 'lint'] } },
  flags: `-c= --config= --tsconfig= -D= --deny= --import-plugin --react-plugin --jest-plugin --vitest-plugin
    --promise-plugin --node-plugin --ignore-path= --ignore-pattern= --no-ignore --quiet --silent
    --deny-warnings --max-warnings= -f= --format= --no-error-on-unmatched-pattern --threads= --report-unused-*
    --disable-nested-config --type-aware --type-check`,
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
