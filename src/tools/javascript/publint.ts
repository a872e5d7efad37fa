import type { Tool } from '../tool.js';

export const publint: Tool = {
  name: 'publint',
  docs: 'https://publint.dev/docs/cli',
  languages: ['json'],
  commands: { publint: { catches: [], needsBuild: true } },
  flags: '--strict --level= --pack=',
};
