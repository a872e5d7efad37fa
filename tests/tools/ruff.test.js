import test from 'node:test';
import { toolBox } from '../support/real-tools.js';
import { assertRead, assertSameInEachMode, PYTHON } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('ruff, as a linter and as a formatter', needs('ruff'), (t) => {
  const run = toolBox(t, {});
  for (const style of ['full', 'concise', 'github']) {
    const outputs = run(`ruff check --select F,E501 --output-format ${style} .`, PYTHON);
    assertRead(outputs, { F401: 'a.py', 'parse error': 'b.py' }, ['E501', 'os']);
  }
  assertRead(run('ruff format --check .'), { 'ruff format': 'a.py', 'parse error': 'b.py' });
  assertRead(run('ruff format --diff a.py'), { 'python format': 'a.py' });
});

test('ruff reads alike on GitHub and under a coding agent', needs('ruff'), (t) => {
  assertSameInEachMode(toolBox(t, {}), 'ruff check --select F .', PYTHON, ['F401', 'parse error']);
});
