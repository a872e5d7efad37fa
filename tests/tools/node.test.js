import assert from 'node:assert/strict';
import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { toolBox } from '../support/real-tools.js';
import {
  assertAlone,
  assertHooksAreRead,
  assertRead,
  hooks,
  JS,
  NEVER_RAN,
  suite,
  trialsOf,
} from '../support/tool-output.js';

for (const [reporter, format] of [
  ['spec', 'text'],
  ['tap', 'text'],
  ['tap', 'tap'],
  ['junit', 'junit'],
]) {
  test(`node:test's ${reporter} reporter as ${format}`, (t) => {
    const imports = "import fs from 'node:fs'; import { before, beforeEach, describe, it } from 'node:test';";
    const source = `${suite(imports, 'before')}it('someday', { todo: true }, fails('adds'));`;
    const command = `node --test --test-reporter=${reporter}`;
    const [adds, setUp] = trialsOf(t, { 'a.test.mjs': source }, command, { format });
    assertAlone(adds, 'adds', format === 'junit' ? undefined : 'a.test.mjs');
    assertVerdicts(adds, { proven: ['sum'], 'wrong-red': ['stays'], skipped: ['someday'] });
    const { baseline } = assertVerdicts(setUp, { ...NEVER_RAN, uncaught: [...NEVER_RAN.uncaught, 'each'] });
    assert.equal(baseline.skipOf('someday', false).verdict, 'skipped');
    assert.equal(baseline.ambiguity('valid').length, 2);
  });
}

test("the shell's and Node's own syntax checks", (t) => {
  const run = toolBox(t, {});
  assertRead(run('sh -n b.sh', { 'b.sh': 'if (\n' }), { 'parse error': 'b.sh' });
  assertRead(run('node --check b.js', JS), { 'parse error': 'b.js' });
});

test("node:test's hooks are told from its tests", (t) => {
  const run = toolBox(t, { 'a.test.mjs': hooks("import { beforeEach, describe, it } from 'node:test';") });
  assertHooksAreRead(run, 'node --test --test-reporter=spec');
});

test('a test is told from one of the same name by its file', (t) => {
  const source = (body) => `import test from 'node:test'; test('adds', () => { ${body} });`;
  const run = toolBox(t, { 'a.test.mjs': source(''), 'b.test.mjs': source('throw new Error()') });
  for (const [reporter, format] of [
    ['spec', 'text'],
    ['tap', 'text'],
    ['tap', 'tap'],
  ]) {
    const outputs = { format, ...run(`node --test --test-reporter=${reporter}`) };
    assertVerdicts(outputs, { proven: ['b.test.mjs > adds'], 'wrong-red': ['a.test.mjs > adds'] });
  }
});
