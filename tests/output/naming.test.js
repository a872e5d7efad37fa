// What output names a check, and what only looks as if it did.
import assert from 'node:assert/strict';
import test from 'node:test';
import { failedLabels } from '../../dist/lib/verdict/suspects.js';
import { assertVerdicts, judgedAlone, reading } from '../support/reading.js';

const verdictOn = (label, red, rest) => judgedAlone(label, { red, ...rest }).verdict;
const appended = (text, before = 'a\n') => ({ broken: { 'a.txt': [before, `${before}${text}\n`] } });

test('every status word marks a line, however it is dressed', () => {
  const lines = [
    ...['FAIL a', 'FAILED b - why', 'not ok 3 - c', '  ✗ d', '✖ e (1.5ms)', '× f 3ms', '✕ g', '[FAIL] h'],
    ...['FAIL: i: why', '\x1b[31mFAIL\x1b[0m\tj\r', 'wait…\rFAIL k', 'FAIL:l: why', '✗ m failed', '[ FAIL ] 2 tests'],
  ];
  const proven = [...'abcdefghijklm', '2 tests'];
  assertVerdicts({ green: proven.map((label) => `ok ${label}\n`).join(''), red: lines.join('\n') }, { caught: proven });
});

test('summaries, TODOs and words that merely start alike are no checks', () => {
  const green = 'ok a\n✔ 12 tests passed\nokay then\nOK (skipped=1)\n';
  const red =
    'FAIL a\n✖ 2 problems (2 errors, 0 warnings)\n✖ failing tests:\nFAILURE here\nnot ok 2 - later # TODO\n✖ soon (1.2ms) # reason\n';
  const { judged, baseline } = assertVerdicts({ green, red }, { caught: ['a'], skipped: ['later', 'soon'] });
  assert.deepEqual([judged('a').collateral, baseline.trial.checks.all.map(({ name }) => name)], [[], ['a']]);
});

const SAY_IT_FAILED = `
lint failed
lint: FAILED
lint:FAILED
lint ... FAIL
lint.............Failed
lint FAILED a.txt
lint check failed!
lint failed with exit code 2
lint exited with code 1
lint: 3 errors
lint found 2 problems
lint: error: a tab
lint: FAIL (3 files)
lint ✗
*** lint FAILED ***
==> Running lint... failed
| lint | FAIL |
[2/5] lint: failed
12:00:01 ERROR lint failed
ERROR: lint
Error: lint: a tab in a.txt
Error in lint
ERROR [lint] a tab
[ERROR] lint
error[lint]: a tab
error: a tab [lint]
FAILURE: lint
Failed: types, lint
Failed checks:\n  - types\n  - lint
check failed: lint
❌ lint
❌ lint failed
✗ check "lint" failed
FAIL [lint] a tab
[lint] error: a tab
[lint] a tab is in a.txt
check "lint" failed
The 'lint' step failed.
verify.sh: lint failed
::error::lint failed
::error file=a.txt,title=lint::a tab
lint: a tab is in a.txt
lint: a header is missing
lint found a tab in a.txt
a.txt: lint: a tab was found
a.txt: a tab [lint]
a.js:2 error lint
a.js:2: lint: a tab
a.js:2:1: a tab (lint)
a.js:2:1: error: a tab [lint]
[ERROR] /p/A.java:2:1: A tab. [lint]
/my repo/a.js:2:1: A tab [Error/lint]
/my repo/a.js: line 2, col 1, Error - A tab (lint)
    |   2:1  error  A tab  lint
{"check":"lint","status":"failed"}
check=lint result=fail
make: *** [Makefile:2: lint] Error 1
npm error Lifecycle script \`lint\` failed with error:
ERROR: "lint" exited with 1.`
  .split(/\n(?! {2}-)/)
  .slice(1);

test('a script that plainly says that a check failed names it', () => {
  assert.deepEqual(
    SAY_IT_FAILED.filter((line) => verdictOn('lint', line) !== 'proven'),
    [],
  );
  // Only a remark, which has no failing word, is not believed beside another failure.
  const besideAnother = (line) => verdictOn('lint', `== lint ==\n${line}\nFAIL other\n`, { green: '== lint ==\n' });
  for (const line of SAY_IT_FAILED) {
    assert.match(besideAnother(line), /a tab|a header/.test(line) ? /noticed|wrong-red/ : /noticed/, line);
  }
  assert.deepEqual(
    SAY_IT_FAILED.filter((line) => verdictOn('lint', line, { exitCode: 0 }) !== 'unenforced'),
    [],
  );
});

