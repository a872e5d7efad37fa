// What `ci` says of each task runner, held against what the runner itself does.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { checkPipelines } from '../../dist/lib/ci/check.js';
import { folderWith } from '../support/folder.js';
import { scripts, step } from '../support/pipelines.js';
import { PATH } from '../support/sandbox.js';
import { needs, TOOL_MODULES } from '../support/tools.js';

const make = (Makefile, more) => ({ Makefile, ...more });
const LINT = make('lint:\n\t./gate\n');
const PRE = scripts({ pretest: './gate', test: 'true' });
const tox = (text) => ({ 'tox.ini': `[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = *\n${text}\n` });
/** Both Yarns have the same command, so each is started by its path. */
const yarnIn = (name) => `yarn() { node "$(dirname "$(which yarn)")/../${name}/bin/yarn.js" "$@"; }`;

/** The package `a` runs the gate, and `b` depends on it. */
const workspace = (root, more) => ({
  'package.json': { name: 'root', private: true, workspaces: ['a', 'b'], packageManager: 'npm@10.0.0', ...root },
  'package-lock.json': { lockfileVersion: 3, packages: {} },
  'a/package.json': { name: 'a', version: '1.0.0', scripts: { lint: 'cd .. && ./gate' } },
  'b/package.json': { name: 'b', version: '1.0.0', scripts: { lint: 'true' }, dependencies: { a: 'workspace:*' } },
  ...more,
});
const PNPM = workspace({ packageManager: undefined }, { 'pnpm-workspace.yaml': 'packages: [a, b]\n' });
const ROOT_ONLY = workspace({ scripts: { own: './gate' } });
const TURBO = workspace({}, { 'turbo.json': { tasks: { lint: {} } } });
const NX = workspace({}, { 'nx.json': {} });

/** Program → the status, the command, the files, and the variables of the step. */
const CASES = {
  make: [
    ['enforced', 'make -skj2 lint', LINT],
    ['unenforced', 'make -ik lint', LINT],
    ['unenforced', 'make lint', LINT, { MAKEFLAGS: 'i' }],
    ['unenforced', 'make lint', make('MAKEFLAGS += --ignore-errors\nlint:\n\t./gate\n')],
    ['unenforced', 'make lint', make('GNUMAKEFLAGS = -i\nlint:\n\t./gate\n')],
    ['unenforced', 'make', make('.EXPORT_ALL_VARIABLES:\nSOFT = 1\nlint:\n\t./gate || [ -n "$${SOFT:-}" ]\n')],
    ['unenforced', 'make lint', make('.IGNORE:\nlint:\n\t./gate\n')],
    ['enforced', 'make lint', make('.IGNORE: other\nlint:\n\t./gate\n')],
    ['absent', 'make -n lint', LINT],
    ['absent', 'make lint', { ...LINT, 'lint/a': '' }],
    ['enforced', 'make -B all', make('all: lint\nlint:\n\t./gate\n', { 'lint/a': '' })],
    ['enforced', 'make lint', make('.PHONY: lint\nlint:\n\t./gate\n', { 'lint/a': '' })],
    ['absent', 'make lint', make('include a.mk\nlint:\n\ttrue\n', { 'a.mk': LINT.Makefile })],
    ['enforced', 'make lint', make('lint::\n\t./gate\nlint::\n\ttrue\n')],
    ['absent', 'make', make('RUN ?= ./gate\nlint:\n\t$(RUN)\n'), { RUN: 'true' }],
    ['enforced', 'make', make('RUN = ./gate\nlint:\n\t$(RUN)\n'), { RUN: 'true' }],
    ['absent', 'make RUN=true', make('RUN = ./gate\nall:\n\t$(MAKE) lint\nlint:\n\t$(RUN)\n')],
    ['absent', 'make', make('lint:\nifndef CI\n\t./gate\nendif\n')],
    ['unenforced', 'make', make('ifeq ($(CI),true)\nSOFT = -\nelse\nSOFT =\nendif\nlint:\n\t$(SOFT)./gate\n')],
    ['unenforced', 'make', make('.ONESHELL:\nlint:\n\t./gate\n\ttrue\n')],
    ['enforced', 'make', make('SHELL := bash\n.SHELLFLAGS := -o pipefail -c\nlint:\n\t./gate | cat\n')],
    ['unknown', 'make -e lint', LINT],
    ['unknown', 'make', make('lint:\nifeq ($(shell echo a),b)\n\t./gate\nendif\n')],
    ['unknown', 'make', make('lint:\n\t./gate $(if $(CI),|| true)\n')],
    ['unknown', 'make lint', make('lint: SOFT = || true\nlint:\n\t./gate $(SOFT)\n')],
    ['unknown', 'make lint', make('SHELL = /bin/true\nlint:\n\t./gate\n')],
  ],
  npm: [
    ['enforced', 'npm test', PRE],
    ['absent', 'npm test --ignore-scripts', PRE],
    ['absent', 'npm test', { ...PRE, '.npmrc': 'ignore-scripts=true\n' }],
    ['absent', 'npm run all --ignore-scripts', scripts({ all: 'npm test', pretest: './gate', test: 'true' })],
    ['absent', 'npm test', PRE, { NPM_CONFIG_IGNORE_SCRIPTS: 'true' }],
    ['enforced', 'npm run own --workspaces --include-workspace-root --if-present', ROOT_ONLY],
    ['absent', 'npm run own --workspaces --if-present', ROOT_ONLY],
    ['unknown', 'npm test', { ...PRE, '.npmrc': 'script-shell=/bin/true\n' }],
  ],
  pnpm: [
    ['enforced', 'pnpm test', { ...PRE, '.npmrc': 'ignore-scripts=true\n' }],
    ['absent', 'pnpm test', { ...PRE, '.npmrc': 'enable-pre-post-scripts=false\n' }],
    ['unenforced', 'pnpm run --no-bail lint', scripts({ lint: './gate' })],
    ['enforced', 'pnpm -r --no-bail lint', PNPM],
    ['enforced', 'pnpm -r exec sh -c "cd .. && ./gate"', PNPM],
    ['enforced', 'pnpm --filter b... lint', PNPM],
    ['absent', 'pnpm --filter ...b lint', PNPM],
  ],
  yarn: [
    ['enforced', 'yarn -s test', PRE],
    ['absent', 'yarn check', scripts({ check: './gate' })],
    ['enforced', 'yarn run check', scripts({ check: './gate' })],
    ['absent', 'yarn test', { ...PRE, '.yarnrc.yml': 'enableTelemetry: false\n', 'yarn.lock': '' }],
  ],
  turbo: [
    ['enforced', 'turbo run lint --continue', TURBO],
    ['absent', 'turbo run lint --dry-run', TURBO],
    ['absent', "turbo run lint --filter='!a'", TURBO],
  ],
  nx: [
    ['enforced', 'nx run-many -t lint', NX],
    ['absent', 'nx run-many -t lint --exclude b a', NX],
  ],
  tox: [
    ['enforced', 'tox -epy', tox('commands_pre = ./gate')],
    ['unenforced', 'tox -e py', tox('ignore_outcome = true\ncommands = ./gate')],
    ['absent', 'tox -e py --notest', tox('commands = ./gate')],
    ['unknown', 'tox -e py', tox('platform = none\ncommands = ./gate')],
  ],
};

