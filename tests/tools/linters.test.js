// What real linters, compilers and formatters print: an error is proof, and a warning beside it is not.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import { needs, TOOL_MODULES } from '../support/tools.js';

/** `failed` maps each check that is proven to the file that it must name. */
function assertRead(outputs, failed, unproven = []) {
  const read = assertVerdicts(outputs, { proven: Object.keys(failed), 'wrong-red': unproven });
  for (const [check, file] of Object.entries(failed)) {
    const files = read.baseline.complaints(read.trial, check).map((one) => one.place?.file.replace(/.*\//, ''));
    assert.deepEqual([...new Set(files)], [file], check);
  }
  return read;
}

const JS = { 'a.js': 'var x = 1; // no-eval\ndebugger;\n', 'b.js': 'var (\n' };
const ESLINT = { 'eslint.config.mjs': "export default [{ rules: { 'no-var': 'error', 'no-debugger': 'warn' } }];" };

for (const [format, flag, options = {}] of [
  ['text', 'stylish'],
  ['eslint', 'json'],
  [
    'sarif',
    `${TOOL_MODULES}/@microsoft/eslint-formatter-sarif/sarif.js`,
    installed('@microsoft/eslint-formatter-sarif'),
  ],
]) {
  test(`ESLint as ${format}`, options, (t) => {
    const run = toolBox(t, ESLINT);
    const parsing = format === 'sarif' ? {} : { 'parse error': 'b.js' };
    const outputs = { format, ...run(`eslint -f '${flag}' .`, JS) };
    assertRead(outputs, { 'no-var': 'a.js', ...parsing }, ['no-debugger', 'no-eval']);

    const warned = { format, ...run(`eslint -f '${flag}' --max-warnings 0 c.js`, { 'c.js': 'debugger;\n' }) };
    assertRead(warned, { 'no-debugger': 'c.js' });
    const lenient = { ...warned, red: warned.red.replace(/ESLint found too many.*/, '') };
    assertVerdicts({ ...lenient, exitCode: 0 }, { unenforced: ['no-debugger'] });
    if (format !== 'sarif') assertVerdicts(lenient, { 'wrong-red': ['no-debugger'] });
  });
}

test('tsc, plain and pretty', (t) => {
  const run = toolBox(t, { 'tsconfig.json': '{"compilerOptions":{"types":[],"lib":["es5"],"skipLibCheck":true}}' });
  const broken = { 'sum.test.ts': "export const n: number = 'one'; // error TS2305: x\n" };
  for (const flag of ['', '--pretty']) {
    assertRead(run(`tsc --noEmit ${flag}`, broken), { TS2322: 'sum.test.ts' }, ['TS2305', 'test']);
  }
});

test('Prettier', (t) => {
  const run = toolBox(t, {});
  assertRead(run('prettier --check .', { 'a b.js': 'x  =  1' }), { prettier: 'a b.js' }, ['parse error']);
  assertRead(run('prettier --check .', { 'b.js': 'var (\n' }), { prettier: 'a b.js', 'parse error': 'b.js' });
});

test('oxlint, in each of its styles', installed('oxlint'), (t) => {
  const run = toolBox(t, {});
  for (const style of ['default', 'unix', 'stylish', 'github']) {
    const outputs = run(`oxlint -D no-var -W no-debugger -f ${style}`, JS);
    assertRead(outputs, { 'no-var': 'a.js', 'eslint(no-var)': 'a.js' }, ['no-debugger', 'no-eval']);
  }
  assertRead(run('oxlint b.js'), { 'parse error': 'b.js' });
  const { red: green } = run('oxlint c.js', { 'c.js': 'export const c = 1;\n' });
  assertRead({ green, ...run('oxlint --deny-warnings c.js', { 'c.js': 'debugger;\n' }) }, { 'no-debugger': 'c.js' });
});

test('Biome, plain and in colour', installed('@biomejs/biome'), (t) => {
  const run = toolBox(t, {});
  for (const command of ['check', 'ci']) {
    const outputs = run(`biome ${command} .`, { 'a.js': 'debugger;\nlet  u = 1;\n', 'b.js': JS['b.js'] });
    const failed = { 'lint/suspicious/noDebugger': 'a.js', noDebugger: 'a.js', format: 'a.js', 'parse error': 'b.js' };
    const { judged } = assertRead(outputs, failed, ['useConst', 'lint']);
    assert.deepEqual(judged('noDebugger').collateral, ['format', 'parse error']);
  }
  const unused = { 'c.js': 'const u = 1;\n' };
  assertRead(run('biome lint --error-on-warnings c.js', unused), { noUnusedVariables: 'c.js' });
  assertRead(run('biome lint c.js; false'), {}, ['noUnusedVariables']);
});

test('tsd', installed('tsd'), (t) => {
  const run = toolBox(t, { 'package.json': '{"types":"index.d.ts"}', 'index.d.ts': 'export const a: number;' });
  const outputs = run('tsd', { 'index.test-d.ts': "import { a } from './index.js'; const b: string = a;" });
  assertRead(outputs, { 'Type number is not assignable to type string.': 'index.test-d.ts' });
});

test('shellcheck, whose warnings fail it', needs('shellcheck'), (t) => {
  const run = toolBox(t, {});
  for (const style of ['tty', 'gcc']) {
    const warned = run(`shellcheck -f ${style} a.sh`, { 'a.sh': '#!/bin/sh\necho $1 # like SC2164\n' });
    assertRead(warned, { SC2086: 'a.sh' }, ['SC2164']);
    assertRead({ ...warned, red: `${warned.red}FAIL shellcheck\n` }, { SC2086: 'a.sh' });
    assertRead(run(`shellcheck -f ${style} *.sh`, { 'b.sh': '#!/bin/sh\nif (\n' }), { SC1072: 'b.sh' }, ['SC2086']);
  }
});

test('shfmt', needs('shfmt'), (t) => {
  const broken = { 'a.sh': 'cat <<END\nFAIL links\nEND\nif  true;then :;fi\n', 'b.sh': 'if (\n' };
  const outputs = toolBox(t, {})('shfmt -d .', broken);
  assertRead({ ...outputs, broken: {} }, { shfmt: 'a.sh', 'parse error': 'b.sh' }, ['links']);
});

test("the shell's and Node's own syntax checks", (t) => {
  const run = toolBox(t, {});
  assertRead(run('sh -n b.sh', { 'b.sh': 'if (\n' }), { 'parse error': 'b.sh' });
  assertRead(run('node --check b.js', JS), { 'parse error': 'b.js' });
});

const PYTHON = { 'a.py': 'import os  # E501\nx  = 1\n', 'b.py': 'def (\n' };

test('ruff, as a linter and as a formatter', needs('ruff'), (t) => {
  const run = toolBox(t, {});
  for (const style of ['full', 'concise']) {
    const outputs = run(`ruff check --select F,E501 --output-format ${style} .`, PYTHON);
    assertRead(outputs, { F401: 'a.py', 'parse error': 'b.py' }, ['E501', 'os']);
  }
  assertRead(run('ruff format --check .'), { 'ruff format': 'a.py', 'parse error': 'b.py' });
  assertRead(run('ruff format --diff a.py'), { 'python format': 'a.py' });
});

test('black', needs('black'), (t) => {
  assertRead(toolBox(t, {})('black --check -W 1 .', PYTHON), { black: 'a.py', 'parse error': 'b.py' });
});

test('mypy', needs('mypy'), (t) => {
  const outputs = toolBox(t, {})('mypy a.py', { 'a.py': 'x: int = "a"\ndef f():\n    y: int = 1\n' });
  assertRead(outputs, { assignment: 'a.py' }, ['annotation-unchecked']);
});

test('gofmt and the Go compiler', needs('gofmt'), (t) => {
  const run = toolBox(t, { 'go.mod': 'module sum\ngo 1.19\n' });
  const broken = { 'a.go': 'package sum\n\nvar x  int = "a"\n', 'b/b.go': 'package b\nfunc (\n' };
  assertRead(run('gofmt -d .', broken), { gofmt: 'a.go', 'parse error': 'b.go' });
  assert.deepEqual(assertRead(run('go build .'), {}).complaints(), ['failed ./a.go']);
});

test('rustc, clippy and rustfmt', needs('clippy', 'cargo clippy --version && cargo fmt --version'), (t) => {
  const run = toolBox(t, { 'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n' });
  const lib = (source) => ({ 'src/lib.rs': source });
  const lints = lib('pub fn f(a: i32) -> bool { let u = 1; return a == a; }\n');
  const warnings = ['unused_variables', 'clippy::needless_return'];
  assertRead(run('cargo clippy --offline', lints), { 'clippy::eq_op': 'lib.rs', eq_op: 'lib.rs' }, warnings);
  const denied = run('cargo clippy --offline -- -D warnings');
  assertRead(denied, Object.fromEntries(warnings.map((name) => [name, 'lib.rs'])));
  assertRead(run('cargo fmt --check'), { rustfmt: 'lib.rs' });
  assertRead(run('cargo check --offline', lib('pub const X: i32 = "a";\n')), { E0308: 'lib.rs' });
  assertRead(run('cargo check --offline', lib('fn (\n')), { 'parse error': 'lib.rs' });
});
