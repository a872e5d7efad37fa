// A copy behaves as the original does, and never reaches it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { copiesThatFit, listTree } from '../../dist/lib/workspace/source/listing.js';
import { gateScript, intact, row, watched } from '../support/gates.js';
import { CLI, sandbox } from '../support/sandbox.js';
import { needs } from '../support/tools.js';
import { AS_USER, WITHOUT_ROOT } from '../support/unprivileged.js';
import { inWorkspace, sh, trial } from '../support/workspaces.js';

const LOOK =
  'find . -name .git -prune -o -print | sort; ls -ld kept | cut -c1-10; ls "$TMPDIR"; cat b.txt; git for-each-ref; git config a.b; true';

test('nothing that a gate does in a copy reaches the next row, the original or a remote', async (t) => {
  const havoc = `echo x >>b.txt; rm -r kept/file; ln -s "$OUTSIDE" kept/file; chmod 700 kept; mkdir -p new/deep; chmod 500 new; rmdir empty; touch "$TMPDIR/x"
    git add -A; git commit -qm x; git branch x; git config a.b c; git push -q origin HEAD:x; git push -q "$OUTSIDE/remote" HEAD:z; git gc -q --prune=now`;
  const box = sandbox(t, { 'a.txt': '', 'b.txt': '', 'kept/file': '' });
  box.sh(
    'mkdir empty; git init -q --bare ../outside/remote; git remote add origin "$OUTSIDE/remote"; git config remote.origin.pushurl "$OUTSIDE/remote"',
  );
  const before = box.state();
  await inWorkspace(box, {}, async (copy) => {
    const opening = await trial(copy, LOOK);
    for (const gate of [havoc, 'rm -r kept; ln -s "$OUTSIDE" kept', 'rm -rf .git ./*']) {
      await trial(copy, gate, { files: ['a.txt'] });
      assert.equal(await trial(copy, LOOK), opening);
    }
  });
  assert.deepEqual(box.state(), before);
  assert.equal(box.sh('git ls-remote origin; git fsck 2>&1; ls "$OUTSIDE"'), 'remote');
});

test('a change of the same size and mtime is still reset', async (t) => {
  await inWorkspace(sandbox(t, { 'b.txt': 'b\n' }), {}, async (copy) => {
    await trial(copy, 'cp -p b.txt "$TMPDIR/b"; echo X >b.txt; touch -r "$TMPDIR/b" b.txt', { git: 'none' });
    assert.equal(sh(copy, 'cat b.txt'), 'b');
  });
});

test('excluded paths are absent, and kept ones last from trial to trial', async (t) => {
  const gate = `test -e data && exit 9; mkdir -p build/cache tagged node_modules; touch tagged/CACHEDIR.TAG
    for d in build/cache tagged node_modules build; do printf . >>$d/n; done; grep . build/cache/n tagged/n node_modules/n build/n -h`;
  await inWorkspace(sandbox(t, { 'data/big': '' }), { exclude: ['data'], keep: ['build/cache'] }, async (copy) => {
    await trial(copy, gate);
    assert.equal(await trial(copy, gate), '..\n..\n..\n.');
  });
});

test('a mutation in a kept folder is restored all the same, and so is a kept folder that the gate removed', async (t) => {
  const box = sandbox(t, { '.gitignore': 'node_modules', 'node_modules/x/i.js': 'i\n' });
  const look = 'find node_modules; cat node_modules/x/i.js';
  await inWorkspace(box, {}, async (copy) => {
    assert.match(await trial(copy, look, { files: ['node_modules/x/i.js', 'node_modules/y/z'] }), /y\/z[^]*BROKEN/);
    assert.equal(await trial(copy, `${look}; rm -r node_modules`), box.sh(look));
    assert.equal(await trial(copy, look), box.sh(look));
  });
});

test('a read-only checkout can be copied and mutated', WITHOUT_ROOT, (t) => {
  const box = sandbox(t, watched(['a']));
  assert.match(box.sh(`git pack-refs --all; chmod -R a-w .; ${AS_USER}${CLI}`), /Passed/);
});

