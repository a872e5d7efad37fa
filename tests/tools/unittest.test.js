import assert from 'node:assert/strict';
import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { toolBox } from '../support/real-tools.js';
import { assertAlone, skippedOf, trialsOf } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('unittest, and a file that Python cannot parse', needs('python3', 'python3 --version'), (t) => {
  const source = `import unittest
fault = open('fault').read()
class Sum(unittest.TestCase):
    def test_adds(self): 1 / (fault != 'adds')
    def test_stays(self): pass
class Hooked(unittest.TestCase):
    def setUp(self): assert fault != 'set-up'
    def test_hooked(self): pass
`;
  const [adds, setUp] = trialsOf(t, { 'test_a.py': source }, 'python3 -m unittest -v');
  assertAlone(adds, 'test_adds', 'test_a.py');
  assertVerdicts(setUp, { skipped: ['test_hooked'], 'wrong-red': ['test_stays'] });
  assertAlone(toolBox(t, {})('python3 b.py', { 'b.py': 'def (\n' }), 'parse error', 'b.py');
});

test('the tests of a module that skips itself are skipped', needs('python3', 'python3 --version'), (t) => {
  const source =
    'import unittest\nraise unittest.SkipTest("no")\nclass Sum(unittest.TestCase):\n  def test_adds(self): pass\n';
  const outputs = toolBox(t, { 'test_a.py': source })('python3 -m unittest -v');
  assert.deepEqual(skippedOf(outputs, ['Sum.test_adds', 'test_other']), ['Sum.test_adds']);
});
