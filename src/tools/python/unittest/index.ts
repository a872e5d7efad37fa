import type { Tool } from '../../tool.js';

export const unittest: Tool = {
  name: 'unittest',
  docs: 'https://docs.python.org/3/library/unittest.html#command-line-interface',
  languages: ['python'],
  commands: { unittest: { catches: ['test'] } },
  output: async () => (await import('./output.js')).output,
};