test('links and PATH entries that name the original lead into the copy', async (t) => {
  const checks = { absolute: intact('absolute'), roundabout: intact('roundabout'), path: 'tool' };
  const rows = [
    row('absolute', 'a.txt'),
    row('roundabout', 'a.txt'),
    row('path', 'bin/tool', { mutation: { append: 'exit 1' } }),
  ];
  const box = sandbox(t, {
    ...watched([], { checks, rows, first: 'test -d beside/ || exit 9' }),
    'a.txt': '',
    'bin/tool': '#!/bin/sh\n',
  });
  box.sh(
    'ln -s "$PWD/a.txt" absolute; ln -s "../a repo/a.txt" roundabout; ln -s ../outside beside; ln -s "$PWD" ../alias',
  );
  await box.expect(['noticed', 'noticed', 'proven'], { env: { PATH: `${box.base}/alias/bin:${box.env.PATH}` } });
});

test('odd names and special files do not stop a copy', async (t) => {
  const name = 'quo"te \\ new\nline é';
  const box = sandbox(t, {
    ...watched(['a'], { rows: [row('a', name)], checks: { a: '! git grep -q BROKEN HEAD -- "quo*"' } }),
    [name]: '',
  });
  box.sh('mkfifo .git/pipe pipe; ln -s nowhere dangling; touch "$(printf "latin\\351")" || true');
  await box.expect(['proven']);
});

test('a package in a monorepo is proven with all of the repository around it', async (t) => {
  const box = sandbox(t, {
    'shared/a.txt': '',
    'packages/app/package.json': '{}',
    'packages/app/verify.sh': gateScript({ a: intact('../../shared/a.txt') }),
    'packages/app/mutations/gate.json': JSON.stringify({
      gate: { run: './verify.sh', sources: 'verify.sh' },
      rows: [row('a', '../../shared/*.txt')],
    }),
  });
  box.write({ 'shared/a.txt': 'edited\n' });
  const { results } = await box.expect(['proven'], { cwd: 'packages/app', args: ['--changed', 'HEAD'] });
  assert.deepEqual(results[0].files, ['../../shared/a.txt']);
});

for (const [manager, install, options] of [
  ['npm', 'npm install --offline --no-audit', {}],
  ['pnpm', 'pnpm install --offline', needs('pnpm')],
]) {
  test(
    `in a ${manager} workspace the package resolves to the broken copy, and a reinstall spares the original`,
    options,
    async (t) => {
      const gate = {
        run: `${manager} run --silent check`,
        format: 'exit',
        versions: { reinstall: `rm -rf node_modules/lib/ node_modules; true` },
      };
      const box = sandbox(t, {
        '.gitignore': 'node_modules\n',
        'pnpm-workspace.yaml': 'packages: [lib]\nlinkWorkspacePackages: true\n',
        'package.json': JSON.stringify({ workspaces: ['lib'], dependencies: { lib: '*' }, scripts: { check: 'lib' } }),
        'lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0', bin: 'cli.js' }),
        'lib/cli.js': '#!/usr/bin/env node\n',
        table: { gate, rows: [row('gate', 'lib/cli.js', { says: 'BROKEN is not defined' })] },
      });
      box.sh(install);
      await box.expect(['proven']);
    },
  );
}

test(
  'a virtual environment with an editable install runs the copy',
  needs('Python with venv and setuptools', '/usr/bin/python3 -c "import ensurepip, setuptools, wheel"'),
  async (t) => {
    const rows = [row('gate', 'src/app/__init__.py', { says: 'NameError' })];
    const box = sandbox(t, {
      '.gitignore': '.venv\n*.egg-info\n__pycache__\n',
      'pyproject.toml':
        '[build-system]\nbuild-backend = "setuptools.build_meta"\nrequires = []\n[project]\nname = "app"\nversion = "1"\n[project.scripts]\napp = "app:main"\n',
      'src/app/__init__.py': 'def main(): pass\n',
      table: { gate: { run: '.venv/bin/app && . .venv/bin/activate && app', format: 'exit' }, rows },
    });
    box.sh(
      '/usr/bin/python3 -m venv --system-site-packages .venv && .venv/bin/pip install -q --no-index --no-build-isolation -e .',
    );
    await box.expect(['proven']);
  },
);

