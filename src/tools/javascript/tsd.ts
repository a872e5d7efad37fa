import type { Tool } from '../tool.js';

export const tsd: Tool = {
  name: 'tsd',
  docs: 'https://github.com/tsdjs/tsd#usage',
  languages: ['typescript'],
  commands: { tsd: { catches: ['type'], needsBuild: true } },
  flags: '-t= --typings= -f= --files= --show-diff',
  // It prints tsc's messages without their codes.
  failsWith: {
    type: { typescript: 'Type boolean is not assignable to type number.', declarations: 'Cannot find name NoSuch.' },
  },
  sharedSettings: ['package.json'],
};
