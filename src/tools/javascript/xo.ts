import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';
import { eslint } from './eslint/index.js';

export const xo: Tool = {
  name: 'XO',
  docs: 'https://github.com/xojs/xo#usage',
  languages: ['javascript'],
  commands: { xo: { catches: ['syntax', 'lint', 'format'] } },
  flags: '--reporter= --quiet --space --prettier --config= --ignore= --cwd=',
  failsWith: { ...eslint.failsWith, format: '@stylistic/no-trailing-spaces' },
  settings: /^(xo\.config\.[cm]?[jt]s|\.xo-config(\.\w+)?)$/,
  sharedSettings: ['package.json'],
  ignoreFiles: ['.gitignore'],
  suppressions: eslint.suppressions,
  followsImports: true,
  whyNoCheck: byFlags({ fixes: '--fix' }),
};
