// A trial differs from its baseline by the mutation alone, and a run never passes by measuring nothing.
import assert from 'node:assert/strict';
import test from 'node:test';
import { gateScript, intact, row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

/** Holds each trial until another has come as far, so that two jobs always overlap. A job that runs alone goes on. */
const MEET = `meet() { touch "$OUTSIDE/at-$1-$$"; n=0
  until [ "$(ls "$OUTSIDE" | grep -c "^at-$1-")" -gt 1 ] || [ $((n += 1)) -gt 6 ]; do sleep 0.05; done; }`;
const SHARED_SCRATCH = `${MEET}
  : >"$OUTSIDE/lint"; meet start; grep -H BROKEN src/* >>"$OUTSIDE/lint"; meet written; sleep 0.1; rm -f "$OUTSIDE"/at-*-$$`;

for (const [how, print] of [
  ["names the other job's file", 'cat "$OUTSIDE/lint"'],
  ['names no file', ':'],
]) {
  test(`a failure that leaks from another job proves nothing, where it ${how}`, async (t) => {
    const files = { 'src/a': '', 'lib/b': '' };
    const checks = { lint: '! test -s "$OUTSIDE/lint"' };
    const box = sandbox(t, {
      ...watched([], { checks, first: `${SHARED_SCRATCH}\n${print}`, rows: [row('lint', Object.keys(files))] }),
      ...files,
    });
    assert.match(
      (await box.expect(['proven', 'survived'], { args: ['-j', '2'] })).notes.join(),
      /broken.*so it gets one job/,
    );
  });
}

test('gates that cannot run beside each other take turns', async (t) => {
  const first = `${MEET}\nmkdir "$OUTSIDE/port" || { touch "$OUTSIDE/at-port-$$"; exit 7; }; meet port; rmdir "$OUTSIDE/port"`;
  const gates = { one: './verify.sh', two: './verify.sh' };
  const rows = Object.keys(gates).map((gate) => row('a', 'a.txt', { gate }));
  const box = sandbox(t, { ...watched(['a'], { first }), table: { gates, rows } });
  assert.match((await box.expect(['proven', 'proven'], { args: ['-j', '2'] })).notes.join(), /two copies run at once/);
});

test('the commit that holds a mutation proves nothing, and its message can be the mutation', async (t) => {
  const tagged = sandbox(t, watched(['a'], { checks: { a: 'git describe --exact-match --tags' } }));
  tagged.sh('git tag v1');
  assert.match((await tagged.report([], 3)).error, /one more commit.*git: index/);

  const rows = [
    { label: 'subject', mutation: { message: 'wip' } },
    { id: 'fine', expect: 'green', mutation: { message: 'Mend it' } },
  ];
  const box = sandbox(t, watched([], { rows, checks: { subject: '[ "$(git log -1 --format=%s)" != wip ]' } }));
  assert.match((await box.expect(['proven', 'quiet'])).results[0].diff, /commit message: wip/);
  assert.match((await box.report(['--in-place'], 2)).error, /refused in place/);
});

test('a gate that fails on its second run proves nothing, with one row too', async (t) => {
  const files = watched(['a'], { first: 'mkdir -p node_modules', checks: { a: 'mkdir node_modules/lock' } });
  assert.match((await sandbox(t, files).expect([], { exitCode: 3 })).error, /void/);
});

test('a result says whether its check failed alone, and a survivor whether its file was opened', async (t) => {
  const rows = [row('a', 'a.txt'), row('b', 'b.txt'), row('a', 'read'), row('a', 'unread')];
  const box = sandbox(t, {
    ...watched(['a', 'b'], { rows, checks: { b: intact('a.txt b.txt') }, first: 'cat read' }),
    read: '',
    unread: '',
  });
  const { results, notes } = await box.expect(['noticed', 'proven', 'survived', 'survived']);
  assert.deepEqual(
    results.slice(0, 2).map(({ alone }) => alone),
    [false, true],
  );
  assert.match(notes.join(), /Never failed alone.*: "a"\.$/);
  // On a mount that keeps no access times it says neither.
  assert.doesNotMatch(results[2].reason, /never opened/);
  assert.doesNotMatch(results[2].hint, /not read|no check reads/);
  assert.equal(/never opened unread/.test(results[3].reason), /opened read/.test(results[2].reason));
  assert.equal(/--in-place/.test(results[3].hint), /never opened/.test(results[3].reason));
});

test('a control does not make up for rows that are all skipped', async (t) => {
  const rows = [
    row('a', 'a.txt', { when: 'false' }),
    { id: 'fine', expect: 'green', files: 'a.txt', mutation: { append: 'x' } },
  ];
  await sandbox(t, watched(['a'], { rows })).expect(['skipped', 'quiet'], { exitCode: 1 });
});

test('a focus cannot vouch for a check that the gate does not run', async (t) => {
  const one = `#!/bin/sh\n${intact('a.txt')} || { echo FAIL a; exit 1; }\n`;
  const box = sandbox(t, { ...watched(['a'], { gate: { focus: './one' } }), 'verify.sh': gateScript({}), one });
  await box.expect(['survived'], { args: ['--fast'] });
});

test("list and check run a table's commands in a copy", async (t) => {
  const rows = [
    row('a', 'a.txt', { mutation: { filter: 'echo BROKEN | tee a.txt' } }),
    row('a', 'gone', { when: 'touch made; false' }),
  ];
  const box = sandbox(t, watched(['a'], { rows }));
  assert.match((await box.cli(['list', '--diff'], 0)).stdout, /\+BROKEN/);
  await box.cli(['check'], 0);
});

test('shards that are left over from another tree do not merge', async (t) => {
  const box = sandbox(t, watched(['a', 'b']));
  const reports = ['../outside/1.json', '../outside/2.json'];
  for (const [index, file] of reports.entries()) await box.cli(['--shard', `${index + 1}/2`, '--report', file], 0);
  box.write({ 'verify.sh': gateScript({ a: 'true', b: 'true' }) });
  assert.match((await box.report(['report', ...reports], 3)).error, /another tree/);
  await box.report(['report', '1.json', '2.json'], 0, { cwd: '../outside' });
});

test('a reportFile may be a glob, of which only what this trial wrote is read', async (t) => {
  const xml = (name, inner) => `<testsuite><testcase name="${name}">${inner}</testcase></testsuite>`;
  const write = (name) =>
    `if ${intact(`${name}.txt`)}; then echo '${xml(name, '')}'; else echo '${xml(name, '<failure/>')}'; code=1; fi >out/${name}.xml`;
  const rows = [row('a', 'a.txt'), row('b', 'b.txt'), row('old', 'a.txt')];
  const box = sandbox(t, {
    ...watched(['a', 'b'], { rows, gate: { format: 'junit', reportFile: 'out/*.xml' } }),
    'out/old.xml': xml('old', '<failure/>'),
    'verify.sh': `#!/bin/sh\ncode=0\n${write('a')}\n${write('b')}\nexit $code\n`,
  });
  await box.expect(['proven', 'proven', 'wrong-red']);
});
