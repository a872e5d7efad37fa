import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { describeAudit } from '../../dist/lib/report/describe/audit.js';
import { filesInBrief, folderLines } from '../../dist/lib/report/folders.js';
import { Live } from '../../dist/lib/report/live.js';
import { mappedFiles, rollUp } from '../../dist/lib/report/map.js';
import { Progress, Status } from '../../dist/lib/report/progress.js';
import { RENDERERS } from '../../dist/lib/report/render/files.js';
import { toWorkflowCommands } from '../../dist/lib/report/render/github.js';
import {
  auditReport,
  filesIn,
  hostileAudit,
  libraryAudit,
  markdownProse,
  onScreen,
  probeMap,
  recorder,
} from '../support/reports.js';
import { PROJECT, sandbox } from '../support/sandbox.js';
import { start } from '../support/spawn.js';

const shown = (report, verbose, events) => onScreen(describeAudit(report), events, verbose).trim();
const [toMarkdown, toHtml] = ['.md', '.html'].map((kind) => (report) => RENDERERS[kind](describeAudit(report)));

const mapOf = (text) =>
  text
    .split('\n\n')
    .find((paragraph) => paragraph.includes('Numbers count files'))
    .split('\n');
const commandsOf = (report) => toWorkflowCommands(describeAudit(report));

test('the terminal shows the findings, the map, what was not measured and one closing line', () => {
  const paragraphs = shown(libraryAudit()).split('\n\n');
  assert.deepEqual(paragraphs[0].split('\n'), [
    '✗ blind  a type error gets past tsc  typings/index.d.ts, typings/esm.d.mts',
    '  a type error goes unnoticed in 2 files, though it is caught in 7',
    '  at: tsconfig.json:7',
    '  hint: skipLibCheck hides errors in declaration files',
    '  reproduce: npx gate-mutate audit typings/index.d.ts --probe type',
  ]);
  assert.deepEqual(paragraphs[3].split('\n').slice(0, -1), [
    'Folder           syntax  type  lint   format  test',
    '.github/         ? 3     ·     ·      ✗ 3     ·',
    'docs/            ·       ·     ·      ✗ 9     ·',
    'examples/        ✓ 40    ·     ! 40   ✓ 40    ·',
    'lib/             ✓ 6     ✓ 6   ✓ 6    ✓ 6     ·',
    'tests/fixtures/  ·       ·     - 14   ✓ 14    ·',
    'tests/*          ✓ 108   ·     ✓ 108  ✓ 108   ✓ 108',
    'typings/         ✓ 2     ✗ 2   ✓ 2    ✓ 2     ·',
    './*              ✓ 1     ✓ 1   ✓ 1    ✗ 2/4   ·',
  ]);
  assert.match(
    paragraphs[4],
    /^- undecided +syntax[^]*package-lock\.json \(a lock file\)\n· no tool +secret, coverage/,
  );
  assert.match(paragraphs[6], /^- red {2}cspell docs\n.*\n.*\n +│ sh: 1: cspell: not found$/);
  assert.equal(
    paragraphs.at(-1).split('\n').at(-1),
    '3 findings: 560 of 634 faults caught, 16 blind, 40 unenforced, 3 undecided, 15 excused; ' +
      '4 of 5 stages shown to fail; not shown: cspell docs (1 min 12 s)',
  );
});

test('"No finding" stands alone only if every stage was shown to fail and every fault was caught', () => {
  const [stage, probes] = [{ command: 'eslint .', shown: true }, [probeMap('lint', { caught: ['a.js'] })]];
  const headlineOf = (facts) => describeAudit(auditReport({ probes, stages: [stage], ...facts })).headline;
  assert.equal(headlineOf({}), 'No finding');
  assert.equal(
    headlineOf({ stages: [stage, { command: 'x', shown: false }] }),
    'No finding, but 1 stage not shown to fail',
  );
  assert.equal(headlineOf({ probes: [{ ...probes[0], undecided: ['b.js'] }] }), 'No finding, but 1 fault not caught');
  for (const exitCode of [2, 3, 4, 70, 130]) assert.doesNotMatch(headlineOf({ exitCode, error: 'No.' }), /No finding/);
});

test('the page tells what was written, and an audit that measured nothing has no closing line', () => {
  const probes = [probeMap('lint', { caught: ['a.js'] })];
  const written = { file: 'mutations/audit.yaml', rows: 7 };
  assert.match(
    shown(auditReport({ probes, written })),
    /\nSaved 7 rows in mutations\/audit\.yaml\.\nNo finding: 1 of 1 fault caught \(.*\)$/,
  );
  const failed = auditReport({ gates: libraryAudit().gates, exitCode: 3, error: 'Every gate is red.' });
  assert.match(shown(failed), /^- red {2}cspell[^]*not found$/);
  for (const text of [toMarkdown(failed), toHtml(failed)]) assert.match(text, /Could not measure[^]*Every gate is red/);
});

