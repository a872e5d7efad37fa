import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const markdownlint: Tool = {
  name: 'markdownlint',
  docs: 'https://github.com/DavidAnson/markdownlint#configuration',
  languages: ['markdown'],
  commands: { markdownlint: { catches: ['lint'], aliases: ['markdownlint-cli2'] } },
  flags: `-c= --config= -i= --ignore= -p= --ignore-path= -d --dot --disable --enable -r= --rules= -o= --output= -q
    --quiet`,
  failsWith: { lint: 'MD018' },
  settings: /^\.markdownlint(rc|(-cli2)?\.\w+)$/,
  ignoreFiles: ['.markdownlintignore'],
  suppressions: {
    file: /<!--\s*markdownlint-disable(-file)?(?<rules>(\s[\w -]*?)?)\s*-->/,
    end: /<!--\s*markdownlint-(enable|restore)(?<rules>(\s[\w -]*?)?)\s*-->/,
    line: /<!--\s*markdownlint-disable-(next-)?line(?<rules>[\w -]*?)\s*-->/,
  },
  whyNoCheck: byFlags({ fixes: '--fix' }),
  output: async () => ({ ownFinding: ({ check }) => (/^MD\d{3}$/.test(check) ? { tool: 'markdownlint' } : undefined) }),
};
