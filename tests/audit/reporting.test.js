// What an audit says about a gate as CI runs it. The tools are stand-ins, which start at once.
import assert from 'node:assert/strict';
import test from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { STAND_INS, withOwnTools } from '../support/stand-ins.js';

const ONE = 'export const one = 1;\n';
const SUITE = "import test from 'node:test';\n\ntest('works', () => {});\n";
const CI = '.github/workflows/ci.yml';
const manifest = (scripts, rest) => JSON.stringify({ type: 'module', scripts, ...rest });
const workflow = (...steps) =>
  `on: pull_request\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n${steps.map((step) => `      - run: ${step}\n`).join('')}`;
const project = (t, files) => withOwnTools(sandbox(t, { ...STAND_INS, 'src/a.ts': ONE, ...files }));
const summary = ({ findings }) => findings.map(({ kind, probe, files }) => [kind, probe ?? 'ci', ...files].join(' '));

for (const [where, ci, hint] of [
  ['with CI', { [CI]: workflow('npm run typecheck') }, 'tsc in p/b catches it, and CI never runs it'],
  ['without CI', {}, 'tsc in p/b catches it, and npm run typecheck never runs it'],
]) {
  test(`a package whose script has another name is blind, and that is said once: ${where}`, async (t) => {
    const files = {
      ...ci,
      'package.json': manifest({ typecheck: 'npm run typecheck --workspaces --if-present' }, { workspaces: ['p/*'] }),
      'p/a/package.json': manifest({ typecheck: 'tsc' }, { name: 'a' }),
      'p/b/package.json': manifest({ 'type-check': 'tsc' }, { name: 'b' }),
      ...{ 'p/a/src/a.ts': ONE, 'p/b/src/b.ts': ONE },
    };
    const report = await withOwnTools(sandbox(t, { ...STAND_INS, ...files })).report(['audit', '--probe', 'type'], 1);
    assert.deepEqual([summary(report), report.findings[0].hint], [['blind type p/b/src/b.ts'], hint]);
    assert.deepEqual(report.leftOut, []);
    assert.doesNotMatch(report.notes.join(), /No job runs gate-mutate|before a merge/);
  });
}

test("a package's script that is left out is not taken for the root's script of the same name", async (t) => {
  const box = project(t, {
    'package.json': manifest({ typecheck: 'tsc' }, { workspaces: ['p'] }),
    'p/package.json': manifest({ typecheck: 'tsc' }, { name: 'p' }),
  });
  const { gates, leftOut } = await box.report(['audit', '--probe', 'test'], 3);
  assert.deepEqual([gates[0].run, leftOut[0].command], ['npm run typecheck', 'npm run typecheck (in p)']);
});

test('steps that differ only in their variables are two stages, told apart by those', async (t) => {
  const box = project(t, { [CI]: workflow('tsc', 'tsc\n        env:\n          MODE: strict') });
  const { stages } = await box.report(['audit', '--probe', 'type'], 0);
  assert.deepEqual(stages, [
    { command: 'tsc', shown: true },
    { command: 'MODE=strict tsc', shown: true },
  ]);
});

test('a finding beside a red stage is exit 1, and what is written gives no reason that was not shown', async (t) => {
  const box = project(t, {
    [CI]: workflow('tsc', 'npm test'),
    'package.json': manifest({ test: 'node --test red.test.js' }, { files: ['src'] }),
    'red.test.js': `${SUITE}process.exit(1);\n`,
    'lib/b.ts': `/* eslint-disable */\n${ONE}`,
  });
  const report = await box.report(['audit', '--probe', 'type', '--probe', 'test', '--write'], 1, { writes: true });
  assert.deepEqual([summary(report), report.findings[0].hint], [['blind type lib/b.ts'], undefined]);
  assert.deepEqual(report.probes.find(({ probe }) => probe === 'test').undecided, ['red.test.js']);
  assert.match(box.read('mutations/gate.yaml'), /gap: the fault goes unnoticed in these files\n/);
});