test('a terminal gets prose broken between words, and a command whole', () => {
  const [reason, hint, reproduce] = ['word '.repeat(9).trim(), `${'x'.repeat(50)} y`, 'gate-mutate '.repeat(9).trim()];
  const screen = Object.assign(recorder({ columns: 41 }), { isLive: true });
  const report = auditReport({
    findings: [{ kind: 'dead', subject: 'eslint', probe: 'lint', files: [], reason, hint, reproduce }],
  });
  new Live('audit', { out: screen, err: screen }).finish(() => describeAudit(report));
  assert.deepEqual(screen.text.split('\n').slice(2, 7), [
    `  ${'word '.repeat(8).trim()}`,
    '  word',
    `  hint: ${'x'.repeat(50)}`,
    '        y',
    `  reproduce: ${reproduce}`,
  ]);
});

test('a finding is printed as soon as it is known, and only listed at the end', () => {
  const report = libraryAudit();
  const text = shown(report, false, [{ type: 'finding', finding: { ...report.findings[1], hint: 'early' } }]);
  assert.match(text, /^✗ unenforced[^]*hint: early[^]*\nFindings\n✗ blind.*\n✗ unenforced/);
  assert.equal(text.match(/reproduce:/g).length, 3);
});

test('a finding that is only about prose comes last, and folded', () => {
  const [type, , format] = libraryAudit().findings;
  const report = auditReport({
    findings: [
      { ...format, files: ['README.md'] },
      { ...type, hint: undefined },
    ],
  });
  assert.match(
    shown(report),
    /^✗ blind {2}a type error[^]*\n✗ blind +bad layout gets past prettier {2}README\.md\n--verbose/,
  );
  assert.deepEqual(
    [false, true].map((verbose) => shown(report, verbose).includes('.prettierignore')),
    [false, true],
  );
  for (const text of [toMarkdown(report), toHtml(report)]) {
    assert.match(text, /<details open>.*a type error[^]*<details>.*bad layout/);
  }
});

const PROBES = ['syntax', 'type', 'lint', 'format', 'test', 'secret', 'coverage', 'drift', 'tool'];

/** 10,000 files in 500 folders. */
function largeAudit(isMissed) {
  const all = Array.from({ length: 500 }, (_, index) => filesIn(`packages/p${index % 25}/src/a${index}/`, 20)).flat();
  const lists = { caught: all.filter((file) => !isMissed(file)), missed: all.filter(isMissed) };
  return auditReport({ probes: PROBES.map((probe) => probeMap(probe, lists)) });
}

test('in a large project the map opens just the folders that differ', () => {
  const lines = mapOf(shown(largeAudit((file) => /\/p3\/|\/a7\/|\/a300\/f3\./.test(file))));
  assert.deepEqual(
    lines.slice(1, -1).map((line) => line.split(/ {2,}/).slice(0, 2)),
    [
      ['packages/p0/src/a300/', '✗ 1/20'],
      ['packages/p3/src/', '✗ 400'],
      ['packages/p7/src/a7/', '✗ 20'],
      ['packages/ (rest)', '✓ 9560'],
    ],
  );
});

test('with misses all over, the map still fits 100 columns and 25 lines', () => {
  const lines = mapOf(shown(largeAudit((file) => /[13579]\/f[12]\./.test(file))));
  assert.ok(lines.length > 20 && lines.length <= 25, `${lines.length} lines`);
  assert.ok(lines.every((line) => line.length <= 100));
});

test('the rows of any map hold each file once, inside their folders', () => {
  const path = fc.array(fc.constantFrom('a', 'ab', 'c'), { maxLength: 4 }).map((parts) => [...parts, 'f'].join('/'));
  const files = fc.uniqueArray(fc.tuple(path, fc.boolean()), {
    selector: ([file]) => file,
    maxLength: 60,
    size: 'max',
  });
  const property = fc.property(files, fc.integer({ min: 1, max: 12 }), (all, most) => {
    const [caught, missed] = [true, false].map((wanted) => all.filter(([, is]) => is === wanted).map(([file]) => file));
    const rows = rollUp(mappedFiles([probeMap('lint', { caught, missed })]), most);
    assert.ok(rows.length <= most);
    assert.ok(rows.every(({ folder, files: own }) => own.every((file) => file.path.startsWith(folder))));
    assert.deepEqual(rows.flatMap((row) => row.files.map((file) => file.path)).sort(), [...caught, ...missed].sort());
  });
  fc.assert(property, { seed: 20261226, numRuns: 100 });
});

test('many files are told by a few folders', () => {
  const spread = Array.from({ length: 30 }, (_, index) => filesIn(`src/deep/d${index}/`, 2)).flat();
  assert.deepEqual(folderLines([...spread, 'a.js', 'b/c.js', 'd/e.js'], 3), [
    { name: 'src/deep/', holds: '60 files in 30 folders' },
    { name: 'a.js', holds: '' },
    { name: '2 more folders', holds: '2 files' },
  ]);
  assert.equal(filesInBrief([...spread, 'a.js']), '61 files in src/deep/, ./');
});

