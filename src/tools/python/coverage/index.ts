import type { Tool } from '../../tool.js';

export const coveragePy: Tool = {
  name: 'Coverage.py',
  docs: 'https://coverage.readthedocs.io/en/latest/config.html',
  languages: ['python'],
  commands: { 'coverage report': { catches: ['coverage'] } },
  coverageFloor: /fail[-_]under/,
  settings: /^\.coveragerc(\.toml)?$/,
  sharedSettings: ['pyproject.toml', 'setup.cfg', 'tox.ini'],
  suppressions: { line: /#\s*pragma:?\s*no\s*cover/i },
  reportCommands: ['report'],
  ask: async () => (await import('./ask.js')).questions,
};
