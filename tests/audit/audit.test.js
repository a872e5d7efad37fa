import assert from 'node:assert/strict';
import test from 'node:test';
import { gateScript } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';
import { needs } from '../support/tools.js';

const WRITES = { writes: true };
const ONE = 'export const one = 1;\n';
const manifest = (scripts) => `${JSON.stringify({ type: 'module', scripts }, null, 2)}\n`;
const mapOf = ({ probes }, name) => probes.find(({ probe }) => probe === name);
const summary = ({ findings }) => findings.map(({ kind, probe, files }) => `${kind} ${probe} ${files.join(' ')}`);
/** A linter that starts at once. It reads the folders that it is given. */
const LINT = `#!/bin/sh\n! grep -rn 'debugger;' "$@" | sed 's/\\(:[0-9]*\\):.*/\\1:1: error: no [no-debugger]/' | grep .\n`;

test('ESLint, tsc, Prettier and node:test are mapped, and what is written passes until there is a new blind spot', async (t) => {
  const suite = 'import test from "node:test";\n\ntest("works", () => {});\n';
  const box = sandbox(t, {
    'package.json': manifest({
      check: 'prettier --check . && tsc && eslint src old && node --test test/*.test.js',
      deploy: 'touch "$OUTSIDE/ran"',
    }),
    '.prettierignore': 'old\n',
    'tsconfig.json':
      '{\n  "compilerOptions": { "noEmit": true, "types": [], "lib": ["es5"] },\n  "include": ["src"]\n}\n',
    'eslint.config.js':
      'export default [\n  { rules: { "no-debugger": "error" } },\n  { files: ["old/**"], rules: { "no-debugger": "warn" } },\n];\n',
    ...{ 'src/a.js': ONE, 'src/b.ts': ONE, 'old/c.js': ONE, 'tools/d.ts': ONE, 'vendor/e.ts': ONE },
    ...{ 'test/a.test.js': suite, 'test/deep/b.test.js': suite },
  });
  const probes = ['type', 'lint', 'format', 'test'].flatMap((probe) => ['--probe', probe]);
  const report = await box.report(['audit', ...probes, '--write'], 1, WRITES);
  assert.deepEqual(summary(report), [
    'blind type tools/d.ts',
    'blind test test/deep/b.test.js',
    'blind lint src/b.ts',
    'blind lint tools/d.ts test/a.test.js test/deep/b.test.js',
    'unenforced lint old/c.js',
    'blind format old/c.js',
  ]);
  assert.match(report.findings.at(-1).hint, /^\.prettierignore:1 ignores "old"/);
  assert.deepEqual(
    [mapOf(report, 'type').caught, mapOf(report, 'type').excused.vendored],
    [['src/b.ts'], ['vendor/e.ts']],
  );
  assert.equal(box.has('../outside/ran'), false);

  box.commit();
  assert.equal((await box.report([], 0)).totals.failed, 0);
  box.write({ 'fresh/f.ts': ONE });
  box.sh('git add -A');
  const { results } = await box.report(['--staged'], 1);
  assert.deepEqual(
    results.filter(({ ok }) => !ok).map(({ id, files }) => `${id} ${files}`),
    ['type fresh/f.ts'],
  );
});

test('a recorded gap is no finding, and one that closes for some files says to split its row', async (t) => {
  const box = sandbox(t, { lint: LINT, 'src/a.js': ONE, 'old/b.js': ONE, 'old/x/c.js': ONE });
  const args = ['audit', '--probe', 'lint'];
  await box.report([...args, '--gate', './lint src', '--write'], 1, WRITES);
  assert.deepEqual(mapOf(await box.report(args, 0), 'lint').excused['known gap'], ['old/b.js', 'old/x/c.js']);
  box.write({
    'mutations/gate.yaml': box.read('mutations/gate.yaml').replace('run: ./lint src', 'run: ./lint src old/x'),
  });
  assert.match((await box.report([], 1)).results.find(({ ok }) => !ok).hint, /split the row/);
});

test('a stage whose failure the whole gate loses is unenforced, and a red gate stops no other', async (t) => {
  const box = sandbox(t, {
    'package.json': manifest({ lint: './lint src; ./lint lib', typecheck: 'exit 1' }),
    lint: LINT,
    'src/a.js': ONE,
    'lib/b.js': ONE,
  });
  const report = await box.report(['audit', 'src', 'lib', '--probe', 'lint'], 1);
  assert.deepEqual([summary(report), mapOf(report, 'lint').caught], [['unenforced lint src/a.js'], ['lib/b.js']]);
  assert.deepEqual(
    report.gates.map(({ gate, baseline }) => `${gate} ${baseline}`),
    ['lint green', 'typecheck red'],
  );
});

