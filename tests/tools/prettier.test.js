import test from 'node:test';
import { toolBox } from '../support/real-tools.js';
import { assertRead } from '../support/tool-output.js';

test('Prettier', (t) => {
  const run = toolBox(t, {});
  assertRead(run('prettier --check .', { 'a b.js': 'x  =  1' }), { prettier: 'a b.js' }, ['parse error']);
  assertRead(run('prettier --check .', { 'b.js': 'var (\n' }), { prettier: 'a b.js', 'parse error': 'b.js' });
});