test("a script's own headings and arrows hide none of its marks, though a tool draws the like", () => {
  const above = ['=== FAILURES ===', '=== warnings summary ===', '  1 failing', 'lint ━━━━━━\n', '✗ a\n    → why'];
  for (const heading of above) assert.match(verdictOn('lint', `${heading}\n✖ lint`), /proven|noticed/, heading);
  assert.equal(verdictOn('lint', 'checks ━━━━━━\n\n  ✖ lint'), 'proven');
});

test('a name may hold spaces and colons, and a check may speak when it passes too', () => {
  const green = 'lint:js: ok\nno todo passed\nsize: ok\n';
  const red = 'lint:js: FAILED\nno todo failed\nsize: a.txt is over the budget\nSome checks failed.\n';
  const { judged } = assertVerdicts({ green, red }, { noticed: ['lint:js', 'no todo'], 'wrong-red': ['lint', 'size'] });
  assert.deepEqual(judged('size').collateral.sort(), ['lint:js', 'no todo']);
});

const ONLY_HOLD_IT = `
Aborting. Not run: types, lint
lint.test.ts(1,10): error TS2305: no such member
src/lint/a.js:1:1: error: a tab [no-tabs]
a.js:1:1: error: 'lint' is not defined [no-undef]
a.js:1:1: error: lint is not defined
a.js:1:1: suppressed [lint]
./verify.sh: line 3: lint: command not found
lint: not found
Run "npm run lint" to fix this.
hint: lint failed before, try again
If lint failed, run the formatter
lint fails on tabs
lint failed? See the manual.
lint failed to start
lint errors can be fixed with --fix
lint errors: 0
lint: 0 errors, 0 warnings
lint: no problems in a.txt
lint: skipped because types failed
lint: not run, as a.txt does not parse
lint: types failed first
lint: checking a.txt
lint: a.txt is unchanged
lint: a.txt ok
lint: see a.txt for its settings
lint - checks a.txt for errors
lint ... passed
✅ lint
SKIPPED lint
ERROR: lint is not installed
ERROR: lint (not run)
❌ lint was cancelled
FAIL lint (not run: types failed)
FAIL types (needed by lint)
FAIL lint-css
lint:css failed
Failed: types, skipped: docs, lint
Failed checks:\n  - types\n  Not run:\n  - lint
Error: Cannot find module 'lint'
    at lint (/p/lint.js:3:1)
  3 | test('lint', () => {});
Expected: "FAIL lint"
  "lint": "error",
> lint
@@ -1,2 +1,2 @@\n  FAIL lint\n-a\n+b
{"check":"lint","status":"passed","error":null}
make: Entering directory '/p/lint'
npm error Missing script: "lint"`
  .split(/\n(?! {2}[-NF]|[-+][ab]\n)/)
  .slice(1);

test('a line that only holds a label names nothing, even if nothing else is printed', () => {
  const proves = (red) =>
    !['wrong-red', 'skipped'].includes(reading({ red, labels: ['lint', 'types'] }).judged('lint').verdict);
  assert.deepEqual(ONLY_HOLD_IT.filter(proves), []);
});

test('a rule is named by its whole name', () => {
  const red = 'x.ts(1,1): error TS2322: bad\n> lint\n 1:1  error  Bad  @scope/no-var\nok passing\npassing was fine\n';
  const { judged } = assertVerdicts(
    { green: '> lint\n', red },
    { caught: ['TS2322', '@scope/no-var'], 'wrong-red': ['TS232', 'lint', 'no-var', 'passing'] },
  );
  assert.deepEqual(judged('TS2322').collateral, ['@scope/no-var']);
  assert.match(judged('lint').hint, /"> lint" does not say that "lint" failed.*"fail" pattern.*"format: exit"/);
});

test('a rule goes by each of the names that its tool prints', () => {
  const red = [
    'a.md:1:1 MD013/line-length Too long',
    'a.py:1:0: C0114: Missing a docstring (missing-docstring)',
    'a.c:1:1: error: unused [-Werror=unused-variable]',
    'a.rb:1:1: C: [Correctable] Style/Not: Use !',
    'Dockerfile:3 DL3008 error: Pin versions',
    'a.py:1:1: F401 imported but unused (os)',
  ].join('\n');
  const proven = ['MD013', 'line-length', 'C0114', 'missing-docstring', '-Wunused-variable', 'Style/Not', 'DL3008'];
  assertVerdicts({ red }, { caught: proven, 'wrong-red': ['os'] });
});

