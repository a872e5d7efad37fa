import assert from 'node:assert/strict';
import test from 'node:test';
import { asked } from '../support/asking.js';
import { installed } from '../support/real-tools.js';
import { needs } from '../support/tools.js';

test('node:test says which tests ran, and which of them count', async (t) => {
  const node = await asked(t, 'node --test --test-reporter spec spec/*.mjs', {
    'spec/cart.mjs': `import { describe, it } from 'node:test';
describe('cart', () => {
  it('adds', () => {});
  it.skip('rounds', () => {});
  it('later', { todo: true }, () => { throw new Error('not yet'); });
});
describe.skip('tax', () => it('doubles', () => {}));
it('fails', () => { throw new Error('wrong'); });`,
    'spec/plain.mjs': '',
  });
  assert.deepEqual(await node.tests(), {
    ok: false,
    tests: [
      'spec/cart.mjs: cart > adds: passed',
      'spec/cart.mjs: cart > later: excused',
      'spec/cart.mjs: cart > rounds: skipped',
      'spec/cart.mjs: fails: failed',
      'spec/cart.mjs: tax: skipped',
      'spec/plain.mjs: spec/plain.mjs: passed',
    ],
  });
  assert.deepEqual(await node.whyMissed(['spec/cart.mjs', 'checks/tax.js']), {
    'checks/tax.js': 'node --test is given only "spec/*.mjs"',
  });
});

const SUITE = `describe('cart', () => {
  it('adds', () => {});
  it.skip('rounds', () => {});
});
`;
const floors = ({ overall }) =>
  Object.entries(overall).map(([name, { limits, exceptions }]) => [
    name,
    Object.values(limits).map(({ value }) => value),
    exceptions,
  ]);

test('Vitest says which tests ran, why others did not, and its floors', installed('vitest'), async (t) => {
  const files = {
    'vitest.config.mjs': `export default { test: {
  globals: true,
  exclude: ['slow'],
  coverage: { thresholds: { lines: 80, 'src/pay/**': { 100: true } }, exclude: ['src/old/**', 'dist/**'] },
} };`,
    'cart.test.js': `${SUITE}it.fails('later', () => { throw new Error('not yet'); });`,
    'slow/tax.test.js': SUITE,
    'checks/tax.js': SUITE,
  };
  const vitest = await asked(t, 'vitest run --reporter dot', files, { modules: null });
  assert.deepEqual(await vitest.tests(), {
    ok: true,
    tests: [
      'cart.test.js: cart > adds: passed',
      'cart.test.js: cart > rounds: skipped',
      'cart.test.js: later: excused',
    ],
  });
  assert.deepEqual(await vitest.whyMissed(['cart.test.js', 'slow/tax.test.js', 'checks/tax.js']), {
    'slow/tax.test.js': 'vitest.config.mjs:3 excludes "slow"',
    'checks/tax.js': 'Vitest takes only the tests that match "**/*.{test,spec}.?(c|m)[jt]s?(x)"',
  });
  // A provider of its own saves installing one.
  const provider = {
    'provider.mjs':
      'export default { getProvider: () => ({ initialize({ config }) { this.resolveOptions = () => config.coverage; } }) };',
  };
  const measured = await asked(
    t,
    'vitest run --coverage --coverage.provider=custom --coverage.customProviderModule=./provider.mjs',
    { ...files, ...provider },
    { modules: null },
  );
  assert.deepEqual(floors(await measured.rules(['src/old/a.js'])), [
    ['coverage', [80, 0, 0, 0], ['src/old/**']],
    ['coverage of src/pay/**', [100, 100, 100, 100], []],
  ]);
});

