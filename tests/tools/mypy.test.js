import test from 'node:test';
import { toolBox } from '../support/real-tools.js';
import { assertRead, assertSameInEachMode } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('mypy', needs('mypy'), (t) => {
  const outputs = toolBox(t, {})('mypy a.py', { 'a.py': 'x: int = "a"\ndef f():\n    y: int = 1\n' });
  assertRead(outputs, { assignment: 'a.py' }, ['annotation-unchecked']);
});

test('mypy --pretty, which wraps a message before its code', needs('mypy'), (t) => {
  const outputs = assertSameInEachMode(toolBox(t, {}), 'mypy --pretty a.py', { 'a.py': 'x: int = "a"\n' }, [
    'assignment',
  ]);
  assertRead(outputs, { assignment: 'a.py' });
});
