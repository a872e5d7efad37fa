import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../dist/lib/base/limits.js';
import { run } from '../../dist/lib/index.js';
import { removeLeftovers, Scratch } from '../../dist/lib/workspace/scratch.js';
import { intact, watched } from '../support/gates.js';
import { eventually, isRunning, PAUSE, paused } from '../support/processes.js';
import { BIN, CLI, sandbox } from '../support/sandbox.js';

const whenBroken = (command) => `if [ $failed = 1 ]; then ${command}; fi`;
const pidIn = (box) => Number(box.read('../outside/pid'));

test('a hang is a timeout, and even a child that ignores SIGTERM ends', async (t) => {
  const last = whenBroken('sh -c \'trap "" TERM; echo $$ >"$OUTSIDE/pid"; while :; do sleep 1; done\'');
  const box = sandbox(t, watched(['a'], { last }));
  await box.expect(['timeout'], { args: ['--timeout', '2'] });
  assert.equal(isRunning(pidIn(box)), false);
});

test('time spent suspended does not count toward a timeout', async (t) => {
  const box = sandbox(t, watched(['a'], { last: PAUSE }));
  const { running, release } = await paused(box, ['--timeout', '2']);
  running.kill('SIGSTOP');
  await sleep(2100);
  running.kill('SIGCONT');
  await sleep(150);
  release();
  assert.match((await running).stdout, /Passed/);
});

test('old logs are removed, but not a folder that only has such a name', async (t) => {
  const box = sandbox(t, { log: '' }, { git: false });
  await box.inProcess(async () => {
    const scratch = new Scratch(box.dir);
    scratch.keep(box.at('log'), 'row');
    scratch.close();
    box.sh('cd "$TMPDIR"; mkdir gate-mutate-logs-backup; touch -t 202001010000 *');
    await removeLeftovers(box.dir);
  });
  assert.equal(box.sh('ls "$TMPDIR"'), 'gate-mutate-logs-backup');
});

test('a child that leaves the process group and holds the pipe is ended, not waited for', async (t) => {
  const daemon = `const { pid } = child_process.spawn('sleep', ['600'], { detached: true, stdio: 'inherit' });
    fs.writeFileSync(process.env.OUTSIDE + '/pid', String(pid)); process.exit()`;
  const box = sandbox(t, watched(['a'], { first: `cat; node -e "${daemon}"` }));
  await box.expect(['proven']);
  assert.equal(isRunning(pidIn(box)), false);
});

test('a gate that dies of a signal has crashed, also behind a shell', async (t) => {
  for (const command of [['./verify.sh'], './verify.sh && true']) {
    await sandbox(t, watched(['a'], { gate: { run: command }, last: whenBroken('kill -9 $$') })).expect(['crashed']);
  }
});

test('no output is dropped: not through /dev/stderr, and not before process.exit()', async (t) => {
  const gate = `#!/usr/bin/env node
    const broken = require('./lib/read.js');
    process.stdout.write('noise\\n'.repeat(500000) + (broken ? 'FAIL a' : 'ok a'));
    process.exit(Number(broken));`;
  const box = sandbox(t, {
    ...watched(['a', 'b']),
    'tool/gate.js': gate,
    'tool/lib/read.js': "module.exports = require('fs').readFileSync('a.txt', 'utf8').includes('BROKEN');",
    'verify.sh': `#!/bin/sh\n${intact('b.txt')} || { echo FAIL b >/dev/stderr; echo more >/dev/stderr; exit 1; }\nexec ./linked\n`,
  });
  // Through a link, as the programs in node_modules/.bin are.
  box.sh('ln -s tool/gate.js linked');
  await box.expect(['proven', 'proven']);
});

