import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { intact, row, watched } from '../support/gates.js';
import { isRunning, PAUSE, paused } from '../support/processes.js';
import { BIN, CLI, PROJECT, sandbox } from '../support/sandbox.js';
import { shell } from '../support/spawn.js';
import { needs } from '../support/tools.js';
import { AS_USER, WITHOUT_ROOT } from '../support/unprivileged.js';
import { appending, inWorkspace, trial } from '../support/workspaces.js';

const IN_PLACE = { args: ['--in-place'] };
const pausing = (t, rest, options) =>
  sandbox(t, watched(['a'], { last: PAUSE, rows: [row('a', 'a.txt', rest)] }), options);
const keptIn = (output) => fs.readFileSync(/kept at (.*)/.exec(output)[1], 'utf8');

test('the very file comes back, with its other hard links untouched', async (t) => {
  const box = sandbox(t, watched(['a'], { first: `${intact('twin')} || exit 9` }));
  box.sh('ln a.txt twin && chmod 440 a.txt');
  const { ino } = fs.statSync(box.at('a.txt'));
  await box.expect(['proven'], IN_PLACE);
  assert.equal(fs.statSync(box.at('a.txt')).ino, ino);
  box.sh('git update-index -q --refresh; git diff-files --quiet');
});

test('index entries come back with their flags, also where the gate staged the mutation', async (t) => {
  const names = ['staged', 'intended', 'assumed', 'sparse'];
  const checks = Object.fromEntries(names.map((name) => [name, `! git show :${name}.txt | grep -q BROKEN`]));
  const rows = [...names.map((name) => row(name, `${name}.txt`, { git: 'index' })), row('staged', 'staged.txt')];
  const box = sandbox(t, watched(names, { checks, rows, first: `${intact('staged.txt')} || git add staged.txt` }));
  box.sh(`echo 1 >staged.txt && git add staged.txt && echo 2 >staged.txt && git rm -q --cached intended.txt && git commit -qm out -- intended.txt verify.sh;
    git rm -q --cached --ignore-unmatch intended.txt; git add -N intended.txt
    git update-index --assume-unchanged assumed.txt && git update-index --skip-worktree sparse.txt`);
  await box.expect(Array(5).fill('proven'), IN_PLACE);
});

test('git: commit is refused in place', async (t) => {
  assert.match((await pausing(t, { git: 'commit' }).report(['--in-place'], 2)).error, /refused in place/);
});

for (const [signal, exitCode] of [
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGHUP', 129],
]) {
  test(`${signal}, however often it comes, restores the tree and ends the gate`, async (t) => {
    const box = pausing(t, { git: 'index' });
    const before = box.state();
    const { running, gate } = await paused(box, ['--in-place', '--json']);
    const again = setInterval(() => running.kill(signal), 20);
    const result = await running.finally(() => clearInterval(again));
    assert.equal(JSON.parse(result.stdout).exitCode, exitCode);
    assert.deepEqual(box.state(), before);
    assert.equal(isRunning(gate), false);
    await box.cli(['status'], 0);
  });
}

test('a closed output pipe restores the tree', async (t) => {
  const box = sandbox(t, watched(['a', 'b', 'c']));
  const before = box.state();
  box.sh(`{ ${CLI} --in-place 2>&1; echo $? >"$OUTSIDE/code"; } | true`);
  assert.equal(box.read('../outside/code'), '141\n');
  assert.deepEqual(box.state(), before);
});

for (const [how, args, options] of [
  ['recover', ['recover']],
  ['the next run', []],
  ['recover, with no git', ['recover'], { git: false }],
]) {
  test(`after SIGKILL, status tells, and ${how} ends the gate and puts all back`, async (t) => {
    const mutation = [{ append: 'BROKEN' }, { file: 'new/deep/file', create: '' }, { file: 'gone', delete: true }];
    const box = pausing(t, { mutation, git: 'index' }, options);
    box.write({ gone: 'untracked work' });
    const before = box.state();
    const { kill, gate } = await paused(box);
    await kill();
    assert.match((await box.cli(['status'], 3)).stderr, /a\.txt.*gate-mutate recover/);
    if (args.length === 0) box.write({ '../outside/released': '' });
    assert.match((await box.cli(args, 0, { writes: true })).stdout, /Put back/);
    assert.deepEqual(box.state(), before);
    assert.equal(isRunning(gate), false);
    await box.cli(['status'], 0);
  });
}

test('a journal is found after the repository has moved', async (t) => {
  const box = pausing(t);
  await (await paused(box)).kill();
  fs.renameSync(box.dir, (box.dir += ' moved'));
  await box.cli(['recover'], 0, { writes: true });
  assert.equal(box.read('a.txt'), 'a\n');
});

