import type { Tool } from '../../tool.js';

export const mypy: Tool = {
  name: 'mypy',
  docs: 'https://mypy.readthedocs.io/en/stable/command_line.html',
  languages: ['python'],
  commands: { mypy: { catches: ['syntax', 'type'] } },
  flags: `-m= --module= -p= --package= --exclude= --config-file= --python-version= --python-executable= --platform=
    --strict* --disallow-* --allow-* --warn-* --no-warn-* --check-untyped-defs --no-implicit-*
    --no-strict-optional --ignore-missing-imports --follow-imports= --namespace-packages
    --explicit-package-bases --scripts-are-modules --no-site-packages --enable-error-code=
    --disable-error-code= --show-* --hide-* --pretty --color-output --no-color-output --no-error-summary
    --no-incremental --cache-dir= --sqlite-cache --install-types --non-interactive --junit-xml= --html-report=
    --txt-report= --cobertura-xml-report= -v --verbose --cache-fine-grained`,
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
