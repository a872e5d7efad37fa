import type { Tool } from '../tool.js';

export const tsd: Tool = {
  name: 'tsd',
  docs: 'https://github.com/tsdjs/tsd#usage',
  languages: ['typescript'],
  commands: { tsd: { catches: ['type'], needsBuild: true } },
  sharedSettings: ['package.json'],
};
