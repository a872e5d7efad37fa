import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { HAS_PROC, inspect, isIdentity, isRunning, ownAncestors, self } from '../../dist/lib/process/identity.js';
import { lockHolder, takeLock } from '../../dist/lib/workspace/in-place/lock.js';
import { sandbox } from '../support/sandbox.js';

test('a process is gone only when the system says so', { skip: !HAS_PROC && 'needs /proc' }, (t) => {
  assert.equal(inspect(spawnSync('true').pid), undefined);
  assert.equal(ownAncestors()[0], process.ppid);
  const own = self();
  let code = 'EMFILE';
  t.mock.method(fs, 'readFileSync', () => {
    throw Object.assign(new Error(code), { code });
  });
  assert.throws(() => isRunning(own), /EMFILE/);
  code = 'EACCES';
  assert.equal(isRunning(own), undefined);
});

test('a lock that names no process is damaged, and holds nothing', (t) => {
  const box = sandbox(t, {}, { git: false });
  assert.equal(isIdentity(self()), true);
  for (const text of ['null', '7', '[]', '{}', '{"pid":"self","started":"","host":""}', '{"pi']) {
    box.write({ 'lock/claim-x': text });
    assert.equal(lockHolder(box.dir), undefined, text);
    takeLock(box.dir, box.dir)();
  }
});
