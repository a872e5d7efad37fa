import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const flake8: Tool = {
  name: 'Flake8',
  docs: 'https://flake8.pycqa.org/en/latest/user/options.html',
  languages: ['python'],
  commands: { flake8: { catches: ['syntax', 'lint'] } },
  flags: `-v --verbose -q --quiet --color= --count --exclude= --filename= --format= --ignore= --select= --extend-*
    --per-file-ignores= --max-* --disable-noqa --show-source --statistics --enable-extensions= -j= --jobs=
    --output-file= --tee --config= --append-config= --isolated --builtins= --doctests --benchmark`,
  failsWith: { lint: 'F401' },
  mayCatch: { secret: /bandit/ },
  settings: /^\.flake8$/,
  sharedSettings: ['setup.cfg', 'tox.ini'],
  suppressions: {
    file: /^[ \t]*#\s*flake8[:=]\s*noqa\s*$/im,
    line: /#\s*noqa\b(:\s*(?<rules>[A-Z]+\d+([, ]+[A-Z]+\d+)*))?/i,
  },
  whyNoCheck: byFlags({ exitsZero: '--exit-zero' }),
};
