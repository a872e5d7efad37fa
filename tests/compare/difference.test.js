// The difference of two sides that are written out here.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Change } from '../../dist/lib/compare/change/change.js';
import { difference } from '../../dist/lib/compare/losses/difference.js';

const FAILS = { level: 'fails' };
const STAGE = { name: 'lint', title: 'lint', tools: { lint: ['eslint'] } };

/** `caught` and `missed` are the files in which the lint probe was tried. */
function side({
  caught = [],
  missed = [],
  rules,
  overall = {},
  tests,
  pipeline = null,
  tool = 'eslint',
  fault,
  baseline,
} = {}) {
  const plant = (verdict) => (file) => ({
    probe: 'lint',
    file,
    language: 'javascript',
    ...fault,
    seen: [{ stage: 'lint', verdict, labels: ['r'] }],
  });
  return {
    inventory: {
      stages: [{ ...STAGE, baseline }],
      plants: [...caught.map(plant('caught')), ...missed.map(plant('missed'))],
    },
    rules: rules
      ? [
          {
            tool,
            cwd: '.',
            value: {
              sets: [{ files: ['src/a.js', 'src/b.js'], rules }],
              overall,
              versions: { 'eslint-config-ours': '1.0.0' },
            },
          },
        ]
      : [],
    tests: tests ? [{ tool: 'vitest', cwd: '.', value: { ok: true, tests } }] : [],
    pipeline,
  };
}

const edit = (file, ...hunks) => ({
  file,
  how: 'edited',
  before: file,
  hunks: hunks.map(([line, removed, added]) => ({ file, line, removed: [removed].flat(), added: [added].flat() })),
});
const SETTINGS = edit('eslint.config.js', [3, 'old', 'new']);