test('memory stays under 200 MB while a gate prints 200 MB', async (t) => {
  const flood = 'awk \'BEGIN { for (i = 0; i < 2000000; i++) printf "ok check %d %090d\\n", i, 0 }\'';
  const box = sandbox(t, watched(['a'], { first: `${intact('a.txt')} || ${flood}`, gate: { timeout: 200 } }));
  box.write({
    '../outside/peak.cjs': "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));",
  });
  const output = box.sh(`node -r "$OUTSIDE/peak.cjs" '${BIN}'`);
  assert.match(output, /proven/);
  const peak = Number(output.match(/peak (\d+)\s*$/)[1]) / 1024;
  t.diagnostic(`peak ${Math.round(peak)} MB`);
  assert.ok(peak < 200, `${peak} MB`);
});

test('a gate that passes the output limit has crashed', async (t) => {
  const { outputBytes } = LIMITS;
  LIMITS.outputBytes = 2 * 1024 * 1024;
  t.after(() => (LIMITS.outputBytes = outputBytes));
  const box = sandbox(t, watched(['a'], { last: whenBroken('cat /dev/zero') }));
  const [{ verdict, reason }] = (await box.inProcess(() => run({ cwd: box.dir }))).results;
  assert.equal(verdict, 'crashed');
  assert.match(reason, /256 MB/);
});

test('a gate that collides with itself drops to one job', async (t) => {
  // The first baseline holds the resource until the second has found it taken.
  const first =
    'mkdir "$OUTSIDE/port" || { touch "$OUTSIDE/clash"; exit 7; }\nuntil [ -e "$OUTSIDE/clash" ]; do sleep 0.05; done';
  const report = await sandbox(t, watched(['a', 'b'], { first, last: 'rmdir "$OUTSIDE/port"' })).expect(
    ['proven', 'proven'],
    { args: ['-j', '2'] },
  );
  assert.match(report.notes.join(), /one job/);
});

for (const args of [[], ['--in-place']]) {
  test(`a gate that calls gate-mutate does not recurse, even with a cleared environment ${args}`, async (t) => {
    const first = [CLI, `env -i PATH="$PATH" ${CLI}`, `${CLI} check`]
      .map((call) => `${call} | grep -q nested || exit 9`)
      .join('\n');
    const box = sandbox(t, watched(['a'], { first }));
    await box.expect(['proven'], { args });
    assert.ok(box.trials <= 3);
  });
}

test('a gate that runs gate-mutate on another project is not nested', async (t) => {
  const other = sandbox(t, watched(['a'], { checks: { a: 'true' } }));
  await sandbox(t, watched(['a'], { first: `${CLI} -C '${other.dir}' | grep -q survived || exit 9` })).expect([
    'proven',
  ]);
});

test("a gate's failures under mutation do not reach the CI job's own files", async (t) => {
  const box = sandbox(t, watched(['a'], { last: 'echo leak >>"$GITHUB_OUTPUT"' }));
  await box.expect(['proven'], { env: { GITHUB_OUTPUT: `${box.outside}/output` } });
  assert.equal(box.has('../outside/output'), false);
});

test('the copies and the gate of a killed run are swept by the next', async (t) => {
  const box = sandbox(t, watched(['a'], { last: PAUSE }));
  const { kill, gate } = await paused(box, []);
  await kill();
  assert.match(box.sh('ls "$TMPDIR"'), /gate-mutate-/);
  box.write(watched(['a']));
  await box.expect(['proven']);
  assert.equal(box.sh('ls "$TMPDIR"'), '');
  await eventually(() => !isRunning(gate), 'the gate end');
});

test('output that a helper of the gate is still passing on is not lost', async (t) => {
  const first = `mkfifo "$TMPDIR/pipe"; sort <"$TMPDIR/pipe" & exec >"$TMPDIR/pipe"`;
  await sandbox(t, watched(['a'], { first })).expect(['proven']);
});

test('recover ends the gate of a run that was killed during its baseline', async (t) => {
  const box = sandbox(t, watched(['a'], { last: `failed=1\n${PAUSE}` }));
  const { kill, gate } = await paused(box);
  await kill();
  assert.equal(isRunning(gate), true);
  await box.cli(['recover'], 0);
  assert.equal(isRunning(gate), false);
});
