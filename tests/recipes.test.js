// Runs each table of docs/recipes.md against the real tool, with one more row that must not be proven.
import fs from 'node:fs';
import assert from 'node:assert/strict';
import test from 'node:test';
import { PROJECT, sandbox } from './support/sandbox.js';
import { fromDocs, needs, TOOL_MODULES } from './support/tools.js';

const SUM = 'export const sum = (a, b) => a + b;\n';
const subtract = (label, files) => ({ label, files, mutation: { replace: { find: 'a + b', with: 'a - b' } } });
const append = (label, files, text, rest) => ({ label, files, mutation: { append: text }, ...rest });
const installed = (name) => needs(name, `test -d '${TOOL_MODULES}/${name}'`);

const NODE_TEST = {
  files: {
    'sum.mjs': SUM,
    'sum.test.mjs': `import assert from 'node:assert'; import { before, describe, it, test } from 'node:test'; import { sum } from './sum.mjs';
      const adds = () => assert.equal(sum(1, 2), 3);
      test('suite', async (t) => { await t.test('adds', adds); await t.test('stays', () => {}); });
      test('someday', { todo: true }, adds);
      describe('set up', () => { before(() => assert.ok(!sum.broken)); it('cancelled', () => {}); });`,
  },
  not: [
    [subtract('stays', 'sum.mjs'), 'wrong-red'],
    [subtract('someday', 'sum.mjs'), 'skipped'],
    [append('cancelled', 'sum.mjs', 'sum.broken = true;'), 'wrong-red'],
  ],
};

const eslint = (alone) => ({
  files: {
    'sum.mjs': SUM,
    'eslint.config.mjs': "export default [{ rules: { 'no-var': 'error', 'no-debugger': 'warn' } }];",
  },
  not: [
    [append('no-debugger', 'sum.mjs', 'debugger;\nexport var x;\n'), 'wrong-red'],
    [append('no-debugger', 'sum.mjs', 'debugger;\n'), alone],
    [append('no-var', 'sum.mjs', 'var (\n'), 'wrong-red'],
  ],
});

const pytest = (label) => ({
  options: needs('pytest', 'pytest --version'),
  files: {
    'calc.py': 'def add(a, b): return a + b\n',
    'test_calc.py':
      'import pytest\nfrom calc import add\ndef test_adds(): assert add(1, 2) == 3\n@pytest.mark.xfail\ndef test_someday(): assert add(1, 2) == 3\n',
  },
  not: [
    [append(label('test_adds'), 'calc.py', 'import nothing\n'), 'wrong-red'],
    [subtract(label('test_someday'), 'calc.py'), 'wrong-red'],
  ],
});

