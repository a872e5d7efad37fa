import assert from 'node:assert/strict';
import test from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { CannotMeasure, TreeChanged } from '../../dist/lib/base/errors.js';
import { describeRun } from '../../dist/lib/report/describe/run.js';
import { Live } from '../../dist/lib/report/live.js';
import { RENDERERS } from '../../dist/lib/report/render/files.js';
import { toWorkflowCommands } from '../../dist/lib/report/render/github.js';
import { faultyRun, filesIn, onScreen, recorder, result, runReport } from '../support/reports.js';

const shown = (report, verbose) =>
  onScreen(
    describeRun(report),
    report.results.map((one) => ({ type: 'result', result: one })),
    verbose,
  );
const [toMarkdown, toHtml] = ['.md', '.html'].map((kind) => (report) => RENDERERS[kind](describeRun(report)));
const everywhere = (report) => [shown(report), toMarkdown(report), toHtml(report)];
const commandsOf = (report) => toWorkflowCommands(describeRun(report)).trimEnd().split('\n');

test('81 findings from 5 checks are summed up in 5 lines, and --verbose shows each, up to 50 of a sweep', () => {
  const text = shown(faultyRun());
  assert.deepEqual(text.split('\n\n').at(-2).split('\n'), [
    'Findings',
    '✗ survived    no-debugger  52 findings; 52 files in tools/, scripts/ci/',
    '✗ survived    links resolve  20 findings; 20 files in docs/',
    '✗ unenforced  no-unused-vars  7 findings; 7 files in old/',
    '✗ false-alarm a blank line is fine  src/a.js',
    '✗ uncovered   spelling',
    '--verbose shows the rest in full.',
  ]);
  assert.match(text, /^81 findings: 685 results, .* 80 failed, 0 skipped; 1 uncovered check /m);
  assert.deepEqual(
    [text, shown(faultyRun(), true)].map((all) => all.match(/^ +hint: /gm).length),
    [5, 79],
  );
  assert.equal(toMarkdown(faultyRun()).match(/<details>/g).length, 5);
  assert.equal(commandsOf(faultyRun()).length, 5);
});

test('a check that fails for two causes shows an example of each', () => {
  const results = filesIn('src/', 9).map((file, index) =>
    result('lint', file, 'survived', { hint: `cause ${index >> 3}` }),
  );
  for (const text of everywhere(runReport(results))) assert.match(text, /cause 0[^]*cause 1/);
});

test('a sweep takes one line, which claims no more than its weakest result', () => {
  const swept = (gate) => (file, index) => result('lint', file, index === 0 ? 'proven' : 'noticed', { gate });
  const files = filesIn('src/', 5000);
  const report = runReport(files.map(swept('gate')));
  assert.match(
    shown(report),
    /^✓ noticed {5}lint {2}5,000 files in src\/ \(pooled\)\n\n.*caused or enabled it\.\nPassed/,
  );
  assert.match(toMarkdown(report), /--- \|\n\| ✓ noticed \| lint \| 5,000 files in src\/ \(pooled\) \|\n\n/);
  assert.equal(toHtml(report).match(/✓ noticed/g).length, 1);
  assert.ok(toHtml(report).includes('f4999.js'));

  const plants = runReport(
    ['a', 'b'].flatMap((gate) => files.map(swept(gate)).map((one) => ({ ...one, consumer: true }))),
  );
  assert.match(shown(plants), /consumers +a +b\nlint \(5,000 files\) +noticed +noticed\n\n/);
});

test('results of full trials show as they come, but for many failures of one row', async () => {
  const screen = recorder();
  const terminal = new Live('run', { out: screen, err: screen });
  const results = filesIn('src/', 10).map((file, index) => result('lint', file, index < 2 ? 'proven' : 'survived'));
  const lines = [];
  for (const one of results) {
    terminal.onEvent({ type: 'result', result: one });
    await turn();
    lines.push(screen.text.split('\n').length - 1);
  }
  assert.deepEqual(lines, [1, 2, 3, 4, 5, 5, 5, 5, 5, 5]);
  terminal.finish(() => describeRun(runReport(results)));
  assert.match(screen.text, /f4\.js\n✗ survived +lint {2}5 more files in src\/\n/);
});

