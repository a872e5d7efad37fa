// What real test runners and task runners print: a test that fails is proof, and one that never ran is not.
import assert from 'node:assert/strict';
import test from 'node:test';
import { distinctText, failedLabels } from '../../dist/lib/verdict/suspects.js';
import { assertVerdicts, reading } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import { needs, TOOL_MODULES } from '../support/tools.js';

/** The label fails alone under --strict, names this file, and is what `add` would save. */
function assertAlone(outputs, label, file, suggested = label) {
  const { judged, baseline, trial } = reading({ ...outputs, labels: [label] });
  const { verdict, alone, collateral, hint } = judged(label, { strict: true });
  assert.deepEqual([verdict, alone, collateral], ['proven', true, []], `${hint}\n${outputs.red}`);
  const files = baseline.complaints(trial, label).flatMap((one) => one.place?.file.replace(/.*\//, '') ?? []);
  if (file) assert.deepEqual([...new Set(files)], [file]);
  const fresh = reading(outputs);
  assert.deepEqual(failedLabels(fresh.baseline, fresh.trial), [suggested]);
}

/** Runs a suite three times: whole, with `adds` failing, and with its set-up and one test of two namesakes failing. */
function trialsOf(t, files, command, rest) {
  const run = toolBox(t, files);
  const { red: green } = run(command, { fault: 'none' });
  const trial = (fault) => ({ green, ...rest, ...run(command, { fault }) });
  return [trial('adds'), trial('set-up')];
}

const suite = (imports, before) => `${imports}
const fault = fs.readFileSync('fault', 'utf8');
const fails = (when) => () => {
  if (fault === when) throw new Error('no\\nFAIL stays');
};
describe('sum', () => {
  it('stays', () => {});
  it('adds', fails('adds'));
});
describe('auth', () => { it('valid', () => {}); });
describe('other', () => { it('valid', fails('set-up')); });
describe('once', () => {
  ${before}(() => {
    if (fault === 'set-up') throw new Error('no');
  });
  it('cancelled', () => {});
});
describe('each', () => {
  beforeEach(() => {
    if (fault === 'set-up') throw new Error('no');
  });
  it('hooked', () => {});
});
`;
const NEVER_RAN = { proven: ['other > valid'], 'wrong-red': ['cancelled', 'hooked', 'valid', 'auth > valid', 'stays'] };

for (const [reporter, format] of [
  ['spec', 'text'],
  ['tap', 'text'],
  ['tap', 'tap'],
  ['junit', 'junit'],
]) {
  test(`node:test's ${reporter} reporter as ${format}`, (t) => {
    const imports = "import fs from 'node:fs'; import { before, beforeEach, describe, it } from 'node:test';";
    const source = `${suite(imports, 'before')}it('someday', { todo: true }, fails('adds'));`;
    const command = `node --test --test-reporter=${reporter}`;
    const [adds, setUp] = trialsOf(t, { 'a.test.mjs': source }, command, { format });
    assertAlone(adds, 'adds', format === 'junit' ? undefined : 'a.test.mjs');
    assertVerdicts(adds, { proven: ['sum'], 'wrong-red': ['stays', 'someday'] });
    const { baseline } = assertVerdicts(setUp, { ...NEVER_RAN, 'wrong-red': [...NEVER_RAN['wrong-red'], 'each'] });
    assert.equal(baseline.skipOf('someday', false).verdict, 'skipped');
    assert.equal(baseline.ambiguity('valid').length, 2);
  });
}

const COMMON_JS = "const fs = require('node:fs');";

test('jest', installed('jest'), (t) => {
  const files = { 'package.json': '{"jest":{"transform":{}}}', 'a.test.js': suite(COMMON_JS, 'beforeAll') };
  const [adds, setUp] = trialsOf(t, files, 'jest --no-watchman');
  assertAlone(adds, 'adds', 'a.test.js');
  assertVerdicts(setUp, NEVER_RAN);
  // With several files it marks no test.
  const unmarked = { red: adds.red.replace(/^ +[✓✕].*\n/gm, '') };
  assertAlone(unmarked, 'sum › adds', 'a.test.js', 'adds');
});

const VITEST = suite(
  "import fs from 'node:fs'; import { beforeAll, beforeEach, describe, it } from 'vitest';",
  'beforeAll',
);

test('vitest as text', installed('vitest'), (t) => {
  const [adds, setUp] = trialsOf(t, { 'a.test.mjs': VITEST }, 'vitest run');
  assertAlone(adds, 'sum > adds', 'a.test.mjs');
  assertVerdicts(adds, { proven: ['adds'], 'wrong-red': ['stays'] });
  assertVerdicts(setUp, NEVER_RAN);
});

test('vitest as JUnit', installed('vitest'), (t) => {
  const outputs = toolBox(t, { 'a.test.mjs': VITEST })('vitest run --reporter=junit', { fault: 'adds' });
  assertAlone({ ...outputs, format: 'junit' }, 'sum > adds', 'a.test.mjs');
  assertVerdicts({ ...outputs, format: 'junit' }, { 'wrong-red': ['sum > stays'] });
});

test('mocha', installed('mocha'), (t) => {
  const [adds, setUp] = trialsOf(t, { 'test/a.js': suite(COMMON_JS, 'before') }, 'mocha');
  assertAlone(adds, 'adds', 'a.js');
  assertVerdicts(setUp, NEVER_RAN);
});

test('tape, whose tests are comments', installed('tape'), (t) => {
  const source = `const test = require('${TOOL_MODULES}/tape');
    test('stays', async (t) => t.equal(1, 1));
    test('adds', async (t) => t.equal(1, 2));`;
  const outputs = toolBox(t, {})('node a.js', { 'a.js': source });
  for (const format of ['text', 'tap']) {
    assertAlone({ ...outputs, format }, 'adds', 'a.js');
    assertVerdicts({ ...outputs, format }, { 'wrong-red': ['stays'] });
  }
});

const PYTEST = `import pytest, warnings
fault = open('fault').read()
@pytest.mark.parametrize('n', [1, 2])
def test_adds(n):
    print('FAIL test_stays')
    assert fault != 'adds'
def test_stays(): warnings.warn('old')
@pytest.mark.xfail
def test_someday(): assert fault != 'adds'
@pytest.fixture
def ready(): assert fault != 'set-up'
def test_hooked(ready): pass
class TestAuth:
    def test_valid(self): pass
class TestOther:
    def test_valid(self): assert fault != 'set-up'
`;

for (const [flags, format = 'text'] of [
  ['-q'],
  ['-v'],
  ['-rs'],
  ['--junitxml=r.xml >log; s=$?; cat r.xml; exit $s', 'junit'],
]) {
  test(`pytest ${flags.split(' ')[0]}`, needs('pytest', 'pytest --version'), (t) => {
    const [adds, setUp] = trialsOf(t, { 'test_a.py': PYTEST }, `pytest ${flags}`, { format });
    const hasIds = ['-q', '-v'].includes(flags);
    if (hasIds) assertAlone(adds, 'test_a.py::test_adds', 'test_a.py');
    assertAlone(adds, 'test_adds', undefined, hasIds ? 'test_a.py::test_adds' : 'test_adds');
    assertVerdicts(adds, { 'wrong-red': ['test_stays', 'test_a.py::test_stays', 'test_someday'] });
    assertVerdicts(setUp, { proven: ['TestOther.test_valid'], 'wrong-red': ['test_hooked', 'TestAuth.test_valid'] });
  });
}

test('unittest, and a file that Python cannot parse', needs('python3', 'python3 --version'), (t) => {
  const source = `import unittest
fault = open('fault').read()
class Sum(unittest.TestCase):
    def test_adds(self): 1 / (fault != 'adds')
    def test_stays(self): pass
class Hooked(unittest.TestCase):
    def setUp(self): assert fault != 'set-up'
    def test_hooked(self): pass
`;
  const [adds, setUp] = trialsOf(t, { 'test_a.py': source }, 'python3 -m unittest -v');
  assertAlone(adds, 'test_adds', 'test_a.py');
  assertVerdicts(setUp, { 'wrong-red': ['test_hooked', 'test_stays'] });
  assertAlone(toolBox(t, {})('python3 b.py', { 'b.py': 'def (\n' }), 'parse error', 'b.py');
});

test('go test, with and without patterns', needs('go'), (t) => {
  const source = (want) => `package sum
import "testing"
func TestAdds(t *testing.T) { t.Run("small", func(t *testing.T) { if 1+2 != ${want} { t.Error("no") } }) }
func TestStays(t *testing.T) {}
`;
  const run = toolBox(t, { 'go.mod': 'module sum\ngo 1.19\n' });
  const { red: green } = run('go test -vet=off -v', { 'sum_test.go': source(3) });
  const verbose = { green, ...run('go test -vet=off -v', { 'sum_test.go': source(4) }) };
  assertAlone(verbose, 'TestAdds', 'sum_test.go', 'TestAdds/small');
  assertAlone(run('go test -vet=off'), 'TestAdds/small', 'sum_test.go');
  const patterns = { failed: /^\s*--- FAIL: (\S+)/, passed: /^\s*--- PASS: (\S+)/ };
  assertVerdicts({ ...verbose, patterns }, { proven: ['TestAdds'], 'wrong-red': ['TestStays'] });
  assertVerdicts({ green, ...run('go test', { 'sum_test.go': `${source(3)}(` }) }, { 'wrong-red': ['TestAdds'] });
});

const CARGO = {
  'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
  'src/lib.rs': `#[cfg(test)] mod tests {
    #[test] fn adds() { println!("test tests::stays ... FAILED"); assert!(std::fs::read_to_string("fault").unwrap() != "adds"); }
    #[test] fn stays() { let unused = 1; }
  }`,
};

for (const command of ['test', 'test -q', 'nextest run']) {
  test(`cargo ${command}`, needs(`cargo ${command}`, `cargo ${command.split(' ')[0]} --help`), (t) => {
    const [adds] = trialsOf(t, CARGO, `cargo ${command} --offline`);
    assertAlone(adds, 'adds', 'lib.rs', 'tests::adds');
    assertVerdicts(adds, { proven: ['tests::adds'], 'wrong-red': ['stays', 'unused_variables'] });
    if (command === 'test') {
      assertVerdicts({ ...adds, patterns: { failed: /^test (.+) \.\.\. FAILED/ } }, { proven: ['tests::adds'] });
    }
  });
}

test('make: an ignored failure is none, and a recipe that is killed has crashed', needs('make'), (t) => {
  const Makefile = [
    'check: lenient hard outer',
    'lenient:\n\t-$(MAKE) soft',
    'soft:\n\tfalse',
    'hard:\n\t@printf checking; false',
    'outer:\n\t$(MAKE) killed',
    'killed:\n\tkill -9 $$$$\n',
  ].join('\n');
  const run = toolBox(t, { Makefile });
  const verdicts = { proven: ['hard'], 'wrong-red': ['soft', 'lenient'], crashed: ['killed', 'outer'] };
  for (const language of ['en', 'zh_CN', 'fr']) {
    assertVerdicts({ format: 'make', ...run(`LANGUAGE=${language} make -k check`) }, verdicts);
  }
  assertVerdicts({ format: 'make', ...run('make lenient') }, { unenforced: ['soft'] });
});

test("prek's hooks, indented under each project", installed('@j178/prek-linux-x64-gnu'), (t) => {
  const hooks = (...lines) =>
    `repos:\n- repo: local\n  hooks:\n${lines.map((line) => `  - { language: system, ${line} }\n`).join('')}`;
  const run = toolBox(t, {
    '.pre-commit-config.yaml': hooks('id: a, name: fine, entry: "true"'),
    'sub/.pre-commit-config.yaml': hooks('id: b, name: "no todo...", entry: "false"'),
  });
  const outputs = {
    format: 'pre-commit',
    ...run(`git init -q && git add -A && '${TOOL_MODULES}/@j178/prek-linux-x64-gnu/prek' run --all-files`),
  };
  assertVerdicts(outputs, { proven: ['no todo...'], 'wrong-red': ['fine'] });
});

const manifest = (name, lint) => JSON.stringify({ name, version: '1.0.0', scripts: { lint } });
const WORKSPACE = {
  'package.json': '{"name":"root","packageManager":"npm@10.0.0","workspaces":["packages/*"]}',
  'pnpm-workspace.yaml': 'packages: [packages/*]',
  'turbo.json': '{"tasks":{"lint":{}}}',
  'nx.json': '{}',
  'packages/a/package.json': manifest('@x/a', 'cat lint.out; exit 1'),
  'packages/a/lint.out': 'x.js\n  2:8  warning  Use let  no-var\n  2:9  error  Use === here  eqeqeq\n',
  'packages/b/package.json': manifest('b', 'echo ok no-var'),
};

for (const [name, command, scope] of [
  ['pnpm', 'echo {} >package.json; pnpm -r lint', /^packages\/a$/],
  ['pnpm', 'echo {} >package.json; pnpm --filter @x/a lint', /packages\/a$/],
  ['turbo', 'git init -q; turbo run lint --no-daemon', /^@x\/a$/],
  [
    'nx',
    `mkdir node_modules; ln -s '${TOOL_MODULES}/nx' node_modules; nx run-many -t lint --output-style=stream`,
    /^@x\/a$/,
  ],
]) {
  test(`behind the prefix or banner of ${command.split('; ').at(-1)}`, installed(name), (t) => {
    const outputs = toolBox(t, WORKSPACE)(command);
    const { baseline, trial } = assertVerdicts(outputs, { proven: ['eqeqeq'], 'wrong-red': ['no-var'] });
    const [complaint] = baseline.complaints(trial, 'eqeqeq');
    assert.deepEqual([complaint.place.file, complaint.text], ['x.js', '  2:9  error  Use === here  eqeqeq']);
    assert.match(complaint.scope, scope);

    const whole = reading({ ...outputs, format: 'exit' });
    assert.equal(distinctText(whole.baseline, whole.trial), 'error  Use === here  eqeqeq');
    const mute = reading({ red: outputs.red.replace(/.*(x\.js|2:[89]).*\n/g, ''), format: 'exit' });
    assert.doesNotMatch(distinctText(mute.baseline, mute.trial) ?? '', /ERR_PNPM|fail|error/i);
  });
}
