import { flagIn } from '../flags.js';
import type { Tool } from '../tool.js';

export const gitDiff: Tool = {
  name: 'git diff',
  docs: 'https://git-scm.com/docs/git-diff',
  languages: ['any'],
  commands: { 'git diff': { catches: ['drift'] } },
  flags: `--exit-code --quiet -C= --no-pager --name-only --name-status --stat --color --no-color --no-ext-diff
    --cached --staged -p --patch -U* -w --ignore-space-at-eol --ignore-submodules --ignore-all-space --ignore-blank-lines
    --ignore-cr-at-eol`,
  commandOf: (argv) => (argv.includes('diff') && flagIn(argv, '--exit-code --quiet') ? 'git diff' : undefined),
};
