import { byFlags, rewritesUnless } from '../flags.js';
import type { Tool } from '../tool.js';

export const deno: Tool = {
  name: 'Deno',
  docs: 'https://docs.deno.com/runtime/reference/cli/',
  languages: ['javascript'],
  commands: {
    'deno check': { catches: ['syntax', 'type'], languages: ['typescript'] },
    'deno lint': { catches: ['syntax', 'lint'] },
    'deno fmt': { catches: ['syntax', 'format'], languages: ['javascript', 'json', 'markdown'] },
    'deno test': { catches: ['test'] },
  },
  flags: `--check -A --allow-* -R -W -E -N --unstable* -c= --config= --import-map= --no-lock --frozen -q --quiet
    --ignore= --doc --parallel --coverage --clean --filter= --fail-fast --reporter= --junit-path= --trace-leaks`,
  settings: /^deno\.jsonc?$/,
  suppressions: {
    file: /^\/\/\s*deno-lint-ignore-file(?<rules>.*)/m,
    onlyAtTop: true,
    line: /\/\/\s*deno-lint-ignore(?!-)(?<rules>.*)/,
  },
  whyNoCheck: (argv, command) =>
    command === 'deno fmt'
      ? rewritesUnless('--check')(argv, command)
      : byFlags({ disables: '--no-run', fixes: '--fix' })(argv),
};
