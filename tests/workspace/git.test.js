// What git tells a gate, in each layout of a repository and inside each kind of commit.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { indexLookup } from '../../dist/lib/git/git.js';
import { watched } from '../support/gates.js';
import { CLI, sandbox } from '../support/sandbox.js';
import { inWorkspace, sh, trial } from '../support/workspaces.js';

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
    const box = sandbox(t, { 'a.txt': 'a\n', notes: '' });
    box.sh(setup);
    const cwd = box.has('../work') ? box.at('../work') : box.dir;
    const before = box.state(cwd);
    const { changes } = await inWorkspace(box, { repoRoot: cwd }, async (copy) => {
      for (const files of [['a.txt'], ['a.txt']]) {
        assert.equal(await trial(copy, 'git show HEAD:a.txt', { files }), 'a\nBROKEN');
      }
      const ask = `(${QUERIES}) 2>&1; true`;
      assert.equal(await trial(copy, ask, { git: 'none' }), box.sh(ask, { cwd }));
    });
    assert.deepEqual([changes, box.state(cwd)], [[], before]);
  });
}

test('each git mode shows the mutation as CI, a hook or an editor would', async (t) => {
  const box = sandbox(t, { 'a.txt': 'a\n' });
  box.write({
    '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n',
    '.git/hooks/reference-transaction': '#!/bin/sh\nexit 1\n',
  });
  const look = 'echo "$(git status --porcelain)|$(git log -1 --format=%s)|$(git rev-list --count HEAD)"';
  const expected = { commit: '|Some work|2', index: 'M  a.txt|Some work|1', none: ' M a.txt|Some work|1' };
  await inWorkspace(box, {}, async (copy) => {
    for (const [git, seen] of Object.entries(expected)) {
      assert.equal(await trial(copy, look, { files: ['a.txt'], git }), seen);
      assert.equal(await trial(copy, 'git diff-files --name-only', { git }), '');
    }
  });
});

test('a mutation inside a submodule is committed there and above', async (t) => {
  const box = sandbox(t, { 'a.txt': 'a\n' });
  box.sh(LAYOUTS['a submodule']);
  const before = box.state(box.at('lib'));
  const look = 'git status --porcelain; git -C lib show HEAD:a.txt';
  const { value } = await inWorkspace(box, {}, (copy) => trial(copy, look, { files: ['lib/a.txt'] }));
  assert.deepEqual([value, box.state(box.at('lib'))], ['a\nBROKEN', before]);
});

test('a file that git is told not to watch is committed with its mutation', async (t) => {
  const box = sandbox(t, { a: '', b: '' });
  box.sh('git update-index --assume-unchanged a; git update-index --skip-worktree b');
  const { value } = await inWorkspace(box, {}, (copy) => trial(copy, 'git grep -l BROKEN HEAD', { files: ['a', 'b'] }));
  assert.equal(value, 'HEAD:a\nHEAD:b');
});

test("the commit holds a file as git's own filters and modes would have it, and nothing else that is staged", async (t) => {
  const box = sandbox(t, { '.gitattributes': '*.txt text\n', 'a.txt': 'a\r\n', run: '#!/bin/sh\n', other: '' });
  box.sh('echo staged >other; git add other');
  const look = 'git status --porcelain; git show HEAD:a.txt | wc -c | tr -d " "; git ls-tree HEAD run | cut -c1-6';
  const { value } = await inWorkspace(box, {}, (copy) => trial(copy, look, { files: ['a.txt', 'run', 'new/file'] }));
  assert.equal(value, 'M  other\n9\n100755');
});

test('a file that came back is not modified to git, and one that was dirty is still not staged', async (t) => {
  const box = sandbox(t, { '.gitattributes': '*.txt text\n', 'crlf.txt': 'a\r\n', '-clean': 'b\n', dirty: '' });
  box.sh('echo x >dirty; touch -t 202001010000 ./*; git status');
  await inWorkspace(box, {}, async (copy) => {
    for (const file of ['-clean', 'crlf.txt', 'dirty']) {
      assert.equal(
        await trial(copy, `git show HEAD:${file} | grep -c -e BROKEN -e "$(printf '\\r')"`, { files: [file] }),
        '1',
      );
      assert.equal(await trial(copy, 'git diff-files --name-only; git diff --cached'), 'dirty');
    }
  });
});

test('each path of an index is found, and no other', async (t) => {
  const names = ['a', 'a.b', 'a0', 'b/c', 'b-c', 'tab\there', 'z', 'é'];
  const box = sandbox(t, Object.fromEntries(names.map((name) => [name, ''])));
  const lookup = await indexLookup({ repoRoot: box.dir });
  const found = ['', ...names, 'b', 'here', 'éé'].flatMap((name) => lookup(name)?.path ?? []);
  assert.deepEqual(found, names);
});

test("settings in GIT_CONFIG_COUNT reach the gate, and a hook's variables do not", async (t) => {
  const box = sandbox(t, { a: '' });
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'team.name',
    GIT_CONFIG_VALUE_0: 'ours',
    GIT_DIR: box.at('.git'),
  };
  for (const kind of ['copy', 'in-place']) {
    const { value } = await inWorkspace(box, { kind, env }, (site) =>
      sh(site, 'git config team.name; echo "[$GIT_DIR]"'),
    );
    assert.equal(value, 'ours\n[]');
  }
});

test("a hook's index outside .git is the one that is used, unless it is another repository's", async (t) => {
  const [box, other] = [sandbox(t, { a: 'old\n' }), sandbox(t, { b: 'other\n' })];
  const env = { GIT_INDEX_FILE: `${box.outside}/index` };
  box.sh('cp .git/index ../outside; echo new >a; GIT_INDEX_FILE="$OUTSIDE/index" git add a; echo unstaged >a');
  assert.equal((await inWorkspace(box, { kind: 'staged', env }, (copy) => sh(copy, 'cat a'))).value, 'new');
  assert.equal((await inWorkspace(other, { kind: 'staged', env }, (copy) => sh(copy, 'ls'))).value, 'b');
  const staging = (tree) => trial(tree, 'git show :a', { files: ['a'], git: 'index' });
  assert.equal((await inWorkspace(box, { kind: 'in-place', env }, staging)).value, 'unstaged\nBROKEN');
  assert.equal(box.sh('git show :a; GIT_INDEX_FILE="$OUTSIDE/index" git show :a'), 'old\nnew');
});

test('refs that are packed while they are copied all arrive', async (t) => {
  const box = sandbox(t, { a: '' });
  box.sh('for n in 1 2 3; do git branch b/$n; done');
  const copyFile = fs.copyFileSync;
  t.mock.method(fs, 'copyFileSync', (from, ...rest) => {
    if (String(from).endsWith('.git/refs/heads/b/2')) box.sh('git pack-refs --all');
    copyFile(from, ...rest);
  });
  const { value } = await inWorkspace(box, { cold: true }, (copy) => sh(copy, 'git for-each-ref'));
  assert.deepEqual([box.has('.git/packed-refs'), value], [true, box.sh('git for-each-ref')]);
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