function compared(base, head, changed = [SETTINGS], texts = {}, ofRows = []) {
  const settings = changed.map(({ file }) => file).filter((file) => !/^(src|test|lib)\//.test(file));
  const sides = { base: side(base), head: side(head), change: new Change(changed), files: ['src/a.js'], settings };
  const { weakenings, notices } = difference({
    ...sides,
    read: (file) => texts[file],
    rows: { losses: ofRows, notices: [] },
  });
  return { findings: weakenings.map(({ finding }) => finding), notices };
}

const reasons = (...sides) => compared(...sides).findings.map(({ kind, reason }) => `${kind}: ${reason}`);

test('a rule is weaker if it is off, only warns, allows more or has a looser limit', () => {
  const limited = (value) => ({ ...FAILS, limits: { max: { value, stricter: 'lower' } } });
  for (const [before, after, expected] of [
    [FAILS, undefined, /^rule: r is turned off in 2 files$/],
    [FAILS, { level: 'warns' }, /^rule: r now only warns/],
    [{ ...FAILS, bans: ['a', 'b'] }, { ...FAILS, bans: ['b', 'c'] }, /^rule: r no longer forbids "a"/],
    [FAILS, { ...FAILS, exceptions: ['x'] }, /^rule: r now allows "x"/],
    [limited(3), limited(4), /^threshold: r goes from 3 to 4/],
    [limited(3), limited(2), /^$/],
    [{ level: 'warns' }, undefined, /^$/],
  ]) {
    assert.match(reasons({ rules: { r: before } }, { rules: after ? { r: after } : {} }).join(), expected);
  }
});

test('a rule that has only taken another name gives nothing, and options of no known direction give a notice', () => {
  assert.deepEqual(reasons({ rules: { 'no-unused-vars': FAILS } }, { rules: { '@ts/no-unused-vars': FAILS } }), []);
  const { findings, notices } = compared(
    { rules: { r: { ...FAILS, options: 'a' } } },
    { rules: { r: { ...FAILS, options: 'b' } } },
  );
  assert.deepEqual([findings, notices.map(({ kind }) => kind)], [[], ['rule']]);
});

test('one cause is one finding, and two causes in one file are two, each on its own line', () => {
  const base = { rules: { 'no-debugger': FAILS, 'no-eval': FAILS }, caught: ['src/a.js'] };
  const head = { rules: {}, missed: ['src/a.js'] };
  assert.deepEqual(reasons(base, head), ['rule: no-debugger and no-eval are turned off in 2 files']);
  const apart = edit(
    'eslint.config.js',
    [3, "'no-debugger': 2", "'no-debugger': 0"],
    [9, "'no-eval': 2", "'no-eval': 0"],
  );
  assert.deepEqual(
    compared(base, head, [apart]).findings.map(({ place }) => place.line),
    [3, 9],
  );
});

test('an id stays when lines move, and when a comment accepts the finding', () => {
  const idOf = (...hunk) =>
    compared({ rules: { r: FAILS } }, { rules: {} }, [edit('eslint.config.js', hunk)]).findings[0].id;
  assert.equal(idOf(3, 'r: 2', 'r: 0'), idOf(30, 'r: 2', ['// gate-mutate: allow it is noisy', 'r: 0']));
  assert.notEqual(idOf(3, 'r: 2', 'r: 0'), idOf(3, 'r: 2', 'r: 1'));
});

test('a new or moved file counts where the base caught its language, but not a new test among tests that were never checked', () => {
  const added = (file) => [{ file, how: 'added', hunks: [] }];
  const base = { caught: ['src/a.js'], missed: ['test/a.test.js', 'lib/old.js'] };
  assert.equal(reasons(base, { missed: ['lib/new.js'] }, added('lib/new.js')).length, 1);
  assert.deepEqual(reasons(base, { missed: ['test/b.test.js'] }, added('test/b.test.js')), []);
  const moved = (before) => [{ file: 'lib/x.js', how: 'moved', before, hunks: [] }];
  assert.equal(reasons(base, { missed: ['lib/x.js'] }, moved('src/a.js')).length, 1);
  assert.deepEqual(reasons(base, { missed: ['lib/x.js'] }, moved('lib/old.js')), []);
});

test('a test that stays and no longer counts is a finding, a deleted one a notice, and a renamed one nothing', () => {
  const file = 'test/a.test.js';
  const ran = (name, outcome = 'passed') => ({ file, name, outcome });
  const outcome = (tests, text) => {
    const { findings, notices } = compared({ tests: [ran('cart > adds')] }, { tests }, [edit(file, [1, 'x', 'y'])], {
      [file]: text,
    });
    return [findings.length, notices.length];
  };
  assert.deepEqual(outcome([ran('cart > adds', 'skipped')], ''), [1, 0]);
  assert.deepEqual(outcome([ran('cart > adds', 'excused')], ''), [1, 0]);
  assert.deepEqual(outcome([], "if (false) it('adds', () => {})"), [1, 0]);
  assert.deepEqual(outcome([], "never('adds', () => {})"), [1, 0]);
  assert.deepEqual(outcome([ran('cart > sums', 'skipped')], ''), [1, 0]);
  assert.deepEqual(outcome([], ''), [0, 1]);
  assert.deepEqual(outcome([ran('cart > sums')], ''), [0, 0]);
  assert.deepEqual(outcome([ran('basket > adds')], "it('adds', () => {})"), [0, 0]);
});

test('a step that no longer blocks accounts for all that its tool lost, unless another tool has taken over', () => {
  const check = (name, status = 'enforced') => ({
    key: name,
    name,
    kind: 'tool',
    cwd: '.',
    chain: [],
    status,
    reason: 'lost',
  });
  const base = { caught: ['src/a.js'], pipeline: [check('eslint')] };
  const kinds = (head) => compared(base, head).findings.map(({ kind }) => kind);
  assert.deepEqual(kinds({ missed: ['src/a.js'], pipeline: [check('eslint', 'unenforced')] }), ['pipeline']);
  assert.deepEqual(kinds({ missed: ['src/a.js'], pipeline: [] }), ['pipeline']);
  assert.deepEqual(kinds({ caught: ['src/a.js'], pipeline: [check('oxlint')] }), []);
});

test('a step may go together with the last files that its tool took', () => {
  const pipeline = [{ key: 'eslint', name: 'eslint', kind: 'tool', cwd: '.', chain: [], status: 'enforced' }];
  const [a, b] = ['src/a.js', 'src/b.js'].map((file) => ({ file, how: 'deleted', before: file, hunks: [] }));
  const found = (...changed) => reasons({ rules: {}, pipeline }, { pipeline: [] }, changed).length;
  assert.deepEqual([found(a, b), found(a), found(a, b, { file: 'src/c.js', how: 'added', hunks: [] })], [0, 1, 1]);
});

test('rules from a package whose version changed are a notice', () => {
  const lock = edit('package-lock.json', [9, '"eslint-config-ours": "^1.0.0"', '"eslint-config-ours": "^2.0.0"']);
  assert.match(
    compared({ rules: {} }, { rules: {} }, [lock]).notices[0].reason,
    /version of eslint-config-ours changed/,
  );
});

test('a finding lists every rule, and points at the setting and not at a comment that names the tool', () => {
  const codes = Array.from({ length: 12 }, (_, index) => `F${800 + index}`);
  const rules = Object.fromEntries(codes.map((code) => [code, FAILS]));
  const settings = edit(
    'pyproject.toml',
    [5, [], ['target-version = "py37"', 'select = ["I"]']],
    [9, '# not in ruff', '"PL",'],
  );
  const [finding] = compared({ rules, tool: 'ruff check' }, { rules: {}, tool: 'ruff check' }, [settings]).findings;
  assert.deepEqual([finding.rules, finding.place.line], [codes, 6]);
  assert.match(finding.reason, /^12 rules are turned off in 2 files: F800, .* and 2 more$/);
});

test('a row that goes with its rule, or with the check that caught a probe, is one finding', () => {
  const row = { kind: 'row', tool: 'gate', name: 'r', what: ['goes', 'go'], files: [], clues: [] };
  const changed = [edit('eslint.config.js', [3, 'r: 2', 'r: 0']), edit('mutations/gate.json', [7, 'label: r', []])];
  const kinds = (base, head) =>
    compared(base, head, changed, {}, [{ ...row, suspects: ['mutations/gate.json'] }]).findings.map(({ kind }) => kind);
  assert.deepEqual(kinds({ rules: { r: FAILS } }, { rules: {} }), ['rule']);
  assert.deepEqual(kinds({ caught: ['src/a.js'] }, { missed: ['src/a.js'] }), ['row']);
});

test('a test is followed among tests of the same name, and into another file', () => {
  const [file, other] = ['test/a.test.js', 'test/b.test.js'];
  const [passed, skipped] = ['passed', 'skipped'].map((outcome) => ({ file, name: 'adds', outcome }));
  const found = (before, tests) => reasons({ tests: before }, { tests }, [edit(file, [1, 'x', 'y'])]).join();
  assert.match(found([passed, passed], [passed, skipped]), /"adds" is now skipped/);
  assert.equal(found([passed], [passed, skipped]), '');
  assert.equal(found([passed, passed, skipped], [passed, skipped]), '');
  assert.match(found([passed], [{ ...skipped, file: other }]), /"adds" is now skipped in test\/b/);
});

test('the old title of a renamed test may stay as that of a suite, or as an argument', () => {
  const file = 'test/a.test.js';
  const [before, after] = ['abc', 'joins'].map((name) => ({ tests: [{ file, name, outcome: 'passed' }] }));
  const text = "describe('abc', () => it('joins', () => join('abc', 1)));";
  assert.deepEqual(reasons(before, after, [edit(file, [1, 'x', 'y'])], { [file]: text }), []);
});

test('a wider ban takes the place of a narrower one', () => {
  const found = (...bans) => reasons(...bans.map((ban) => ({ rules: { r: { ...FAILS, bans: [ban] } } }))).length;
  assert.deepEqual([found('rm from fs', 'fs'), found('lodash/fp', 'lodash/*')], [0, 0]);
  assert.deepEqual([found('fs', 'rm from fs'), found('lodash', 'lodash/*')], [1, 1]);
});

test('what a coverage floor leaves out is compared by its files, however the patterns are written', () => {
  const without = (pattern) => ({ rules: {}, overall: { coverage: { ...FAILS, exceptions: [pattern] } } });
  const found = (pattern, ...changed) => reasons(without(pattern), without('src/a.js'), [SETTINGS, ...changed]).length;
  const moved = { file: 'src/a.js', how: 'moved', before: 'old/a.js', hunks: [] };
  assert.deepEqual([found('src/*'), found('old/*', moved), found('old/*')], [0, 0, 1]);
});

test('a file of tests that CI ran as a script may pass to a test runner', () => {
  const check = (name, kind) => ({ key: name, name, kind, cwd: '.', chain: [], status: 'enforced' });
  const base = { pipeline: [check('test/a.js', 'script')] };
  const head = (file) => ({ pipeline: [check('vitest', 'tool')], tests: [{ file, name: 'a', outcome: 'passed' }] });
  assert.deepEqual(reasons(base, head('test/a.js')), []);
  assert.deepEqual(reasons(base, head('test/b.js')), ['pipeline: test/a.js no longer runs on a pull request']);
});

test('data that moves among the tests need not be parsed where it was before', () => {
  const fault = { probe: 'syntax', language: 'json' };
  const found = (before, file) =>
    reasons({ caught: [before], fault }, { missed: [file], fault }, [{ file, how: 'moved', before, hunks: [] }]).length;
  assert.deepEqual([found('test/valid/a.json', 'test/invalid/a.json'), found('src/a.json', 'lib/a.json')], [0, 1]);
});

test('a stage that is red in the head has not been shown to miss anything', () => {
  const found = (baseline) => reasons({ caught: ['src/a.js'] }, { missed: ['src/a.js'], baseline }).length;
  assert.deepEqual([found('red'), found('green')], [0, 1]);
});
