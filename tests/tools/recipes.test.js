// Runs each table of docs/recipes.md against the real tool, with one more row that must not be proven.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { installed, TOOL_ENV } from '../support/real-tools.js';
import { PROJECT, sandbox } from '../support/sandbox.js';
import { fromDocs, needs, TOOL_MODULES } from '../support/tools.js';

const SUM = 'export const sum = (a, b) => a + b;\n';
const ESLINT_CONFIG = "export default [{ rules: { 'no-var': 'error', 'no-debugger': 'warn' } }];";
const append = (label, files, text, rest) => ({ label, files, mutation: { append: text }, ...rest });

const RECIPES = {
  'A linter': {
    files: { 'sum.mjs': SUM, 'eslint.config.mjs': ESLINT_CONFIG },
    not: [[append('no-debugger', 'sum.mjs', 'debugger;\n'), 'unenforced']],
  },
  Tests: {
    files: {
      'sum.mjs': SUM,
      'sum.test.mjs': `import assert from 'node:assert'; import test from 'node:test'; import { sum } from './sum.mjs';
        test('suite', (t) => t.test('adds', () => assert.equal(sum(1, 2), 3)));`,
    },
    not: [[append('adds', 'sum.mjs', '('), 'wrong-red']],
  },
  'A report': {
    options: needs('pytest', 'pytest --version'),
    files: {
      'calc.py': 'def add(a, b): return a + b\n',
      'test_calc.py': 'from calc import add\ndef test_adds(): assert add(1, 2) == 3\n',
    },
    not: [[append('test_adds', 'calc.py', 'import nothing\n'), 'wrong-red']],
  },
  'Any other tool': {
    files: {
      'notes.txt': '',
      'scan.sh': "#!/bin/sh\ngrep -q AKIA notes.txt || exit 0\nprintf 'Rule:  aws-key\\nFAIL scan\\n'; exit 1\n",
    },
    not: [[append('scan', 'notes.txt', 'AKIA'), 'wrong-red']],
  },
  'A workspace': {
    options: installed('pnpm'),
    files: {
      'eslint.config.mjs': ESLINT_CONFIG,
      'pnpm-workspace.yaml': 'packages: [packages/*]\n',
      'packages/a/package.json': '{"name":"a","scripts":{"lint":"eslint ."}}',
      'packages/a/index.mjs': SUM,
      'packages/b/package.json': '{"name":"b","scripts":{"lint":"true"}}',
      'packages/b/other.mjs': SUM,
    },
    not: [[append('no-var', 'packages/b/other.mjs', 'export var x;\n'), 'survived']],
  },
  make: {
    options: needs('make'),
    files: {
      'notes.txt': '',
      Makefile: 'check: no-todo lenient\nno-todo:\n\t! grep TODO notes.txt\nlenient:\n\t-! grep TODO notes.txt\n',
    },
    not: [[append('lenient', 'notes.txt', 'TODO'), 'wrong-red']],
  },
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
};

// npx finds the tools in node_modules.
const LINKS = `mkdir -p node_modules/.bin
  ln -s '${PROJECT}/node_modules/.bin/eslint' '${TOOL_MODULES}/.bin/lefthook' node_modules/.bin`;

for (const [name, { options = {}, files, not }] of Object.entries(RECIPES)) {
  test(`the recipe "${name}" proves its row, and not what only resembles a proof`, options, async (t) => {
    const box = sandbox(t, {
      ...files,
      '.gitignore': 'node_modules\n',
      'package.json': '{}',
      'mutations/a.yaml': fromDocs('docs/recipes.md', name),
      'mutations/b.json': JSON.stringify({ rows: not.map(([row]) => row) }),
    });
    box.sh(LINKS);
    const { results } = await box.expect(['proven', ...not.map(([, verdict]) => verdict)], { env: TOOL_ENV });
    assert.deepEqual(results[0].collateral, []);
  });
}

test('every recipe in the manual is tested', () => {
  const headings = fs
    .readFileSync(`${PROJECT}/docs/recipes.md`, 'utf8')
    .split(/^## /m)[1]
    .match(/(?<=^### ).*/gm);
  assert.deepEqual(headings, Object.keys(RECIPES));
});
