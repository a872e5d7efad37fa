import type { Tool } from '../tool.js';

export const tap: Tool = {
  name: 'node-tap',
  docs: 'https://node-tap.org/cli/',
  languages: ['javascript'],
  commands: { tap: { catches: ['test'] } },
  coverageFloor: /check-coverage|--100\b/,
  settings: /^\.taprc$/,
  sharedSettings: ['package.json'],
};
