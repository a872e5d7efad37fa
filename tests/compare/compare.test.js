// `compare` on real repositories, with a linter and a guard that are shell scripts.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import { gateScript, row } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';
import { needs, TOOL_MODULES } from '../support/tools.js';

const ONE = 'export const one = 1;\n';
const LINT = `#!/bin/sh\nprintf . >>"$OUTSIDE/trials"\n! grep -rn 'debugger;' "$@" | sed 's/\\(:[0-9]*\\):.*/\\1:1: error: no [no-debugger]/' | grep .\n`;
const check = (command) => `#!/bin/sh\n\n${command}\n`;

function branch(t, files = { 'check.sh': check('./lint src old'), lint: LINT, 'src/a.js': ONE, 'old/b.js': ONE }) {
  const box = sandbox(t, files);
  box.sh('git branch -M main && git checkout -qb change');
  return box;
}

const cacheEntries = (box) =>
  box.sh('find "${XDG_CACHE_HOME:-$HOME/.cache}/gate-mutate/compare" -type f').trim().split('\n');

test('a narrower check is one finding with its line and a witness, and can be accepted', async (t) => {
  const box = branch(t);
  box.write({ 'check.sh': check('./lint src') });
  const { findings, base } = await box.report(['compare'], 1);
  const [{ id, kind, files, place, witness }] = findings;
  assert.deepEqual(
    [findings.length, kind, files, place, base.ref],
    [1, 'reach', ['old/b.js'], { file: 'check.sh', line: 3 }, 'main'],
  );
  box.write({ '../outside/witness': witness });
  box.sh('git apply ../outside/witness && ./lint src && ! ./lint src old && git checkout -q old');

  box.sh(`git commit -qam 'Narrow it' -m 'Accept-Weakening: ${id} old goes soon'`);
  const accepted = await box.report(['compare'], 0);
  assert.deepEqual([accepted.accepted[0].why, accepted.base.cached], ['old goes soon', true]);
  await box.report(['compare', '--strict'], 1);
});

test('with the base in the cache a change to source costs one run, and a damaged entry is measured again', async (t) => {
  const box = branch(t);
  box.write({ 'src/a.js': `${ONE}export const two = 2;\n` });
  await box.report(['compare', 'main'], 0);
  const before = box.trials;
  assert.equal((await box.report(['compare', 'main'], 0)).base.cached, true);
  assert.equal(box.trials - before, 1);
  const [entry] = cacheEntries(box);
  fs.truncateSync(entry, fs.statSync(entry).size - 3);
  assert.equal((await box.report(['compare', 'main'], 0)).base.cached, false);
});

test('a side that is red, an unknown ref and a shallow clone each get their message', async (t) => {
  const box = branch(t);
  box.write({ 'src/a.js': 'debugger;\n' });
  assert.match((await box.report(['compare', 'main'], 3)).error, /^In the head, .* fails with nothing broken/);
  box.commit();
  box.write({ 'src/a.js': ONE });
  assert.match((await box.report(['compare', 'HEAD'], 3)).error, /^In the base/);
  assert.match((await box.report(['compare', 'gone'], 2)).error, /no commit "gone"/);
  box.sh('git clone -q --depth 1 "file://$PWD" ../shallow');
  const { error } = await box.report(['compare'], 2, { cwd: '../shallow', env: { GITHUB_BASE_REF: 'main' } });
  assert.match(error, /git fetch --unshallow origin \+refs\/heads\/main:refs\/remotes\/origin\/main/);
});

test("the base's rows notice half a check going with its row, and a rewritten row is no finding", async (t) => {
  const words = (pattern) => gateScript({ words: `! grep -qE '${pattern}' a.txt` });
  const saying = (word) => row('words', 'a.txt', { mutation: { append: `${word}\n` } });
  const table = (...rows) => ({ gate: './verify.sh', rows });
  const box = branch(t, {
    'a.txt': 'a\n',
    'verify.sh': words('TODO|FIXME'),
    table: table(saying('TODO'), saying('FIXME')),
  });
  box.write({ table: table(saying('TODO'), saying('FIXME now')) });
  await box.report(['compare', 'main'], 0);
  box.write({ 'verify.sh': words('TODO'), table: table(saying('TODO')) });
  const { findings } = await box.report(['compare', 'main'], 1);
  assert.deepEqual(
    findings.map(({ kind, place }) => `${kind} ${place.file}`),
    ['row verify.sh'],
  );
  assert.match(findings[0].witness, /^\+FIXME$/m);
});

test("in CI the base is the pull request's target, and a finding keeps its id across a merge and a rebase", async (t) => {
  const box = branch(t);
  box.write({ 'check.sh': check('./lint src') });
  box.commit();
  const idAt = async (args, env) => (await box.report(['compare', ...args], 1, { env })).findings.map(({ id }) => id);
  // The default branch has a new name, and origin/HEAD still has the old one.
  box.sh(
    'git update-ref refs/remotes/origin/trunk main && git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/gone',
  );
  const ids = await idAt([]);
  box.sh('git checkout -q main');
  box.write({ 'check.sh': check('./lint src old').replace('\n', '\n# This moves the line.\n') });
  box.commit();
  box.sh('git checkout -q --detach && git merge -q --no-ff --no-edit change && git branch -m main target');
  const GITHUB_SHA = box.sh('git rev-parse HEAD').trim();
  assert.deepEqual(await idAt([], { GITHUB_BASE_REF: 'main', GITHUB_REF: 'refs/pull/1/merge', GITHUB_SHA }), ids);
  box.sh('git checkout -q change && git rebase -q target');
  assert.deepEqual(await idAt(['target']), ids);
});

