import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const ava: Tool = {
  name: 'AVA',
  docs: 'https://github.com/avajs/ava/blob/main/docs/05-command-line.md',
  languages: ['javascript'],
  commands: { ava: { catches: ['test'] } },
  flags: `--config= --color -c= --concurrency= --fail-fast -m= --match= --node-arguments= -s --serial -t --tap -T=
    --timeout= -v --verbose`,
  mayCatch: { type: /ts-node/ },
  settings: /^ava\.config\.[cm]?js$/,
  sharedSettings: ['package.json'],
  watchFlags: '-w',
  whyNoCheck: byFlags({ fixes: '--update-snapshots -u' }),
};
