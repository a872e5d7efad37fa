import type { Tool } from '../../tool.js';

export const shellcheck: Tool = {
  name: 'ShellCheck',
  docs: 'https://github.com/koalaman/shellcheck/blob/master/shellcheck.1.md',
  languages: ['shell'],
  commands: { shellcheck: { catches: ['syntax', 'lint'] } },
  flags: `-a --check-sourced -x --external-sources -C* --color -i= --include= -e= --exclude= -o= --enable= -f=
    --format= --norc --rcfile= -P= --source-path= -s= --shell= -S= --severity= -W=`,
  failsWith: { lint: 'SC2086' },
  settings: /^\.?shellcheckrc$/,
  suppressions: {
    file: /^#\s*shellcheck\s+disable=(all\b|(?<rules>[\w,]+))/m,
    onlyAtTop: true,
    line: /#\s*shellcheck\s+disable=(all\b|(?<rules>[\w,]+))/,
  },
  argumentsVariable: 'SHELLCHECK_OPTS',
  output: async () => (await import('./output.js')).output,
};
