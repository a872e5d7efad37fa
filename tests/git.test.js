// What git tells a gate, in each layout of a repository and inside each kind of commit.
import assert from 'node:assert/strict';
import test from 'node:test';
import { intact, row, watched } from './support/gates.js';
import { CLI, sandbox } from './support/sandbox.js';

const ONE_JOB = { args: ['-j', '1'] };
const QUERIES =
  'git status --porcelain; git log --format=%H; git for-each-ref; git branch --show-current; git ls-files -s; git stash list; git check-ignore -v x.log | cut -f2; git rev-parse -q --verify MERGE_HEAD; git rev-parse --is-shallow-repository; git submodule foreach git log --format=%H';

const LAYOUTS = {
  'a dirty tree with a stash and its own excludes':
    'echo "*.log" >.git/info/exclude; echo 1 >>notes; git stash -q; echo 2 >>notes; git add notes; echo 3 >>notes; touch new x.log; git tag v1',
  'a linked worktree': 'git worktree add -q ../work',
  'a worktree inside the tree': 'git worktree add -q inner',
  'a shallow clone': 'git commit -qm two --allow-empty; git clone -q --depth 1 "file://$PWD" ../work',
  'a detached HEAD with a split index': 'git checkout -q --detach; git update-index --split-index',
  'a branch with no commit': 'git checkout -q --orphan fresh',
  'a merge in progress':
    'git checkout -qb side; echo 1 >notes; git commit -qam side; git checkout -q main; echo 2 >notes; git commit -qam main; git merge side || true',
  'a submodule': 'git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm lib',
};

for (const [layout, setup] of Object.entries(LAYOUTS)) {
  test(`git answers alike in a copy of ${layout}, and sees the mutation committed`, async (t) => {
    const first = `if ${intact('a.txt')}; then (${QUERIES}) >"$OUTSIDE/seen" 2>&1; fi`;
    const rows = [row('a', 'a.txt'), row('a', 'a.txt')];
    const box = sandbox(t, {
      ...watched(['a'], { first, rows, checks: { a: '! git show HEAD:a.txt 2>&1 | grep -q BROKEN' } }),
      notes: '',
    });
    box.sh(setup);
    const cwd = box.has('../work') ? box.at('../work') : box.dir;
    const before = box.state(cwd);
    await box.expect(['proven', 'proven'], { ...ONE_JOB, cwd });
    assert.equal(box.read('../outside/seen').trimEnd(), box.sh(`(${QUERIES}) 2>&1; true`, { cwd }));
    assert.deepEqual(box.state(cwd), before);
  });
}

test('each git mode shows the mutation as CI, a hook or an editor would', async (t) => {
  const first = `${intact('a.txt')} || echo "$(git status --porcelain)|$(git log -1 --format=%s)|$(git rev-list --count HEAD)" >>"$OUTSIDE/seen"`;
  const last = `${intact('a.txt')} && ! git diff-files --quiet && exit 9`;
  const box = sandbox(
    t,
    watched(['a'], { first, last, rows: ['commit', 'index', 'none'].map((git) => row('a', 'a.txt', { git })) }),
  );
  box.write({
    '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n',
    '.git/hooks/reference-transaction': '#!/bin/sh\nexit 1\n',
  });
  await box.expect(['proven', 'proven', 'proven'], ONE_JOB);
  assert.equal(box.read('../outside/seen'), '|Some work|2\nM  a.txt|Some work|1\n M a.txt|Some work|1\n');
});

test('a mutation inside a submodule is committed there and above', async (t) => {
  const checks = { a: '! git -C lib show HEAD:a.txt | grep -q BROKEN' };
  const box = sandbox(
    t,
    watched(['a'], { checks, first: 'test -z "$(git status --porcelain)" || exit 9', rows: [row('a', 'lib/a.txt')] }),
  );
  box.sh(LAYOUTS['a submodule']);
  const before = box.state(box.at('lib'));
  await box.expect(['proven']);
  assert.deepEqual(box.state(box.at('lib')), before);
});

test('a file that git is told not to watch is committed with its mutation', async (t) => {
  const checks = { a: '! git grep -q BROKEN HEAD -- a.txt', b: 'git cat-file -e HEAD:b.txt' };
  const box = sandbox(t, watched(['a', 'b'], { checks }));
  box.sh('git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt');
  await box.expect(['proven', 'survived']);
});

for (const commit of [
  'git add a.txt && git commit',
  'git commit -a',
  'git commit a.txt',
  'git add a.txt && git commit --amend',
]) {
  for (const [where, flags] of [
    ['a copy', ''],
    ['place', '--in-place'],
  ]) {
    test(`in ${where}, under "${commit}" in a linked worktree, the mutation stays out of the commit`, async (t) => {
      const last = flags ? '[ $failed = 0 ] || git add a.txt' : 'git add -A; git commit -qm x --no-verify';
      const box = sandbox(t, watched(['a'], { last }));
      box.sh('git worktree add -q ../work');
      box.write({ '.git/hooks/pre-commit': `#!/bin/sh\nexec ${CLI} ${flags}\n`, '../work/a.txt': 'edited\n' });
      assert.match(box.sh(`${commit} -m edit`, { cwd: box.at('../work') }), /proven/);
      assert.equal(
        box.sh('git show work:a.txt; git -C ../work status --porcelain; git log -1 --format=%s work'),
        'edited\nedit',
      );
    });
  }
}