test('a quote of the broken file or its path names nothing', () => {
  const red =
    "In a.txt line 2:\n  3 | let x; // echoed-rule\n… long line with cut-rule in the mid…\n'undefined_name' is not defined\nerror real-rule: bad\n";
  const source = 'let x; // echoed-rule\na very long line with cut-rule in the middle of it\n// this breaks real-rule';
  assertVerdicts(
    { red, ...appended(source) },
    { proven: ['real-rule'], 'wrong-red': ['a', 'echoed-rule', 'cut-rule', 'undefined_name'] },
  );
});

test('a failure that is a line of the broken file is a quote, however it is shown', () => {
  for (const source of [
    'FAIL links',
    'links failed',
    'b.js:1: error: dead [links]',
    'web:lint: FAIL links',
    'make: *** [links] Error 1',
  ]) {
    for (const red of [source, `    ${source}`, `a.txt:2:${source}`, `a.txt:2: ${source}`, `- ${source}`]) {
      assert.equal(verdictOn('links', red, appended(source)), 'wrong-red', red);
      assert.equal(verdictOn('links', red, appended('x', `${source}\n`)), 'wrong-red', red);
    }
  }
  assert.match(judgedAlone('links', { red: 'FAIL links', ...appended('FAIL links') }).hint, /line of the broken file/);
  assert.equal(verdictOn('links', 'FAIL links', appended('x', 'It prints:\n    FAIL links\nlinks\n')), 'proven');
});

test('a suggested fix is a quote, and a diagnostic is none though the file has a comment like it', () => {
  const red = 'unused=1; echo "$1" SC2034\na.ts(3,1): error TS2322: Type text is not assignable to number\n';
  const source = 'unused=1; echo $1 SC2034\n// @ts-expect-error TS2322: old';
  assertVerdicts({ red, ...appended(source) }, { proven: ['TS2322'], 'wrong-red': ['SC2034'] });
});

test('a passing test is not named by a code frame or a trace that shows it', () => {
  const red =
    "   ✓ sum > traced 1ms\n   × sum > adds 2ms\n  3| test('framed', () => {});\n    at traced (sum.test.js:3)\n";
  assertVerdicts({ red }, { proven: ['sum > adds', 'adds'], 'wrong-red': ['framed', 'traced'] });
});

test('a check that passes is not proven by a longer name, nor by a line that says it passed', () => {
  const red = 'ok lint\nFAIL lint: css\nSKIPPED docs\ntypes ... passed\n[{"ruleId":"no-eval","severity":1}]\n';
  assertVerdicts({ red }, { 'wrong-red': ['lint', 'types', 'no-eval'], skipped: ['docs'] });
});

test("a check's own result outranks what a tool or a script says in its name", () => {
  for (const red of [
    'ok format\nformat: a tab is in a.txt',
    'skip format\nERROR: format',
    'a.js:1: error: x [format]',
  ]) {
    assert.equal(
      verdictOn('format', red, { green: 'ok format' }),
      red.startsWith('skip') ? 'skipped' : 'wrong-red',
      red,
    );
  }
});

test("a failure's own details and tallies are neither directives nor collateral", () => {
  const green = 'ok no todos\nok group\nPASS: 2\nFAIL: 0\n✔ No problems found\n';
  const red =
    'FAIL no todos: x = 1 # TODO\na.js:1:1: error: A tab [no-tabs]\nFAIL group:\n__ test_add __\nFAILED t.py::test_add - 1 != 2\nFAIL: 3\nFAILED (3 of 3)\nverify failed';
  const labels = ['no todos', 'group', 'test_add'];
  const { judged } = reading({ green, red, labels });
  for (const label of labels) assert.equal(judged(label, { labels, strict: true }).verdict, 'noticed');
});

const WARNING = 'a.txt:2: warning: a tab [no-tabs]';

