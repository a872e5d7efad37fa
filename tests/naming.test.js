// What output names a check, and what only looks as if it did.
import assert from 'node:assert/strict';
import test from 'node:test';
import { intact, printing, row } from './support/gates.js';
import { sandbox } from './support/sandbox.js';

const planting = (label, append) => row(label, 'a.txt', { mutation: { append: `BROKEN\n${append}` } });

test('every status word marks a line, however it is dressed', async (t) => {
  const lines = [
    'FAIL a',
    'FAILED b - why',
    'not ok 3 - c',
    '  ✗ d',
    '✖ e (1.5ms)',
    '× f 3ms',
    '✕ g',
    '[FAIL] h',
    'FAIL: i: why',
    '\x1b[31mFAIL\x1b[0m\tj\r',
    'wait…\rFAIL k',
    '[ FAIL ] 2 tests',
  ];
  const labels = [...'abcdefghijk', '2 tests'];
  const green = labels.map((label) => `ok ${label}\n`).join('');
  await sandbox(t, printing({ green, red: lines.join('\n'), rows: [row(labels, 'a.txt')] })).expect(
    labels.map(() => 'proven'),
  );
});

test('summaries, TODOs and words that merely start alike are no checks', async (t) => {
  const green = 'ok a\n✔ 12 tests passed\nokay then\nOK (skipped=1)\n';
  const red =
    'FAIL a\n✖ 2 problems (2 errors, 0 warnings)\n✖ failing tests:\nFAILURE here\nnot ok 2 - later # TODO\n✖ soon (1.2ms) # reason\n';
  const report = await sandbox(
    t,
    printing({ green, red, gate: { checks: 'reported' }, rows: ['a', 'later', 'soon'] }),
  ).expect(['proven', 'wrong-red', 'wrong-red']);
  assert.deepEqual([report.results[0].collateral, report.uncovered], [[], []]);
});

test('an unmarked line names a whole word that the baseline lacks', async (t) => {
  const red = 'x.ts(1,1): error TS2322: bad\n> lint\n 1:1  error  Bad  @scope/no-var\nok passing\npassing was fine\n';
  const rows = ['TS2322', 'TS232', 'lint', 'no-var', '@scope/no-var', 'passing'];
  const { results } = await sandbox(t, printing({ green: '> lint\n', red, rows })).expect([
    'proven',
    'wrong-red',
    'wrong-red',
    'wrong-red',
    'proven',
    'wrong-red',
  ]);
  assert.deepEqual(results[0].collateral, ['@scope/no-var']);
  assert.match(results[2].hint, /"fail" pattern.*"format: exit"/);
});

test('a quote of the broken file or its path names nothing', async (t) => {
  const red =
    "In a.txt line 2:\n  3 | let x; // echoed-rule\n… long line with cut-rule in the mid…\n'undefined_name' is not defined\nerror real-rule: bad\n";
  const rows = [
    'a',
    planting('echoed-rule', 'let x; // echoed-rule\n'),
    planting('cut-rule', 'a very long line with cut-rule in the middle of it\n'),
    planting('undefined_name', 'call(undefined_name);\n'),
    planting('real-rule', '// this breaks real-rule\n'),
  ];
  await sandbox(t, printing({ red, rows })).expect(['wrong-red', 'wrong-red', 'wrong-red', 'wrong-red', 'proven']);
});

test('a passing test is not named by a code frame or a trace that shows it', async (t) => {
  const red =
    "   ✓ sum > traced 1ms\n   × sum > adds 2ms\n  3| test('framed', () => {});\n    at traced (sum.test.js:3)\n";
  await sandbox(t, printing({ red, rows: ['framed', 'traced', 'sum > adds'] })).expect([
    'wrong-red',
    'wrong-red',
    'proven',
  ]);
});

test('with a fail pattern, nothing else names a failure', async (t) => {
  const gate = { fail: '^BAD (\\w+)', pass: '^GOOD (\\w+)', skip: '^MEH (\\w+)', checks: 'reported' };
  const files = printing({
    green: 'GOOD a\nGOOD b\nMEH c\nGOOD d\nok noise',
    red: 'BAD a\nFAIL b\n',
    gate,
    rows: ['a', 'b', 'c'],
  });
  assert.deepEqual((await sandbox(t, files).expect(['proven', 'wrong-red', 'skipped'])).uncovered, [
    { gate: 'gate', check: 'd' },
  ]);
});

test('red: output judges a hook that always exits 0', async (t) => {
  const files = (gate) =>
    printing({
      green: '{}',
      red: '{"deny":"a"}',
      exitCode: 0,
      gate: { fail: '"deny":"(\\w+)"', ...gate },
      rows: ['a', 'b'],
    });
  await sandbox(t, files({ red: 'output' })).expect(['proven', 'wrong-red']);
  await sandbox(t, files({})).expect(['unenforced', 'survived']);
});

test('format: exit is one check, pinned by says', async (t) => {
  const rows = [row(undefined, 'a.txt', { says: 'too long' }), row('gate', 'a.txt', { says: 'too short' })];
  await sandbox(t, printing({ red: 'too long', gate: { format: 'exit', checks: 'reported' }, rows })).expect([
    'proven',
    'wrong-red',
  ]);
});

const sarif = (results, rules = []) =>
  JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'x', rules } }, results }] }, null, 1);