test('two runs at once agree, and nothing of an ignored file gets into a report or the cache', async (t) => {
  const box = branch(t);
  const secret = 'export const key = "k3y-of-the-user-0123456789";\n';
  box.write({ '.git/info/exclude': 'local.js\n', 'old/local.js': secret, 'check.sh': check('./lint src') });
  const reports = await Promise.all([box.report(['compare', 'main'], 1), box.report(['compare', 'main'], 1)]);
  assert.deepEqual(reports[0].findings, reports[1].findings);
  const cached = cacheEntries(box).map((entry) => zlib.gunzipSync(fs.readFileSync(entry)));
  assert.equal(cached.length, 1);
  assert.doesNotMatch(JSON.stringify(reports) + cached, /k3y|local\.js/);
});

test('a base that is red with the packages of a new lock file is a notice', async (t) => {
  const box = branch(t, { 'check.sh': check('./lint src'), lint: LINT, 'src/a.js': 'debugger;\n' });
  box.write({ 'src/a.js': ONE, 'package-lock.json': '{}\n' });
  assert.match((await box.report(['compare', 'main'], 0)).notices[0].reason, /this change to package-lock\.json/);
});

test("a file that moves out of a guard's sight is found through the guard's row", async (t) => {
  const box = branch(t, {
    'notes/a.txt': 'a\n',
    'notes/b.txt': 'b\n',
    'verify.sh': gateScript({ words: '! grep -rq LATER notes' }),
    table: { gate: './verify.sh', rows: [row('words', 'notes/*.txt', { mutation: { append: 'LATER\n' } })] },
  });
  box.sh('mkdir old && git mv notes/b.txt old/');
  const { findings } = await box.report(['compare', 'main'], 1);
  assert.deepEqual(
    findings.map(({ kind, files }) => [kind, files]),
    [['reach', ['old/b.txt']]],
  );
});

test('a linter that only nox runs is asked for its rules', needs('ruff'), async (t) => {
  const box = branch(t, {
    '.github/workflows/ci.yml':
      'on: pull_request\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps: [{ run: nox }]\n',
    'noxfile.py': 'def lint(session):\n    session.run("ruff", "check", *session.posargs)\n',
    'pyproject.toml': '[tool.ruff.lint]\nselect = ["F401", "E711"]\n',
  });
  box.write({ 'pyproject.toml': '[tool.ruff.lint]\nselect = ["F401"]\n' });
  assert.deepEqual((await box.report(['compare', 'main'], 1)).findings[0].rules, ['E711']);
});

test('a Python test that is hidden is a finding, and one that became a helper is none', needs('pytest'), async (t) => {
  const adds = (name) => `def ${name}():\n    assert 1 + 1 == 2\n`;
  const other = (name, body = 'assert 2 > 1') => `def ${name}():\n    ${body}\n`;
  const box = branch(t, { 'test_a.py': adds('test_a') + other('test_b') });
  const lost = async (text, code) => {
    box.write({ 'test_a.py': text });
    return (await box.report(['compare', 'main', '--gate', 'pytest'], code)).findings.flatMap(({ tests }) => tests);
  };
  assert.deepEqual(await lost(adds('test_a') + other('test_b') + other('test_a', 'assert 3'), 1), ['test_a']);
  assert.deepEqual(await lost(adds('check_a') + other('test_b'), 1), ['test_a']);
  assert.deepEqual(await lost(adds('_test_a') + other('test_b') + other('test_c', '_test_a()'), 0), []);
});

test('a deprecated rule of ESLint may give way to its successor', async (t) => {
  const settings = (rule) => ({ 'eslint.config.mjs': `export default [{ rules: { '${rule}': 2 } }];\n` });
  const box = branch(t, { ...settings('no-new-object'), 'src/a.js': ONE });
  box.write(settings('no-object-constructor'));
  const env = { PATH: `${path.resolve('node_modules/.bin')}:${process.env.PATH}` };
  const { notices } = await box.report(['compare', 'main', '--gate', 'eslint .'], 0, { env });
  assert.deepEqual(notices, []);
});

const JEST = `${TOOL_MODULES}/.bin/jest`;

test('a Jest test that is now expected to fail is a finding', needs('jest', `test -x '${JEST}'`), async (t) => {
  const box = branch(t, { 'package.json': '{}\n', 'a.test.js': "test('adds', () => expect(1).toBe(1));\n" });
  box.write({ 'a.test.js': "test.failing('adds', () => expect(1).toBe(2));\n" });
  const env = { PATH: `${path.dirname(JEST)}:${process.env.PATH}` };
  const { findings } = await box.report(['compare', 'main', '--gate', 'jest'], 1, { env });
  assert.match(findings[0].reason, /its failure no longer counts/);
});
