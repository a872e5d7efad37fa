// A warm copy is quicker to bring up to date, and otherwise cannot be told from a cold one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { LIMITS } from '../../dist/lib/base/limits.js';
import { numbered, watched } from '../support/gates.js';
import { PAUSE, paused } from '../support/processes.js';
import { CLI, Sandbox, sandbox } from '../support/sandbox.js';
import { shell } from '../support/spawn.js';
import { needs } from '../support/tools.js';
import { appending, inWorkspace, sh } from '../support/workspaces.js';

/** Long enough for a file to count as at rest. */
const SETTLE_MS = 80;
const INSTALLED = { '.gitignore': 'node_modules\n', 'node_modules/dep/index.js': 'dep\n' };
const CACHE = '../.cache/gate-mutate/copies';

const warmCopies = (box, cache = CACHE) =>
  box.has(cache) ? fs.readdirSync(box.at(cache)).filter((name) => name !== 'CACHEDIR.TAG') : [];

/** Equal only for the very same file. */
const identity = ({ repoRoot }) => {
  const { ino, ctimeMs } = fs.statSync(`${repoRoot}/node_modules/dep/index.js`);
  return `${ino} ${ctimeMs}`;
};
const identityIn = async (box, options = {}) => (await inWorkspace(box, options, identity)).value;

async function installed(t, files) {
  const box = sandbox(t, { ...INSTALLED, ...files });
  await sleep(SETTLE_MS);
  return box;
}

test('a second run uses the same files, in a thread too, from a folder that is private and holds nothing of a gate', async (t) => {
  const box = await installed(t, Object.fromEntries(numbered(1000).map((name) => [`node_modules/many/${name}`, ''])));
  const { value: first } = await inWorkspace(
    box,
    {},
    (copy) => (sh(copy, 'touch node_modules/dep/litter'), identity(copy)),
  );
  assert.equal(box.sh(`find ${CACHE} -name litter`), '');
  assert.equal(await identityIn(box), first);
  assert.equal(await identityIn(box, { kind: 'staged' }), first);
  assert.equal(fs.statSync(box.at(CACHE)).mode & 0o777, 0o700);
  assert.notEqual(await identityIn(box, { cold: true }), first);
  assert.equal(warmCopies(box).length, 1);
});

test('none is left with cold, in CI, or where the cache folder cannot be used', async (t) => {
  const box = sandbox(t, { ...INSTALLED, ...watched(['a']), '../outside/file': '' });
  const caches = [`${box.outside}/file`, box.at('node_modules')].map((folder) => ({ env: { XDG_CACHE_HOME: folder } }));
  for (const options of [{ cold: true }, ...caches]) await identityIn(box, options);
  await box.expect(['proven'], { env: { CI: 'true' } });
  assert.equal(box.sh('find .. -name .git -prune -o -name gate-mutate -print'), '');
});

test('two runs at once never share a copy', async (t) => {
  const box = await installed(t);
  const first = await identityIn(box);
  const { value } = await inWorkspace(box, {}, async (copy) => [identity(copy), await identityIn(box)]);
  assert.deepEqual(
    value.map((one) => one === first),
    [true, false],
  );
  assert.equal(warmCopies(box).length, 2);
});

test('a copy that is damaged, or older than the last restart, is not trusted', async (t) => {
  const box = await installed(t);
  for (const damage of [
    'echo x >record',
    'rm -r tree',
    'echo { >about.json',
    `sed 's/"leftAt":[0-9]*/"leftAt":1/' about.json >x; mv x about.json`,
  ]) {
    const earlier = await identityIn(box);
    box.sh(`cd ${CACHE}/copy-*; ${damage}`);
    assert.notEqual(await identityIn(box), earlier, damage);
    assert.equal(warmCopies(box).length, 1);
  }
});

test('the oldest go once the limit is passed, and so do those of a repository that has gone', async (t) => {
  const { warmBytes } = LIMITS;
  t.after(() => (LIMITS.warmBytes = warmBytes));
  const [box, other, gone] = [1, 2, 3].map(() => sandbox(t, { ...INSTALLED, large: Buffer.alloc(1e6) }));
  const env = { XDG_CACHE_HOME: box.env.XDG_CACHE_HOME };
  const owners = () =>
    warmCopies(box)
      .map((name) => JSON.parse(box.read(`${CACHE}/${name}/about.json`)).repoRoot)
      .sort();
  await identityIn(gone, { env });
  gone.remove();
  await identityIn(other, { env });
  assert.deepEqual(owners(), [other.dir]);
  LIMITS.warmBytes = 2.5e6;
  await identityIn(box, { jobs: 3 });
  assert.deepEqual(owners(), [box.dir, box.dir]);
});

const SECOND_DISK = needs(
  'a second file system',
  'test -w /dev/shm -a "$(stat -c %d /dev/shm)" != "$(stat -c %d /tmp)"',
);

