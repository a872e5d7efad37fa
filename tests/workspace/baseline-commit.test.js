import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { appending, inWorkspace, sh, trial } from '../support/workspaces.js';

const FILES = { a: 'a\n', b: 'b\n', ignored: '', '.gitignore': 'ignored\n' };

test('a baseline gets the commit that a trial gets, but empty', async (t) => {
  for (const commit of [true, false]) {
    const box = sandbox(t, FILES, { commit });
    box.sh('git add -A');
    await inWorkspace(box, { jobs: 2 }, async (copy, { all }) => {
      const log = 'git log --format="%an %ae %at %cn %ct %P %B"';
      const baseline = await trial(copy, log);
      assert.equal(await trial(all[1], log, { files: ['a'] }), baseline);
      assert.equal(await trial(copy, log, { files: ['ignored'] }), baseline);
      assert.equal(await trial(copy, 'git rev-list --count HEAD; git status --porcelain'), commit ? '2' : '1');
      assert.equal(await trial(copy, 'git log -1 --format=%B', { message: 'wip\n\nbody' }), 'wip\n\nbody\n');
    });
  }
});

test('a copy tells whether the gate opened an edited file', async (t) => {
  const box = sandbox(t, { ...FILES, '../tmp/probe': 'x' });
  const probe = box.at('../tmp/probe');
  fs.utimesSync(probe, 1, new Date());
  fs.readFileSync(probe);
  if (fs.statSync(probe).atimeMs === 1000) return t.skip('this file system does not record access times');
  await inWorkspace(box, {}, async (copy) => {
    const edits = [appending(copy, 'a'), appending(copy, 'b'), { ...appending(copy, 'ignored'), after: null }];
    const opened = () => (sh(copy, 'cat a; test -e b'), edits.map((edit) => copy.wasOpened(edit.path)));
    const told = await trial(copy, opened, { edits });
    assert.deepEqual(told, [true, false, undefined]);
  });
});
