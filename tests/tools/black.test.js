import test from 'node:test';
import { toolBox } from '../support/real-tools.js';
import { assertRead, PYTHON } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('black', needs('black'), (t) => {
  assertRead(toolBox(t, {})('black --check -W 1 .', PYTHON), { black: 'a.py', 'parse error': 'b.py' });
});
