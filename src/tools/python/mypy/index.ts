import type { Tool } from '../../tool.js';

export const mypy: Tool = {
  name: 'mypy',
  docs: 'https://mypy.readthedocs.io/en/stable/command_line.html',
  languages: ['python'],
  commands: { mypy: { catches: ['syntax', 'type'] } },
  failsWith: { type: 'assignment' },
  settings: /^\.?mypy\.ini$/,
  sharedSettings: ['pyproject.toml', 'setup.cfg'],
  suppressions: {
    file: /^# mypy: *(ignore[-_]errors(?! *= *[Ff]alse)|disable[-_]error[-_]code *= *"?(?<rules>[\w, -]+))/m,
    line: /#\s*type:\s*ignore\b(\[(?<rules>[^\]\n]*)\])?/,
  },
  configuredBy: (settings) => (settings.toml('pyproject.toml', 'tool.mypy')?.files ? 'tool.mypy' : undefined),
  // Through that file, dmypy would ask a daemon that watches the real tree.
  outside: { variables: ['MYPY_CACHE_DIR'], ties: () => (file) => /(^|\/)\.dmypy\.json$/.test(file) },
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
};
