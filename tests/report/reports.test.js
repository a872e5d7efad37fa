import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { SaxesParser } from 'saxes';
import { parse } from 'yaml';
import { row, watched } from '../support/gates.js';
import { HOSTILE, hostileProject } from '../support/hostile.js';
import { markdownProse } from '../support/reports.js';
import { CLI, PROJECT, sandbox } from '../support/sandbox.js';
import { fromDocs, needs, onTerminal } from '../support/tools.js';

async function rendered(t, kind, options) {
  const box = sandbox(t, hostileProject());
  const result = await box.cli(['--report', `../outside/deep/report.${kind}`], 1, options);
  return { box, ...result, text: box.read(`../outside/deep/report.${kind}`) };
}

test('a finding on the terminal has its place, diff, output, cause and log, in plain text when piped', async (t) => {
  const { stdout } = await sandbox(t, watched(['a', 'b'], { checks: { b: 'true' } })).cli([], 1);
  assert.match(stdout, /^✓ proven +a {2}a\.txt\n✗ survived +b {2}b\.txt\n/);
  assert.match(
    stdout,
    /at: verify\.sh:\d+\n {2}row: mutations\/gate\.json:\d+ \(b\)[^]*\+BROKEN[^]*│ ok b\n {2}hint: .*\n {2}reproduce: npx gate-mutate run b\n {2}log: \/.*\.log\n/,
  );
  assert.match(stdout, /1 finding: 2 results, 1 passed, 1 failed, 0 skipped/);
  assert.ok(!stdout.includes('\x1b'));
});

test(
  'a terminal gets colour and a live line with the time left, and NO_COLOR takes the colour away',
  needs('script'),
  (t) => {
    const box = sandbox(t, watched(['a', 'b']));
    const shown = (variables) => box.sh(onTerminal(`TERM=xterm ${variables} ${CLI} -j 1`));
    const [coloured, plain] = [shown(''), shown('NO_COLOR=1')];
    assert.match(coloured, /1 of 2, about .* left/);
    assert.deepEqual([coloured.includes('\x1b[32m'), plain.includes('\x1b[32m')], [true, false]);
  },
);

test('labels and output cannot steer a terminal or a CI job', async (t) => {
  const { all } = await rendered(t, 'json', { env: { GITHUB_ACTIONS: 'true' } });
  assert.doesNotMatch(
    all,
    /[^\P{Cc}\n\t]|##\[|^\s*::(?!error file=(mutations\/gate\.json|verify\.sh),line=\d+,title=[^:,]*::)/mu,
  );
  assert.deepEqual(all.match(/(?<=^::error file=)[^,]*/gm), [
    'verify.sh',
    'mutations/gate.json',
    'mutations/gate.json',
  ]);
});

test('nor can they through gate-mutate/test', (t) => {
  const main = `import { testTable } from '${PROJECT}/dist/lib/test.js';\nawait testTable();`;
  const box = sandbox(t, { ...hostileProject(), '../outside/gate.mjs': main });
  const output = box.sh('node --test-reporter=spec "$OUTSIDE/gate.mjs"', { reject: false });
  assert.match(output, /survived: [^]*add-mask/);
  assert.doesNotMatch(output, /##\[|^\s*::/m);
});

test('JUnit is well formed, counts right, and has the attributes that the schema requires', async (t) => {
  const tags = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => tags.push([name, { ...attributes }]));
  parser.write((await rendered(t, 'xml')).text).close();
  const named = (name) => tags.filter(([tag]) => tag === name).map(([, attributes]) => attributes);
  assert.deepEqual(
    { ...named('testsuite')[0], time: '' },
    { name: 'gate', tests: '3', failures: '2', errors: '0', skipped: '0', time: '' },
  );
  assert.deepEqual(
    named('failure').map(({ type }) => type),
    ['survived', 'uncovered'],
  );
  assert.ok(named('testcase')[1].name.includes(HOSTILE));
});

