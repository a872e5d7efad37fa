import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const stylelint: Tool = {
  name: 'Stylelint',
  docs: 'https://stylelint.io/user-guide/cli',
  languages: [],
  commands: { stylelint: { catches: [], exitCode: 2 } },
  flags: `-c= --config= --custom-syntax= -i= --ignore-path= --ignore-pattern= -f= --formatter= -o= --output-file= -q
    --quiet --cache --cache-* --color --no-color --max-warnings= --allow-empty-input --report-*`,
  settings: /^(\.stylelintrc(\.\w+)?|stylelint\.config\.[cm]?js)$/,
  ignoreFiles: ['.stylelintignore'],
  whyNoCheck: byFlags({ fixes: '--fix' }),
};