test('Markdown, annotations and test cases tell of each finding', () => {
  const report = libraryAudit();
  assert.equal(toMarkdown(report).match(/<summary><b>✗ /g).length, 3);
  assert.match(
    toMarkdown(report),
    /```sh\nnpx gate-mutate audit typings[^]*\| typings\/ \| ✓ 2 \| ✗ 2 \|[^]*npm publish/,
  );
  assert.deepEqual(commandsOf(report).match(/^::\w+ .*?title=\w+/gm), [
    '::error file=tsconfig.json,line=7,title=blind',
    '::error file=examples/f0.js,title=unenforced',
    '::error file=.prettierignore,line=2,title=blind',
    '::warning title=red',
  ]);
  const outcomes = describeAudit(report).cases.map(({ name, outcome }) => `${name.split(/\W/)[0]} ${outcome}`);
  assert.equal(
    outcomes.join(),
    'blind failure,unenforced failure,blind failure,syntax skipped,test passed,secret skipped,coverage skipped,cspell skipped',
  );
});

test('paths, commands and output stay text', () => {
  const report = hostileAudit();
  for (const verbose of [false, true]) assert.doesNotMatch(shown(report, verbose), /[^\P{Cc}\n]|##\[|^\s*::/mu);
  assert.doesNotMatch(markdownProse(toMarkdown(report)), /[<`[]|[^\P{Cc}\n]/u);
  assert.doesNotMatch(toHtml(report), /<script|<img/);
  assert.match(commandsOf(report), /^::error [^\n:]*::.*\n::warning [^\n:]*::.*\n$/);
});

test('the time left follows the pace so far, and a revised total', () => {
  const progress = new Progress('ms');
  const after = (seconds, done, total) => {
    progress.take({ type: 'progress', done: done * 1000, total: total * 1000 }, seconds * 1000);
    return progress.describe(seconds * 1000);
  };
  progress.take({ type: 'phase', text: 'type: tsc' });
  assert.equal(progress.describe(), 'type: tsc…');
  assert.equal(after(0, 0, 40), '0%, about 40 s left · type: tsc');
  assert.equal(progress.describe(10_000), '0%, about 30 s left · type: tsc');
  assert.equal(after(45, 20, 40), '50%, about 40 s left · type: tsc');
  assert.equal(after(45, 20, 200), '10%, about 6 min left · type: tsc');
  assert.equal(after(400, 210, 200), 'type: tsc…');
});

test('a log gets a line of progress now and then, however many events come', (t) => {
  let now = 0;
  t.mock.method(Date, 'now', () => now);
  const screen = recorder();
  const status = new Status(screen, 'log', () => 'busy');
  for (; now < 3_600_000; now += 1000) status.refresh();
  status.stop();
  const lines = screen.text.match(/busy/g).length;
  assert.ok(lines > 15 && lines < 30, `${lines} lines`);
});

test('notes and progress keep out of the JSON, and each kind of file is written', async (t) => {
  const box = sandbox(t, {}, { git: false });
  const main = `import { publisherFor } from '${PROJECT}/dist/lib/cli/publish.js';
    import { Screen } from '${PROJECT}/dist/lib/report/screen.js';
    import { libraryAudit } from '${PROJECT}/tests/support/reports.js';
    const flags = { json: process.argv[1] === 'json', report: ['a.json', 'a.md', 'a.html', 'a.xml', 'a.sarif'] };
    const publisher = publisherFor('audit', { flags, out: new Screen(process.stdout), err: new Screen(process.stderr) });
    publisher.onEvent({ type: 'note', text: 'Running tsc.' });
    publisher.onEvent({ type: 'phase', text: 'type: tsc' });
    for (let done = 0; done < 100; done++) publisher.onEvent({ type: 'progress', done, total: 20000 });
    process.exitCode = await publisher.finish(libraryAudit());`;
  const publish = (mode, env) =>
    start(process.execPath, ['--input-type=module', '-e', main, mode], { cwd: box.dir, env: { ...box.env, ...env } });

  const text = await publish('text');
  assert.match(text.stdout, /^Running tsc\.\n\n✗ blind/);
  assert.deepEqual([text.exitCode, text.stderr], [1, '0%, about 20 s left · type: tsc']);
  for (const kind of ['json', 'md', 'html', 'xml', 'sarif']) assert.match(box.read(`a.${kind}`), /skipLibCheck/);

  const json = await publish('json', { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: box.at('summary') });
  assert.deepEqual(JSON.parse(json.stdout), JSON.parse(JSON.stringify(libraryAudit())));
  assert.match(json.stderr, /^Running tsc\.\n0%.*\n::error /);
  assert.equal(box.read('summary'), box.read('a.md'));
});
