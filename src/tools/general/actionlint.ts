import type { Tool } from '../tool.js';

export const actionlint: Tool = {
  name: 'actionlint',
  docs: 'https://github.com/rhysd/actionlint/blob/main/docs/usage.md',
  languages: ['yaml'],
  commands: { actionlint: { catches: [] } },
};
