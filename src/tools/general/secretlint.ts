import type { Tool } from '../tool.js';

export const secretlint: Tool = {
  name: 'Secretlint',
  docs: 'https://github.com/secretlint/secretlint#usage',
  languages: ['any'],
  commands: { secretlint: { catches: ['secret'] } },
  flags: '--secretlintrc= --secretlintignore= --format= --maskSecrets --no-color',
  settings: /^\.secretlintrc(\.\w+)?$/,
  ignoreFiles: ['.secretlintignore'],
  suppressions: { line: /secretlint-disable-(next-)?line/ },
};
