import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { describeGate, discoverGates } from '../../dist/lib/discover/discover.js';
import { folderWith } from '../support/folder.js';

const BIN = 'PATH="$PWD/node_modules/.bin:$PATH"';

const discover = (t, files) => discoverGates(folderWith(t, files));
const withScripts = (scripts, more) => ({ 'package.json': { scripts, ...more } });
const workflow = (steps, on = 'push') => ({
  '.github/workflows/ci.yml': { on, jobs: { all: { steps: steps.map((run) => (run.run ? run : { run })) } } },
});
const stagesOf = ({ gates }) => Object.fromEntries(gates.map(({ run, stages }) => [run, stages.map((one) => one.run)]));
const reasonsOf = ({ leftOut }) => Object.fromEntries(leftOut.map(({ command, reason }) => [command, reason]));

test('a chain is split through package scripts, and gates that it holds are dropped', async (t) => {
  const scripts = {
    check: 'npm run lint && run-s types:* && prettier --check .',
    lint: 'npx eslint .',
    'types:a': 'tsc --noEmit -p a.json',
    'types:b': 'tsc --noEmit -p b.json',
  };
  const { gates } = await discover(t, withScripts(scripts));
  assert.deepEqual(
    gates.map(({ name, run, source }) => [name, run, source]),
    [['check', 'npm run check', 'package.json:3']],
  );
  assert.deepEqual(
    gates[0].stages.map(({ run, tools, files }) => [run, ...tools, ...files]),
    [
      ['npm run lint', 'eslint', 'package.json'],
      ['npm run types:a', 'tsc', 'package.json'],
      ['npm run types:b', 'tsc', 'package.json'],
      [`${BIN} prettier --check .`, 'prettier', 'package.json'],
    ],
  );
});

test('a stage works alone under /bin/sh, with what it needs and without the other checks', async (t) => {
  const location = folderWith(t, {
    ...withScripts({
      test: 'echo start; mylint && export A=1 && npm run gen && cd sub && mycheck "a b"',
      gen: 'touch made',
    }),
    'node_modules/.bin/mylint': '#!/bin/sh\nexit 1\n',
    'node_modules/.bin/mycheck': '#!/bin/sh\necho "$A $1 $(ls ../made)"\n',
    'sub/file': '',
  });
  const [{ stages }] = (await discoverGates(location)).gates;
  assert.deepEqual(
    stages.map(({ cwd }) => cwd),
    ['.', 'sub'],
  );
  const output = execSync(stages[1].run, { cwd: path.join(location.projectRoot, 'sub'), encoding: 'utf8' });
  assert.match(output, /^1 a b \.\.\/made$/m);
});

test('a build stays with the tests but not with the linter, and is a check if it runs tsc', async (t) => {
  const found = await discover(t, withScripts({ pretest: 'npm run build', build: 'tsc', test: 'eslint . && mocha' }));
  assert.deepEqual(stagesOf(found), {
    'npm test': ['npm run build', `${BIN} eslint .`, `export ${BIN} && npm run build && mocha`],
  });
});

test('a script is a check by its name or by its tools, and a variant of one is dropped', async (t) => {
  const scripts = {
    'test:coverage': 'vitest run --coverage',
    test: 'vitest',
    lint: 'mylint && no-debug && check-release-notes',
    typecheck: 'exit 1',
  };
  const found = await discover(t, withScripts({ ...scripts, style: 'prettier -c .', docs: 'typedoc' }));
  assert.deepEqual(found.gates.map(({ name }) => name).sort(), ['lint', 'style', 'test', 'typecheck']);
  assert.match(reasonsOf(found)['npm run docs'], /not known to be a check/);
});

for (const [script, reason] of [
  ['prettier --write .', /rewrites/],
  ['eslint . --fix', /rewrites/],
  ['black .', /rewrites/],
  ['jest -u', /rewrites/],
  ['tsc -w', /watches/],
  ['vitest watch', /watches/],
  ['npm ci', /installs/],
  ['python3 -m pip install x', /installs/],
  ['npm run inner', /publishes/],
  ['sh tools/go.sh', /publishes/],
  ['bash -c "git push"', /publishes/],
  ['node scripts/deploy.js', /publishes/],
  ['hash mylint; if [ $? -ne 0 ]; then go get mylint; fi; mylint', /installs/],
  ['sh -c mylint || eslint --fix', /rewrites/],
  ['check-and-publish-all', /publishes/],
  ['sudo mylint', /root/],
  ['rm -rf ~/.cache', /outside the repository/],
  ['echo "Error: no test specified" && exit 1', /placeholder/],
  ['gate-mutate --staged', /gate-mutate itself/],
]) {
  test(`a script with a check's name is left out if it is: ${script}`, async (t) => {
    const found = await discover(t, {
      ...withScripts({ check: script, inner: 'npm publish' }),
      'tools/go.sh': 'eslint() { :; }\nif [ -n "$TOKEN" ]; then :; else mylint || npm publish; fi\n',
    });
    assert.deepEqual(found.gates, []);
    assert.match(reasonsOf(found)['npm run check'], reason);
  });
}

