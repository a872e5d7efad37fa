// Following each tool out of its script: with no table, inside a gate, and for a comparison.
import assert from 'node:assert/strict';
import test from 'node:test';
import { checkPipelines } from '../../dist/lib/ci/check.js';
import { offeredGates } from '../../dist/lib/ci/gates.js';
import { pipelineChecks } from '../../dist/lib/ci/inventory.js';
import { folderWith } from '../support/folder.js';
import { BRANCHES, check, github, job, scripts, step, steps, testStatuses, WORKFLOW } from '../support/pipelines.js';

async function withNoTable(t, files, options) {
  const location = folderWith(t, { 'src/a': '', ...files });
  return checkPipelines(location, await offeredGates(location), options);
}

const hooks = (...list) => ({ '.pre-commit-config.yaml': { repos: [{ repo: 'local', hooks: list }] } });
const ALL_HOOKS = 'pre-commit run --all-files';
const GUARD = '#!/bin/sh\nif grep -r TODO src; then exit 1; fi\n';

/** Case → the files, and the status of each check. */
const EACH_TOOL = {
  'a failure dropped in a package script': [
    { ...steps('npm test'), ...scripts({ test: 'npm run lint && jest', lint: 'eslint . || true' }) },
    { eslint: 'unenforced', jest: 'enforced' },
  ],
  'a script that only calls tools': [
    { ...steps('./verify.sh'), 'verify.sh': '#!/bin/sh\ntsc\neslint .\n' },
    { tsc: 'unenforced', eslint: 'enforced' },
  ],
  'a guard of its own': [{ ...steps('sh no-todo.sh || true'), 'no-todo.sh': GUARD }, { 'no-todo.sh': 'unenforced' }],
  'an unknown tool under the name of a check': [
    { ...steps('npm run lint'), ...scripts({ lint: 'mylint || true' }) },
    { mylint: 'unenforced' },
  ],
  'a tool that is offered and not run': [
    { ...steps('npm test'), ...scripts({ test: 'jest', lint: 'eslint .' }) },
    { jest: 'enforced', eslint: 'absent' },
  ],
  'a recipe that a function of make writes': [
    { ...steps('make lint'), Makefile: 'lint:\n\t@$(foreach dir,src,(cd $(dir) && mylint) &&) true\n' },
    { lint: 'unknown' },
  ],
  'a tool in a job that is switched off': [github({ a: job(['tsc'], { if: false }) }), { tsc: 'absent' }],
  'a masked run beside a kept part of it': [steps('pytest -m smoke', 'pytest || true'), { pytest: 'unenforced' }],
  'a masked part of a kept run': [steps('pytest -q', 'pytest -m slow src || true'), { pytest: 'enforced' }],
  'a masked run that only reports': [steps('eslint . --format json || true', 'eslint .'), { eslint: 'enforced' }],
  'a masked run that measures coverage': [steps('pytest', 'pytest -x --cov || true'), { pytest: 'enforced' }],
  'a masked run with a coverage floor': [
    { ...steps('pytest', 'pytest --cov || true'), '.coveragerc': '[report]\nfail_under = 90\n' },
    { pytest: 'unenforced' },
  ],
  'a masked leg of a matrix': [
    github({
      a: job([{ run: 'cargo test --features ${{ matrix.f }}', 'continue-on-error': "${{ matrix.f == 'b' }}" }], {
        strategy: { matrix: { f: ['a', 'b'] } },
      }),
    }),
    { 'cargo test': 'unenforced' },
  ],
  'a masked run on another toolchain': [
    steps('cargo test', 'cargo +nightly test || true'),
    { 'cargo test': 'enforced' },
  ],
  'a masked run of every Go package': [steps('go test .', 'go test ./... || true'), { 'go test': 'unenforced' }],
  'a run that may be masked beside a kept part of it': [
    steps('pytest -m smoke', { run: 'pytest', 'continue-on-error': '${{ vars.SOFT }}' }),
    { pytest: 'unknown' },
  ],
  'a second try of the tests that failed': [steps('pytest || pytest --lf'), { pytest: 'enforced' }],
  'an exit code that is let through': [steps('tsc || [ $? -eq 2 ]'), { tsc: 'unenforced' }],
  'a loop that goes on to the next file': [
    {
      ...steps('make'),
      Makefile: 'a:\n\tfor f in *.sh; do shellcheck $$f; done\n\tfor f in a/ b/; do mypy $$f; done\n',
    },
    { shellcheck: 'unenforced', mypy: 'unenforced' },
  ],
  'a flag that is not known': [
    steps('eslint . --never-fail', 'tsc --odd || true'),
    { eslint: 'unknown', tsc: 'unenforced' },
  ],
  'a flag from a variable of the tool': [step('pytest', { env: { PYTEST_ADDOPTS: '--odd' } }), { pytest: 'unknown' }],
  'arguments from a setting, and from a list of files': [
    {
      ...steps('npm run lint -- ${{ vars.X }}', 'tsc --noEmit $FLAGS', 'mypy $(git ls-files)'),
      ...scripts({ lint: 'eslint' }),
    },
    { eslint: 'unknown', tsc: 'unknown', mypy: 'enforced' },
  ],
  'a settings file that may switch it off': [
    { ...steps('golangci-lint run'), '.golangci.yml': 'run:\n  issues-exit-code: 0\n' },
    { 'golangci-lint': 'unknown' },
  ],
  'a tool that is asked about itself': [
    steps('golangci-lint config verify', 'tsc -v', 'cargo fmt --version', 'jest'),
    { jest: 'enforced' },
  ],
  'a tool that is told to exit 0': [steps('ruff check --exit-zero'), { 'ruff check': 'unenforced' }],
  'a tool that a variable tells not to check': [
    step('pytest', { env: { PYTEST_ADDOPTS: '--collect-only' } }),
    { pytest: 'unenforced' },
  ],
  'a build before the tests': [steps('cargo test --no-run', 'cargo test'), { 'cargo test': 'enforced' }],
  'a tool that only lists': [steps('gofmt -l .'), { gofmt: 'unenforced' }],
  'a list that must be empty': [steps('out=$(gofmt -l .)\n[ -z "$out" ] || exit 1'), { gofmt: 'enforced' }],
  'a status that depends on the version': [steps('gofmt -d .'), { gofmt: 'unknown' }],
  'a formatter that writes': [steps('black .'), { black: 'unenforced' }],
  'a formatter that writes, and then checks': [steps('black . && black --check src'), { black: 'unenforced' }],
  'the same in two steps': [steps('prettier --write .', 'prettier --check .'), { prettier: 'unenforced' }],
  'the same in two jobs': [
    github({ a: job(['black .']), b: job(['black --check .'], { needs: 'a' }) }),
    { black: 'enforced' },
  ],
  'another formatter before it': [steps('go fmt ./...', 'test -z "$(gofmt -l .)"'), { gofmt: 'unknown' }],
  'a command that find runs for each file': [
    steps("find . -name '*.sh' -exec shellcheck {} ';'"),
    { shellcheck: 'unenforced' },
  ],
  'a command that find runs once': [steps("find . -name '*.sh' -exec shellcheck {} +"), { shellcheck: 'enforced' }],
  'a formatter that checks, and then writes': [steps('black --check .', 'black .'), { black: 'enforced' }],
  'a formatter whose changes are looked for': [
    steps('black .', 'git diff --exit-code'),
    { black: 'enforced', 'git diff': 'enforced' },
  ],
  'the same by git status': [steps('black .\ntest -z "$(git status --porcelain)"'), { black: 'enforced' }],
  'changes that are staged before they are looked for': [
    steps('black .\ngit add .\ngit diff --exit-code'),
    { black: 'unenforced', 'git diff': 'enforced' },
  ],
  'changes that are looked for elsewhere': [
    steps('black .', 'git diff --exit-code a.lock'),
    { black: 'unknown', 'git diff': 'enforced' },
  ],
  'a linter that mends some files first': [steps('eslint --fix src', 'eslint .'), { eslint: 'unknown' }],
  'hooks that mend the files, and are run again': [
    { ...steps(`${ALL_HOOKS} || true`, ALL_HOOKS), ...hooks({ id: 'black' }) },
    { 'pre-commit run': 'enforced', black: 'unenforced' },
  ],
  'a hook that excludes every file': [
    { ...steps(ALL_HOOKS), ...hooks({ id: 'black', exclude: '.*' }) },
    { 'pre-commit run': 'enforced', black: 'absent' },
  ],
  'a formatter whose changes are committed': [steps('tsc', 'black .', 'git commit -am tidy'), { tsc: 'enforced' }],
  hooks: [
    {
      ...step(ALL_HOOKS, { env: { SKIP: 'mypy' } }),
      ...hooks({ id: 'black' }, { id: 'mypy' }, { id: 'own', entry: 'flake8', args: ['--exit-zero'] }),
    },
    { 'pre-commit run': 'enforced', black: 'enforced', mypy: 'absent', flake8: 'unenforced' },
  ],
  'hooks with no files': [
    { ...steps('pre-commit run'), ...hooks({ id: 'black' }) },
    { 'pre-commit run': 'absent', black: 'absent' },
  ],
};