test('in SARIF only an unsuppressed error fails, by its own level or its rule', async (t) => {
  const rules = [{ id: 'by-rule', defaultConfiguration: { level: 'error' } }];
  const results = [
    { ruleIndex: 0 },
    { ruleId: 'by-default' },
    { ruleId: 'suppressed', level: 'error', suppressions: [{ kind: 'inSource' }] },
    { ruleId: 'review', kind: 'review', level: 'error' },
  ];
  const files = printing({
    green: sarif([]),
    red: `[INFO] {"scan": 1}\n\x07${sarif(results, rules)}\ndone {`,
    gate: { format: 'sarif' },
    rows: ['by-rule', 'by-default', 'suppressed', 'review'],
  });
  await sandbox(t, files).expect(['proven', 'wrong-red', 'wrong-red', 'wrong-red']);
});

test('banners and control characters around a JUnit report do not lose it', async (t) => {
  const red =
    '> test <x> & y\n<?xml version="1.0"?>\n<testsuites><testsuite><testcase name="a &amp; b"><error message="\x01&#27;"/></testcase><testcase name="todo"><failure/><skipped/></testcase></testsuite></testsuites>\n<done';
  await sandbox(t, printing({ green: '<testsuite/>', red, gate: { format: 'junit' }, rows: ['a & b', 'todo'] })).expect(
    ['proven', 'wrong-red'],
  );
});

test('several TAP streams in a row are all read', async (t) => {
  const red = 'TAP version 13\nok 1 - a\n1..1\n> next\n1..1\nnot ok 1 - b \\# c\nnot ok 1 - d\n1..1\n';
  await sandbox(t, printing({ red, gate: { format: 'tap' }, rows: ['a', 'b # c', 'd'] })).expect([
    'wrong-red',
    'proven',
    'proven',
  ]);
});

for (const [format, red, why] of [
  ['junit', '<testsuite><testcase name="a"><failure/></testcase>', /XML is broken/],
  ['sarif', sarif([{ ruleId: 'a', level: 'error' }]).slice(0, -9), /JSON is broken/],
  ['eslint', 'Oops! a went wrong', /no ESLint JSON/],
  ['tap', 'FAIL a', /no TAP/],
]) {
  test(`output that cannot be read as ${format} is no evidence, and the reason says why`, async (t) => {
    const { results } = await sandbox(t, printing({ red, gate: { format }, rows: ['a'] })).expect(['wrong-red']);
    assert.match(results[0].reason, why);
  });
}

test('only a report file that this trial wrote is evidence, and in place it is put back', async (t) => {
  const xml = (inner) => `<testsuite><testcase name="a">${inner}</testcase></testsuite>`;
  const box = sandbox(t, {
    ...printing({ red: '', gate: { format: 'junit', reportFile: 'out/r.xml' }, rows: ['a', row('a', 'b.txt')] }),
    'b.txt': '',
    'out/r.xml': xml('<failure/>'),
    'verify.sh': `#!/bin/sh\n${intact('b.txt')} || exit 1\nif ${intact('a.txt')}; then echo '${xml('')}' >out/r.xml; else echo '${xml('<error/>')}' >out/r.xml; exit 1; fi\n`,
  });
  for (const args of [[], ['--in-place']]) {
    assert.match((await box.expect(['proven', 'wrong-red'], { args })).results[1].reason, /did not write out\/r\.xml/);
  }
});

test('where text cannot name a check, the finding says which format would', async (t) => {
  const files = printing({ green: 'lint\n', red: 'make: *** [Makefile:2: lint] Error 1\n', rows: ['types'] });
  assert.match((await sandbox(t, files).expect(['wrong-red'])).results[0].hint, /"format: make"/);
});

test('a check that passes is not proven by a longer name, nor by a line that says it passed', async (t) => {
  const red = 'ok lint\nFAIL lint: css\nSKIPPED docs\ntypes ... passed\n[{"ruleId":"no-eval","severity":1}]\n';
  const rows = ['lint', 'docs', 'types', 'no-eval'];
  await sandbox(t, printing({ red, rows })).expect(rows.map(() => 'wrong-red'));
});

test('a suggested fix is a quote, and a diagnostic is none though the file has a comment like it', async (t) => {
  const red = 'unused=1; echo "$1" SC2034\na.ts(3,1): error TS2322: Type text is not assignable to number\n';
  const rows = [
    planting('SC2034', 'unused=1; echo $1 SC2034\n'),
    planting('TS2322', '// @ts-expect-error TS2322: old\n'),
  ];
  await sandbox(t, printing({ red, rows })).expect(['wrong-red', 'proven']);
});

test("a failure's own details and tallies are neither directives nor collateral", async (t) => {
  const green = 'ok no todos\nok group\nPASS: 2\nFAIL: 0\n✔ No problems found\n';
  const red =
    'FAIL no todos: x = 1 # TODO\nFAIL group:\n__ test_add __\nFAILED t.py::test_add - 1 != 2\nFAIL: 3\nFAILED (3 of 3)\n';
  const files = printing({
    green,
    red,
    gate: { checks: 'reported' },
    rows: [row(['no todos', 'group', 'test_add'], 'a.txt')],
  });
  await sandbox(t, files).expect(['proven', 'proven', 'proven'], { args: ['--strict'] });
});

test('a cancelled test is no failure, wherever it stands in a long output', async (t) => {
  const names = Array.from({ length: 2000 }, (_, index) => `test ${index}`);
  const cancelled = (name) =>
    `not ok 2 - ${name}\n  ---\n  duration_ms: 0\n  location: 'a.js:1:1'\n  failureType: 'cancelledByParent'\n`;
  const green = ['a', ...names].map((name) => `ok 1 - ${name}\n`).join('');
  const red = `not ok 1 - a\n${names.map(cancelled).join('')}`;
  const { results } = await sandbox(t, printing({ green, red, rows: ['a'] })).expect(['proven']);
  assert.deepEqual(results[0].collateral, []);
});
