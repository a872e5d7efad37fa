import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const pytest: Tool = {
  name: 'pytest',
  docs: 'https://docs.pytest.org/en/stable/reference/reference.html#command-line-flags',
  languages: ['python'],
  commands: { pytest: { catches: ['test'], aliases: ['py.test'] }, 'pytest --cov': { catches: ['test', 'coverage'] } },
  flags: `-k= -m= -x --exitfirst --maxfail= -s --capture= --runxfail --ff --lf --last-failed --cache-clear --durations* -v --verbose -q
    --quiet -r= -l --showlocals --no-header --no-summary --disable-warnings --disable-pytest-warnings --tb=
    --show-capture= --full-trace --color= --junitxml= --junit-prefix= -W= --pythonwarnings= --strict* -c= --rootdir= --pyargs
    --ignore= --ignore-glob= --deselect= --import-mode= --doctest-* --basetemp= -p= -o= --override-ini=
    --assert= --log-* --cov* --no-cov --no-cov-on-fail -n= --numprocesses= --maxprocesses= --dist= --timeout=
    --reruns= --reruns-delay= --asyncio-mode= --benchmark-skip --benchmark-disable --hypothesis-* --randomly-*
    --splits= --group= --ds= --html=`,
  mayCatch: { type: /pytest-mypy|--mypy/ },
  coverageFloor: /fail[-_]under/,
  settings: /^(\.?pytest\.(ini|toml)|conftest\.py|\.coveragerc)$/,
  sharedSettings: ['pyproject.toml', 'setup.cfg', 'tox.ini'],
  suppressions: { line: /#\s*pragma:?\s*no\s*cover/i },
  configuredBy: (settings) => settings.toml('pyproject.toml', 'tool.pytest') && 'tool.pytest',
  testFiles: ['**/{test_*,*_test}.py'],
  showAll: (_argv, settings) => (/(?<![\w-])-[a-z]*x|--(exitfirst|maxfail)/.test(settings) ? ['--maxfail=0'] : []),
  whyNoCheck: byFlags({
    disables: '--collect-only --co --setup-only --setup-plan --fixtures --markers',
    fixes: '--snapshot-update',
  }),
  output: async () => (await import('./output.js')).output,
  ask: async () => (await import('./ask.js')).questions,
  argumentsVariable: 'PYTEST_ADDOPTS',
};
