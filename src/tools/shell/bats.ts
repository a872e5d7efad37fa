import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const bats: Tool = {
  name: 'Bats',
  docs: 'https://bats-core.readthedocs.io/en/stable/usage.html',
  languages: ['shell'],
  commands: { bats: { catches: ['test'] } },
  flags: `-r --recursive -t --tap -p --pretty -F= --formatter= --report-formatter= -o= --output= -j= --jobs= -T
    --timing -f= --filter= --filter-tags= --print-output-on-failure --verbose-run`,
  whyNoCheck: byFlags({ disables: '--count -c' }),
};
