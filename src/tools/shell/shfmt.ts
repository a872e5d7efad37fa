import { formatterDiff } from '../../output/shapes/diffs.js';
import { byFlags, exitsZeroUnless, splitShortFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const shfmt: Tool = {
  name: 'shfmt',
  docs: 'https://github.com/mvdan/sh/blob/master/cmd/shfmt/shfmt.1.scd',
  languages: ['shell'],
  commands: { shfmt: { catches: ['syntax', 'format'] } },
  flags: `-d --diff -l --list -s --simplify -i= --indent= -ln= --language-dialect= -p --posix -bn --binary-next-line
    -ci --case-indent -sr --space-redirects -kp --keep-padding -fn --func-next-line --apply-ignore`,
  sharedSettings: ['.editorconfig'],
  whyNoCheck: (argv, command) =>
    byFlags({ rewrites: '-w --write' })(splitShortFlags(argv)) ?? exitsZeroUnless('-d --diff -l --list')(argv, command),
  output: async () => ({
    shapes: [formatterDiff('shfmt', (before, after) => before === `${after}.orig` && !after.endsWith('.go'))],
  }),
};
