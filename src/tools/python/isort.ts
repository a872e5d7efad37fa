import { finding, placeAt } from '../../output/diagnostic.js';
import { oneLine } from '../../output/line-reader.js';
import { byFlags, flagIn } from '../flags.js';
import type { Tool } from '../tool.js';

export const isort: Tool = {
  name: 'isort',
  docs: 'https://pycqa.github.io/isort/docs/configuration/options.html',
  languages: ['python'],
  commands: { isort: { catches: [] } },
  flags: `-c --check --check-only --df --diff --color --profile= --settings-path= --settings-file= --sp= -s= --skip=
    --skip-glob= --filter-files -l= --line-length= --recursive -q --quiet -v --verbose`,
  settings: /^\.isort\.cfg$/,
  sharedSettings: ['pyproject.toml', 'setup.cfg', 'tox.ini'],
  whyNoCheck: (argv, command) =>
    flagIn(argv, '--check --check-only -c')
      ? undefined
      : (byFlags({ exitsZero: '--diff' })(argv) ?? { how: 'rewrites', flag: command }),
  output: async () => ({
    shapes: [
      oneLine(/^ERROR: (.+) Imports are incorrectly sorted.*/, ([line, file]) =>
        finding('isort', 'isort', 'failed', line, placeAt(file)),
      ),
    ],
  }),
};
