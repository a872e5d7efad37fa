import type { Tool } from '../../tool.js';

export const shellcheck: Tool = {
  name: 'ShellCheck',
  docs: 'https://github.com/koalaman/shellcheck/blob/master/shellcheck.1.md',
  languages: ['shell'],
  commands: { shellcheck: { catches: ['syntax', 'lint'] } },
  failsWith: { lint: 'SC2086' },
  settings: /^\.?shellcheckrc$/,
  suppressions: {
    file: /^#\s*shellcheck\s+disable=(all\b|(?<rules>[\w,]+))/m,
    onlyAtTop: true,
    line: /#\s*shellcheck\s+disable=(all\b|(?<rules>[\w,]+))/,
  },
  output: async () => (await import('./output.js')).output,
};