test('the checks of a gate that also installs or releases become gates of their own', async (t) => {
  const scripts = { ci: 'npm ci && tsc --noEmit && npm run deploy', deploy: 'touch x', release: 'mocha && touch x' };
  const found = await discover(t, { ...withScripts(scripts), ...workflow(['npm run release']) });
  assert.deepEqual(Object.keys(stagesOf(found)), [`${BIN} tsc --noEmit`]);
  assert.deepEqual(Object.keys(reasonsOf(found)).sort(), ['npm run ci', 'npm run deploy', 'npm run release']);
});

test("a workflow's checks come without the shell around them, and never download", async (t) => {
  const steps = [
    'pip install ruff; echo LINT=ruff >> $GITHUB_ENV',
    '$LINT check . | tee log',
    { run: 'npx --yes eslint@9 "src/**" || true', env: { MODE: 'strict', TOKEN: '${{ secrets.TOKEN }}' } },
    { run: 'python -m pytest --cov=app', 'working-directory': 'api' },
    { run: 'mypy .', if: "github.event_name == 'schedule'" },
    'test -z "$(gofmt -l .)"',
    'black --check ${{ steps.changed.outputs.files }} ${{ vars.MORE }}',
  ];
  const found = await discover(t, { ...workflow(steps), 'api/app.py': '' });
  assert.deepEqual(
    found.gates.map(({ name, run, cwd, env, stages }) => [name, run, cwd, env, stages[0].tools]),
    [
      ['ruff-check', 'ruff check .', '.', { LINT: 'ruff' }, ['ruff check']],
      ['eslint', `${BIN} eslint "src/**"`, '.', { LINT: 'ruff', MODE: 'strict' }, ['eslint']],
      ['pytest-api', 'python -m pytest --cov=app', 'api', { LINT: 'ruff' }, ['pytest', 'pytest --cov']],
      ['gofmt', 'test -z "$(gofmt -l .)"', '.', {}, ['gofmt']],
    ],
  );
  assert.equal(found.gates[0].source, '.github/workflows/ci.yml:10');
  assert.match(reasonsOf(found)['black --check …'], /only CI has/);
});

test('only what runs on a push or a pull request is taken, and a bad workflow hides no other', async (t) => {
  const found = await discover(t, {
    ...workflow(['eslint .'], { push: { tags: ['v*'] }, workflow_dispatch: null }),
    '.github/workflows/bad.yml': 'on: push\njobs: [\n',
    '.gitlab-ci.yml': 'a:\n  script:\n    - cd api\n    - cargo clippy\nb:\n  only: [tags]\n  script: [cargo test]\n',
    'api/Cargo.toml': '',
  });
  assert.deepEqual(
    found.gates.map(({ run, cwd, source }) => [run, cwd, source]),
    [['cargo clippy', 'api', '.gitlab-ci.yml:4']],
  );
  assert.match(reasonsOf(found)['.github/workflows/bad.yml'], /not valid YAML/);
});

test('a drift check keeps its generator, and is left out without one', async (t) => {
  const scripts = withScripts({ generate: 'node gen.js', format: 'prettier --write .' });
  const found = await discover(t, { ...scripts, ...workflow(['npm run generate', 'git diff --exit-code']) });
  assert.deepEqual(Object.keys(stagesOf(found)), ['npm run generate && git diff --exit-code']);
  for (const steps of [
    ['npm run format', 'git diff --quiet'],
    ['npm run generate', 'git diff --quiet || echo changed'],
  ]) {
    assert.deepEqual((await discover(t, { ...scripts, ...workflow(steps) })).gates, []);
  }
});

