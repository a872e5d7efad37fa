import assert from 'node:assert/strict';
import test from 'node:test';
import { row } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';
import { inWorkspace, sh, trial } from '../support/workspaces.js';

test('a failure in an old log in a kept folder does not prove a later row', async (t) => {
  const script = `#!/bin/sh
mkdir -p node_modules/.cache; log=node_modules/.cache/gate
grep -q BROKEN a.txt && echo 'FAIL lint' >>$log
cat $log 2>/dev/null
! grep -q BROKEN a.txt b.txt
`;
  const table = { gate: { run: './verify.sh', checks: false }, rows: [row('lint', ['a.txt', 'b.txt'])] };
  const box = sandbox(t, { 'a.txt': '', 'b.txt': '', 'verify.sh': script, '.gitignore': 'node_modules\n', table });
  await box.expect(['proven', 'wrong-red'], { args: ['-j', '1'] });
});

test("a log that was there comes back, a new one goes, and a build's files stay", async (t) => {
  const box = sandbox(t, {
    'a.txt': '',
    '.gitignore': 'out\nnode_modules\n',
    'out/history': 'old\n',
    'node_modules/dep/x': '',
  });
  const gate = `printf '12:00 \\033[31mFAIL\\033[0m lint\\n' | tee -a out/history node_modules/dep/last >out/new
    echo 'lint: 3' >out/run.log; echo 'log("FAIL lint")' >out/gate.js; echo lint >out/cache.json`;
  await inWorkspace(box, { keep: ['out'] }, async (copy) => {
    await trial(copy, gate, { files: ['a.txt'] });
    await copy.forget(() => ({ lines: ['FAIL lint'], labels: ['lint'] }));
    assert.equal(
      sh(copy, 'echo out/* node_modules/dep/*; cat out/history'),
      'out/cache.json out/gate.js out/history node_modules/dep/x\nold',
    );
  });
});
