import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const stylelint: Tool = {
  name: 'Stylelint',
  docs: 'https://stylelint.io/user-guide/cli',
  languages: [],
  commands: { stylelint: { catches: [] } },
  settings: /^(\.stylelintrc(\.\w+)?|stylelint\.config\.[cm]?js)$/,
  ignoreFiles: ['.stylelintignore'],
  whyNoCheck: byFlags({ fixes: '--fix' }),
};
