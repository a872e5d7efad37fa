import type { Tool } from '../../tool.js';

export const preCommit: Tool = {
  name: 'pre-commit',
  docs: 'https://pre-commit.com/#pre-commit-run',
  languages: ['any'],
  commands: { 'pre-commit run': { catches: [], aliases: ['prek run'] } },
  settings: /^\.pre-commit-config\.yaml$/,
  formats: { 'pre-commit': { sign: /\.{3}Failed$/m, load: async () => (await import('./format.js')).format } },
};
