import assert from 'node:assert/strict';
import test from 'node:test';
import {
  allTools,
  failsWith,
  flagsOf,
  reads,
  testFilesOf,
  toolFor,
  toolsNamedIn,
  toolsOf,
  whyNoCheck,
} from '../../dist/lib/tools/index.js';
import { unknownFlagIn } from '../../dist/lib/tools/flags.js';
import { suppressionsIn } from '../../dist/lib/tools/suppressions.js';

test('each tool links to its docs, and no two share a command', () => {
  assert.deepEqual(
    allTools().filter(({ docs }) => !docs.startsWith('https://')),
    [],
  );
  const names = allTools().flatMap(({ commands }) =>
    Object.entries(commands).flatMap(([name, { aliases = [] }]) => [name, ...aliases]),
  );
  assert.deepEqual(names, [...new Set(names)]);
});

test('a command line stands for the commands of its tool', () => {
  const cases = {
    'node_modules/.bin/eslint .': ['eslint'],
    'ruff .': ['ruff check'],
    'ruff format --check': ['ruff format'],
    'vitest run --coverage.enabled': ['vitest', 'vitest --coverage'],
    'git diff --quiet': ['git diff'],
    'git diff': [],
    'eslint --version': [],
    'node build.js': [],
    constructor: [],
  };
  for (const [line, commands] of Object.entries(cases)) {
    assert.deepEqual(toolsOf({ argv: line.split(' ') }), commands, line);
  }
});

test('a call that does not check is told, with the flag to blame', () => {
  const cases = {
    'prettier --check --write .': 'rewrites --write',
    'prettier -lw .': 'rewrites -w',
    'prettier .': 'exits 0 prettier',
    'prettier -c .': undefined,
    'eslint --fix .': 'rewrites --fix partly',
    'eslint --suppress-all .': 'disables --suppress-all',
    'tsc --noCheck': 'disables --noCheck',
    'tsc --noCheck false': undefined,
    'ruff check --fix --exit-zero': 'exits 0 --exit-zero',
    'ruff format': 'rewrites ruff format',
    'ruff format --diff': undefined,
    'black --diff .': 'exits 0 --diff',
    'pytest --collect-only': 'disables --collect-only',
    'jest --passWithNoTests': undefined,
    'gofmt -l .': 'exits 0 -l',
    'golangci-lint run --issues-exit-code=0': 'exits 0 --issues-exit-code',
    'cargo fmt -- --check': undefined,
    'mytool --write': undefined,
  };
  for (const [line, expected] of Object.entries(cases)) {
    const why = whyNoCheck(line.split(' '));
    assert.equal(why && `${why.how} ${why.flag}${why.partly ? ' partly' : ''}`, expected, line);
  }
});

test('a flag is known in each way that its tool lets it be written, and no other is', () => {
  const cases = {
    'pytest -xvs -n4 -rA -k -slow --cov=src --junitxml out.xml': undefined,
    'pytest -xZ': '-Z',
    'jest --max-workers=2 --watchAll=false': undefined,
    'jest --watchAll': '--watchAll',
    'eslint --max-warnings -1 --cache-strategy content': undefined,
    'eslint --config --never-fail': '--never-fail',
    'go test --race -ldflags -s -json ./...': undefined,
    'go vet -json ./...': '-json',
    'go test -print': '-print',
    'cargo clippy -- -Dwarnings --cap-lints allow': '--cap-lints',
    'staticcheck -f stylish': undefined,
    'staticcheck -f sarif': '-f',
  };
  for (const [line, flag] of Object.entries(cases)) {
    const argv = line.split(' ');
    assert.equal(unknownFlagIn(argv.slice(1), flagsOf(toolsOf({ argv })[0])), flag, line);
  }
});

test('a tool takes its own languages, and fails with its own check', () => {
  assert.deepEqual(
    ['javascript', 'typescript', 'python'].map((language) => reads(['node --check'], language)),
    [true, false, false],
  );
  assert.ok(reads(['eslint'], 'declarations') && !reads(['biome lint'], 'json'));
  assert.deepEqual(
    [failsWith('type', 'declarations'), failsWith('lint', 'python'), failsWith('lint', 'javascript', ['biome ci'])],
    ['TS2304', 'F401', 'lint/suspicious/noDebugger'],
  );
});

test('the tools that a script names tell where its tests are', () => {
  const named = toolsNamedIn('if go test ./...; then node --no-warnings --test; fi # go home');
  assert.deepEqual(named, ['go test', 'node --test']);
  assert.deepEqual(testFilesOf(['go test', 'go vet', 'pytest']), ['**/*_test.go', '**/{test_*,*_test}.py']);
});

test('suppressions are found with their scope and their rules', () => {
  const found = (command, ...lines) =>
    suppressionsIn(toolFor(command), lines.join('\n')).map(({ line, scope, rules }) =>
      [line, scope, ...rules].join(' '),
    );
  assert.deepEqual(
    found(
      'eslint',
      '/* eslint-disable a, @b/c -- why */',
      '/* eslint-disable d */',
      'x; // eslint-disable-line e',
      '/* eslint-enable d */',
      '// eslint-disable f',
    ),
    ['1 file a @b/c', '2 line d', '3 line e'],
  );
  assert.deepEqual(found('tsc', '#!/bin/node', '/* a */', '// @ts-nocheck', 'x;', '// @ts-expect-error'), [
    '3 file',
    '5 line',
  ]);
  assert.deepEqual(found('tsc', 'x;', '// @ts-nocheck'), []);
  assert.deepEqual(found('ruff check', '# ruff: noqa: F401, E501', 'x  # noqa', 'y  # noqa: T201 since'), [
    '1 file F401 E501',
    '2 line',
    '3 line T201',
  ]);
  assert.deepEqual(found('mypy', 'x  # type: ignore[arg-type, index]', '# mypy: ignore-errors=False'), [
    '1 line arg-type index',
  ]);
});
