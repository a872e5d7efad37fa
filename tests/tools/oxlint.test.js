import test from 'node:test';
import { installed, toolBox } from '../support/real-tools.js';
import { assertRead, assertSameInEachMode, JS } from '../support/tool-output.js';

test('oxlint, in each of its styles', installed('oxlint'), (t) => {
  const run = toolBox(t, {});
  for (const style of ['default', 'unix', 'stylish', 'github']) {
    const outputs = run(`oxlint -D no-var -W no-debugger -f ${style}`, JS);
    assertRead(outputs, { 'no-var': 'a.js', 'eslint(no-var)': 'a.js' }, ['no-debugger', 'no-eval']);
  }
  assertRead(run('oxlint b.js'), { 'parse error': 'b.js' });
  const { red: green } = run('oxlint c.js', { 'c.js': 'export const c = 1;\n' });
  assertRead({ green, ...run('oxlint --deny-warnings c.js', { 'c.js': 'debugger;\n' }) }, { 'no-debugger': 'c.js' });
});

test('oxlint reads alike on GitHub and under a coding agent', installed('oxlint'), (t) => {
  const run = toolBox(t, {});
  const labels = ['no-var', 'eslint(no-var)', 'no-debugger', 'parse error'];
  assertSameInEachMode(run, 'oxlint -D no-var -W no-debugger', JS, labels);
  assertSameInEachMode(run, 'oxlint -D no-var a.js', {}, labels);
  assertSameInEachMode(run, 'oxlint --max-warnings 0 c.js', { 'c.js': 'debugger;\n' }, labels);
});
