import assert from 'node:assert/strict';
import test from 'node:test';
import { describeGate, discoverGates } from '../../dist/lib/discover/discover.js';
import { folderWith } from '../support/folder.js';

const workflow = (jobs) => ({
  '.github/workflows/ci.yml': {
    on: 'pull_request',
    jobs: Object.fromEntries(
      Object.entries(jobs).map(([name, steps]) => [
        name,
        { 'runs-on': 'ubuntu-latest', steps: steps.map((run) => (run.run ? run : { run })) },
      ]),
    ),
  },
});
const scripts = (all, more) => ({ 'package.json': { name: 'shop', scripts: all, ...more } });
const bare = (command) => command.replace(/(export )?PATH="[^"]*"( &&)? /g, '');

async function found(t, files, options = { forAudit: true }) {
  const { gates, leftOut } = await discoverGates(folderWith(t, files), options);
  const stages = gates.flatMap(({ stages, inCi, job }) => stages.map((stage) => ({ ...stage, inCi, job })));
  return {
    gates,
    stages,
    leftOut: leftOut.map(({ command }) => command),
    commands: stages.map(({ command }) => command),
  };
}

test('a stage has its command spelled out, its place and its calls', async (t) => {
  const files = {
    ...workflow({ check: ['npm run lint'] }),
    ...scripts({ lint: 'npm run lint:js -- --quiet', 'lint:js': 'A=1 c8 mocha t/*.js' }),
  };
  const { gates, stages } = await found(t, files);
  assert.deepEqual(
    [stages[0].command, stages[0].job, gates[0].place.file],
    ['A=1 c8 mocha t/*.js --quiet', 'check', '.github/workflows/ci.yml'],
  );
  assert.deepEqual(
    stages[0].calls.map(({ tool }) => tool),
    ['c8', 'mocha'],
  );
  assert.deepEqual(stages[0].calls[1], {
    tool: 'mocha',
    argv: ['mocha', 't/*.js', '--quiet'],
    cwd: '.',
    unquoted: ['t/*.js'],
    env: { A: '1' },
  });
});

test('what CI runs is told from what only a script holds', async (t) => {
  const files = {
    ...workflow({ check: ['npm run lint'] }),
    ...scripts({ lint: 'eslint .', check: 'eslint . && tsc --noEmit' }),
  };
  const { stages } = await found(t, files);
  assert.deepEqual(
    stages.map(({ command, inCi }) => [command, inCi]),
    [
      ['eslint .', true],
      ['tsc --noEmit', false],
    ],
  );
});

test('where a part of CI cannot be read, nothing is said to be outside it', async (t) => {
  const shared = {
    '.github/workflows/ci.yml': {
      on: 'pull_request',
      jobs: { lint: { uses: 'org/all/.github/workflows/lint.yml@v1' } },
    },
  };
  for (const ci of [shared, workflow({ check: ['just lint'] })]) {
    const { stages } = await found(t, { ...ci, ...scripts({ lint: 'eslint .' }) });
    assert.equal(stages.find(({ command }) => command === 'eslint .').inCi, undefined);
  }
});

test('tests that CI runs in shards are run by CI', async (t) => {
  const { stages } = await found(t, { ...workflow({ check: ['npx jest --shard 1/2'] }), ...scripts({ test: 'jest' }) });
  assert.deepEqual(
    stages.map(({ command, inCi }) => [command, inCi]),
    [['jest', true]],
  );
});

test('steps that differ only in their variables are two stages', async (t) => {
  const steps = ['UTC', 'Asia/Tokyo', 'UTC'].map((TZ) => ({ run: 'npm test', env: { TZ } }));
  const { stages, leftOut } = await found(t, { ...workflow({ check: steps }), ...scripts({ test: 'jest' }) });
  assert.deepEqual([stages.map(({ env }) => env.TZ), leftOut], [['UTC', 'Asia/Tokyo'], []]);
});

test('a check that is told not to check does not stand in for one that checks', async (t) => {
  const { commands } = await found(t, workflow({ check: ['npx tsc --noCheck --noEmit', 'npx tsc --noEmit'] }));
  assert.deepEqual(commands, ['tsc --noEmit']);
});

test('an audit gets a formatter that writes, where a check is expected, and init does not', async (t) => {
  const alone = scripts({ format: 'prettier --write .' });
  assert.deepEqual(
    (await found(t, alone)).stages.map(({ rewrites }) => rewrites),
    ['--write'],
  );
  assert.deepEqual((await found(t, alone)).leftOut, []);
  assert.deepEqual((await found(t, alone, {})).gates, []);
  assert.deepEqual((await found(t, scripts({ format: 'prettier --write .', test: 'jest' }))).commands, ['jest']);
  assert.deepEqual((await found(t, scripts({ lint: 'eslint --fix .', test: 'jest' }))).commands, [
    'jest',
    'eslint --fix .',
  ]);
  assert.deepEqual(
    (await found(t, workflow({ check: ['npx prettier --write .', 'git diff --exit-code', 'npx jest'] }))).commands,
    ['jest'],
  );
});

test('a check that follows a rewrite needs it', async (t) => {
  const [write, check] = ['prettier --write src', 'prettier --check src'];
  for (const files of [
    workflow({ check: [`npx ${write}`, `npx ${check}`] }),
    scripts({ check: `${write} && ${check}` }),
  ]) {
    const { stages, leftOut } = await found(t, files);
    assert.deepEqual(
      stages.map((stage) => [bare(stage.run), stage.rewrites]),
      [[`${write} && ${check}`, '--write']],
    );
    assert.ok(!leftOut.includes(write));
    assert.deepEqual(
      (await found(t, files, {})).stages.map(({ run }) => bare(run)),
      [check],
    );
  }
  const apart = await found(t, workflow({ fix: [`npx ${write}`], check: [`npx ${check}`] }));
  assert.deepEqual(
    apart.stages.map(({ rewrites }) => rewrites),
    [undefined],
  );
  const given = await describeGate(
    folderWith(t, {}),
    { name: 'gate', run: `${write} && ${check} && jest` },
    { forAudit: true },
  );
  assert.deepEqual(
    given.stages.map(({ run }) => run),
    [`${write} && ${check}`, 'jest'],
  );
});

test('a type checker needs the build only if it may read its output', async (t) => {
  const needs = async (files) => {
    const chain = scripts({ build: 'node build.js', check: 'npm run build && tsc --noEmit && eslint . && jest' });
    const { stages } = await found(t, { ...chain, 'tsconfig.json': { compilerOptions: { outDir: 'dist' } }, ...files });
    assert.deepEqual(
      stages.map(({ own }) => bare(own)),
      ['tsc --noEmit', 'eslint .', 'jest'],
    );
    return stages.map((stage) => stage.needs.map(bare).join());
  };
  const build = 'npm run build';
  assert.deepEqual(await needs({ 'src/a.ts': "import './b.js';" }), ['', '', build]);
  assert.deepEqual(await needs({ 'test/a.ts': "import '../dist/b.js';" }), [build, '', build]);
  assert.deepEqual(await needs({ 'test/a.ts': "import 'shop';", 'eslint.config.js': 'projectService: true' }), [
    build,
    build,
    build,
  ]);
  assert.deepEqual(await needs({ '.gitignore': '/.next/\n', 'tsconfig.json': { include: ['.next/types'] } }), [
    build,
    '',
    build,
  ]);
});