test('a check that passes without its tool fails open, unless it says so', async (t) => {
  const checks = {
    json: '! command -v parse >/dev/null || parse app.json',
    lint: '{ ! command -v check >/dev/null && echo "check is not installed"; } || check a.js',
  };
  const box = sandbox(t, {
    'verify.sh': gateScript(checks),
    'app.json': '{}\n',
    'a.js': ONE,
    '../outside/check': LINT,
    '../outside/parse': '#!/bin/sh\n! grep -q planted "$1"\n',
  });
  const options = { env: { PATH: `${box.outside}:${box.env.PATH}` }, ...WRITES };
  const { findings } = await box.report(['audit', '--probe', 'syntax', '--probe', 'tool', '--write'], 1, options);
  assert.deepEqual(
    findings.map(({ kind, reason }) => `${kind} ${/without (\w+)/.exec(reason)?.[1]}`),
    ['fail-open parse'],
  );
  const { results } = await box.report([], 0, options);
  assert.deepEqual(
    results.map(({ label, verdict }) => `${label} ${verdict}`),
    ['json proven', 'lint proven', 'json survived'],
  );
});

test('a generated file is guarded only if its removal is caught too', async (t) => {
  const make = "printf '// Code generated. DO NOT EDIT.\\n' >made.js";
  const box = sandbox(t, { 'a.js': ONE, 'made.js': '// Code generated. DO NOT EDIT.\n' });
  const audit = (check, exitCode) =>
    box.report(['audit', '--probe', 'drift', '--gate', `${make} && ${check}`], exitCode);
  assert.match((await audit('git diff --exit-code', 1)).findings[0].reason, /removal of 1 file goes unnoticed/);
  assert.deepEqual(mapOf(await audit('test -z "$(git status --porcelain)"', 0), 'drift').caught, ['made.js']);
});

test('bad input and nothing to measure get a message, and nothing is written', async (t) => {
  const box = sandbox(t, { 'a.js': ONE, lint: LINT });
  for (const [args, exitCode, expected] of [
    [[], 3, /Found no check.*\n.*--gate/],
    [['--gate', 'false', '--write'], 3, /Nothing could be measured/],
    [['--gate', './lint a.js', '--budget', '0.001'], 3, /Raise --budget/],
    [['--probe', 'lnt'], 2, /Did you mean "lint"/],
    [['absent', '--gate', 'true'], 2, /"absent" holds no tracked file/],
  ]) {
    assert.match((await box.report(['audit', ...args], exitCode)).error, expected);
  }
});

const LANGUAGES = {
  Python: {
    options: needs('ruff, mypy and pytest', 'ruff --version && mypy --version && pytest --version'),
    gate: 'ruff format --check src && ruff check src && mypy --cache-dir /dev/null src && pytest -q src',
    files: {
      'src/a.py': 'ONE = 1\n',
      'src/test_a.py': 'def test_a() -> None:\n    assert True\n',
      'old/test_b.py': 'def test_b() -> None:\n    assert True\n',
    },
    probes: ['syntax', 'type', 'lint', 'format', 'test'],
  },
  shell: {
    options: needs('shellcheck and shfmt', 'shellcheck --version && shfmt --version'),
    gate: 'shfmt -d src && shellcheck src/*.sh',
    files: { 'src/a.sh': '#!/bin/sh\ntrue\n', 'src/b.sh': '#!/bin/sh\ntrue\n', 'old/c.sh': '#!/bin/sh\ntrue\n' },
    probes: ['syntax', 'lint', 'format'],
  },
  Go: {
    options: needs('go'),
    gate: 'go vet ./src && go test ./src',
    files: {
      'go.mod': 'module m\n\ngo 1.19\n',
      'src/a.go': 'package src\n',
      ...Object.fromEntries(
        ['src', 'old'].map((name) => [
          `${name}/a_test.go`,
          `package ${name}\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n`,
        ]),
      ),
    },
    probes: ['type', 'lint', 'test'],
  },
  Rust: {
    options: needs('cargo with clippy and rustfmt', 'cargo clippy --version && cargo fmt --version'),
    gate: 'cargo fmt --check && cargo clippy && cargo test --lib',
    files: {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
      '.gitignore': 'target\nCargo.lock\n',
      ...{ 'src/lib.rs': '#[test]\nfn works() {}\n', 'old/lib.rs': '#[test]\nfn works() {}\n' },
    },
    probes: ['type', 'lint', 'format', 'test'],
  },
};

