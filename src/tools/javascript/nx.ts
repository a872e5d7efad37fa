import { PACKAGE } from '../../output/prefixes.js';
import type { Tool } from '../tool.js';

export const nx: Tool = {
  name: 'nx',
  docs: 'https://nx.dev/docs/features/run-tasks',
  languages: ['any'],
  commands: {},
  output: async () => ({
    tasks: {
      announcement: { line: new RegExp(`^> nx run (${PACKAGE}):`), prefix: ([, project]) => `${project}:` },
      banner: new RegExp(`^> nx run (${PACKAGE}):`),
    },
    wrapperLines: [/^\s*NX\s|^(?:Failed tasks:|- \S+:\S+)$/],
  }),
};
