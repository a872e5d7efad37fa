// Which stages a change bears on.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Change } from '../../dist/lib/compare/change/change.js';
import { bearingsOn, readersOf } from '../../dist/lib/compare/change/scope.js';

const stage = (name, tools, more) => ({ name, key: name, tools, unknown: tools.length === 0, scripts: [], ...more });
const STAGES = [stage('lint', ['ruff check']), stage('types', ['mypy']), stage('tests', ['pytest'])];

/** `texts` are the file's in the base and in the head. Gives the bearing on each stage, in order. */
function bearings(file, { texts, isSettings = true, stages = STAGES, others = stages } = {}) {
  const change = new Change([{ file, how: 'edited', before: file, hunks: [] }]);
  const scope = { change, files: [], settings: isSettings ? [file] : [] };
  return [...bearingsOn(stages, others, scope, isSettings ? readersOf(file, texts) : []).values()].join(' ');
}

test("a linter's settings bear on linters alone, and other settings on every stage", () => {
  const table = (name) => ({ texts: [`[tool.${name}]\na = 1`, `[tool.${name}]\na = 2`] });
  assert.equal(bearings('ruff.toml'), 'settings none none');
  assert.equal(bearings('pyproject.toml', table('ruff')), 'settings none none');
  for (const file of ['pyproject.toml', 'setup.cfg', 'tox.ini', '.gitignore', 'tsconfig.json', 'uv.lock']) {
    assert.equal(bearings(file, table('pytest')), 'settings settings settings', file);
  }
  assert.equal(bearings('pyproject.toml', { texts: ['', '[broken'] }), 'settings settings settings');
});

test('source bears on every stage, and prose or a new version only on what may read it', () => {
  assert.equal(bearings('shop/cart.py', { isSettings: false }), 'source source source');
  const stages = [...STAGES, stage('format', ['prettier']), stage('guard', [])];
  assert.equal(bearings('README.md', { isSettings: false, stages }), 'none none none source source');
  assert.equal(bearings('package.json', { texts: ['{"version":"1"}', '{"version":"2"}'] }), 'none none none');
});

test('a workflow bears on a stage whose command it changes, on others for the same fault, and on those in the same script', () => {
  const file = '.github/workflows/ci.yml';
  assert.equal(bearings(file), 'none none none');
  const others = [{ ...STAGES[0], key: 'with a flag' }, ...STAGES.slice(1)];
  const second = stage('more lint', ['flake8']);
  assert.equal(
    bearings(file, { stages: [...STAGES, second], others: [...others, second] }),
    'settings none none source',
  );
  const inScript = STAGES.map((one) => ({ ...one, scripts: one.name === 'tests' ? [] : ['check'] }));
  assert.equal(bearings(file, { stages: inScript, others }), 'settings source none');
});
