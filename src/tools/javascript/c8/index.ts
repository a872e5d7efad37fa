import { missedFloor } from '../../coverage.js';
import type { Tool } from '../../tool.js';

export const c8: Tool = {
  name: 'c8',
  docs: 'https://github.com/bcoe/c8#cli-options--configuration',
  languages: ['javascript'],
  commands: { c8: { catches: ['coverage'] } },
  coverageFloor: /check-coverage|checkCoverage|--100\b/,
  settings: /^\.(c8|nyc)rc(\.json)?$/,
  sharedSettings: ['package.json'],
  suppressions: { line: /\/\*\s*([cv]8 ignore|node:coverage (ignore|disable))(?! stop)/ },
  reportCommands: ['report', 'check-coverage'],
  launches: true,
  flags: `-r= --reporter= -x= --exclude= -n= --include= --lines= --branches= --functions= --statements= -o= --require=
    --src= -c= --config= --reports-dir= --report-dir= --temp-directory= --temp-dir= -e= --extension= -i= --nycrc-path=
    --all --100 --check-coverage --per-file --clean --no-clean --silent -s --cache --skip-full --exclude-after-remap`,
  ask: async () => (await import('./ask.js')).questions,
  // nyc and Vitest use the same words.
  output: async () => ({
    shapes: [missedFloor('c8', /^ERROR: (?:Coverage for .* does not meet|Uncovered .* exceeds?) .*threshold/)],
  }),
};
