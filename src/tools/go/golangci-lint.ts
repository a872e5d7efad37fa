import { byFlags, notGiven, settingIn } from '../flags.js';
import type { Tool } from '../tool.js';

export const golangciLint: Tool = {
  name: 'golangci-lint',
  docs: 'https://golangci-lint.run/docs/configuration/cli/',
  languages: ['go'],
  commands: { 'golangci-lint': { catches: ['syntax', 'type', 'lint'] } },
  flags: `-c= --config= --no-config -E= --enable= -D= --disable= --enable-all --enable-only= --fast --fast-only -j=
    --concurrency= --modules-download-mode= --build-tags= --timeout= --tests --skip-dirs= --skip-files= -e=
    --exclude= --allow-parallel-runners --allow-serial-runners --out-format= --output.* --path-* --print-*
    --show-stats --sort-results --max-issues-per-linter= --max-same-issues= --new-from-* --whole-files
    --issues-exit-code=1 --color= -v --verbose`,
  commandOf: ([, first = '']) =>
    /^(config|custom|fmt|formatters|help|linters|migrate)$/.test(first) ? undefined : 'golangci-lint',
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
  whyNoCheck: byFlags({ exitCode: '--issues-exit-code', fixes: '--fix' }),
  doubtAboutStatus: settingIn('.golangci.yml .golangci.yaml .golangci.toml', /^\s*(issues-exit-code)\s*[:=]\s*0/m),
  actions: {
    'golangci/golangci-lint-action': {
      inputs: `args version version-file install-mode install-only working-directory github-token verify only-new-issues
        skip-* cache-invalidation-interval problem-matchers debug`,
      command: ({ args = '', 'install-only': onlyInstalls = 'false' }) =>
        onlyInstalls === 'false' ? `golangci-lint run ${args}` : undefined,
    },
  },
};