test('a warning is evidence only if nothing else can have failed', () => {
  for (const beside of ['', '1 warning found', 'npm error code 1', 'Checks failed.', 'Done in 12 ms']) {
    assert.equal(verdictOn('no-tabs', `${WARNING}\n${beside}`, { green: 'Done in 3 ms' }), 'proven', beside);
  }
  const causes = ['FAIL size', 'a.txt:3: error: bad', 'size failed', 'Segmentation fault', 'over the budget', 'BROKEN'];
  for (const beside of [...causes, '  TypeError: x is undefined', '1 warning, 1 error']) {
    const { verdict, hint } = judgedAlone('no-tabs', { red: `${WARNING}\n${beside}` });
    assert.equal(verdict, 'wrong-red', beside);
    assert.ok(hint.includes(`only a warning, and "${beside.trim()}"`), hint);
  }
  assert.equal(verdictOn('no-tabs', WARNING, { exitCode: 0 }), 'unenforced');
  assert.equal(verdictOn('no-tabs', 'no-tabs failed (ignored)\nFAIL size'), 'wrong-red');
});

test('a warning is no evidence where the gate or its tool is known to pass with one', () => {
  const green = 'b.txt:1: warning: a tab [no-tabs]';
  assert.equal(verdictOn('no-tabs', `${green}\n${WARNING}`, { green }), 'wrong-red');
  assert.equal(verdictOn('no-tabs', `${green}\n${WARNING}`, { green, exitCode: 0 }), 'unenforced');
  assert.equal(verdictOn('no-tabs', green, { green, exitCode: 0 }), 'survived');
  for (const red of ['  2:1  warning  A tab  -Wtabs', 'a.py:2: note: a tab  [-Wtabs]', 'a.c:2: warning: x [-Wtabs]']) {
    assert.match(judgedAlone('-Wtabs', { red }).hint, /its tool does not fail/);
  }
});

test('a remark with no verdict counts as a warning does, and only if the check is silent when all is well', () => {
  assert.equal(verdictOn('size', 'size: 5000 > 4000'), 'proven');
  assert.equal(verdictOn('size', 'size: 5000 > 4000\nFAIL lint'), 'wrong-red');
  assert.equal(verdictOn('size', `size: 3 files\n${WARNING}`), 'wrong-red');
  assert.equal(verdictOn('size', 'size: a.txt has 9 lines', { green: 'size: a.txt has 8 lines' }), 'wrong-red');
  assert.equal(verdictOn('size', 'size: 9 lines\nFAIL size (9)', { green: 'size: 8 lines' }), 'proven');
});

test('an error that the baseline passes with is no evidence', () => {
  const green = 'b.txt:1: error: a tab [no-tabs]';
  assert.match(judgedAlone('no-tabs', { green, red: `${green}\nFAIL size` }).hint, /the baseline prints .* and passes/);
});

test('an old log proves nothing where the output shows that it is one', () => {
  const green = 'ok a\nok b\n';
  assert.match(judgedAlone('a', { green, red: 'ok a\nFAIL b\nFAIL a\n' }).hint, /old log/);
  assert.equal(verdictOn('a', 'ok a\nFAIL a\nok b\n', { green }), 'proven');
});

test('a check failed alone if no other did, expected or not', () => {
  const alone = (red, options) => reading({ red, labels: ['a'] }).judged('a', options).alone;
  assert.equal(alone('a.js:1: error: x [no-var]\nFAIL a\nok b\n1 check failed'), true);
  assert.equal(alone('FAIL a\nFAIL b', { also: ['b'] }), false);
  assert.equal(alone('a failed\nb failed'), false);
  assert.equal(alone('x.js:1: error: x [a]\nx.js:1: error: x [b]'), false);
  assert.equal(alone('x.js:1: error: x [a]\nx.js:1: warning: x [b]'), true);
  assert.equal(alone('x.js:1: warning: x [a]\nx.js:1: warning: x [b]'), false);
  assert.equal(alone('FAIL b'), undefined);
});

test('with a fail pattern, nothing else names a failure', () => {
  const patterns = { failed: /^BAD (\w+)/, passed: /^GOOD (\w+)/, skipped: /^MEH (\w+)/ };
  const green = 'GOOD a\nGOOD b\nMEH c\nGOOD d\nok noise';
  const { baseline } = assertVerdicts(
    { green, red: 'BAD a\nFAIL b\nweb:test: BAD e\nf failed', patterns },
    { caught: ['a', 'e'], 'wrong-red': ['b', 'f'] },
  );
  assert.equal(baseline.skipOf('c', false).verdict, 'skipped');
  assert.deepEqual(
    baseline.trial.checks.all.map(({ name }) => name),
    [...'abcd'],
  );
});

