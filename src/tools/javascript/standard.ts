import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';
import { eslint } from './eslint/index.js';

export const standard: Tool = {
  name: 'StandardJS',
  docs: 'https://standardjs.com/#usage',
  languages: ['plain javascript'],
  commands: { standard: { catches: ['syntax', 'lint', 'format'] } },
  flags: '-v --verbose --ext= --global= --plugin= --env= --parser=',
  sharedSettings: ['package.json'],
  ignoreFiles: ['.gitignore'],
  suppressions: eslint.suppressions,
  whyNoCheck: byFlags({ fixes: '--fix' }),
};
