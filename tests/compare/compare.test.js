// `compare` on real repositories, with a linter and a guard that are shell scripts.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { gateScript, row } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

const ONE = 'export const one = 1;\n';
const LINT = `#!/bin/sh\nprintf . >>"$OUTSIDE/trials"\n! grep -rn 'debugger;' "$@" | sed 's/\\(:[0-9]*\\):.*/\\1:1: error: no [no-debugger]/' | grep .\n`;
const manifest = (lint) => `${JSON.stringify({ scripts: { lint } }, null, 2)}\n`;

function branch(
  t,
  files = { 'package.json': manifest('./lint src old'), lint: LINT, 'src/a.js': ONE, 'old/b.js': ONE },
) {
  const box = sandbox(t, files);
  box.sh('git branch -M main && git checkout -qb change');
  return box;
}

const cacheEntries = (box) =>
  box.sh('find "${XDG_CACHE_HOME:-$HOME/.cache}/gate-mutate/compare" -type f').trim().split('\n');

test('a narrower check is one finding with its line and a witness, and can be accepted', async (t) => {
  const box = branch(t);
  box.write({ 'package.json': manifest('./lint src') });
  const { findings, base } = await box.report(['compare'], 1);
  const [{ id, kind, files, place, witness }] = findings;
  assert.deepEqual(
    [findings.length, kind, files, place, base.ref],
    [1, 'reach', ['old/b.js'], { file: 'package.json', line: 3 }, 'main'],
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