test("a workspace's packages are stages, unless the runner orders them by a graph", async (t) => {
  const files = {
    'pnpm-lock.yaml': '',
    'pnpm-workspace.yaml': 'packages: [packages/*]',
    'turbo.json': { tasks: { test: { dependsOn: ['^build'] } } },
    'packages/a/package.json': { name: 'a', scripts: { lint: 'eslint .', test: 'vitest', types: 'tsc' } },
    'packages/b/package.json': { name: 'b', scripts: { lint: 'eslint .', test: 'vitest' } },
  };
  const { gates } = await discover(t, { ...files, ...withScripts({ lint: 'pnpm -r lint', test: 'turbo run test' }) });
  assert.deepEqual(
    gates.map(({ name, stages }) => [name, ...stages.map(({ run, cwd }) => `${cwd}: ${run}`)]),
    [
      ['test', '.: pnpm run test'],
      ['lint', 'packages/a: pnpm run lint', 'packages/b: pnpm run lint'],
      ['types-a', 'packages/a: pnpm run types'],
    ],
  );
});

test("a Makefile's prerequisites and plain recipes are stages", async (t) => {
  const Makefile =
    'PY := python3\ncheck: lint words\n\t@$(PY) -m pytest\nlint:\n\truff check .\nwords:\n\t! grep TODO a\nfmt:\n\truff format .\n';
  const found = await discover(t, { Makefile });
  assert.deepEqual(stagesOf(found), { 'make -k check': ['make lint', 'make words', 'python3 -m pytest'] });
  assert.equal(found.gates[0].format, 'make');
  assert.match(reasonsOf(found)['make -k fmt'], /rewrites/);
});

test('a verify script with logic is one stage, read through links, functions and its own programs', async (t) => {
  const location = folderWith(t, {
    'tools/real.sh': `#!/bin/sh\ncd "$(dirname "$0")"\nrc=0\ncheck() { shift; "$@" || rc=1; }\ncheck style shellcheck a.sh\n! command -v jsonok || ./checks/b\nif [ "$1" = --fix ]; then shfmt -w .; fi\nexit $rc\n`,
    'checks/b': '#!/bin/sh\ngrep -q marker b.txt\n',
  });
  fs.symlinkSync('tools/real.sh', path.join(location.projectRoot, 'verify.sh'));
  const [{ name, stages }] = (await discoverGates(location)).gates;
  const [{ run, tools, programs, files, script }] = stages;
  assert.deepEqual(
    [name, stages.length, run, tools, programs, files],
    ['verify', 1, './verify.sh', ['shellcheck'], ['shellcheck', 'jsonok', 'grep'], ['verify.sh', 'checks/b']],
  );
  assert.match(script, /marker/);
});

test("a Python project's checks are taken out of tox, or from its settings", async (t) => {
  const found = await discover(t, {
    ...workflow(['tox -e style']),
    'tox.ini': '[testenv:style]\ncommands =\n  {envpython} -m flake8 \\\n    {posargs:src}\n',
    'pyproject.toml': '[tool.mypy]\nstrict = true\n[tool.pytest.ini_options]\nfiles = 1\n',
  });
  assert.deepEqual(
    found.gates.map(({ run, source }) => [run, source]),
    [
      ['python -m flake8 src', 'tox.ini:3'],
      ['pytest', 'pyproject.toml:3'],
    ],
  );
  assert.match(reasonsOf(found)['tox -e style'], /installs/);
});

test('hook configurations give gates', async (t) => {
  const { gates } = await discover(t, {
    '.pre-commit-config.yaml': 'repos: [{ repo: x, hooks: [{ id: ruff-format }, { id: own, entry: mypy }] }]',
    'lefthook.yml': 'pre-commit: { commands: { style: { glob: "*.{js,ts}", run: "eslint {staged_files}" } } }',
    '.husky/pre-push': 'npx lint-staged\ngo vet ./...\n',
  });
  assert.deepEqual(
    gates.map(({ run, format, stages }) => [run, format, stages[0].tools]),
    [
      ['pre-commit run --all-files', 'pre-commit', ['pre-commit run', 'ruff format', 'mypy']],
      ["eslint $(git ls-files '*.js' '*.ts')", undefined, ['eslint']],
      ['go vet ./...', undefined, ['go vet']],
    ],
  );
});

test('a gate that the user names is split where that is sound, and never left out', async (t) => {
  const location = folderWith(t, withScripts({ loop: 'npm run loop && mylint' }));
  const runs = async (run) => (await describeGate(location, { name: 'gate', run })).stages.map((stage) => stage.run);
  assert.deepEqual(await runs('eslint . && tsc --noEmit'), ['eslint .', 'tsc --noEmit']);
  assert.deepEqual(await runs(['eslint', 'a b']), ["eslint 'a b'"]);
  for (const run of ['npm ci && eslint . && tsc', 'eslint .; rc=$?; tsc; exit $rc', 'if then', 'while :; do :; done']) {
    assert.deepEqual(await runs(run), [run]);
  }
  assert.ok((await runs('npm run loop')).length > 0);
});
