import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const bats: Tool = {
  name: 'Bats',
  docs: 'https://bats-core.readthedocs.io/en/stable/usage.html',
  languages: ['shell'],
  commands: { bats: { catches: ['test'] } },
  whyNoCheck: byFlags({ disables: '--count -c' }),
};
