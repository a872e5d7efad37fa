import { flagIn } from '../flags.js';
import type { Tool } from '../tool.js';

export const gitDiff: Tool = {
  name: 'git diff',
  docs: 'https://git-scm.com/docs/git-diff',
  languages: ['any'],
  commands: { 'git diff': { catches: ['drift'] } },
  commandOf: (argv) => (argv.includes('diff') && flagIn(argv, '--exit-code --quiet') ? 'git diff' : undefined),
};
