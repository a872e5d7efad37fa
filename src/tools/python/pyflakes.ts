import type { Tool } from '../tool.js';

export const pyflakes: Tool = {
  name: 'Pyflakes',
  docs: 'https://github.com/PyCQA/pyflakes',
  languages: ['python'],
  commands: { pyflakes: { catches: ['syntax', 'lint'] } },
};