test('a journal of version 1 is recovered, and a damaged one is left for the user', async (t) => {
  const box = sandbox(t, { 'a.txt': 'a\n' });
  box.write({ 'a.txt': 'a\nBROKEN\n', 'new/file': '' });
  fs.cpSync(`${PROJECT}/tests/stored/journal-1`, box.at('.git/gate-mutate/journal'), { recursive: true });
  box.sh('git add -A; chmod 644 a.txt new/file .git/gate-mutate/journal/0');
  await box.cli(['recover'], 0, { writes: true });
  assert.deepEqual([box.read('a.txt'), box.has('new'), box.sh('git ls-files')], ['a\n', false, 'a.txt']);
  box.write({ '.git/gate-mutate/journal/journal.json': '{"vers' });
  assert.match((await box.cli(['recover'], 4)).stderr, /damaged/);
});

test('a journal of version 2 brings back staged content that git no longer has', async (t) => {
  const box = sandbox(t, { 'a.txt': 'a\n' });
  box.write({ 'a.txt': 'unstaged\nBROKEN\n' });
  fs.cpSync(`${PROJECT}/tests/stored/journal-2`, box.at('.git/gate-mutate/journal'), { recursive: true });
  box.sh('git add -A; chmod 644 a.txt .git/gate-mutate/journal/0');
  await box.cli(['recover'], 0, { writes: true });
  assert.deepEqual([box.read('a.txt'), box.sh('git show :a.txt')], ['unstaged\n', 'staged']);
});

test('staged content outlives a git gc, whoever staged the mutation', async (t) => {
  const box = sandbox(t, { a: '' });
  box.sh('echo staged >a; git add a; echo unstaged >a');
  await inWorkspace(box, { kind: 'in-place' }, async (tree) => {
    for (const git of ['index', 'none']) {
      await trial(tree, 'git add a; git gc -q --prune=now', { files: ['a'], git });
      assert.equal(box.sh('git show :a'), 'staged');
    }
  });
});

test(
  'a file and a link keep their owner, also while they are mutated',
  needs('root', '[ "$(id -u)" = 0 ]'),
  async (t) => {
    const box = sandbox(t, { a: '' });
    box.sh('ln -s a link; chown -h 1234:1234 a link');
    const owners = () => ['a', 'link'].map((file) => fs.lstatSync(box.at(file))).map(({ uid, gid }) => `${uid}:${gid}`);
    await inWorkspace(box, { kind: 'in-place' }, async (tree) => {
      const link = { kind: 'link', mode: 0o777, content: Buffer.from('a') };
      const edits = [
        appending(tree, 'a'),
        { path: 'link', before: link, after: { ...link, content: Buffer.from('b') } },
      ];
      assert.deepEqual(
        [...(await trial(tree, owners, { edits, git: 'none' })), ...owners()],
        Array(4).fill('1234:1234'),
      );
    });
  },
);

test("a gate may empty TMPDIR, and one that removes the run's own folder gets a clear error", async (t) => {
  const last = 'rm -rf "$TMPDIR"; [ $failed = 0 ] || rm -rf "${WIPE:-none}"/*';
  const box = sandbox(t, watched(['a'], { first: 'test -d "$TMPDIR" || exit 9', last }));
  await box.expect(['proven'], IN_PLACE);
  for (const args of [['--in-place'], []]) {
    assert.match((await box.report(args, 3, { env: { WIPE: box.tmp } })).error, /was emptied.*TMPDIR/);
  }
});

for (const killed of [false, true]) {
  test(`an edit saved meanwhile is kept, and so is the original ${killed ? 'at recovery' : 'during the run'}`, async (t) => {
    const box = pausing(t, { mutation: [{ append: 'BROKEN' }, { file: 'verify.sh', append: '#\n' }] });
    box.write({ 'a.txt': 'uncommitted\n' });
    const { running, kill, release } = await paused(box);
    if (killed) await kill();
    box.write({ 'a.txt': 'new work\n' });
    release();
    const { exitCode, stderr } = await (killed ? box.start(['recover']) : running);
    assert.deepEqual([exitCode, box.read('a.txt'), keptIn(stderr)], [4, 'new work\n', 'uncommitted\n']);
    assert.equal(box.sh('git diff --name-only'), 'a.txt');
    await box.cli(['status'], 0);
  });
}

test('what was staged meanwhile is kept, and so is what the index held', async (t) => {
  const box = pausing(t, { git: 'index' });
  box.sh('echo staged >a.txt && git add a.txt && echo unstaged >a.txt');
  const { running, release } = await paused(box);
  box.sh('git update-index --cacheinfo "100644,$(echo theirs | git hash-object -w --stdin),a.txt"');
  release();
  const { exitCode, stderr } = await running;
  assert.deepEqual(
    [exitCode, box.sh('git show :a.txt'), keptIn(stderr), box.read('a.txt')],
    [4, 'theirs', 'staged\n', 'unstaged\n'],
  );
});

test('a file saved into a planted folder keeps that folder', async (t) => {
  const box = pausing(t, { mutation: [{ append: 'BROKEN' }, { file: 'new/planted', create: '' }] });
  const { running, release } = await paused(box);
  box.write({ 'new/mine': 'work' });
  release();
  assert.equal((await running).exitCode, 4);
  assert.deepEqual(fs.readdirSync(box.at('new')), ['mine']);
});

