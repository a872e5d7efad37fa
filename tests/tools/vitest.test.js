import assert from 'node:assert/strict';
import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import {
  assertAlone,
  assertHooksAreRead,
  hooks,
  NEVER_RAN,
  skippedOf,
  suite,
  trialsOf,
} from '../support/tool-output.js';

const VITEST = suite(
  "import fs from 'node:fs'; import { beforeAll, beforeEach, describe, it } from 'vitest';",
  'beforeAll',
);

test('vitest as text', installed('vitest'), (t) => {
  const [adds, setUp] = trialsOf(t, { 'a.test.mjs': VITEST }, 'vitest run');
  assertAlone(adds, 'sum > adds', 'a.test.mjs');
  assertVerdicts(adds, { proven: ['adds'], 'wrong-red': ['stays'] });
  assertVerdicts(setUp, NEVER_RAN);
});

test('vitest as JUnit', installed('vitest'), (t) => {
  const outputs = toolBox(t, { 'a.test.mjs': VITEST })('vitest run --reporter=junit', { fault: 'adds' });
  assertAlone({ ...outputs, format: 'junit' }, 'sum > adds', 'a.test.mjs');
  assertVerdicts({ ...outputs, format: 'junit' }, { 'wrong-red': ['sum > stays'] });
});

test("vitest's hooks are told from its tests, and a skipped file's tests are skipped", installed('vitest'), (t) => {
  const imports = "import { beforeEach, describe, it } from 'vitest';";
  const skipped = `${imports} describe.skip('off', () => { it('inner', () => {}); });`;
  assertHooksAreRead(toolBox(t, { 'a.test.mjs': hooks(imports) }), 'vitest run');
  const outputs = toolBox(t, { 'b.test.mjs': skipped })('vitest run');
  assert.deepEqual(skippedOf(outputs, ['inner', 'off > inner', 'other']), ['inner', 'off > inner']);
});
