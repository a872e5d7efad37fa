import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import {
  assertAlone,
  assertHooksAreRead,
  COMMON_JS,
  hooks,
  NEVER_RAN,
  suite,
  trialsOf,
} from '../support/tool-output.js';

test('jest', installed('jest'), (t) => {
  const files = { 'package.json': '{"jest":{"transform":{}}}', 'a.test.js': suite(COMMON_JS, 'beforeAll') };
  const [adds, setUp] = trialsOf(t, files, 'jest --no-watchman');
  assertAlone(adds, 'adds', 'a.test.js');
  assertVerdicts(setUp, NEVER_RAN);
  // With several files it marks no test.
  const unmarked = { red: adds.red.replace(/^ +[✓✕].*\n/gm, '') };
  assertAlone(unmarked, 'sum › adds', 'a.test.js', 'adds');
});

test("jest's hooks are told from its tests, also with its reporter for GitHub", installed('jest'), (t) => {
  const jest = { transform: {}, reporters: ['default', 'github-actions'] };
  assertHooksAreRead(
    toolBox(t, { 'package.json': JSON.stringify({ jest }), 'a.test.js': hooks('') }),
    'jest --no-watchman',
  );
});