test('an unenforced result with a gap is a known gap', () => {
  const report = runReport([result('lint', 'a.js', 'unenforced', { ok: true, gap: 'until 2.0' })]);
  for (const text of everywhere(report)) assert.match(text, /- unenforced[^]*known gap: until 2\.0/);
  assert.match(shown(report), /1 passed \(1 known gap\)/);
  assert.equal(describeRun(report).cases[0].outcome, 'skipped');
});

test('a changed tree does not bury the findings, and one that was allowed is no failure', () => {
  const tree = { unchanged: false, changes: ['notes.md'] };
  const facts = { tree, uncovered: [{ gate: 'gate', check: 'spelling' }] };
  const report = runReport([result('lint', 'a.js', 'survived')], facts, [new TreeChanged('notes.md was edited')]);
  for (const text of everywhere(report)) {
    assert.match(text, /2 findings, and the working tree is not as it was found/);
    assert.match(text, /stayed green[^]*spelling.* has no row/);
  }
  for (const text of [toMarkdown(report), toHtml(report)]) assert.match(text, /has no row[^]*notes\.md was edited/);
  for (const text of everywhere({ ...runReport([result('lint', 'a.js')]), tree })) {
    assert.match(text, /Passed/);
    assert.doesNotMatch(text, /as it was found|tree unchanged/);
  }
});

test('a run that was refused before any gate ran shows its results', () => {
  const report = runReport([result('lint', 'a.js', 'unapplied', { reason: 'the anchor is missing' })], { gates: [] });
  for (const text of everywhere(report)) assert.match(text, /the anchor is missing/);
  assert.match(shown(report), /^1 finding: 1 result/m);
});

test('annotations keep within the ten of each level that GitHub shows, and the last names the rest', () => {
  const failing = (name, advisory) =>
    filesIn(name, 12, '').map((label) => result(label, 'a.js', 'survived', { advisory }));
  const commands = commandsOf(
    runReport([...failing('e', false), ...failing('w', true)], {}, [new CannotMeasure('No.')]),
  );
  assert.deepEqual(
    ['::error ', '::warning '].map((level) => commands.filter((line) => line.startsWith(level)).length),
    [10, 10],
  );
  assert.equal(commands[0], '::error title=gate-mutate::No.');
  assert.match(commands[9], /4 more findings::survived: ef8 .*ef11/);
});

test('Markdown stays within the size of a step summary', () => {
  const long = { diff: '界'.repeat(5000), output: '界'.repeat(5000) };
  const text = toMarkdown(runReport(filesIn('', 60).map((label) => result(label, 'a.js', 'survived', long))));
  assert.ok(Buffer.byteLength(text) < 2 ** 20);
  assert.match(text, /<\/details>\n\nThe rest is left out/);
});

test('the headline agrees with the numbers', () => {
  const [proven, skipped] = [result('a', 'a.js'), result('b', 'b.js', 'skipped')];
  const advisory = result('c', 'c.js', 'survived', { advisory: true });
  const headlines = [
    [proven],
    [proven, skipped],
    [advisory, advisory],
    [advisory, result('d', 'd.js', 'survived')],
    [{ ...skipped, advisory: true }],
  ]
    .map((results) => describeRun(runReport(results)))
    .map(({ headline, tone }) => `${tone} ${headline}`);
  assert.deepEqual(headlines, [
    'good Passed',
    'warn Passed, but 1 skipped',
    'warn 2 advisory findings',
    'bad 1 finding, and 1 advisory',
    'warn Nothing failed, but nothing was proven',
  ]);
});

test("a page shows the gate's command, keeps skips apart from passes, and has the reason in a closed entry's heading", () => {
  const report = runReport([
    result('passes', 'a.js'),
    result('skips', 'b.js', 'skipped'),
    result('c', 'c.js', 'survived'),
  ]);
  for (const text of [toMarkdown(report), toHtml(report)]) {
    assert.match(text, /\.\/verify\.sh[^]*he gate stayed green.*<\/summary>[^]*The mutation:/);
    const passing = text.slice(text.lastIndexOf('Results that pass'));
    assert.deepEqual([passing.includes('passes'), passing.includes('skips')], [true, false]);
  }
});
