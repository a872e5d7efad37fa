import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const eslint: Tool = {
  name: 'ESLint',
  docs: 'https://eslint.org/docs/latest/use/command-line-interface',
  languages: ['javascript'],
  commands: { eslint: { catches: ['syntax', 'lint'] }, 'next lint': { catches: ['syntax', 'lint'] } },
  flags: `-c= --config= --no-eslintrc --no-config-lookup --env= --ext= --global= --parser= --parser-options=
    --resolve-plugins-relative-to= --plugin= --rule= --rulesdir= --ignore-path= --no-ignore --ignore-pattern=
    --quiet --max-warnings= -o= --output-file= -f= --format= --color --no-color --no-inline-config
    --report-unused-* --cache --no-cache --cache-* --no-error-on-unmatched-pattern --no-warn-ignored
    --exit-on-fatal-error --debug --stats --flag= --concurrency= --dir= --no-fix`,
  failsWith: {
    lint: { javascript: 'no-debugger', typescript: 'no-debugger', declarations: '@typescript-eslint/no-explicit-any' },
  },
  mayCatch: { secret: /secret/i },
  settings: /^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?|eslint-suppressions.*\.json)$/,
  sharedSettings: ['package.json'],
  ignoreFiles: ['.eslintignore'],
  suppressions: {
    file: /^[ \t]*\/\*\s*eslint-disable(?![-\w])(?<rules>[^*]*)\*\//m,
    end: /\/\*\s*eslint-enable(?![-\w])(?<rules>[^*]*)\*\//,
    line: /\/[/*]\s*eslint-disable-(next-)?line(?<rules>[^*\n]*)/,
  },
  followsImports: /\bproject(Service)?\b|TypeChecked|no-unresolved|no-missing-(import|require)/,
  whyNoCheck: byFlags({
    disables: '--suppress-all --env-info --print-config --inspect-config',
    fixes: '--fix --fix-dry-run',
  }),
  ask: async () => (await import('./ask.js')).questions,
  output: async () => (await import('./output.js')).output,
  formats: { eslint: { sign: /"filePath"\s*:/m, load: async () => (await import('./format.js')).format } },
};
