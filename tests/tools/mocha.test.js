import assert from 'node:assert/strict';
import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import { assertAlone, COMMON_JS, NEVER_RAN, skippedOf, suite, trialsOf } from '../support/tool-output.js';

test('mocha', installed('mocha'), (t) => {
  const [adds, setUp] = trialsOf(t, { 'test/a.js': suite(COMMON_JS, 'before') }, 'mocha');
  assertAlone(adds, 'adds', 'a.js');
  assertVerdicts(setUp, NEVER_RAN);
});

test("mocha's pending tests are skipped", installed('mocha'), (t) => {
  const source = "describe.skip('off', () => it('inner', () => {})); it('stays', () => {});";
  assert.deepEqual(skippedOf(toolBox(t, { 'test/a.js': source })('mocha'), ['inner', 'stays']), ['inner']);
});
