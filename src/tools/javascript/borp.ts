import type { Tool } from '../tool.js';

export const borp: Tool = {
  name: 'borp',
  docs: 'https://github.com/mcollina/borp#usage',
  languages: ['javascript'],
  commands: { borp: { catches: ['test'] } },
  coverageFloor: /check-coverage/,
  settings: /^\.borp\.ya?ml$/,
};
