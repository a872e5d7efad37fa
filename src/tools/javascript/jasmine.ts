import type { Tool } from '../tool.js';

export const jasmine: Tool = {
  name: 'Jasmine',
  docs: 'https://jasmine.github.io/setup/nodejs.html',
  languages: ['javascript'],
  commands: { jasmine: { catches: ['test'] } },
  flags: '--config= --require= --helper= --reporter= --filter= --fail-fast --random --parallel= --color --no-color',
  mayCatch: { type: /ts-node/ },
};
