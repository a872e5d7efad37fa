import assert from 'node:assert/strict';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { movePaths } from '../../dist/lib/workspace/source/paths-in-text.js';
import { watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

test('each spelling of a path in the repository is moved, and nothing else', (t) => {
  const box = sandbox(t, { 'data/dev.db': '', '../a repo 2/x': '', '../a repo.old/x': '' }, { git: false });
  box.sh('ln -s "$PWD" ../alias; ln -s "$PWD/data" ../db');
  const [root, to] = [box.dir, '/the copy'];
  const forms = ['#', '#/', '#/not/yet', '/bin:#/bin:#', 'a,#/x;#/y', '--x=#/a -I#/b "#/c"', '{"db":"#/x"}'];
  const urls = ['file:#/x', 'file://#/x', 'file://localhost#/x', 'sqlite:///#/x?mode=rw', 'jdbc:sqlite:#/x'];
  for (const name of [root, `${box.base}/alias`, `${box.base}/outside/../alias`]) {
    for (const form of [...forms, ...urls]) {
      assert.equal(movePaths(form.replaceAll('#', name), root, to), form.replaceAll('#', to));
    }
  }
  assert.equal(movePaths(`${box.base}/db/dev.db`, root, to), '/the copy/data/dev.db');
  assert.equal(movePaths(pathToFileURL(`${root}/x`).href, root, to), 'file:///the%20copy/x');
  const others = [
    `${root} 2/x`,
    `${root}.old/x`,
    `${root}/../outside`,
    `/other${root}`,
    `redis:/${root}`,
    `https://host${root}`,
  ];
  for (const text of [...others, box.base, '/', '//', '', '/%', `/${'x'.repeat(5000)}`])
    assert.equal(movePaths(text, root, to), text);
});

test("a gate that writes where a variable says writes to the copy's file", async (t) => {
  const first = 'cat a.txt >>"${DATABASE_URL#sqlite://}"; cat a.txt >>"$TOP/data/dev.db"';
  const box = sandbox(t, { ...watched(['a'], { first }), '.gitignore': 'data\n', 'data/dev.db': 'rows\n' });
  await box.expect(['proven'], { env: { DATABASE_URL: `sqlite://${box.at('data/dev.db')}`, TOP: box.dir } });
  assert.equal(box.read('data/dev.db'), 'rows\n');
});
