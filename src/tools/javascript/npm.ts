import { PACKAGE, TASK } from '../../output/prefixes.js';
import type { Tool } from '../tool.js';

export const npm: Tool = {
  name: 'npm',
  docs: 'https://docs.npmjs.com/cli/commands/npm-run',
  languages: ['any'],
  commands: {},
  output: async () => ({
    // pnpm prints the same banner, with the package's folder at its end.
    tasks: { banner: new RegExp(String.raw`^> (${PACKAGE})@\S* ${TASK}(?: (/.*))?$`) },
    // The last is npm-run-all's.
    wrapperLines: [/^npm (?:error|ERR!|warn|notice)|^> /, /^ERROR: "\S+" exited with/],
  }),
};
