// Git sees the user's uncommitted edits in a baseline just as it does in a trial.
import assert from 'node:assert/strict';
import test from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { needs } from '../support/tools.js';
import { inWorkspace, trial } from '../support/workspaces.js';

const FILES = ['edited', 'staged', 'both', 'hidden', 'untracked', 'lib/a'];
const DIRTY = `git init -q lib; echo a >lib/a; git -C lib add a; git -C lib commit -qm a; git add lib 2>/dev/null; git commit -qm lib; git tag start
  git update-index --assume-unchanged hidden; for f in edited staged both hidden untracked other lib/a; do echo mine-$f >>$f; done
  git add staged both; echo mine-again >>both`;
const VIEWS = ['diff HEAD~1 HEAD', 'diff start HEAD', 'diff --cached', 'diff'];
const LOOK = `${VIEWS.map((view) => `echo '${view}'; git ${view} --submodule=diff | grep '^+mine'`).join('; ')}
  git ls-files --others; git rev-list --count HEAD`;

for (const [kind, git] of [
  ['copy', 'commit'],
  ['copy', 'index'],
  ['staged', 'commit'],
  ['in-place', 'index'],
]) {
  test(`${kind}, git: ${git}: only the mutation sets a trial apart from its baseline`, async (t) => {
    const box = sandbox(
      t,
      Object.fromEntries(['edited', 'staged', 'both', 'hidden', 'other'].map((name) => [name, 'x\n'])),
    );
    box.sh(DIRTY);
    const before = box.state();
    await inWorkspace(box, { kind }, async (workspace, workspaces) => {
      workspaces.watch(FILES);
      const baseline = await trial(workspace, LOOK, { git });
      // In a staged copy the untracked file is missing, so an edit of it would plant it.
      for (const files of [['edited'], FILES.filter((file) => kind !== 'staged' || file !== 'untracked')]) {
        assert.equal(await trial(workspace, LOOK, { git, files }), baseline, files.join());
      }
      const shown = git === 'commit' ? 'git diff HEAD~1 HEAD' : 'git diff --cached';
      assert.equal(await trial(workspace, `${shown} | grep -c '^+BROKEN'`, { git, files: ['both'] }), '1');
    });
    assert.deepEqual(box.state(), before);
  });
}

test("the trial's commit holds the mutation alone, even in a file that was not announced", async (t) => {
  const box = sandbox(t, { a: 'a\n' });
  box.sh('echo mine >>a');
  const { value } = await inWorkspace(box, {}, (copy) =>
    trial(copy, "git diff HEAD~1 HEAD | grep '^+[^+]'", { files: ['a'] }),
  );
  assert.equal(value, '+BROKEN');
});

// Debian's git is too old to have such hooks, so .ci/install-tools adds a recent one under this name.
test("hooks in git's configuration do not run", needs('recent-git'), async (t) => {
  const box = sandbox(t, { a: 'a\n' });
  box.sh('ln -s "$(command -v recent-git)" "$OUTSIDE/git"');
  box.env.PATH = `${box.outside}:${box.env.PATH}`;
  box.sh(`git config --global hook.a=b.command 'touch "$OUTSIDE/ran"; true'
    for event in post-index-change reference-transaction; do git config --global --add hook.a=b.event $event; done`);
  await inWorkspace(box, {}, (copy) => trial(copy, 'true', { files: ['a'] }));
  await inWorkspace(box, { kind: 'in-place' }, (tree) => trial(tree, 'true', { files: ['a'], git: 'index' }));
  assert.equal(box.has('../outside/ran'), false);
  box.sh('git tag shows-that-it-would');
  assert.equal(box.has('../outside/ran'), true);
});