test('Markdown keeps text out of its syntax, and is added to the step summary', async (t) => {
  const box = sandbox(t, { ...hostileProject(), '../outside/summary': 'earlier\n' });
  await box.cli([], 1, { env: { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: `${box.outside}/summary` } });
  const text = box.read('../outside/summary');
  assert.match(text, /^earlier\n[^]*## gate-mutate: 2 findings[^]*✗ survived/);
  assert.doesNotMatch(markdownProse(text), /[<`[]/);
});

test('a run that ends in an error still writes its reports', async (t) => {
  const box = sandbox(t, watched(['a'], { first: 'exit 1' }));
  await box.cli(['--report', '../outside/r.xml', '--report', '../outside/r.html'], 3);
  assert.match(box.read('../outside/r.xml'), /<error type="exit 3"/);
  assert.match(box.read('../outside/r.html'), /Could not measure/);
});

test("a report replaces an earlier report, and never a file of the user's", async (t) => {
  const box = sandbox(t, { ...watched(['a']), 'README.md': 'mine' });
  const flags = ['json', 'xml', 'md', 'html', 'sarif'].flatMap((kind) => ['--report', `out.${kind}`]);
  await box.cli(flags, 0, { writes: true });
  await box.cli(flags, 0, { writes: true });
  for (const file of ['README.md', 'mutations/gate.json']) {
    assert.match((await box.cli(['--report', file], 2)).stderr, /not a report of gate-mutate/);
  }
});

test('a stored report of version 1 opens whole', async (t) => {
  const file = `${PROJECT}/tests/stored/report-1.json`;
  const box = sandbox(t, {});
  const { findings, ...rest } = await box.report(['report', file], 1);
  assert.deepEqual(rest, JSON.parse(fs.readFileSync(file, 'utf8')));
  assert.deepEqual(
    findings.map(({ kind, subject }) => `${kind} ${subject}`),
    ['survived b', 'uncovered c'],
  );
  assert.match((await box.cli(['report', file], 1)).stdout, /survived[^]*\+BROKEN[^]*uncovered/);
});

test('the GitHub workflows in the manual pass actionlint', needs('actionlint'), (t) => {
  const workflows = [
    ...['npm', 'pnpm', 'No package.json', 'A slow table'].map((heading) => fromDocs('docs/ci.md', heading)),
    fromDocs('docs/guide.md', '7. Add the CI job'),
    fromDocs('docs/compare.md', 'In CI'),
  ];
  const box = sandbox(t, Object.fromEntries(workflows.map((text, at) => [`.github/workflows/${at}.yml`, text])));
  assert.equal(box.sh('actionlint'), '');
});

for (const system of ['A slow table', 'GitLab']) {
  test(`the commands of the recipe "${system}" work`, (t) => {
    const recipe = parse(fromDocs('docs/ci.md', system));
    const commandOf = (job) =>
      (recipe.jobs?.[job].steps.map(({ run }) => run ?? '') ?? recipe[job].script)
        .find((line) => line.includes('gate-mutate'))
        .replace('npx gate-mutate', CLI);
    const box = sandbox(
      t,
      watched(['a', 'b', 'c'], {
        gate: { sources: 'verify.sh' },
        rows: ['a', 'b', 'c'].map((name) => row(name, `${name}.txt`)),
      }),
    );
    box.sh('git update-ref refs/remotes/origin/main HEAD; echo x >>b.txt; git commit -qam b');
    assert.match(
      box.sh(`GITHUB_BASE_REF=main CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD~; ${commandOf('changed')}`),
      /1 result, 1 passed/,
    );
    for (const shard of [1, 2, 3]) {
      box.sh(`SHARD=${shard} CI_NODE_INDEX=${shard} CI_NODE_TOTAL=3; ${commandOf('shard')}`);
    }
    assert.match(box.sh(commandOf('merge')), /3 results, 3 passed/);
    assert.ok(box.has('gate-mutate.html'));
  });
}
