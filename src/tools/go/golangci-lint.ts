import { byFlags, notGiven } from '../flags.js';
import type { Tool } from '../tool.js';

export const golangciLint: Tool = {
  name: 'golangci-lint',
  docs: 'https://golangci-lint.run/docs/configuration/cli/',
  languages: ['go'],
  commands: { 'golangci-lint': { catches: ['syntax', 'type', 'lint'] } },
  mayCatch: { secret: /gosec/ },
  settings: /^\.golangci\.\w+$/,
  suppressions: { line: /\/\/nolint\b(:(?<rules>[\w,]+))?/ },
  showAll: (argv) => notGiven(argv, ['--max-issues-per-linter=0', '--max-same-issues=0']),
  outside: {
    variables: ['GOLANGCI_LINT_CACHE'],
    // Its default is in the user's cache folder, and any folder outside the repository stands for that.
    folders: ({ named, repoRoot }): Record<string, string> =>
      named('go.mod').length > 0 ? { GOLANGCI_LINT_CACHE: `${repoRoot}/..` } : {},
  },
  whyNoCheck: (argv) =>
    /--issues-exit-code[= ]0\b/.test(argv.join(' '))
      ? { how: 'exits 0', flag: '--issues-exit-code' }
      : byFlags({ fixes: '--fix' })(argv),
  actions: {
    'golangci/golangci-lint-action': {
      inputs: `args version version-file install-mode install-only working-directory github-token verify only-new-issues
        skip-* cache-invalidation-interval problem-matchers debug`,
      command: ({ args = '', 'install-only': onlyInstalls = 'false' }) =>
        onlyInstalls === 'false' ? `golangci-lint run ${args}` : undefined,
    },
  },
};
