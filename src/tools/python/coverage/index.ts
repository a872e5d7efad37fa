import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const coveragePy: Tool = {
  name: 'Coverage.py',
  docs: 'https://coverage.readthedocs.io/en/latest/config.html',
  languages: ['python'],
  commands: { 'coverage report': { catches: ['coverage'] } },
  flags: `--fail-under= -m --show-missing --skip-covered --no-skip-covered --skip-empty -i --ignore-errors --include=
    --omit= --precision= --sort= --format= --data-file= --rcfile=`,
  coverageFloor: /fail[-_]under/,
  settings: /^\.coveragerc(\.toml)?$/,
  sharedSettings: ['pyproject.toml', 'setup.cfg', 'tox.ini'],
  suppressions: { line: /#\s*pragma:?\s*no\s*cover/i },
  whyNoCheck: byFlags({ exitCode: '--fail-under' }),
  reportCommands: ['report'],
  ask: async () => (await import('./ask.js')).questions,
};
