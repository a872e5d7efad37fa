import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const knip: Tool = {
  name: 'Knip',
  docs: 'https://knip.dev/reference/cli',
  languages: ['javascript'],
  commands: { knip: { catches: [], needsBuild: true } },
  settings: /^(\.?knip\.jsonc?|knip\.config\.[jt]s)$/,
  sharedSettings: ['package.json'],
  whyNoCheck: byFlags({ exitsZero: '--no-exit-code', fixes: '--fix' }),
};
