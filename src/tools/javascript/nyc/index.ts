import type { Tool } from '../../tool.js';
import { c8 } from '../c8/index.js';

export const nyc: Tool = {
  name: 'nyc',
  docs: 'https://github.com/istanbuljs/nyc#common-configuration-options',
  languages: ['javascript'],
  commands: { nyc: { catches: ['coverage'] } },
  coverageFloor: /check-coverage|checkCoverage/,
  settings: /^(\.nycrc(\.\w+)?|nyc\.config\.[cm]?js)$/,
  sharedSettings: ['package.json'],
  suppressions: { line: /\/[/*]\s*istanbul ignore / },
  reportCommands: ['report', 'check-coverage'],
  launches: true,
  flags: c8.flags,
  ask: async () => (await import('../c8/ask.js')).questions,
};