/** These programs are not installed, so their cases follow their manuals. */
const FROM_MANUALS = [
  ['absent', 'node --run test', PRE],
  ['enforced', 'node --run=pretest', PRE],
  ['absent', 'pnpm test', { 'package.json': { ...PRE['package.json'], packageManager: 'pnpm@8.15.0' } }],
  ['unknown', 'tox -e lint', { 'tox.ini': '[flake8]\n' }],
  ['absent', 'bun ci', scripts({ ci: './gate' })],
  ['enforced', 'concurrently "npm:lint*"', scripts({ 'lint:a': './gate' })],
  ['absent', 'concurrently "npm:lint*(!fix)"', scripts({ 'lint:fix': './gate' })],
  ['unknown', 'concurrently --success first ./gate true', {}],
  ['unknown', 'run-p --race lint', scripts({ lint: './gate' })],
  ['unknown', 'npm ci', scripts({ prepare: './gate' })],
];

const QUIET = {
  NX_DAEMON: 'false',
  NX_NO_CLOUD: 'true',
  NX_ISOLATE_PLUGINS: 'false',
  TURBO_TELEMETRY_DISABLED: '1',
  NO_UPDATE_NOTIFIER: '1',
};

function statusOf(t, [, command, files, env]) {
  const gate = '#!/bin/sh\ntouch "$(dirname "$0")/ran"\nexit 1\n';
  const location = folderWith(t, { gate, ...files, ...step(command, { env }) });
  return { ...checkPipelines(location, [{ name: 'gate', run: './gate' }]).gates[0], cwd: location.repoRoot };
}

test('each case gets its status', (t) => {
  for (const one of [...Object.values(CASES).flat(), ...FROM_MANUALS]) {
    const { status, reason } = statusOf(t, one);
    assert.equal(status, one[0], `${JSON.stringify(one)}\n${reason}`);
  }
});

for (const [program, cases] of Object.entries(CASES)) {
  test(`${program} does what the status says`, needs(program), (t) => {
    for (const one of cases.filter(([status]) => status !== 'unknown')) {
      const [expected, written, files, env] = one;
      const { cwd } = statusOf(t, one);
      const yarn = '.yarnrc.yml' in files ? `${yarnIn('@yarnpkg/cli-dist')}; yarn --no-immutable` : yarnIn('yarn');
      const command = program === 'yarn' ? `${yarn}; ${written}` : written;
      if (program === 'nx') fs.symlinkSync(TOOL_MODULES, `${cwd}/node_modules`);
      const options = { cwd, encoding: 'utf8', env: { PATH, HOME: cwd, CI: 'true', ...QUIET, ...env } };
      const { status, stdout, stderr } = spawnSync('sh', ['-c', command], options);
      const truth = !fs.existsSync(`${cwd}/ran`) ? 'absent' : status === 0 ? 'unenforced' : 'enforced';
      assert.equal(truth, expected, `${JSON.stringify(one)}\n${stdout}${stderr}`);
      if (truth === 'absent') assert.equal(status, 0, `${written} failed for another reason:\n${stdout}${stderr}`);
    }
  });
}