test('a file edited before its row is reached is not mutated from a stale plan', async (t) => {
  const box = sandbox(t, watched(['a', 'b'], { last: PAUSE }));
  const { running, release } = await paused(box);
  box.write({ 'b.txt': 'new work\n' });
  release();
  assert.deepEqual([(await running).exitCode, box.read('b.txt')], [4, 'new work\n']);
});

test('the lock holds across worktrees, and a copy of another worktree may still run', async (t) => {
  const box = pausing(t);
  box.sh('git worktree add -q ../linked');
  const { running, release } = await paused(box);
  for (const args of [[], ['--in-place'], ['recover'], ['status'], ['check']]) {
    assert.match((await box.cli(args, 3)).stderr, /holds the lock/);
  }
  await box.cli(['--in-place'], 3, { cwd: '../linked' });
  await box.cli(['check'], 0, { cwd: '../linked' });
  release();
  assert.equal((await running).exitCode, 0);
});

test('of runs that start at once over a dead lock, one gets it', async (t) => {
  const box = pausing(t);
  await (await paused(box)).kill();
  fs.rmSync(`${box.outside}/pid`);
  const runs = Array.from({ length: 4 }, () => box.start(['--in-place']));
  let refused = 0;
  const codes = await Promise.all(
    runs.map((run) =>
      run.then(({ exitCode }) => (++refused === 3 && box.write({ '../outside/released': '' }), exitCode)),
    ),
  );
  assert.deepEqual(codes.sort(), [0, 3, 3, 3]);
  assert.equal(box.read('a.txt'), 'a\n');
});

test('a commit after a killed run does not pick the mutation up', async (t) => {
  const box = pausing(t);
  box.write({ '.git/hooks/pre-commit': `#!/bin/sh\nexec ${CLI} --staged\n`, notes: 'x' });
  const { kill, release } = await paused(box);
  await kill();
  release();
  box.sh('git add notes && git commit -qam notes');
  assert.equal(box.sh('git show HEAD:a.txt'), 'a');
});

test('a write that the disk refuses is a clear error, and loses nothing', async (t) => {
  const box = sandbox(t, { ...watched(['a']), 'a.txt': 'x'.repeat(300_000) });
  const before = box.state();
  const output = box.sh(
    `exec 2>&1; trap '' XFSZ; ulimit -f 100; ${CLI} --in-place; echo "exit $?"; ${CLI}; echo "exit $?"`,
  );
  assert.match(output, /a\.txt cannot be mutated in place[^]*exit 3[^]*disk is full[^]*exit 3/);
  assert.deepEqual(box.state(), before);
  await box.cli(['status'], 0);
});

test('a folder that cannot be written is a clear error, and loses nothing', WITHOUT_ROOT, async (t) => {
  const mutation = [{ append: 'BROKEN' }, { file: 'locked/file', append: 'x' }];
  const box = sandbox(t, { ...watched(['a'], { rows: [row('a', 'a.txt', { mutation })] }), 'locked/file': '' });
  box.sh('chmod 555 locked');
  const before = box.state();
  assert.match(
    box.sh(`${AS_USER}${CLI} --in-place 2>&1; echo "exit $?"`),
    /locked\/file cannot be mutated in place[^]*exit 3/,
  );
  assert.deepEqual(box.state(), before);
  assert.match(box.sh(`${AS_USER}node '${BIN}'`), /proven/);
});

test('runs that are killed at random moments lose no byte and leave no process', () => {
  const stdout = shell(`'${process.execPath}' scripts/stress.js 6`, { cwd: PROJECT });
  assert.match(stdout, /^6 kills.*no byte lost, no process left/m);
});

test('a mode that hides a file from its owner comes back', WITHOUT_ROOT, async (t) => {
  const box = sandbox(
    t,
    watched(['a'], { checks: { a: 'cat a.txt' }, rows: [row('a', 'a.txt', { mutation: { chmod: '000' } })] }),
  );
  const before = box.state();
  for (const flags of ['', '--in-place']) assert.match(box.sh(`${AS_USER}${CLI} ${flags}`), /Passed/);
  assert.deepEqual(box.state(), before);
});

test('recovery keeps what a report file held, and tells of a mutation that was committed', async (t) => {
  const gate = { run: './verify.sh >report; code=$?; exit $code', reportFile: 'report' };
  const box = sandbox(t, { ...watched(['a'], { gate, last: PAUSE }), report: 'old' });
  await (await paused(box)).kill();
  box.write({ report: 'edited since' });
  assert.equal(keptIn((await box.cli(['recover'], 0, { writes: true })).stdout), 'edited since');
  fs.rmSync(`${box.outside}/pid`);
  await (await paused(box)).kill();
  box.commit();
  assert.match((await box.cli(['recover'], 4, { writes: true })).stderr, /HEAD holds the mutation of a\.txt/);
  assert.equal(box.read('a.txt'), 'a\n');
});
