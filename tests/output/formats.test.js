// The formats that a table can name, and the diagnostics that a trial adds to its baseline's.
import assert from 'node:assert/strict';
import test from 'node:test';
import { whyRed } from '../../dist/lib/verdict/baseline.js';
import { reportedChecks } from '../../dist/lib/verdict/coverage.js';
import { intact, printing, row } from '../support/gates.js';
import { assertVerdicts, judgedAlone, reading } from '../support/reading.js';
import { sandbox } from '../support/sandbox.js';

const sarif = (results, rules = [], rest = {}) =>
  JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'x', rules } }, results, ...rest }] }, null, 1);

test('in SARIF only a new, unsuppressed error fails, by its own level or its rule', () => {
  const rules = ['by-rule', 'CA5350'].map((id) => ({ id, defaultConfiguration: { level: 'error' } }));
  const results = [
    { ruleIndex: 0, locations: [{ physicalLocation: { artifactLocation: { uri: 'file:///my%20repo/a.txt' } } }] },
    { ruleId: 'CA5350', kind: 'pass' },
    { ruleId: 'by-rule', kind: 'pass' },
    { ruleId: 'CA5350/md5' },
    { ruleId: 'by-default' },
    { ruleId: 'suppressed', level: 'error', suppressions: [{ kind: 'inSource' }] },
    { ruleId: 'review', kind: 'review', level: 'error' },
    { ruleId: 'old', level: 'error', baselineState: 'unchanged' },
  ];
  const { complaints } = assertVerdicts(
    { green: sarif([]), red: `[INFO] {"scan": 1}\n\x07${sarif(results, rules)}\ndone {`, format: 'sarif' },
    { proven: ['by-rule', 'CA5350', 'CA5350/md5'], 'wrong-red': ['by-default', 'suppressed', 'review', 'old'] },
  );
  assert.deepEqual(complaints('by-rule'), ['failed by-rule /my repo/a.txt']);
});

test('a SARIF result with no level is evidence unless something died beside it', () => {
  const results = [{ ruleId: 'key', message: { text: 'error: a key' } }];
  const verdictBy = (red, exitCode) => judgedAlone('key', { green: sarif([]), red, format: 'sarif', exitCode }).verdict;
  assert.equal(verdictBy(`${sarif(results)}\nleaks found: 1`), 'proven');
  assert.equal(verdictBy(sarif(results), 0), 'unenforced');
  assert.equal(verdictBy(`${sarif(results)}\nfatal: no such file`), 'wrong-red');
  assert.equal(verdictBy(sarif(results, [], { invocations: [{ executionSuccessful: false }] })), 'wrong-red');
});

test("in ESLint's JSON only a fatal message is a parse error", () => {
  const json = (message) =>
    JSON.stringify([{ filePath: '/a.js', messages: [{ ruleId: null, severity: 2, ...message }] }]);
  for (const format of ['eslint', 'text']) {
    assertVerdicts({ green: '[]', red: json({ fatal: true }), format }, { proven: ['parse error'] });
    assertVerdicts(
      { green: '[]', red: json({ message: 'Unused directive' }), format },
      { 'wrong-red': ['parse error'] },
    );
  }
});

const junit = (...cases) => `<testsuite name="s">${cases.join('')}</testsuite>`;
const testcase = (classname, name, inner = '') =>
  `<testcase classname="${classname}" name="${name}">${inner}</testcase>`;

test('banners and control characters around a JUnit report do not lose it', () => {
  const red =
    '> test <x> & y\n<?xml version="1.0"?>\n<testsuites><testsuite><testcase name="a &amp; b"><error message="\x01&#27;"/></testcase><testcase name="todo"><failure/><skipped/></testcase></testsuite></testsuites>\n<done';
  assertVerdicts({ green: '<testsuite/>', red, format: 'junit' }, { proven: ['a & b'], skipped: ['todo'] });
});