for (const [name, [files, expected]] of Object.entries(EACH_TOOL)) {
  test(`with no table: ${name}`, async (t) => {
    const { gates } = await withNoTable(t, files);
    const reasons = gates.map(({ reason }) => reason).join('\n');
    assert.deepEqual(Object.fromEntries(gates.map(({ gate, status }) => [gate, status])), expected, reasons);
  });
}

const LINT = 'npm run lint';
testStatuses({
  enforced: {
    'a local hook': [{ ...steps(ALL_HOOKS), ...hooks({ id: 'own', entry: './verify.sh', pass_filenames: false }) }],
    'a lost stage that another step keeps': [
      { ...steps(LINT, 'eslint .'), ...scripts({ lint: 'eslint . || true' }) },
      /./,
      LINT,
    ],
  },
  unenforced: {
    'a stage that its gate loses': [
      { ...steps(LINT), ...scripts({ lint: 'eslint . || true' }) },
      /stage `eslint/,
      LINT,
    ],
    'the first stage of a script': [{ ...steps('./verify.sh'), 'verify.sh': '#!/bin/sh\ntsc\neslint .\n' }, /`tsc`/],
    'a guard inside a gate': [
      { ...steps('./verify.sh'), 'verify.sh': '#!/bin/sh\n./a.sh\ntsc\n', 'a.sh': GUARD },
      /a\.sh/,
    ],
    'a stage that CI has make ignore': [
      { ...step('make all', { env: { MAKEFLAGS: 'i' } }), Makefile: 'all:\n\ttsc\n' },
      /MAKEFLAGS/,
      'make all',
    ],
    'a stage that CI tells not to check': [
      { ...step('make all', { env: { F: '--noCheck' } }), Makefile: 'F ?= --strict\nall:\n\ttsc $(F)\n' },
      /--noCheck/,
      'make all',
    ],
  },
  absent: {
    'another use of its interpreter': [
      { ...steps('node -v'), 'sub/guard.js': '' },
      /no job runs it/,
      'node sub/guard.js',
    ],
    'a stage that the package manager skips': [
      { ...steps('npm test --ignore-scripts'), ...scripts({ pretest: 'tsc', test: 'jest' }) },
      /`pretest` is not run/,
      'npm test',
    ],
  },
  unknown: { 'a part of the tests': [steps('pytest -m smoke'), /may or may not cover/, 'pytest'] },
});

test('a lost stage of a gate that only gate-mutate runs is found, at its line', (t) => {
  const files = { ...steps('npx gate-mutate'), 'verify.sh': '#!/bin/sh\nset -e\ntsc\neslint . | tee log\n' };
  const [{ kind, place, hint }, ...more] = check(t, files, { isInTable: true }).findings;
  assert.deepEqual([kind, place, more], ['unenforced', { file: 'verify.sh', line: 4 }, []]);
  assert.match(hint, /pipefail/);
});

test('tools behind one setting are one finding', async (t) => {
  const { findings } = await withNoTable(t, github({ a: job(['tsc', 'jest'], { 'continue-on-error': true }) }));
  assert.deepEqual(
    findings.map(({ subject }) => subject),
    ['tsc, jest'],
  );
});

test('a tool that no job runs in several packages is one finding', async (t) => {
  const own = { scripts: { typecheck: 'tsc' } };
  const files = {
    ...steps('jest'),
    'package.json': { workspaces: ['a', 'b'] },
    'a/package.json': own,
    'b/package.json': own,
  };
  const { findings } = await withNoTable(t, files);
  assert.deepEqual(
    findings.map(({ subject }) => subject),
    ['tsc in a, tsc in b'],
  );
});

test('notices name masked programs and checks that the table lacks, and count only with strict', (t) => {
  const files = steps('./verify.sh', 'tsc', 'npm audit || true', 'rm x || true', 'mytool', 'npm ci || npm i');
  const about = (list) => list.map(({ kind, subject }) => `${kind} ${subject}`);
  const { findings, notices } = check(t, files, { isInTable: true });
  assert.deepEqual([findings, about(notices)], [[], ['unlisted tsc', 'unenforced npm audit']]);
  assert.deepEqual(about(check(t, files, { isInTable: true }, { strict: true }).findings), about(notices));
  assert.deepEqual(about(check(t, step('just all'), {}, { strict: true }).findings), ['unknown gate']);
});

test('a comment at the line that loses the failure accepts it, unless strict', async (t) => {
  const files = { ...steps('make'), Makefile: 'all:\n\t# gate-mutate: allow old errors remain\n\t-tsc\n\t-jest\n' };
  const { findings, accepted } = await withNoTable(t, files);
  assert.deepEqual(
    [findings.length, accepted.map(({ subject, why }) => [subject, why])],
    [1, [['tsc', 'old errors remain']]],
  );
  assert.equal((await withNoTable(t, files, { strict: true })).findings.length, 2);
});

const inventory = (t, files, options) => pipelineChecks(folderWith(t, files), { branches: BRANCHES, ...options });
const statuses = (checks) => Object.fromEntries(checks.map(({ key, status }) => [key, status]));

test('a check keeps its key whatever its flags and its script, and its data names no folder', async (t) => {
  const files = (name, text) => ({
    ...steps(`npm run ${name}`, '"$GITHUB_WORKSPACE"/guards/todo.sh'),
    ...scripts({ [name]: text }),
    'guards/todo.sh': GUARD,
  });
  const base = await inventory(t, files('typecheck', 'tsc'));
  assert.deepEqual(await inventory(t, files('typecheck', 'tsc')), JSON.parse(JSON.stringify(base)));
  assert.deepEqual(statuses(base), { 'tsc in .': 'enforced', 'guards/todo.sh': 'enforced' });
  assert.deepEqual(base[0].chain, ['pull_request', 'job test', 'npm run typecheck', 'tsc']);
  const [head] = await inventory(t, files('types', 'tsc --noEmit -p . || true'));
  assert.deepEqual([head.key, head.status, head.place], ['tsc in .', 'unenforced', { file: 'package.json', line: 3 }]);
});

test('the inventory is about pull requests, and names the files that a filter keeps out', async (t) => {
  const on = (events) => inventory(t, github({ a: job(['tsc']) }, events), { files: ['a.ts', 'src/b.ts', 'c.md'] });
  assert.equal((await on('push'))[0].status, 'enforced');
  assert.equal((await on({ push: { branches: ['main'] } }))[0].status, 'absent');
  assert.equal((await on({ pull_request: { branches: ['release/*'] } }))[0].status, 'absent');
  const [{ untriggered }] = await on({ pull_request: { paths: ['src/**'] } });
  assert.deepEqual(untriggered, { files: ['a.ts'], place: { file: WORKFLOW, line: 4 } });
});
