import { byFlags, exitsZeroUnless, splitShortFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const prettier: Tool = {
  name: 'Prettier',
  docs: 'https://prettier.io/docs/cli',
  languages: ['javascript', 'json', 'yaml', 'markdown'],
  commands: { prettier: { catches: ['syntax', 'format'] } },
  flags: `-c --check -l --list-different --debug-check --config= --no-config --no-editorconfig --ignore-path=
    --plugin= --parser= -u --ignore-unknown --cache --cache-* --no-color --no-error-on-unmatched-pattern
    --log-level= --experimental-cli --end-of-line= --print-width= --prose-wrap= --no-semi --single-quote
    --tab-width= --trailing-comma= --use-tabs`,
  failsWith: { format: 'prettier' },
  settings: /^(\.prettierrc(\.\w+)?|prettier\.config\.[cm]?[jt]s)$/,
  sharedSettings: ['package.json', '.editorconfig'],
  ignoreFiles: ['.gitignore', '.prettierignore'],
  suppressions: { line: /(\/\/|\/\*|#|<!--)\s*prettier-ignore(?!-end)/ },
  formatsInput: (file) => ['prettier', '--stdin-filepath', file],
  whyNoCheck(written, command) {
    const argv = splitShortFlags(written);
    return (
      byFlags({ rewrites: '--write -w' })(argv) ??
      exitsZeroUnless('--check -c --list-different -l --debug-check')(argv, command)
    );
  },
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
};