test('tests of one name are told apart by their class, and a label covers the parameters of its test', () => {
  const report = (failure) =>
    junit(
      ...[testcase('app.auth', 'valid'), testcase('app.other', 'valid', failure)],
      ...[testcase('t', 'adds[1]', '<skipped/>'), testcase('t', 'adds[2]'), testcase('t', 'adds[3]', failure)],
    );
  const { baseline, judged } = assertVerdicts(
    { green: report(''), red: report('<failure/>'), format: 'junit' },
    { proven: ['other.valid', 'app.other.valid', 'adds'], 'wrong-red': ['valid', 'auth.valid', 'adds[2]'] },
  );
  assert.deepEqual(
    baseline.ambiguity('valid').map(({ name }) => name),
    ['app.auth.valid', 'app.other.valid'],
  );
  assert.deepEqual([baseline.ambiguity('adds'), baseline.skipOf('adds', false)], [undefined, undefined]);
  assert.deepEqual(judged('other.valid').collateral, ['adds']);
  const { baseline: covered } = reading({
    green: report(''),
    red: '',
    format: 'junit',
    labels: ['other.valid', 'adds'],
  });
  assert.deepEqual(reportedChecks(covered), ['valid', 'other.valid', 'adds']);
});

test('several documents in a row are all read', () => {
  const xml = (name) =>
    `<?xml version="1.0"?>\n${junit(testcase('t', name, '<failure><![CDATA[</testsuite>]]></failure>'))}`;
  const documents = {
    junit: (name) =>
      name === 'b' ? `<testsuites>${junit(testcase('t', name, '<failure/>'))}</testsuites>` : xml(name),
    sarif: (ruleId) => sarif([{ ruleId, level: 'error' }]),
    eslint: (ruleId) => JSON.stringify([{ filePath: '/a.js', messages: [{ ruleId, severity: 2 }] }]),
    tap: (name) => `1..1\nnot ok 1 - ${name}`,
  };
  for (const [format, document] of Object.entries(documents)) {
    assertVerdicts({ red: [...'abc'].map(document).join('\n'), format }, { proven: [...'abc'] });
  }
  const red = 'TAP version 13\nok 1 - a\n1..1\n> next\n1..1\nnot ok 1 - b \\# c\nnot ok 1 - d\n1..1\n';
  assertVerdicts({ red, format: 'tap' }, { proven: ['b # c', 'd'], 'wrong-red': ['a'] });
});

test('a failure before a bail-out counts, inside a subtest too, and a time is no part of a name', () => {
  const red =
    'TAP version 14\n# Subtest: suite\n    not ok 1 - adds in 15ms\n    Bail out! no more\nBail out! no more\n';
  for (const format of ['tap', 'text']) {
    for (const output of [red, red.replace('    Bail out! no more\n', '')]) {
      assertVerdicts({ red: output, format }, { proven: ['adds'], 'wrong-red': ['no more'] });
    }
  }
});

for (const [format, red, why] of [
  ['junit', '<testsuite><testcase name="a"><failure/></testcase>', /XML is broken/],
  ['sarif', sarif([{ ruleId: 'a', level: 'error' }]).slice(0, -9), /JSON is broken/],
  ['eslint', 'Oops! a went wrong', /no ESLint JSON/],
  ['tap', 'FAIL a', /no TAP/],
]) {
  test(`output that cannot be read as ${format} is no evidence, and the reason says why`, () => {
    const { verdict, reason } = judgedAlone('a', { red, format });
    assert.equal(verdict, 'wrong-red');
    assert.match(reason, why);
  });
}

test('make is read in any language, and after an unfinished line', () => {
  const red = [
    'make: *** [Makefile:2 : french] Erreur 1',
    'make[1]: *** [Makefile:5：soft] 错误 1',
    'make: [Makefile:2：lenient] 错误 2 (已忽略）',
    'checking…make[1]: *** [Makefile:7：chinese] 错误 1',
    'make: *** [Makefile:3：outer] 错误 2',
    'gmake: *** [old] Error 1',
    'make: *** [Makefile:9: killed] Killed: 9',
    'make: *** [Makefile:9: child] Error 137',
  ].join('\n');
  for (const format of ['make', 'text']) {
    const failed = { [format === 'make' ? 'proven' : 'caught']: ['french', 'chinese', 'outer', 'old'] };
    assertVerdicts({ red, format }, { ...failed, 'wrong-red': ['soft', 'lenient'], crashed: ['killed', 'child'] });
  }
});

