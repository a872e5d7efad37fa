import assert from 'node:assert/strict';
import test from 'node:test';
import { installed, toolBox } from '../support/real-tools.js';
import { assertRead, assertSameInEachMode, JS } from '../support/tool-output.js';

test('Biome, plain and in colour', installed('@biomejs/biome'), (t) => {
  const run = toolBox(t, {});
  for (const command of ['check', 'ci']) {
    const outputs = run(`biome ${command} .`, { 'a.js': 'debugger;\nlet  u = 1;\n', 'b.js': JS['b.js'] });
    const failed = { 'lint/suspicious/noDebugger': 'a.js', noDebugger: 'a.js', format: 'a.js', 'parse error': 'b.js' };
    const { judged } = assertRead(outputs, failed, ['useConst', 'lint']);
    assert.deepEqual(judged('noDebugger').collateral, ['format', 'parse error']);
  }
  const unused = { 'c.js': 'const u = 1;\n' };
  assertRead(run('biome lint --error-on-warnings c.js', unused), { noUnusedVariables: 'c.js' });
  assertRead(run('biome lint c.js; false'), {}, ['noUnusedVariables']);
});

test('Biome reads alike on GitHub and under a coding agent', installed('@biomejs/biome'), (t) => {
  const run = toolBox(t, {});
  const labels = ['noDebugger', 'format', 'parse error', 'noUnusedVariables'];
  assertSameInEachMode(run, 'biome ci .', JS, labels);
  assertSameInEachMode(run, 'biome ci --error-on-warnings c.js', { 'c.js': 'const u = 1;\n' }, labels);
  assertRead(run('biome lint --reporter=github a.js'), { noDebugger: 'a.js' }, ['noUnusedVariables']);
});