test('any change to the real tree is reported, but for ignored files and our own output', async (t) => {
  const reach =
    'cd "$REAL"; echo x >>dirty; chmod +x b; mkdir made; rmdir empty; ln -sf b link; echo x >>ignored; git add dirty; git checkout -qb other';
  const box = sandbox(t, {
    ...watched(['a'], { last: `[ $failed = 0 ] || [ -z "$REAL" ] || (${reach})` }),
    b: '',
    '.gitignore': 'ignored\n',
  });
  box.sh('echo x >dirty; mkdir empty; ln -s a.txt link');
  assert.match(box.sh(`${CLI} >own.log; cat own.log; rm own.log`), /Passed/);
  const { tree } = await box.report([], 4, { env: { REAL: box.dir }, writes: true });
  assert.deepEqual(tree, {
    unchanged: false,
    changes: ['b', 'dirty', 'empty', 'link', 'made', '.git/index', '.git/HEAD'],
  });
});

test('a TMPDIR inside the tree is not used for copies', async (t) => {
  const box = sandbox(t, { ...watched(['a']), 'tmp/.keep': '' });
  await box.expect(['proven'], { env: { TMPDIR: box.at('tmp') } });
});

test('too many files, or too little disk, is refused with the way out', (t) => {
  const box = sandbox(t, watched(['a', 'b']));
  assert.throws(
    () => listTree(box.dir, { excluded: () => false, listedAsKept: () => false }, 3),
    /limit of 3 files.*tree\.exclude/,
  );
  const { bavail, bsize } = fs.statfsSync(box.tmp);
  assert.equal(copiesThatFit({ bytes: (bavail * bsize) / 1.7, files: 1 }, box.tmp), 1);
  assert.throws(() => copiesThatFit({ bytes: bavail * bsize * 2, files: 1 }, box.tmp), /does not fit.*TMPDIR/);
  // A warm copy needs room for what it lacks.
  const large = { bytes: bavail * bsize * 2, files: 1 };
  assert.throws(() => copiesThatFit(large, box.tmp, [{ bytes: 4096, files: 1 }]), /does not fit/);
  assert.equal(copiesThatFit(large, box.tmp, [large]), 1);
});

test('a generated file that is stale stays stale after a reset', needs('make'), async (t) => {
  const files = watched(['a'], { first: 'make -s built', checks: { a: intact('built') } });
  const box = sandbox(t, { ...files, Makefile: 'built: source\n\tcp source built\n', source: '', built: 'BROKEN' });
  box.sh('touch -t 202001010000 built');
  await box.expect(['survived']);
});

test("linked hooks, links out of the tree and the user's conditional config work in a copy", async (t) => {
  const first = 'git diff --quiet && [ "$(git config team.name)" = ours ] || exit 9';
  const rows = [row('hook', 'hook.sh', { mutation: { append: 'exit 1' } })];
  const box = sandbox(t, {
    ...watched([], { first, rows, checks: { hook: '.git/hooks/post-merge' } }),
    'hook.sh': '#!/bin/sh\n',
    '../outside/team': '[team]\nname = ours\n',
  });
  box.sh(
    'ln -s ../../hook.sh .git/hooks/post-merge; ln -s ../outside beside; git config --global "includeIf.gitdir:$PWD/.path" "$OUTSIDE/team"',
  );
  box.commit();
  await box.expect(['proven']);
});

test('output that goes through tee into the tree is no change', needs('/proc', 'test -d /proc/self'), (t) => {
  assert.match(sandbox(t, watched(['a'])).sh(`${CLI} | tee run.log`), /Passed/);
});
