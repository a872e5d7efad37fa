import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const ava: Tool = {
  name: 'AVA',
  docs: 'https://github.com/avajs/ava/blob/main/docs/05-command-line.md',
  languages: ['javascript'],
  commands: { ava: { catches: ['test'] } },
  mayCatch: { type: /ts-node/ },
  settings: /^ava\.config\.[cm]?js$/,
  sharedSettings: ['package.json'],
  watchFlags: '-w',
  whyNoCheck: byFlags({ fixes: '--update-snapshots -u' }),
};
