import { rewritesUnless } from '../flags.js';
import type { Tool } from '../tool.js';

export const oxfmt: Tool = {
  name: 'Oxfmt',
  docs: 'https://oxc.rs/docs/guide/usage/formatter/cli',
  languages: ['javascript'],
  commands: { oxfmt: { catches: ['syntax', 'format'] } },
  flags: '--check --list-different -c= --config= --ignore-path= --no-error-on-unmatched-pattern --threads=',
  settings: /^(\.oxfmtrc\.jsonc?|oxfmt\.config\.[cm]?ts)$/,
  ignoreFiles: ['.gitignore', '.prettierignore'],
  formatsInput: (file) => ['oxfmt', '--stdin-filepath', file],
  whyNoCheck: rewritesUnless('--check --list-different'),
};
