import type { Tool } from '../tool.js';

export const actionlint: Tool = {
  name: 'actionlint',
  docs: 'https://github.com/rhysd/actionlint/blob/main/docs/usage.md',
  languages: ['yaml'],
  commands: { actionlint: { catches: [] } },
  flags: '-color -no-color -oneline -format= -config-file= -ignore= -shellcheck= -pyflakes= -verbose',
};
