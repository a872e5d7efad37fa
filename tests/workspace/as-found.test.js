// Copies hold the tree as it was found, whatever the user does meanwhile.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../dist/lib/base/limits.js';
import { sandbox } from '../support/sandbox.js';
import { appending, inWorkspace, sh, trial } from '../support/workspaces.js';

/** Long enough for a file to count as at rest. */
const SETTLE_MS = 80;

/** Runs `interrupt` once, just before a call of `fs[method]` whose first argument is wanted. */
function before(t, method, wanted, interrupt) {
  const real = fs[method];
  let done = false;
  t.mock.method(fs, method, (first, ...rest) => {
    if (!done && wanted(String(first))) [done] = [true, interrupt()];
    return real(first, ...rest);
  });
}

test('what the gate touched comes back as it was found, though the original has changed', async (t) => {
  const box = sandbox(t, { edited: 'one\n', 'gone/file': 'two\n', '.gitignore': 'built\n', built: 'three\n' });
  box.sh('ln -s edited link');
  const look = 'ls; cat edited gone/file built link';
  const found = box.sh(look);
  const { changes, error } = await inWorkspace(box, { jobs: 2 }, async (copy, { all }) => {
    box.sh('echo x >edited; echo x >built; rm -r gone; ln -sf built link; touch new');
    await trial(copy, 'rm -r ./*');
    for (const one of all) assert.equal(sh(one, look), found);
  });
  assert.deepEqual([changes, error.exitCode], [['edited', 'gone/file', 'link', 'new'], 4]);
});

test('a file too large to be saved is reset from its original, and is an error once that has changed', async (t) => {
  const { savedBytes } = LIMITS;
  LIMITS.savedBytes = 10;
  t.after(() => (LIMITS.savedBytes = savedBytes));
  const box = sandbox(t, { large: 'x'.repeat(20) });
  await inWorkspace(box, {}, async (copy) => {
    await trial(copy, 'rm large');
    box.write({ large: 'edited' });
    await trial(copy, 'true', { files: ['large'] });
    assert.equal(sh(copy, 'cat large'), 'x'.repeat(20));
    await assert.rejects(trial(copy, 'rm large'), /cannot be reset: the gate wrote to large.*tree\.keep/);
  });
});

test('an install during the copy leaves all copies alike, with a note', async (t) => {
  const box = sandbox(t, { '.gitignore': 'node_modules\n', 'node_modules/a': 'old\n', 'node_modules/b/c': '' });
  await sleep(SETTLE_MS);
  // The first copy has been made by then.
  before(
    t,
    'mkdirSync',
    (folder) => folder.endsWith('/1/a repo'),
    () => box.sh('echo new >node_modules/a; rm -r node_modules/b'),
  );
  const look = (_, { all }) => all.map((copy) => sh(copy, 'cat node_modules/a; ls node_modules/b'));
  const { value, notes } = await inWorkspace(box, { jobs: 2 }, look);
  assert.deepEqual(value, ['new', 'new']);
  assert.match(notes.join(), /node_modules\/a.* changed while the repository was copied/);
});

test('a staged copy holds the index, also of files that are saved while it is made', async (t) => {
  const box = sandbox(t, {
    edited: 'one\n',
    removed: 'two\n',
    'deep/gone': 'three\n',
    '.gitignore': 'built\n',
    built: '',
  });
  box.sh('rm -r deep; echo x >deep; mkdir only; touch only/untracked');
  await sleep(SETTLE_MS);
  before(
    t,
    'readdirSync',
    (folder) => folder === `${box.dir}/`,
    () => box.sh('echo x >edited; rm removed; touch new built'),
  );
  const { value } = await inWorkspace(box, { kind: 'staged' }, (copy) =>
    sh(copy, 'echo *; cat edited removed deep/gone'),
  );
  assert.equal(value, 'built deep edited removed\none\ntwo\nthree');
});

test('with allowEdits an edit, a git add or a commit is a note, and a mutation in the real tree is an error', async (t) => {
  const cases = [
    ['echo more >>a; echo "not BROKEN" >new; git add new; git commit -qm new', ['a', 'new', '.git/index', '.git/HEAD']],
    ['echo more >>table', ['table']],
    ['cp "$COPY/a" a', ['a'], 'a'],
    ['cp "$COPY/a" a; echo more >>a', ['a'], 'a'],
    ['cat "$COPY/a" >>notes', ['notes'], 'notes'],
    ['cp "$COPY/a" a; git add a; git show HEAD:a >a', ['.git/index'], '.git/index'],
    ['rm gone', ['gone'], 'gone'],
    ['chmod 600 mode; echo more >>mode', ['mode'], 'mode'],
  ];
  for (const [meanwhile, changed, leak] of cases) {
    const box = sandbox(t, { a: 'a\n', gone: '', mode: '', notes: '' });
    box.sh('echo BROKEN >table');
    const { changes, error, notes } = await inWorkspace(box, { allowEdits: true }, (copy) => {
      const [gone, mode] = [appending(copy, 'gone'), appending(copy, 'mode', '')];
      const edits = [
        appending(copy, 'a'),
        { ...gone, after: null },
        { ...mode, after: { ...mode.after, mode: 0o600 } },
      ];
      return trial(copy, () => box.sh(`COPY='${copy.repoRoot}'; ${meanwhile}`), { edits });
    });
    assert.deepEqual([changes, /has reached (\S+):/.exec(error?.message)?.[1]], [changed, leak], meanwhile);
    assert.deepEqual(
      [error?.exitCode, /Edited during the run/.test(notes.join())],
      leak ? [4, false] : [undefined, true],
    );
  }
});