const RECIPES = {
  'node:test as TAP': NODE_TEST,
  'node:test as spec': NODE_TEST,
  'node:test as JUnit': NODE_TEST,
  vitest: {
    options: installed('vitest'),
    files: {
      'sum.mjs': SUM,
      'sum.test.mjs': `import { describe, expect, test } from 'vitest'; import { sum } from './sum.mjs';
        describe('sum', () => { test('stays', () => {}); test('adds', () => expect(sum(1, 2)).toBe(3)); });`,
    },
    not: [[subtract('sum > stays', 'sum.mjs'), 'wrong-red']],
  },
  'ESLint as text': eslint('unenforced'),
  'ESLint as JSON': eslint('survived'),
  'ESLint as SARIF': { ...eslint('survived'), options: installed('@microsoft/eslint-formatter-sarif') },
  tsc: {
    files: { 'sum.ts': 'export const one = 1;\n', 'tsconfig.json': '{"compilerOptions":{"types":[],"lib":["es5"]}}' },
    not: [[append('TS2322', 'sum.ts', "export const n: number = 'one'; (\n"), 'wrong-red']],
  },
  Prettier: {
    files: { 'sum.mjs': SUM, 'other.ts': '' },
    not: [[append('prettier', 'other.ts', 'x  =  1', { says: 'other.ts' }), 'survived']],
  },
  shellcheck: {
    options: needs('shellcheck'),
    files: { 'deploy.sh': '#!/bin/sh\ntrue\n' },
    not: [[append('SC2164', 'deploy.sh', 'echo $1 # like SC2164\n'), 'wrong-red']],
  },
  make: {
    options: needs('make'),
    files: {
      'notes.txt': '',
      Makefile: 'check: no-todo lenient\nno-todo:\n\t! grep TODO notes.txt\nlenient:\n\t-! grep TODO notes.txt\n',
    },
    not: [[append('lenient', 'notes.txt', 'TODO'), 'wrong-red']],
  },
  pytest: pytest((name) => name),
  'pytest as text': pytest((name) => `test_calc.py::${name}`),
  'pre-commit': {
    options: needs('pre-commit'),
    files: {
      'notes.txt': '',
      '.pre-commit-config.yaml': `repos:\n- repo: local\n  hooks:\n${['todo', 'fixme'].map((word) => `  - { id: ${word}, name: no ${word}, language: pygrep, entry: ${word.toUpperCase()}, files: txt$ }\n`).join('')}`,
    },
    not: [[append('no fixme', 'notes.txt', 'TODO'), 'wrong-red']],
  },
  lefthook: {
    options: installed('lefthook'),
    files: {
      'notes.txt': '',
      'lefthook.yml':
        "pre-commit:\n  commands:\n    no-todo: { run: '! grep TODO {staged_files}' }\n    idle: { run: 'true' }\n",
    },
    not: [
      [append('idle', 'notes.txt', 'TODO'), 'wrong-red'],
      [append('no-todo', 'notes.txt', 'TODO', { git: 'none' }), 'survived'],
    ],
  },
  'go test': {
    options: needs('go'),
    files: {
      'go.mod': 'module sum\ngo 1.19\n',
      'sum.go': 'package sum\nfunc Sum(a, b int) int { return a + b }\n',
      'sum_test.go': 'package sum\nimport "testing"\nfunc TestAdds(t *testing.T) { if Sum(1, 2) != 3 { t.Fail() } }\n',
    },
    not: [[append('TestAdds', 'sum.go', '('), 'wrong-red']],
  },
  'cargo test': {
    options: needs('cargo', 'cargo --version'),
    files: {
      'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\n',
      'src/lib.rs': 'pub fn sum(a: i32, b: i32) -> i32 { a + b }\n#[test]\nfn adds() { assert_eq!(sum(1, 2), 3); }\n',
    },
    not: [[append('adds', 'src/lib.rs', '('), 'wrong-red']],
  },
};

// The tools find their own installations by the real home, and npx finds them in node_modules.
const HOMES = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${process.env.HOME}/.rustup`,
  PYENV_ROOT: process.env.PYENV_ROOT,
};
const LINKS = `mkdir -p node_modules/.bin node_modules/@microsoft; for from in '${PROJECT}/node_modules' '${TOOL_MODULES}'; do
  for name in vitest @microsoft/eslint-formatter-sarif .bin/vitest .bin/lefthook .bin/eslint .bin/tsc .bin/prettier; do
    [ ! -e "$from/$name" ] || [ -e node_modules/$name ] || ln -s "$from/$name" node_modules/$name; done; done`;

for (const [name, { options = {}, files, not }] of Object.entries(RECIPES)) {
  test(`the recipe for ${name} proves its row, and not what only resembles a proof`, options, async (t) => {
    const box = sandbox(t, {
      ...files,
      '.gitignore': 'node_modules\n',
      'package.json': '{}',
      'mutations/a.yaml': fromDocs('docs/recipes.md', name),
      'mutations/b.json': JSON.stringify({ rows: not.map(([row]) => row) }),
    });
    box.sh(LINKS);
    const { results } = await box.expect(['proven', ...not.map(([, verdict]) => verdict)], { env: HOMES });
    assert.deepEqual(results[0].collateral, []);
  });
}

test('every recipe in the manual is tested', () => {
  const headings = fs.readFileSync(`${PROJECT}/docs/recipes.md`, 'utf8').match(/(?<=^## ).*/gm);
  assert.deepEqual(headings, Object.keys(RECIPES));
});
