import { byFlags, splitShortFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const codespell: Tool = {
  name: 'codespell',
  docs: 'https://github.com/codespell-project/codespell#usage',
  languages: ['any'],
  commands: { codespell: { catches: [], exitCode: 65 } },
  flags: `-L= --ignore-words-list= -I= --ignore-words= -S= --skip= -x= --exclude-file= -q= --quiet-level= -f
    --check-filenames -H --check-hidden --builtin= --config= --toml= --count`,
  settings: /^\.codespellrc$/,
  whyNoCheck: (argv) => byFlags({ fixes: '--write-changes -w' })(splitShortFlags(argv)),
};
