import type { Tool } from '../tool.js';

export const tap: Tool = {
  name: 'node-tap',
  docs: 'https://node-tap.org/cli/',
  languages: ['javascript'],
  commands: { tap: { catches: ['test'] } },
  flags: `-R= --reporter= -j= --jobs= -J -t= --timeout= -b --bail --node-arg= --100 --check-coverage
    --coverage-report= --no-coverage --disable-coverage --allow-incomplete-coverage --show-full-coverage
    --allow-empty-coverage`,
  coverageFloor: /check-coverage|--100\b/,
  settings: /^\.taprc$/,
  sharedSettings: ['package.json'],
};
