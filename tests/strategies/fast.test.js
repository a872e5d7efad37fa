import assert from 'node:assert/strict';
import test from 'node:test';
import { gateScript, intact, numbered, row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

const FAST = { args: ['--fast', '-j', '1'] };
const all = (count, verdict) => Array(count).fill(verdict);

test('70 rows are decided in 8 pooled trials', async (t) => {
  const box = sandbox(t, watched(numbered(70)));
  const { results } = await box.expect(all(70, 'noticed'), FAST);
  assert.deepEqual([results[0].evidence, box.trials], ['pooled', 8 + 2]);
});

test('rows in one file share a pool, in different trials if their edits overlap', async (t) => {
  const names = numbered(10);
  const rows = [
    ...names.map((name) => row(name, 'doc', { mutation: { replace: { find: `<${name}>`, with: '' } } })),
    row('whole', 'doc', { mutation: { write: 'x' } }),
  ];
  const checks = {
    ...Object.fromEntries(names.map((name) => [name, `grep -q '<${name}>' doc`])),
    whole: 'grep -q title doc',
  };
  const box = sandbox(t, {
    ...watched([], { rows, checks }),
    doc: `title\n${names.map((name) => `<${name}>\n`).join('')}`,
  });
  const { results } = await box.expect(all(11, 'noticed'), FAST);
  assert.deepEqual([results[0].evidence, results[10].evidence, box.trials], ['pooled', 'pooled', 7 + 2]);
});

test('what a pool cannot vouch for gets a full trial', async (t) => {
  const names = numbered(16);
  const rows = names.map((name) => row(name, `${name}.txt`));
  Object.assign(rows[2], { says: 'absent' });
  Object.assign(rows[3], { gap: 'known' });
  Object.assign(rows[4], { trials: 2 });
  const box = sandbox(t, watched(names, { rows, checks: { n0: 'true', n1: intact('n5.txt') } }));
  await box.expect(['survived', 'survived', 'wrong-red', 'proven', 'proven', ...all(11, 'noticed')], FAST);
});

test('pooling stops early on a gate that halts at its first failure', async (t) => {
  const files = watched(numbered(12));
  const box = sandbox(t, { ...files, 'verify.sh': files['verify.sh'].replaceAll('failed=1', 'exit 1') });
  assert.match((await box.expect(all(12, 'proven'), FAST)).notes.join(), /Pooling stopped/);
  assert.equal(box.trials, 1 + 12 + 2);
});

test('a gate that never exits non-zero is not noticed', async (t) => {
  await sandbox(t, watched(numbered(8), { last: 'exit 0' })).expect(all(8, 'unenforced'), FAST);
});

test('focus gets the label as data, and what it does not notice gets a full trial', async (t) => {
  const odd = 'b; touch "$OUTSIDE/ran"';
  const box = sandbox(t, {
    ...watched(['a', 'b', 'c', 'd'], {
      gate: { focus: './one', checks: false },
      rows: [row('a', 'a.txt'), row(odd, 'b.txt'), row('c', 'c.txt'), row('d', 'd.txt')],
    }),
    'verify.sh': gateScript({ a: intact('a.txt'), [odd]: intact('b.txt'), c: intact('c.txt') }),
    one: `#!/bin/sh\nname=$GATE_MUTATE_LABEL\n[ "$name" = c ] && exit 2\n${intact('"${name%%;*}.txt"')} || { echo "FAIL $name"; exit 1; }\necho "ok $name"\n`,
  });
  const { results } = await box.expect(['noticed', 'noticed', 'proven', 'survived'], FAST);
  assert.deepEqual([results[0].evidence, box.has('../outside/ran')], ['focused', false]);
});

test('what one round of pooling leaves is pooled again', async (t) => {
  // Ten checks fail on n0's mutation as well as their own, which blurs their patterns until n0 is settled.
  const names = numbered(20);
  const checks = Object.fromEntries(names.slice(1, 11).map((name) => [name, intact(`n0.txt ${name}.txt`)]));
  await sandbox(t, watched(names, { checks })).expect(all(20, 'noticed'), FAST);
});

test('a row with "fast" is swept without --fast, and a change to one of its files tries that one alone', async (t) => {
  const files = Object.fromEntries(numbered(30).map((name) => [`src/${name}`, '']));
  const first = `grep -l BROKEN src/* | grep -v n7 | sed 's/$/:1: error: no [rule]/' | grep . && exit 1`;
  const rows = [row('rule', 'src/*', { fast: true })];
  const box = sandbox(t, { ...watched([], { first, rows, gate: { sources: 'verify.sh' } }), ...files });
  const { results } = await box.report(['-j', '1'], 1);
  assert.deepEqual(
    results.filter(({ ok }) => !ok).map(({ files, verdict, evidence }) => [files, verdict, evidence]),
    [[['src/n7'], 'survived', 'pooled']],
  );
  assert.deepEqual([results.length, box.trials <= 5], [30, true]);
  box.write({ 'src/n3': 'edited' });
  await box.expect(['proven'], { args: ['--changed', 'HEAD'] });
});