test(
  'with TMPDIR on another disk a copy runs in the cache folder, counts as nested, and is swept after a kill',
  SECOND_DISK,
  async (t) => {
    const first = `env -i PATH="$PATH" ${CLI} | grep -q nested || exit 9; pwd >"$OUTSIDE/where"`;
    const box = await installed(t, watched(['a'], { first, last: PAUSE }));
    box.env.TMPDIR = fs.mkdtempSync('/dev/shm/gm-');
    t.after(() => fs.rmSync(box.env.TMPDIR, { recursive: true }));
    assert.equal(await identityIn(box), await identityIn(box));
    await (await paused(box, [])).kill();
    assert.ok(box.read('../outside/where').startsWith(box.at(CACHE)));
    await identityIn(box);
    assert.match(warmCopies(box).join(), /^copy-\w+$/);
  },
);

const PATHS = [
  'a',
  'b',
  'd',
  'd/a',
  'd/e/a',
  'node_modules/a',
  'node_modules/x',
  'node_modules/x/a',
  'node_modules/.bin/a',
];
const ACTIONS = [
  'clear; echo "$N" >"$P"',
  'test -f "$P" && cp -p "$P" ../same && tr 0-9a-z 1-9a-z0 <../same >"$P" && touch -r ../same "$P"',
  'rm -rf "$P"',
  'clear; mkdir "$P"',
  'clear; ln -s "$PWD/d" "$P"',
  'clear; ln -s ../a "$P"',
  'clear; echo "$PWD/a" >"$P"',
  'test -L "$P" || chmod 750 "$P"',
  'touch -h -t 202001010000 "$P"',
  'mv "$P" ../moved; mv b "$P"; mv ../moved b',
  'touch "$P/CACHEDIR.TAG"',
  'git add -A',
  'git commit -qam more',
];

const actions = fc
  .array(fc.tuple(fc.constantFrom(...ACTIONS), fc.constantFrom(...PATHS), fc.nat(9)), { maxLength: 4 })
  .map((steps) =>
    [
      'exec 2>/dev/null; clear() { rm -rf "$P"; mkdir -p "$(dirname "$P")"; }',
      ...steps.map(([action, file, number]) => `P=${file} N=${number}; ${action}; rm -rf ../moved ../same`),
      'true',
    ].join('\n'),
  );
const globs = fc.subarray(['d', 'd/e', 'b', 'node_modules/x'], { maxLength: 1 });
const runs = fc.record({
  user: actions,
  gate: actions,
  kind: fc.constantFrom('copy', 'copy', 'staged'),
  exclude: globs,
  keep: globs,
  end: fc.constantFrom('normally', 'normally', 'normally', 'interrupted', 'killed'),
});

/** All that a gate could see. What comes from the index is checked out for each run, so only that has no fixed time. */
function describe({ repoRoot, env }, kind, file = '') {
  const stats = fs.lstatSync(`${repoRoot}/${file}`);
  if (file === '/.git') return [sh({ repoRoot, env }, 'git ls-files -s -v; git show-ref --head; find .git | sort')];
  const content = stats.isFile()
    ? fs.readFileSync(repoRoot + file, 'utf8')
    : stats.isSymbolicLink()
      ? fs.readlinkSync(repoRoot + file)
      : '';
  const time = kind === 'copy' || file.startsWith('/node_modules/') ? stats.mtimeMs : '';
  const inner = stats.isDirectory() ? fs.readdirSync(repoRoot + file).sort() : [];
  return [
    `${file} ${stats.mode} ${time} ${content.replace(repoRoot, 'ROOT')}`,
    ...inner.flatMap((name) => describe({ repoRoot, env }, kind, `${file}/${name}`)),
  ];
}

/** Another process takes the warm copy, lets the gate loose in it, and dies. */
function killedRun(box, options, gate) {
  const script = `import { inWorkspace, sh } from ${JSON.stringify(new URL('../support/workspaces.js', import.meta.url))};
    const box = { dir: process.cwd(), inProcess: (work) => work() };
    await inWorkspace(box, ${JSON.stringify(options)}, (copy) => (sh(copy, ${JSON.stringify(gate)}), process.kill(process.pid, 9)));`;
  box.write({ '../outside/killed.mjs': script });
  assert.match(shell('node ../outside/killed.mjs; echo $?', { cwd: box.dir, env: box.env }), /^137$/m);
}

async function playRun(box, { user, gate, end, ...options }) {
  box.sh(user);
  await sleep(SETTLE_MS);
  if (end === 'killed') return killedRun(box, options, gate);
  const { value: cold } = await inWorkspace(box, { ...options, cold: true }, (copy) => describe(copy, options.kind));
  const controller = new AbortController();
  await inWorkspace(box, { ...options, signal: controller.signal }, async (copy) => {
    assert.deepEqual(describe(copy, options.kind), cold);
    await copy.apply({ edits: [appending(copy, 'watched')], git: 'commit', outputs: [] });
    sh(copy, gate);
    if (end === 'interrupted') controller.abort();
    await copy.restore();
  });
}

test('a warm copy equals a cold one, whatever the user, the gate and the end of a run did before', async () => {
  const files = ['watched', 'a', 'b', 'd/a', 'd/e/a', 'node_modules/a', 'node_modules/x/a'].map((file) => [file, file]);
  const property = fc.asyncProperty(fc.array(runs, { minLength: 12, maxLength: 12 }), async (all) => {
    const box = new Sandbox({ ...INSTALLED, ...Object.fromEntries(files) });
    try {
      for (const run of all) await playRun(box, run);
    } finally {
      box.remove();
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 4),
    endOnFailure: true,
  });
});
