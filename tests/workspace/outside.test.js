// No tool is led out of its copy by a variable, a setting or a file that was copied along.
import assert from 'node:assert/strict';
import test from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { inWorkspace, sh, trial } from '../support/workspaces.js';

const environments = async (box, env) =>
  (await inWorkspace(box, { jobs: 2, env }, (_, { all }) => all.map((copy) => ({ ...copy.env, copy: copy.repoRoot }))))
    .value;

function assertPrivate(box, [one, other], name) {
  assert.ok(one[name]?.startsWith(box.tmp), `${name} is ${one[name]}`);
  assert.notEqual(one[name], other[name]);
}

test('each copy has its own build folders in place of those outside, and those inside follow it', async (t) => {
  const box = sandbox(t, { 'go.mod': '' });
  const outside = {
    CARGO_TARGET_DIR: '../../target',
    CARGO_BUILD_BUILD_DIR: box.outside,
    UV_PROJECT_ENVIRONMENT: box.outside,
  };
  const all = await environments(box, { ...outside, MYPY_CACHE_DIR: box.at('cache'), TOX_WORK_DIR: 'work' });
  for (const name of [...Object.keys(outside), 'GOLANGCI_LINT_CACHE']) assertPrivate(box, all, name);
  assert.deepEqual([all[1].MYPY_CACHE_DIR, all[1].TOX_WORK_DIR], [`${all[1].copy}/cache`, 'work']);
});

test("cargo's settings are overridden where they lead outside or to the real tree", async (t) => {
  const box = sandbox(t, { 'Cargo.toml': '', '../.cargo/config.toml': '[build]\ntarget-dir = "shared"\n' });
  assertPrivate(box, await environments(box), 'CARGO_TARGET_DIR');
  box.write({ '.cargo/config.toml': `build.target-dir = '${box.at('out')}'\n` });
  const [moved] = await environments(box);
  assert.equal(moved.CARGO_TARGET_DIR, `${moved.copy}/out`);
  box.write({ '.cargo/config.toml': '[build]\n# target-dir = "/elsewhere"\ntarget-dir = "out"\n' });
  assert.equal((await environments(box))[0].CARGO_TARGET_DIR, undefined);
});

test('an editable install in an outside environment gives way to the copy', async (t) => {
  const box = sandbox(t, { 'src/app.py': '' });
  box.write({ '../outside/lib/python3.12/site-packages/app.pth': `${box.at('src')}\n/usr/lib\n` });
  const [env] = await environments(box, { VIRTUAL_ENV: box.outside, PYTHONPATH: '/first' });
  assert.equal(env.PYTHONPATH, `/first:${env.copy}/src`);
});

test("daemons' addresses and builds that hold the real path do not come along as they are", async (t) => {
  const box = sandbox(t, {
    '.dmypy.json': '{}',
    'Cargo.toml': '[package]\nname = "my-app"\n',
    'target/debug/.fingerprint/my-app-0123456789abcdef/bin': '',
    'target/debug/.fingerprint/serde-0123456789abcdef/lib': '',
  });
  const rule = (root) => `x.o: ${root.replaceAll(' ', '\\ ')}/x.c\n\tcc "${root}/x.c" "${box.dir}-other/y.c"`;
  box.write({ 'build/CMakeCache.txt': '', 'build/CMakeFiles/build.make': rule(box.dir) });
  await inWorkspace(box, {}, (copy) => {
    assert.equal(sh(copy, 'ls -A | grep dmypy; ls target/debug/.fingerprint'), 'serde-0123456789abcdef');
    assert.equal(sh(copy, 'cat build/CMakeFiles/build.make'), rule(copy.repoRoot));
  });
});

test('a link to a build folder outside gets a note', async (t) => {
  const box = sandbox(t, { '../outside/CACHEDIR.TAG': '' });
  box.sh('ln -s ../outside target; ln -s .. above');
  const { notes } = await inWorkspace(box, {}, (copy) => trial(copy, 'true'));
  assert.match(notes.join(), /^target leads to a folder outside the repository/);
});