test('Jest says which tests ran, why others did not, and its floors', installed('jest'), async (t) => {
  const files = {
    'package.json': {
      jest: { transform: {}, testPathIgnorePatterns: ['/slow/'], coverageThreshold: { global: { branches: 70 } } },
    },
    'cart.test.js': SUITE,
    'slow/tax.test.js': SUITE,
  };
  const jest = await asked(t, 'jest', files, { modules: null });
  assert.deepEqual(await jest.tests(), {
    ok: true,
    tests: ['cart.test.js: cart > adds: passed', 'cart.test.js: cart > rounds: skipped'],
  });
  assert.deepEqual(await jest.whyMissed(['cart.test.js', 'slow/tax.test.js']), {
    'slow/tax.test.js': 'package.json:4 ignores "/slow/"',
  });
  const measured = await asked(t, 'jest --coverage', files, { modules: null });
  assert.deepEqual(floors(await measured.rules()), [['coverage', [0, 70, 0, 0], []]]);
});

test('the floors of c8 and nyc come from their flags and settings, and count only if they are checked', async (t) => {
  const floorsOf = async (command, files = {}) => floors(await (await asked(t, command, files)).rules());
  assert.deepEqual(await floorsOf('c8 --check-coverage --branches 60 mocha --lines 5'), [
    ['coverage', [90, 60, 0, 0], []],
  ]);
  assert.deepEqual(await floorsOf('c8 --lines 80 mocha'), []);
  assert.deepEqual(await floorsOf('c8 --100 mocha'), [['coverage', [100, 100, 100, 100], []]]);
  assert.deepEqual(await floorsOf('nyc mocha', { '.nycrc.yml': 'check-coverage: true\nlines: 75\n' }), [
    ['coverage', [75, 0, 0, 0], []],
  ]);
});

test('pytest says which tests ran, and why others did not', needs('pytest'), async (t) => {
  const pytest = await asked(t, 'pytest -k "not slow"', {
    'pytest.ini': '[pytest]\ntestpaths = tests\naddopts = --ignore tests/old\n',
    'tests/test_cart.py': `import pytest
class TestCart:
    def test_adds(self): pass
@pytest.mark.skip
def test_rounds(): pass
@pytest.mark.xfail
def test_later(): assert False
def test_slow(): pass
`,
    'tests/test_tax.py': 'import pytest\npytest.importorskip("no_such_module")\n',
  });
  assert.deepEqual(await pytest.tests(), {
    ok: true,
    tests: [
      'tests/test_cart.py: TestCart > test_adds: passed',
      'tests/test_cart.py: test_later: excused',
      'tests/test_cart.py: test_rounds: skipped',
      'tests/test_cart.py: test_slow: skipped',
      'tests/test_tax.py: : skipped',
    ],
  });
  assert.deepEqual(
    await pytest.whyMissed(['tests/test_cart.py', 'tests/old/test_a.py', 'tests/cart_checks.py', 'src/test_b.py']),
    {
      'tests/old/test_a.py': 'pytest.ini:3 has --ignore tests/old',
      'tests/cart_checks.py': 'pytest collects only files named "test_*.py" or "*_test.py"',
      'src/test_b.py': 'pytest.ini:2 looks for tests only in "tests"',
    },
  );
});

test(
  'pytest and Coverage.py give the floor that holds',
  needs('pytest-cov', 'pytest --help | grep -q cov-fail-under && command -v coverage'),
  async (t) => {
    const files = { '.coveragerc': '[report]\nfail_under = 85\nomit =\n  */old/*\n  src/made.py\n' };
    const floorsOf = async (command) =>
      floors(await (await asked(t, command, files)).rules(['src/old/a.py', 'src/made.py']));
    const omitted = ['*/old/*', 'src/made.py'];
    assert.deepEqual(await floorsOf('pytest'), []);
    assert.deepEqual(await floorsOf('pytest --cov'), [['coverage', [85], omitted]]);
    assert.deepEqual(await floorsOf('pytest --cov --cov-fail-under 60'), [['coverage', [60], omitted]]);
    assert.deepEqual(await floorsOf('coverage report'), [['coverage', [85], omitted]]);
  },
);
