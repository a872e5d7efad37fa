import { byFlags, splitShortFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const codespell: Tool = {
  name: 'codespell',
  docs: 'https://github.com/codespell-project/codespell#usage',
  languages: ['any'],
  commands: { codespell: { catches: [] } },
  settings: /^\.codespellrc$/,
  whyNoCheck: (argv) => byFlags({ fixes: '--write-changes -w' })(splitShortFlags(argv)),
};
