import test from 'node:test';
import { toolBox } from '../support/real-tools.js';
import { assertRead } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('shfmt', needs('shfmt'), (t) => {
  const broken = { 'a.sh': 'cat <<END\nFAIL links\nEND\nif  true;then :;fi\n', 'b.sh': 'if (\n' };
  const run = toolBox(t, broken);
  assertRead(run('shfmt -d a.sh'), { shfmt: 'a.sh' }, ['links']);
  assertRead(run('shfmt -d b.sh'), { 'parse error': 'b.sh' });
});