test("a hook's name may end in dots, and its tool's files are its own", () => {
  const red =
    'wait.......Failed\n- hook id: wait\n\na.txt:1: error: x\n    nested.....Failed\nfine.....Passed\nb.txt:1: x\n';
  const { complaints } = assertVerdicts(
    { red, format: 'pre-commit' },
    { proven: ['wait...'], 'wrong-red': ['nested'] },
  );
  assert.deepEqual(complaints('wait...'), ['failed wait...', 'failed wait... a.txt']);
});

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

test('what tools and task runners print in a green baseline needs no row, and does not make it red', () => {
  const green = [
    ...[
      'ok own',
      '--- PASS: TestAdds (0.00s)',
      'test adds ... ok',
      't.py::test_a PASSED [100%]',
      'web:test: ✔ adds (1ms)',
    ],
    ...[
      'a.js:1: warning: x [no-var]',
      'a.js:1: error: x [no-eval]',
      'types passed',
      '✅ docs',
      'own: skipping vendor/',
    ],
  ].join('\n');
  for (const redBy of ['exit', 'output']) {
    const { baseline } = reading({ green, red: '', labels: ['own', 'no-eval'], redBy });
    assert.deepEqual(reportedChecks(baseline), ['own']);
    assert.deepEqual([whyRed(baseline.reader, baseline.trial), baseline.skipOf('own', false)], [undefined, undefined]);
  }
});

test("a trial's complaints are those that its baseline lacks, though it ran in another copy", () => {
  const stylish = (copy, files) => files.map((file) => `/${copy}/${file}\n  1:1  warning  A tab  no-tabs\n`).join('\n');
  const green = stylish('one', ['index.js', 'a/index.js', 'twice.js']);
  const red = `${stylish('two', ['index.js', 'a/index.js', 'b/index.js', 'twice.js', 'twice.js'])}\nc.go:1:1: bad\n`;
  const warnings = ['warned no-tabs /two/b/index.js', 'warned no-tabs /two/twice.js'];
  assert.deepEqual(reading({ green, red }).complaints('no-tabs'), warnings);
  assert.deepEqual(reading({ green, red, format: 'exit' }).complaints('gate'), ['failed c.go', ...warnings]);
});

test('lines of tasks that run at once are read apart, each with its scope', () => {
  const red = [
    'a:lint: x.js',
    'packages/b lint: y.js',
    'a:lint:   1:1  error  No  no-var',
    'packages/b lint:   1:1  error  No  no-var',
  ];
  const { baseline, trial } = reading({ red: red.join('\n') });
  assert.deepEqual(
    baseline.complaints(trial, 'no-var').map(({ scope, place, text }) => [scope, place.file, text]),
    [
      ['a', 'x.js', '  1:1  error  No  no-var'],
      ['packages/b', 'y.js', '  1:1  error  No  no-var'],
    ],
  );
});

test('a missed coverage floor fails the check "coverage"', () => {
  for (const red of [
    'ERROR: Coverage for lines (50%) does not meet global threshold (90%)',
    'Jest: "global" coverage threshold for lines (90%) not met: 50%',
    'ℹ Error: 50.00% line coverage does not meet threshold of 90%.',
    'FAIL Required test coverage of 90% not reached. Total coverage: 50.00%',
    'Coverage failure: total of 50 is less than fail-under=90',
  ]) {
    const { verdict, collateral } = judgedAlone('coverage', { red }, { strict: true });
    assert.deepEqual([verdict, collateral], ['proven', []], red);
  }
});

test('a pass that a row is about is kept, however many came before it', () => {
  const others = Array.from({ length: 50_100 }, (_, index) => `  ✓ t${index}\n`).join('');
  const { trial } = reading({ red: `${others}  ✓ adds\nt.py::Sum::test_a PASSED\n`, labels: ['adds', 'Sum.test_a'] });
  assert.deepEqual(
    ['adds', 'Sum.test_a', 't50099'].map((label) => trial.checks.matching(label).length),
    [1, 1, 0],
  );
});
