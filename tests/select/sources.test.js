import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { mayBeSettings } from '../../dist/lib/files/kind.js';
import { startedIn } from '../../dist/lib/select/started.js';
import { sourcesFor } from '../../dist/lib/setup/sources.js';
import { selectedIn, selectionOf } from '../support/direct.js';
import { watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

const STAGED = { staged: true };
const sourced = (sources, run = './verify.sh') => watched(['a', 'b'], { gate: { sources, run } });

/** What a staged change selects. The change is then undone. */
async function after(box, change) {
  box.sh(`${change} && git add -A`);
  const selected = await selectedIn(box, STAGED);
  box.sh('git reset -q --hard');
  return selected;
}

test("a tool's settings are known by their form, at any depth", () => {
  const settings = `.mylintrc.json pkg/a/.prettierignore pkg/new/package.json eslint.config.mjs a/vitest.workspace.ts
    tsconfig.build.json pyproject.toml setup.cfg .config/tool.yaml pnpm-workspace.yaml Makefile go.mod t/conftest.py
    packages/eslint-config/base.js .gitignore`;
  const others = `README.md docs/configuration.md src/config.ts data.json .changeset/one.md .github/workflows/ci.yml
    .vscode/settings.json docs/.vitepress/config.ts packages/eslint-config/README.md src/index.js`;
  assert.deepEqual(
    settings.split(/\s+/).filter((file) => !mayBeSettings(file)),
    [],
  );
  assert.deepEqual(others.split(/\s+/).filter(mayBeSettings), []);
});

test('the scripts that a command starts are told from its arguments', () => {
  const text = 'CI=1 ./a.sh data.txt && node --no-warnings tools/b.js x.js; . lib/c.sh | env sh "d.sh"';
  assert.deepEqual(
    startedIn(text).filter((word) => word.includes('.')),
    ['a.sh', 'tools/b.js', 'lib/c.sh', 'd.sh'],
  );
});

test('settings, a new package and a lost test select a gate whose sources name none of them', async (t) => {
  const box = sandbox(t, {
    ...sourced(['verify.sh', '!fixtures']),
    'test/one.js': 'one\n',
    '.gitignore': 'node_modules\n',
    'node_modules/.bin/mylint': '',
  });
  for (const [change, expected] of [
    ['mkdir -p x/y && touch x/y/.mylintrc.json', 'ab'],
    ['mkdir -p p/new && touch p/new/package.json', 'ab'],
    ['touch mylint.yaml', 'ab'],
    ['git mv test/one.js one.js', 'ab'],
    ['echo more >>test/one.js', ''],
    ['touch README.md prices.json', ''],
    ['mkdir fixtures && touch fixtures/package.json', ''],
    ['echo more >>a.txt', 'a'],
  ]) {
    assert.equal(await after(box, change), expected, change);
  }
});

test('sources that match no file select every row, unless they wait for settings or tests', async (t) => {
  const box = sandbox(t, { ...sourced('verify.sh'), 'checks/one.sh': '' });
  const waiting =
    `eslint.config.* .eslint{rc*,ignore} tsconfig*.json .prettier* prettier.config.* .editorconfig biome.json*
    {vite,vitest,jest}.config.* .mocharc* **/{test,tests,__tests__} **/*.{test,spec}.* **/{conftest,test_*,*_test}.py
    .shellcheckrc *.{toml,cfg,ini} .flake8`.split(/\s+/);
  for (const [sources, expected] of [
    [waiting, ''],
    [['verify.sh', 'checks/*.sh'], ''],
    [['verify.sh', 'chekcs'], 'ab'],
    [['verify.sh', 'checks/*.shh'], 'ab'],
    [['verify.sh', 'lint.config.js'], 'ab'],
  ]) {
    box.write(sourced(sources));
    box.commit();
    assert.equal(await after(box, 'touch README.md'), expected, sources.join());
  }
  assert.match(
    (await selectionOf(box)).notes.join(),
    /gate\.json:\d+: "sources" names "lint\.config\.js", which is not/,
  );
});

test("the gate's own script counts, and so does all that lies behind a link", async (t) => {
  const box = sandbox(t, {
    ...sourced(['checks'], 'sh run/gate'),
    ...{ 'run/gate': '', 'checks/own': '', 'tools/one': '', 'tools/two': '', 'shared/lint.json': '' },
  });
  box.sh('ln -s ../hop checks/linked; ln -s tools/one hop; ln -s shared/lint.json .lintrc; ln -s .. checks/up');
  box.commit();
  for (const [change, expected] of [
    ['echo >>run/gate', 'ab'],
    ['echo >>tools/one', 'ab'],
    ['ln -sf tools/two hop', 'ab'],
    ['echo >>shared/lint.json', 'ab'],
    ['echo >>tools/two', ''],
  ]) {
    assert.equal(await after(box, change), expected, change);
  }
});

test('a change to a table that is a link, or lies behind one, is seen', async (t) => {
  const { table, ...files } = sourced('verify.sh');
  for (const link of [
    'mkdir mutations; ln -s ../tables/gate.json mutations/gate.json',
    'ln -s tables mutations',
    'mkdir mutations; ln -s "$PWD/tables/gate.json" mutations/gate.json',
  ]) {
    const box = sandbox(t, { ...files, 'tables/gate.json': JSON.stringify(table) }, { commit: false });
    box.sh(link);
    box.commit();
    assert.equal(await after(box, 'touch README.md'), '', link);
    box.write({ 'tables/gate.json': JSON.stringify({ ...table, rows: table.rows.slice(1) }) });
    assert.equal(await selectedIn(box, { changed: 'HEAD' }), 'b', link);
    assert.equal(await after(box, 'true'), 'b', link);
  }
});

test('a kept table is used only while it is the table that would be read', async (t) => {
  const box = sandbox(t, sourced('verify.sh'));
  const fresh = (await selectionOf(box, { ...STAGED, cold: true })).table;
  const kept = `${box.base}/.cache/gate-mutate/start`;
  assert.equal(fs.existsSync(kept), false);
  await selectionOf(box, STAGED);
  assert.deepEqual((await selectionOf(box, STAGED)).table, fresh);

  const [file] = fs.readdirSync(kept).map((name) => `${kept}/${name}`);
  assert.equal(fs.statSync(file).mode & 0o077, 0);
  fs.truncateSync(file, fs.statSync(file).size - 20);
  assert.deepEqual((await selectionOf(box, STAGED)).table, fresh);

  box.sh('ln -sf "$OUTSIDE/a.txt" a.txt');
  await assert.rejects(selectionOf(box, STAGED), /outside the repository/);
  box.sh('git checkout -q a.txt');
  box.write({ 'mutations/gate.json': box.read('mutations/gate.json').replace('"label"', '"lable"') });
  box.commit();
  await assert.rejects(selectionOf(box, STAGED), /unknown key "lable"/);
});

test('a hook starts from kept code, and does without it where that is damaged or unwanted', async (t) => {
  const box = sandbox(t, sourced('verify.sh'));
  const kept = `${box.base}/.cache/gate-mutate/start`;
  const hook = async (env) => assert.match((await box.start(['--staged'], { env })).stdout, /Nothing is selected/);
  await hook({ CI: 'true' });
  assert.equal(fs.existsSync(kept), false);
  await hook();
  const code = `${kept}/${fs.readdirSync(kept).find((name) => name.startsWith('code-'))}`;
  const { ino, size } = fs.statSync(code);
  await hook();
  assert.equal(fs.statSync(code).ino, ino);
  fs.truncateSync(code, size >> 1);
  await hook();
  assert.ok(fs.statSync(code).size > size >> 1);
});

test("a new gate's sources are its scripts, the settings that only they name, and its tests", async (t) => {
  const box = sandbox(
    t,
    {
      'package.json': '{}',
      'verify.sh': '#!/bin/sh\n. lib/common.sh\nchecks/words notes.txt\nmylint --config rules/strict.json src/a.js\n',
      'lib/common.sh': 'node --test',
      'checks/words': '#!/bin/sh\n',
      'eslint.config.js': "import base from './lint/base.js';",
      ...{ 'rules/strict.json': '', 'lint/base.js': '', 'notes.txt': '', 'src/a.js': '' },
    },
    { git: false },
  );
  const of = async (script, files) => (await sourcesFor({ projectRoot: box.dir }, { script, files })).sort();
  assert.deepEqual(await of('./verify.sh', []), [
    ...['**/*.{test,spec}.*', '**/{test,tests,__tests__}', 'checks/words', 'lib/common.sh'],
    ...['notes.txt', 'rules/strict.json', 'verify.sh'],
  ]);
  assert.deepEqual(await of('eslint src/a.js', ['package.json']), ['lint/base.js', 'package.json']);
});
