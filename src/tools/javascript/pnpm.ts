import { TASK } from '../../output/prefixes.js';
import type { Tool } from '../tool.js';

export const pnpm: Tool = {
  name: 'pnpm',
  docs: 'https://pnpm.io/cli/run',
  languages: ['any'],
  commands: {},
  output: async () => ({
    tasks: {
      // `packages/a lint: `
      prefix: new RegExp(String.raw`^(\.|(?:[\w.@-]+/)+[\w@-]+) ${TASK}:(?: |$)`),
      announcement: { line: new RegExp(String.raw`^(\S+) ${TASK}(?=\$ )`), prefix: ([start]) => `${start}:` },
    },
    wrapperLines: [
      /^\s*(?:ELIFECYCLE|ERR_PNPM_\w+|WARN|Summary:)\s|^Exit status \d/,
      /^(?:Failed|Done|\/.*:|\S+ \S+\$ .*)$/,
      /^\s*ERROR\s+\S+@\S* \S+: `/,
    ],
  }),
};
