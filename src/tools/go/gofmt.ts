import { formatterDiff } from '../../output/shapes/diffs.js';
import { byFlags, flagIn } from '../flags.js';
import type { Tool } from '../tool.js';

export const gofmt: Tool = {
  name: 'gofmt',
  docs: 'https://pkg.go.dev/cmd/gofmt',
  languages: ['go'],
  commands: { gofmt: { catches: ['format'], includedIn: 'golangci-lint' } },
  flags: '-d -e -l -s',
  doubtAboutStatus: (argv) => flagIn(argv, '-d') && 'the version of Go',
  whyNoCheck: (argv, command) =>
    flagIn(argv, '-d') && !flagIn(argv, '-w')
      ? undefined
      : (byFlags({ rewrites: '-w', exitsZero: '-l' })(argv) ?? { how: 'exits 0', flag: command }),
  output: async () => ({
    shapes: [formatterDiff('gofmt', (before, after) => before === `${after}.orig` && after.endsWith('.go'))],
  }),
};
