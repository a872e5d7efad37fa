import { formatterDiff } from '../../output/shapes/diffs.js';
import { byFlags, exitsZeroUnless, splitShortFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const shfmt: Tool = {
  name: 'shfmt',
  docs: 'https://github.com/mvdan/sh/blob/master/cmd/shfmt/shfmt.1.scd',
  languages: ['shell'],
  commands: { shfmt: { catches: ['syntax', 'format'] } },
  sharedSettings: ['.editorconfig'],
  whyNoCheck: (argv, command) =>
    byFlags({ rewrites: '-w --write' })(splitShortFlags(argv)) ?? exitsZeroUnless('-d --diff -l --list')(argv, command),
  output: async () => ({
    shapes: [formatterDiff('shfmt', (before, after) => before === `${after}.orig` && !after.endsWith('.go'))],
  }),
};
