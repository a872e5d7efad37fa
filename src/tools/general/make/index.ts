import type { Tool } from '../../tool.js';

export const make: Tool = {
  name: 'make',
  docs: 'https://www.gnu.org/software/make/manual/html_node/Error-Messages.html',
  languages: ['any'],
  commands: {},
  output: async () => (await import('./output.js')).output,
  formats: { make: { sign: /^\S*make(\[\d+\])?: \*\*\* \[/m, load: async () => (await import('./format.js')).format } },
};