test('a failure that a script loses is one finding, with the line that ci found', async (t) => {
  const box = project(t, {
    [CI]: workflow('./verify.sh'),
    'verify.sh': '#!/bin/sh\nset -e\ntsc\neslint . || true\n',
  });
  const report = await box.report(['audit', '--probe', 'lint'], 1);
  assert.deepEqual(summary(report), ['unenforced lint src/a.ts']);
  assert.deepEqual(report.findings[0].place, { file: 'verify.sh', line: 4 });
});

test('a script that is no plain chain is run once for each stage, and has baselines only if it may lose a failure', async (t) => {
  const audit = async (check, exitCode) => {
    const box = project(t, { 'verify.sh': `#!/bin/sh\n${check}\n` });
    const args = ['audit', '--probe', 'type', '--probe', 'lint', '--gate', './verify.sh'];
    const report = await box.report(args, exitCode);
    return [summary(report), box.read('../outside/trials').match(/t/g).length];
  };
  // Alone, tsc runs three times: its baseline, its fault, and a closing baseline.
  assert.deepEqual(await audit('set -e\ntsc\neslint .', 0), [[], 3 + 2]);
  assert.deepEqual(await audit('tsc\neslint .', 1), [['unenforced type src/a.ts'], 3 + 4]);
});

test('a stage that cannot run alone is still listed, beside the gate that was measured in its place', async (t) => {
  const box = project(t, {
    '../outside/bin/prettier': '#!/bin/sh\ntouch made\n',
    '../outside/bin/eslint': STAND_INS['../outside/bin/eslint'].replace('printf', 'test -f made || exit 2\nprintf'),
  });
  const { stages } = await box.report(['audit', '--probe', 'lint', '--gate', 'prettier --check . && eslint .'], 0);
  assert.deepEqual(
    stages.map(({ command, shown }) => `${command}: ${shown}`),
    ['prettier --check .: false', 'prettier --check . && eslint .: true', 'eslint .: false'],
  );
});

test('a linter that catches bad layout too, and only warns in some files, takes few runs', async (t) => {
  const eslint = `#!/bin/sh
case "$*" in *-*) exit 9 ;; esac
printf e >>"$OUTSIDE/trials"
say() { awk -F: -v text="$1" '{ print $1; print "  " $2 ":3  " text }'; }
grep -rn debugger "$PWD/old" | say 'warning  Unexpected debugger statement  no-debugger'
! { grep -rn debugger "$PWD/src" | say 'error  Unexpected debugger statement  no-debugger'
  grep -rn 'Planted[.]  $' "$PWD/src" | say 'error  Trailing spaces not allowed  no-trailing-spaces'; } | grep .
`;
  const box = project(t, { '../outside/bin/eslint': eslint, 'src/b.ts': ONE, 'old/c.ts': ONE, 'lib/d.ts': ONE });
  const report = await box.report(['audit', '--probe', 'lint', '--probe', 'format', '--gate', 'eslint .'], 1);
  assert.deepEqual(summary(report), [
    'blind lint lib/d.ts',
    'unenforced lint old/c.ts',
    'blind format lib/d.ts old/c.ts',
  ]);
  // The baseline, two for lint, three for layout with its twin, one for all that gets through, and one to ask why.
  assert.equal(box.read('../outside/trials'), 'e'.repeat(8));
});

test('a stage that starts with a build is not credited with what the build catches', async (t) => {
  const box = project(t, {
    '../outside/bin/tsd': '#!/bin/sh\n',
    'tsconfig.json': '{ "compilerOptions": { "outDir": "dist" } }',
  });
  const { stages } = await box.report(['audit', '--probe', 'type', '--gate', 'tsc && tsd'], 0);
  assert.deepEqual(
    stages.map(({ command, shown }) => `${command}: ${shown}`),
    ['tsc: true', 'tsd: false'],
  );
});

test('test files with an odd name or folder are findings', async (t) => {
  const box = project(t, { 'test/a.test.js': SUITE, 'checks/b.js': SUITE, 'test/fixture-loader/c.config.js': SUITE });
  const report = await box.report(['audit', '--probe', 'test', '--gate', 'node --test test/a.test.js'], 1);
  assert.deepEqual(report.findings.flatMap(({ files }) => files).sort(), [
    'checks/b.js',
    'test/fixture-loader/c.config.js',
  ]);
});

