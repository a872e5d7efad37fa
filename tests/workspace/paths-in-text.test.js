import assert from 'node:assert/strict';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { movePaths } from '../../dist/lib/workspace/source/paths-in-text.js';
import { intact, row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';
import { inWorkspace } from '../support/workspaces.js';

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
  for (const text of [...others, box.base, '/', '//', '', '/%', `/${'x'.repeat(5000)}`]) {
    assert.equal(movePaths(text, root, to), text);
  }
});

test("a gate that writes where a variable says writes to the copy's file", async (t) => {
  const first = 'cat a.txt >>"${DATABASE_URL#sqlite://}"; cat a.txt >>"$TOP/data/dev.db"';
  const box = sandbox(t, { ...watched(['a'], { first }), '.gitignore': 'data\n', 'data/dev.db': 'rows\n' });
  await box.expect(['proven'], { env: { DATABASE_URL: `sqlite://${box.at('data/dev.db')}`, TOP: box.dir } });
  assert.equal(box.read('data/dev.db'), 'rows\n');
});

test('so does one that takes the path from the table or from a .env file, which a row can still mutate in each copy', async (t) => {
  const first = '. ./.env; echo x >>"$DB"; echo x >>"$FROM_TABLE"';
  const rows = [1, 2, 3, 4].map((id) => row('a', '.env', { id: `r${id}`, mutation: { append: `# BROKEN ${id}\n` } }));
  const box = sandbox(t, { '.gitignore': '.env\ndev.db\n', 'dev.db': '' });
  const gate = { env: { FROM_TABLE: box.at('dev.db') } };
  box.write({
    ...watched([], { first, gate, rows, checks: { a: intact('.env') } }),
    '.env': `DB='${box.at('dev.db')}'\n`,
  });
  await box.expect(Array(4).fill('proven'), { args: ['-j', '2'] });
  assert.equal(box.read('dev.db'), '');
});

test('an editable install by an import hook, in an environment outside, leads into the copy', async (t) => {
  const box = sandbox(t, { 'shop/__init__.py': '' });
  const finder = '../outside/lib/python3.12/site-packages/__editable___shop_1_0_finder.py';
  box.write({ [finder]: `MAPPING: dict[str, str] = {'shop': '${box.at('shop')}'}\n` });
  await inWorkspace(box, { env: { VIRTUAL_ENV: box.outside } }, (copy) =>
    assert.equal(copy.env.PYTHONPATH, copy.repoRoot),
  );
});
