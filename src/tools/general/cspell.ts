import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const cspell: Tool = {
  name: 'CSpell',
  docs: 'https://cspell.org/docs/getting-started',
  languages: ['any'],
  commands: { cspell: { catches: [] } },
  settings: /^\.?cspell(\.config)?\.\w+$/,
  whyNoCheck: byFlags({ exitsZero: '--no-exit-code' }),
};
