// Nothing is passed over in silence.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { findTableFiles } from '../../dist/lib/table/find.js';
import { row, watched } from '../support/gates.js';
import { PAUSE, paused } from '../support/processes.js';
import { CLI, sandbox } from '../support/sandbox.js';
import { needs } from '../support/tools.js';

test('a table under another ending is refused, and what is no table is not', async (t) => {
  const others = [
    'gate.yaml',
    'gate.yaml~',
    'gate.yaml.orig',
    '.gate.yaml.swp',
    'README.md',
    'x.patch',
    'old/more.jsonc',
  ];
  const box = sandbox(
    t,
    { ...Object.fromEntries(others.map((name) => [`mutations/${name}`, 'rows: []'])), 'mutations/helper.cjs': '' },
    { git: false },
  );
  assert.deepEqual(await findTableFiles(box.dir, []), ['mutations/gate.yaml']);
  for (const [name, text] of [
    ['more.jsonc', ''],
    ['more.yaml.txt', ''],
    ['more.cjs', 'module.exports = { rows: [] }'],
    ['more', 'rows:\n'],
  ]) {
    box.write({ [`mutations/${name}`]: text });
    await assert.rejects(findTableFiles(box.dir, []), ({ message }) =>
      message.startsWith(`mutations/${name} looks like a table`),
    );
    box.sh(`rm mutations/${name}`);
  }
});

test('a file outside a sparse checkout is skipped by name', async (t) => {
  const rows = [row('a', 'p/*/f'), row('a', 'p/b/f', { id: 'plain' })];
  const box = sandbox(t, {
    ...watched([], { rows, checks: { a: '! grep -q BROKEN p/*/f' } }),
    'p/a/f': '',
    'p/b/f': '',
  });
  box.sh('git sparse-checkout set mutations p/a');
  const { results } = await box.expect(['proven', 'skipped', 'skipped'], { exitCode: 0 });
  assert.equal(results[1].reason, 'p/b/f is outside the sparse checkout');
});

test('output that cannot be written is an error', needs('/dev/full', 'test -w /dev/full'), (t) => {
  const box = sandbox(t, watched(['a']));
  assert.match(box.sh(`${CLI} --json 2>&1 >/dev/full; echo $?`), /could not be written: ENOSPC.*\n2$/);
});

test('--report leaves a file of another kind alone, outside the project too', async (t) => {
  const box = sandbox(t, { ...watched(['a']), '../outside/notes.md': 'mine' });
  await box.cli(['--report', `${box.outside}/notes.md`], 2);
  assert.equal(box.read('../outside/notes.md'), 'mine');
});

test('a stopped in-place run names the ignored folders that may still hold the fault', async (t) => {
  const files = watched(['a'], { first: 'cp a.txt dist/', last: PAUSE });
  const box = sandbox(t, { ...files, '.gitignore': 'dist\nidle\n', 'dist/a.txt': '', 'idle/x': '' });
  await sleep(80);
  const { running } = await paused(box, ['--in-place']);
  running.kill('SIGTERM');
  assert.match((await running).all, /may still hold it: dist\. /);
  box.sh('rm ../outside/pid');
  await (await paused(box, ['--in-place'])).kill();
  assert.match((await box.cli(['recover'], 0, { writes: true })).all, /may still hold it: dist\. /);
});
