import type { Tool } from '../tool.js';

export const yarn: Tool = {
  name: 'yarn',
  docs: 'https://yarnpkg.com/cli/run',
  languages: ['any'],
  commands: {},
  output: async () => ({
    // The last is Bun's.
    wrapperLines: [/^\$ |^error Command failed|^info Visit /, /^error: script "\S+" exited with/],
  }),
};
