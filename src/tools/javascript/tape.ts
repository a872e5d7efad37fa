import type { Tool } from '../tool.js';

export const tape: Tool = {
  name: 'tape',
  docs: 'https://github.com/tape-testing/tape#usage',
  languages: ['javascript'],
  commands: { tape: { catches: ['test'] } },
  flags: '-r= --require= -i= --ignore= --ignore-pattern= --strict',
  mayCatch: { type: /ts-node/ },
  output: async () => ({
    // Its points are assertions, and its tests are the comments above them.
    ownTest: (test, { fields, comment }) =>
      comment !== undefined && fields.operator !== undefined && fields.duration_ms === undefined
        ? [{ ...test, check: comment, aliases: [test.check] }]
        : undefined,
  }),
};
