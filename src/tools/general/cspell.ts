import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const cspell: Tool = {
  name: 'CSpell',
  docs: 'https://cspell.org/docs/getting-started',
  languages: ['any'],
  commands: { cspell: { catches: [] } },
  flags: `-c= --config= -e= --exclude= --gitignore --dot --cache --no-progress --no-summary --no-must-find-files
    --quiet --show-context --show-suggestions -u --unique --color --no-color`,
  settings: /^\.?cspell(\.config)?\.\w+$/,
  whyNoCheck: byFlags({ exitsZero: '--no-exit-code' }),
};
