import type { Tool } from '../tool.js';

export const jasmine: Tool = {
  name: 'Jasmine',
  docs: 'https://jasmine.github.io/setup/nodejs.html',
  languages: ['javascript'],
  commands: { jasmine: { catches: ['test'] } },
  mayCatch: { type: /ts-node/ },
};
