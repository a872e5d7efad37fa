import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const bun: Tool = {
  name: 'Bun',
  docs: 'https://bun.sh/docs/cli/test',
  languages: ['javascript'],
  commands: { 'bun test': { catches: ['test'] } },
  flags: `-t= --test-name-pattern= --timeout= --bail --coverage* --preload= --reporter= --reporter-outfile=
    --randomize --jsx-*`,
  coverageFloor: /coverageThreshold/,
  settings: /^bunfig\.toml$/,
  whyNoCheck: byFlags({ fixes: '--update-snapshots -u' }),
};
