import { byFlags, flagIn, rewritesUnless } from '../../flags.js';
import type { Action, Tool } from '../../tool.js';

const action: Action = {
  inputs: 'args src version version-file checksum github-token',
  command: ({ args = 'check', src = '.' }) => `ruff ${args} ${src}`,
};

export const ruff: Tool = {
  name: 'Ruff',
  docs: 'https://docs.astral.sh/ruff/configuration/',
  languages: ['python'],
  commands: {
    'ruff check': { catches: ['syntax', 'lint'], aliases: ['ruff'] },
    'ruff format': { catches: ['syntax', 'format'] },
  },
  flags: `--check --diff --no-fix --fix --exit-non-zero-on-fix --unsafe-fixes --show-fixes --show-source
    --ignore-noqa --output-format= -o= --output-file= --target-version= --preview --statistics --select=
    --ignore= --extend-* --per-file-ignores= --exclude= --force-exclude --respect-gitignore --line-length= -n
    --no-cache --cache-dir= -v --verbose -q --quiet -s --silent --config= --isolated --color=`,
  failsWith: { lint: 'F401' },
  mayCatch: { secret: /bandit|["'](S|S1|S10\d?|ALL)["']/ },
  settings: /^\.?ruff\.toml$/,
  sharedSettings: ['pyproject.toml'],
  ignoreFiles: ['.gitignore', '.ignore'],
  suppressions: {
    file: /^[ \t]*#\s*(ruff|flake8)\s*:\s*noqa\b(:\s*(?<rules>[A-Z]+\d+([, ]+[A-Z]+\d+)*))?/im,
    line: /#\s*noqa\b(:\s*(?<rules>[A-Z]+\d+([, ]+[A-Z]+\d+)*))?/i,
  },
  whyNoCheck(argv, command) {
    // It then mends the files and fails all the same.
    if (flagIn(argv, '--exit-non-zero-on-format')) return { how: 'rewrites', flag: command, partly: true };
    if (command === 'ruff format') return rewritesUnless('--check --diff')(argv, command);
    return byFlags({
      rewrites: '--add-noqa --fix-only',
      disables: '--show-files --show-settings',
      exitsZero: '--exit-zero -e',
      fixes: flagIn(argv, '--exit-non-zero-on-fix --diff') ? '' : '--fix',
    })(argv);
  },
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
  actions: { 'astral-sh/ruff-action': action, 'chartboost/ruff-action': action },
};