test('a coverage floor that catches untested code gets a row, which passes', async (t) => {
  const c8 = `#!/bin/sh
printf c >>"$OUTSIDE/trials"
grep -q 'Object(399)' src/a.ts || exit 0
echo 'ERROR: Coverage for lines (1.2%) does not meet global threshold (90%)'; exit 1
`;
  const box = project(t, { '../outside/bin/c8': c8 });
  const args = ['audit', '--probe', 'coverage', '--gate', 'c8 --check-coverage --lines 90 node --test', '--write'];
  await box.report(args, 0, { writes: true });
  assert.equal(box.trials, 3);
  assert.equal((await box.expect(['proven'])).results[0].label, 'coverage');
});

test('files outside a sparse checkout are named', async (t) => {
  const box = project(t, { 'lib/b.ts': ONE });
  box.sh('git sparse-checkout set src');
  const { notes } = await box.report(['audit', '--probe', 'type', '--gate', 'tsc'], 0);
  assert.match(notes.join(), /Not audited: 1 file outside the sparse checkout \(lib\/b\.ts\)/);
});

test("a fault is not called caught while nothing has shown that its stage's failure fails the gate", async (t) => {
  const box = project(t, { 'verify.sh': '#!/bin/sh\ntsc\neslint .\n', 'src/b.ts': 'debugger;\n' });
  const { probes } = await box.report(['audit', '--probe', 'type', '--probe', 'lint', '--gate', './verify.sh'], 3);
  const { caught, undecided } = probes.find(({ probe }) => probe === 'type');
  assert.deepEqual([caught, undecided], [[], ['src/a.ts', 'src/b.ts']]);
});

test('a gate of tests alone takes four runs, although it is told to stop at the first failure', async (t) => {
  const pytest = `#!/bin/sh
case "$*" in -p*) exit 9 ;; *--maxfail=0) most=99 ;; *) most=1 ;; esac
printf p >>"$OUTSIDE/trials"
! { grep -l 'planted (' *.py | head -1 | sed 's/^/ERROR /'
  grep -l planted_failure test_*.py | head -$most | sed 's/.*/FAILED &::TestPlanted::test_planted_failure/'; } | grep .
`;
  const tests = ['test_a', 'test_b', 'test_c', 'check'].map((name) => [`${name}.py`, 'def test_it():\n    assert 1\n']);
  const box = project(t, { '../outside/bin/pytest': pytest, 'lib.py': 'ONE = 1\n', ...Object.fromEntries(tests) });
  assert.deepEqual(
    [summary(await box.report(['audit', '--gate', 'pytest -x'], 1)), box.trials],
    [['blind test check.py'], 4],
  );
});

test('a file that has a finding gets no syntax probe, and one that no tool answers for does', async (t) => {
  const box = project(t, { 'lib/b.ts': ONE, 'lib/c.js': ONE });
  const report = await box.report(['audit', '--gate', 'tsc', '--write'], 1, { writes: true });
  assert.deepEqual(summary(report), ['blind type lib/b.ts', 'blind syntax lib/c.js']);
  assert.deepEqual((await box.report(['audit'], 0)).findings, []);
});

test('the whole gate is run once for a script that several packages have', async (t) => {
  const packages = ['a', 'b', 'c'].flatMap((name) => [
    [`p/${name}/package.json`, manifest({ typecheck: 'tsc' }, { name })],
    [`p/${name}/src/index.ts`, ONE],
  ]);
  const root = {
    'package.json': manifest({}, { workspaces: ['p/*'] }),
    'verify.sh': '#!/bin/sh\nset -e\nnpm run typecheck --workspaces\necho done\n',
  };
  const box = withOwnTools(sandbox(t, { ...STAND_INS, ...root, ...Object.fromEntries(packages) }));
  const { probes } = await box.report(['audit', '--probe', 'type'], 0);
  // Each package has its baseline, its fault and a closing baseline, and the gate runs all three once.
  assert.deepEqual([probes[0].caught.length, box.trials], [3, 3 * 3 + 3]);
});
