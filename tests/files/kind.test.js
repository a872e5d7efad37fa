import assert from 'node:assert/strict';
import test from 'node:test';
import { holdsTests, isExecutable, isSurelySettings, mayBeSettings } from '../../dist/lib/files/kind.js';

test('a miss is excused in fewer files than select a gate', () => {
  const files = [
    'eslint.config.js',
    'biome.json',
    'conftest.py',
    'jest.setup.js',
    'packages/eslint-config/base.js',
    'src/config.js',
  ];
  assert.deepEqual(files.filter(isSurelySettings), files.slice(0, 3));
  assert.deepEqual(files.filter(mayBeSettings), files.slice(0, 5));
});

test('a file of tests is known by its content, whatever its name', () => {
  const cases = [
    ['checks/tax.js', "test('doubles', () => assert.ok(1));", true],
    ['checks/tax.py', 'def test_doubles():\n    assert True\n', true],
    ['test/helper.js', 'export const each = (name) =>\n  test(name, () => assert.ok(1));', false],
    ['src/db.py', 'def test_connection():\n    return ping()\n', false],
    ['README.md', "test('doubles', () => assert.ok(1));", false],
  ];
  for (const [path, text, expected] of cases) assert.equal(holdsTests({ path, text }), expected, path);
});

test('code, recipes and pipelines can be executed, and data cannot', () => {
  const files = ['a.sh', 'Makefile', 'pkg/package.json', '.github/workflows/ci.yml', 'data.json', 'README.md'];
  assert.deepEqual(
    files.filter((file) => isExecutable(file, '')),
    files.slice(0, 4),
  );
  assert.ok(isExecutable('tool', '#!/bin/sh\n') && isExecutable('tool', '', 0o755));
});