test('red: output judges a hook that always exits 0', () => {
  const hook = { green: '{}', red: '{"deny":"a"}', exitCode: 0, patterns: { failed: /"deny":"(\w+)"/ } };
  assertVerdicts({ ...hook, redBy: 'output' }, { proven: ['a'], 'wrong-red': ['b'] });
  assertVerdicts(hook, { unenforced: ['a'], survived: ['b'] });
});

test('format: exit is one check, pinned by says', () => {
  const { judged } = reading({ red: 'too long\nFAIL other', format: 'exit', labels: ['gate'] });
  assert.equal(judged('gate', { says: 'too long', strict: true }).verdict, 'proven');
  assert.equal(judged('gate', { says: 'too short' }).verdict, 'wrong-red');
});

test('where text cannot name a check, the finding says which format would', () => {
  const red = '<testsuite><testcase name="lint"><failure/></testcase></testsuite>';
  assert.match(judgedAlone('lint', { red }).hint, /"format: junit"/);
  assert.match(judgedAlone('lint', { red: 'make: *** [Makefile:2: all] Error 1' }).hint, /"format: make"/);
});

test('a cancelled test is no failure, wherever it stands in a long output', () => {
  const names = Array.from({ length: 2000 }, (_, index) => `test ${index}`);
  const cancelled = (name) =>
    `not ok 2 - ${name}\n  ---\n  duration_ms: 0\n  location: 'a.js:1:1'\n  failureType: 'cancelledByParent'\n`;
  const green = ['a', ...names].map((name) => `ok 1 - ${name}\n`).join('');
  const { verdict, collateral } = judgedAlone('a', { green, red: `not ok 1 - a\n${names.map(cancelled).join('')}` });
  assert.deepEqual([verdict, collateral], ['proven', []]);
});

test('the labels that a trial suggests are those that it would prove', () => {
  for (const [red, labels] of [
    ['a.js:1: error: x [no-var]\nFAIL lint (3 files)', ['lint']],
    ['a.js:1: error: x [no-var]\na.js:1: warning: x [no-tabs]\nlint failed', ['no-var']],
    [WARNING, ['no-tabs']],
    ['no-secrets: a key is in a.txt', ['no-secrets']],
    ['FAILED t.py::test_p[1] - no\nFAILED t.py::test_p[2] - no', ['t.py::test_p']],
    ['Aborting. Not run: lint', []],
  ]) {
    const { baseline, trial } = reading({ red });
    assert.deepEqual(failedLabels(baseline, trial), labels);
  }
});

test('a label of several words may be the complaint itself, about the broken file', () => {
  const verdictOf = (red, label = 'missing header') => judgedAlone(label, { red }).verdict;
  const proofs = ['ERROR: missing header in a.txt', 'a.txt: missing header', 'a.txt:2: missing header.'];
  const noise = [
    'missing header in b.txt',
    'no missing header in a.txt',
    'skipped: missing header in a.txt',
    'missing header',
  ];
  assert.deepEqual(
    [...proofs, ...noise].filter((red) => verdictOf(red) === 'proven'),
    proofs,
  );
  assert.equal(
    verdictOf('[warn] a.txt\n[warn] Code style issues found in the above file.', 'Code style issues'),
    'proven',
  );
});

test('a check that says that it did not run is skipped, however it is marked', () => {
  const statusOf = (red, rest) => reading({ red, labels: ['lint'], ...rest }).trial.checks.matching('lint')[0].status;
  const blocked = ['✗ lint (blocked by build)', 'FAIL lint (dependency failed)', 'lint failed (blocked by build)'];
  for (const red of [...blocked, 'FAIL build\nFAIL lint (needs build)', 'FAIL build\nFAIL lint: build failed']) {
    assert.equal(statusOf(red), 'skipped', red);
  }
  assert.equal(statusOf('BAD lint (blocked by build)', { patterns: { failed: /^BAD (\w+)/ } }), 'skipped');
  for (const red of ['FAIL lint: blocked word in a.txt', 'FAIL lint (3 failed)', 'ok build\nFAIL lint (in build)']) {
    assert.equal(statusOf(red), 'failed', red);
  }
});
