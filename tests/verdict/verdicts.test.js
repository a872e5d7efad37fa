import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { gateScript, intact, row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

test('a sound gate is proven in table order, at a trial a row and two a job', async (t) => {
  const box = sandbox(t, watched(['z', 'a', 'm', 'b']));
  const report = await box.expect(Array(4).fill('proven'), { args: ['-j', '2'] });
  assert.deepEqual(
    report.results.map(({ id }) => id),
    ['z', 'a', 'm', 'b'],
  );
  assert.deepEqual(report.totals, { declared: 4, passed: 4, failed: 0, skipped: 0 });
  assert.equal(report.results[0].diff, '--- a/z.txt\n+++ b/z.txt\n@@ -1,1 +1,2 @@\n z\n+BROKEN\n');
  assert.ok(box.trials <= 8);
  assert.deepEqual(fs.readdirSync(box.tmp), []);
});

test('each way in which a check can fail to bite has its verdict, its cause and its log', async (t) => {
  const rows = [
    row('dead', 'dead.txt'),
    row('dead', 'live.txt'),
    row('lvie', 'live.txt'),
    row('lost', 'lost.txt'),
    row('live', 'live.txt'),
  ];
  const last = `${intact('lost.txt')} || exit 0`;
  const { results } = await sandbox(
    t,
    watched(['dead', 'live', 'lost'], { checks: { dead: 'true' }, rows, last }),
  ).expect(['survived', 'wrong-red', 'wrong-red', 'unenforced', 'proven']);
  assert.match(results[1].hint, /"dead" passed, and "live" failed/);
  assert.match(results[2].hint, /"live" is close/);
  assert.match(fs.readFileSync(results[3].log, 'utf8'), /FAIL lost/);
  assert.equal(results[4].log, undefined);
});

test('each matched file has its own trial, unless they are broken together', async (t) => {
  const rows = [row('a', '*.txt'), row('a', '*.txt', { together: true })];
  const report = await sandbox(t, { ...watched(['a'], { rows }), 'unread.txt': '' }).expect([
    'proven',
    'survived',
    'proven',
  ]);
  assert.deepEqual(
    report.results.map(({ files }) => files),
    [['a.txt'], ['unread.txt'], ['a.txt', 'unread.txt']],
  );
});

test('a red baseline shows the output and what to try, and proves nothing', async (t) => {
  const box = sandbox(t, watched(['a'], { first: 'test -d ../outside || { echo "no sibling"; exit 5; }' }));
  const { error } = await box.expect([], { exitCode: 3 });
  assert.match(error, /exited 5[^]*no sibling[^]*--in-place/);
  await box.expect(['proven'], { args: ['--in-place'] });
});

test('a baseline in which a label already fails is red, whatever its exit code', async (t) => {
  const { error } = await sandbox(t, watched(['a'], { first: 'echo "FAIL a (2 files)"' })).expect([], { exitCode: 3 });
  assert.match(error, /already fails/);
});

test('a command that is not found is a red baseline, as arguments too', async (t) => {
  for (const run of ['no-such-command', ['no-such-command', 'x']]) {
    assert.match((await sandbox(t, watched(['a'], { gate: { run } })).expect([], { exitCode: 3 })).error, /not found/);
  }
});

test('a red closing baseline voids every result', async (t) => {
  const files = watched(['a', 'b'], {
    first: 'test -e "$OUTSIDE/stuck" && failed=1',
    last: '[ $failed = 0 ] || touch "$OUTSIDE/stuck"',
  });
  const report = await sandbox(t, files).expect([], { args: ['-j', '1'], exitCode: 3 });
  assert.match(report.error, /void/);
  assert.deepEqual(report.unselected, ['a', 'b']);
});

test('a label names its own check, and no longer one', async (t) => {
  const checks = {
    lint: 'true',
    'lint: css': intact('a.txt'),
    'lint-js': intact('a.txt'),
    'types (3 files)': intact('a.txt'),
  };
  const rows = ['lint', 'lint: css', 'lint-js', 'types'].map((label) => row(label, 'a.txt'));
  const report = await sandbox(t, { ...watched(['a'], { rows }), 'verify.sh': gateScript(checks) }).expect([
    'wrong-red',
    'noticed',
    'noticed',
    'noticed',
  ]);
  assert.deepEqual(report.results[1].collateral, ['lint-js', 'types']);
});

test('a label that could mean two checks is a table error', async (t) => {
  const files = { ...watched(['a']), 'verify.sh': gateScript({ 'a (one)': intact('a.txt'), 'a (two)': 'true' }) };
  assert.match((await sandbox(t, files).report([], 2)).error, /gate\.json:\d+: .*matches several checks/);
});

test('--strict refuses collateral that the row does not expect', async (t) => {
  const rows = [row('a', 'a.txt'), row('a', 'a.txt', { also: 'b' }), row(['a', 'b'], 'a.txt')];
  const box = sandbox(t, watched(['a', 'b'], { checks: { b: intact('a.txt') }, rows }));
  assert.deepEqual(
    (await box.expect(Array(4).fill('noticed'))).results.map(({ collateral }) => collateral),
    [['b'], [], [], []],
  );
  await box.expect(['too-broad', 'noticed', 'noticed', 'noticed'], { args: ['--strict'] });
});

test('says must be in the failure and not in the baseline', async (t) => {
  const rows = ['bad word', 'absent', 'always'].map((says) => row('a', 'a.txt', { says }));
  await sandbox(t, watched(['a'], { rows, first: 'echo always', last: '[ $failed = 0 ] || echo a bad word' })).expect([
    'proven',
    'wrong-red',
    'wrong-red',
  ]);
});

test('skips are announced, fail under --no-skips, and alone measure nothing', async (t) => {
  const rows = [row('a', 'a.txt'), row('b', 'a.txt'), row('a', 'gone', { id: 'c', when: 'echo no licence; false' })];
  const box = sandbox(t, watched(['a'], { rows, last: 'echo "SKIP: b (offline)"' }));
  const { results, totals } = await box.expect(['proven', 'skipped', 'skipped'], { exitCode: 0 });
  assert.match(results[1].reason, /offline/);
  assert.equal(results[2].reason, 'no licence');
  assert.deepEqual(totals, { declared: 3, passed: 1, failed: 0, skipped: 2 });
  await box.report(['--no-skips'], 1);
  assert.match((await box.cli(['run', 'b', 'c'], 1)).stdout, /nothing measured/);
});

test('a check with no row, a silent check and a gate with no rows are findings', async (t) => {
  const box = sandbox(
    t,
    watched(['a'], { checks: { b: 'true', c: 'true' }, gate: { exempt: { c: 'needs a network' } } }),
  );
  assert.deepEqual((await box.expect(['proven'], { exitCode: 1 })).uncovered, [{ gate: 'gate', check: 'b' }]);
  await box.expect(['proven'], { args: ['run', 'a'] });
  box.write(watched(['a'], { gate: { checks: { run: 'echo a; echo mute' }, exempt: { mute: 'later' } } }));
  assert.deepEqual((await box.expect(['proven'], { exitCode: 1 })).silent, [{ gate: 'gate', check: 'mute' }]);
  box.write(watched([], { gate: { checks: false } }));
  assert.match((await box.cli([], 1)).stdout, /no rows/);
});

test('where the declared names are ids, the counts are compared', async (t) => {
  const gate = { checks: { files: 'verify.sh', pattern: '^# id (\\S+)' } };
  const rows = [row('a', 'a.txt', { id: 'first' }), row('b', 'b.txt', { id: 'second' })];
  const box = sandbox(t, watched(['a', 'b'], { gate, rows, first: '# id first\n# id second' }));
  await box.expect(['proven', 'proven']);
  box.write(watched(['a'], { gate, rows, first: '# id first\n# id second' }));
  assert.deepEqual((await box.report([], 1)).silent, [{ gate: 'gate', check: 'second' }]);
});

test('a list of checks that is empty is an error, not full coverage', async (t) => {
  const box = sandbox(t, watched(['a'], { gate: { checks: { files: 'verify.sh', pattern: '^never (.*)' } } }));
  assert.match((await box.report([], 2)).error, /lists no check/);
});

test('--bail stops at the first finding, and accounts for the rest', async (t) => {
  const report = await sandbox(t, watched(['a', 'b', 'c'], { checks: { b: 'true' } })).expect(['proven', 'survived'], {
    args: ['--bail', '-j', '1'],
  });
  assert.deepEqual(report.unselected, ['c']);
});

test('a plant is shown to each consumer, and a gap holds only while it survives', async (t) => {
  const plant = {
    id: 'plugin',
    files: 'plugins/new',
    mutation: { create: '' },
    label: { index: 'listed', docs: 'described' },
  };
  const gates = { index: './index', docs: './docs' };
  const box = sandbox(t, {
    index: gateScript({ listed: '! test -e plugins' }),
    docs: gateScript({ described: 'true' }),
    table: { gates, rows: [plant] },
  });
  const { stdout } = await box.cli([], 1);
  assert.match(stdout, /STALE CONSUMER: docs did not notice plugin/);
  assert.match(stdout, /^Plants and consumers +index +docs\nplugin +proven +STALE$/m);
  box.write({ table: { gates, rows: [{ ...plant, gap: { docs: 'written by hand' } }] } });
  assert.match((await box.cli([], 0)).stdout, /known gap: written by hand/);
  box.write({ docs: gateScript({ described: '! test -e plugins' }) });
  assert.match((await box.expect(['proven', 'proven'], { exitCode: 1 })).results[1].reason, /gap has closed/);
});

test('env and hide expose a check that goes quiet without its tool', async (t) => {
  const checks = {
    loud: 'command -v awk >/dev/null',
    quiet: '! command -v sed >/dev/null || true',
    token: '[ "$TOKEN" = yes ]',
  };
  const rows = [
    { label: 'loud', mutation: { hide: ['awk'] } },
    { label: 'quiet', mutation: { hide: 'sed' } },
    { label: 'token', mutation: { env: { TOKEN: null } } },
  ];
  const box = sandbox(
    t,
    watched([], { checks, rows, gate: { env: { TOKEN: 'yes' } }, first: 'grep -q . verify.sh || exit 9' }),
  );
  await box.expect(['proven', 'survived', 'proven'], { args: ['--strict'] });
});

test('a control catches a gate that fails on anything, and covers no check', async (t) => {
  const control = (id, append) => ({ id, expect: 'green', files: 'a.txt', mutation: { append } });
  const report = await sandbox(t, watched(['a'], { rows: [control('a', 'fine'), control('near', 'UNBROKEN')] })).expect(
    ['quiet', 'false-alarm'],
  );
  assert.deepEqual([report.results[1].collateral, report.uncovered.length], [['a'], 1]);
});

test('every trial runs and is counted, and an advisory gate never fails the run', async (t) => {
  const flaky = (gate) =>
    watched(['a'], { gate, checks: { a: `${intact('a.txt')} || mkdir "$OUTSIDE/once" 2>/dev/null` } });
  const box = sandbox(t, flaky({ trials: 3 }));
  assert.deepEqual((await box.expect(['flaky'])).results[0].trials, { caught: 2, of: 3 });
  assert.equal(box.trials, 3 + 3 + 1);
  await sandbox(t, flaky({ advisory: true })).expect(['flaky'], { args: ['--trials', '2'], exitCode: 0 });
  const red = await sandbox(t, watched(['a'], { gate: { advisory: true }, first: 'exit 1' })).expect(['skipped'], {
    exitCode: 0,
  });
  assert.match(red.notes.join(), /baseline of the gate is red/);
});

test('a matrix has a baseline and a result for each column, and versions are recorded', async (t) => {
  const gate = { matrix: { on: { MODE: 'on' }, off: { MODE: 'off' } }, versions: { tool: 'echo 1.2-$MODE' } };
  const rows = [row('a', 'a.txt', { gap: { off: 'switched off' } })];
  const box = sandbox(t, watched(['a'], { gate, rows, checks: { a: `[ $MODE = off ] || ${intact('a.txt')}` } }));
  assert.deepEqual((await box.expect(['proven', 'survived'], { exitCode: 0 })).instrument.tools, {
    gate: { 'tool (on)': '1.2-on', 'tool (off)': '1.2-off' },
  });
  assert.match((await box.cli([], 0)).stdout, /^Matrix +on +off\na +proven +gap$/m);
});

test('a gate whose when says no is never run', async (t) => {
  const box = sandbox(t, watched(['a'], { gate: { run: './absent', when: 'echo no GPU >&2; exit 1' } }));
  assert.equal((await box.expect(['skipped'])).results[0].reason, 'no GPU');
});

test('a gate runs in its cwd, with arguments untouched by a shell', async (t) => {
  const gate = { cwd: 'sub', run: ['./gate', '$HOME; x'], env: { HOME: null } };
  const script = gateScript(
    { a: intact('../a.txt') },
    { first: `[ "$1" = '$HOME; x' ] && [ -z "$HOME" ] && [ "$GATE_MUTATE" = 1 ] || exit 9` },
  );
  await sandbox(t, { ...watched(['a'], { gate }), 'sub/gate': script }).expect(['proven']);
});
