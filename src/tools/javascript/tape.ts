import type { Tool } from '../tool.js';

export const tape: Tool = {
  name: 'tape',
  docs: 'https://github.com/tape-testing/tape#usage',
  languages: ['javascript'],
  commands: { tape: { catches: ['test'] } },
  mayCatch: { type: /ts-node/ },
};
