import type { Tool } from '../tool.js';

export const staticcheck: Tool = {
  name: 'Staticcheck',
  docs: 'https://staticcheck.dev/docs/running-staticcheck/cli/',
  languages: ['go'],
  commands: { staticcheck: { catches: ['syntax', 'type', 'lint'], includedIn: 'golangci-lint' } },
  flags: '-checks= -tags= -tests -go= -f=text -f=stylish -f=json',
  settings: /^staticcheck\.conf$/,
  suppressions: { file: /^\/\/lint:file-ignore (?<rules>\S+)/m, line: /\/\/lint:ignore (?<rules>\S+)/ },
};