// The tools find their own installations by the real home.
const HOMES = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${process.env.HOME}/.rustup`,
  GOCACHE: process.env.GOCACHE ?? `${process.env.HOME}/.cache/go-build`,
};

for (const [language, { options, gate, files, probes }] of Object.entries(LANGUAGES)) {
  test(`each probe for ${language} is caught where the real tools look, and missed elsewhere`, options, async (t) => {
    const args = ['audit', '--gate', gate, ...probes.flatMap((probe) => ['--probe', probe])];
    const report = await sandbox(t, files).report(args, 1, { env: HOMES });
    for (const { probe, caught, missed, ...rest } of report.probes) {
      const folders = [caught, missed, rest.undecided].map((some) => [
        ...new Set(some.map((file) => file.split('/')[0])),
      ]);
      assert.deepEqual([probe, ...folders], [probe, ['src'], ['old'], []]);
    }
  });
}

test('a formatter that would also lay out the twin anew still catches bad layout', needs('ruff'), async (t) => {
  // A stub file may have one blank line where a module may have two.
  const box = sandbox(t, { 'a.py': 'ONE = 1\n', 'a.pyi': 'ONE: int\n' });
  const report = await box.report(['audit', '--gate', 'ruff format --check .', '--probe', 'format'], 0);
  assert.deepEqual(mapOf(report, 'format').caught, ['a.py', 'a.pyi']);
});

test("a pipeline that loses the gate's failure is among the findings", async (t) => {
  const workflow =
    'on: push\njobs:\n  lint:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm run lint | tee log\n';
  const box = sandbox(t, {
    'package.json': manifest({ lint: './lint a.js' }),
    lint: LINT,
    'a.js': ONE,
    '.github/workflows/ci.yml': workflow,
  });
  const { findings } = await box.report(['audit', '--probe', 'lint'], 1);
  assert.deepEqual(
    findings.map(({ kind, probe, place }) => [kind, probe, place.line]),
    [['unenforced', null, 6]],
  );
});

test("an audit of a table's chain of stages adds gates, and the rows that were there keep theirs", async (t) => {
  const table = {
    gate: './lint src && ./lint lib',
    rows: [{ label: 'no-debugger', files: 'src/a.js', mutation: { append: 'debugger;\n' } }],
  };
  const box = sandbox(t, { lint: LINT, 'src/a.js': ONE, 'lib/b.js': ONE, table });
  assert.equal(
    (await box.report(['audit', '--probe', 'lint', '--write'], 0, WRITES)).written.file,
    'mutations/audit.yaml',
  );
  assert.equal((await box.expect(['proven', 'proven', 'proven'])).results.at(-1).gate, 'gate');
});

test('a guard script is asked only what it guards, and a stage that never failed is named', async (t) => {
  const box = sandbox(t, {
    lint: LINT,
    guard: '#!/bin/sh\n! grep -n console.log src/a.js\n',
    'src/a.js': ONE,
    'src/b.js': ONE,
  });
  const guarded = await box.report(['audit', '--probe', 'lint', '--gate', './guard', '--gate', 'test -s lint'], 0);
  assert.deepEqual([mapOf(guarded, 'lint').caught, mapOf(guarded, 'lint').missed], [['src/a.js'], []]);
  assert.deepEqual(
    guarded.stages.map(({ command, shown }) => [command, shown]),
    [
      ['./guard', true],
      ['test -s lint', false],
    ],
  );
  assert.match(guarded.notes.join(), /add --auto/);
  assert.match((await box.report(['audit', '--gate', 'test -s lint'], 3)).error, /Nothing could be measured/);
});

test('a formatter that only writes is dead, and is not run in place', async (t) => {
  const formatter = '#!/bin/sh\nprintf . >>"$OUTSIDE/trials"\n';
  const box = sandbox(t, {
    'package.json': manifest({ format: 'prettier --write .' }),
    'a.js': ONE,
    '../outside/bin/prettier': formatter,
  });
  const options = { env: { PATH: `${box.outside}/bin:${box.env.PATH}` } };
  const [{ kind, hint, place }] = (await box.report(['audit'], 1, options)).findings;
  assert.deepEqual([kind, /--write/.test(hint), place.file], ['dead', true, 'package.json']);
  const runs = box.trials;
  await box.report(['audit', '--in-place'], 3, options);
  assert.deepEqual([runs <= 3, box.trials], [true, runs]);
});
