import assert from 'node:assert/strict';
import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { toolBox } from '../support/real-tools.js';
import { assertAlone, assertSameInEachMode, skippedOf, trialsOf } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

const PYTEST = `import pytest, warnings
fault = open('fault').read()
@pytest.mark.parametrize('n', [1, 2])
def test_adds(n):
    print('FAIL test_stays')
    assert fault != 'adds'
def test_stays(): warnings.warn('old')
@pytest.mark.xfail
def test_someday(): assert fault != 'adds'
@pytest.fixture
def ready(): assert fault != 'set-up'
def test_hooked(ready): pass
class TestAuth:
    def test_valid(self): pass
class TestOther:
    def test_valid(self): assert fault != 'set-up'
`;

for (const [flags, format = 'text'] of [
  ['-q'],
  ['-v'],
  ['-rs'],
  ['--junitxml=r.xml >log; s=$?; cat r.xml; exit $s', 'junit'],
]) {
  test(`pytest ${flags.split(' ')[0]}`, needs('pytest', 'pytest --version'), (t) => {
    const [adds, setUp] = trialsOf(t, { 'test_a.py': PYTEST }, `pytest ${flags}`, { format });
    const hasIds = ['-q', '-v'].includes(flags);
    if (hasIds) assertAlone(adds, 'test_a.py::test_adds', 'test_a.py');
    assertAlone(adds, 'test_adds', undefined, hasIds ? 'test_a.py::test_adds' : 'test_adds');
    assertVerdicts(adds, { uncaught: ['test_stays', 'test_a.py::test_stays', 'test_someday'] });
    assertVerdicts(setUp, { proven: ['TestOther.test_valid'], uncaught: ['test_hooked', 'TestAuth.test_valid'] });
  });
}

test('pytest reads alike in CI, where its summary repeats each message', needs('pytest', 'pytest --version'), (t) => {
  const source = "def test_adds(): raise ValueError('no\\nFAIL lint')\n";
  assertSameInEachMode(toolBox(t, { 'test_a.py': source }), 'pytest -q', {}, ['test_adds', 'lint']);
});

test("pytest's skips are read, of one test or of a module", needs('pytest', 'pytest --version'), (t) => {
  const run = toolBox(t, {
    'test_a.py': 'import pytest\ndef test_stays(): pass\n@pytest.mark.skip\ndef test_one(): pass\n',
    'test_b.py': 'import pytest\npytestmark = pytest.mark.skip\ndef test_marked(): pass\n',
    'test_c.py': 'import pytest\npytest.importorskip("absent")\ndef test_unimported(): pass\n',
  });
  const skipped = ['test_one', 'test_marked', 'test_unimported'];
  const outputs = run('pytest -rs --junitxml=r.xml');
  assert.deepEqual(skippedOf(outputs, ['test_stays', ...skipped]), skipped);
  const namesake = { 'test_d.py': 'def test_marked(): assert False\n' };
  const { baseline } = assertVerdicts(
    { green: outputs.red, ...run('pytest -rfs', namesake) },
    { proven: ['test_marked'] },
  );
  assert.equal(baseline.skipOf('test_marked', false), undefined);
  assert.deepEqual(skippedOf({ ...run('cat r.xml'), format: 'junit' }, ['test_stays', ...skipped]), skipped);
});
