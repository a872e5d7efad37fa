import { finding, PARSE_ERROR, placeAt } from '../../output/diagnostic.js';
import { oneLine } from '../../output/line-reader.js';
import { byFlags, flagIn } from '../flags.js';
import type { Tool } from '../tool.js';

export const black: Tool = {
  name: 'Black',
  docs: 'https://black.readthedocs.io/en/stable/usage_and_configuration/the_basics.html',
  languages: ['python'],
  commands: { black: { catches: ['syntax', 'format'] } },
  flags: `--check --diff -l= --line-length= -t= --target-version= -S --skip-string-normalization -C
    --skip-magic-trailing-comma --preview --color --no-color --fast --safe --required-version= --include=
    --exclude= --extend-exclude= --force-exclude= -W= --workers= -q --quiet -v --verbose --config=`,
  sharedSettings: ['pyproject.toml'],
  ignoreFiles: ['.gitignore'],
  suppressions: { file: /^#\s*fmt: *off/m, end: /#\s*fmt: *on/, line: /#\s*fmt: *skip/ },
  whyNoCheck: (argv, command) =>
    flagIn(argv, '--check')
      ? undefined
      : (byFlags({ exitsZero: '--diff' })(argv) ?? { how: 'rewrites', flag: command }),
  output: async () => ({
    shapes: [
      oneLine(/^would reformat (.+)$/, ([line, file]) => finding('black', 'black', 'failed', line, placeAt(file))),
      oneLine(/^error: cannot format (.+?): Cannot parse.*/, ([line, file]) =>
        finding('black', PARSE_ERROR, 'failed', line, placeAt(file)),
      ),
    ],
  }),
  actions: {
    'psf/black': {
      inputs: 'options src version use_pyproject jupyter summary',
      command: ({ options = '--check --diff', src = '.' }) => `black ${options} ${src}`,
    },
  },
};
