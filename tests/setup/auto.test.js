import assert from 'node:assert/strict';
import test from 'node:test';
import { gateScript, intact, row } from '../support/gates.js';
import { eventually } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';

const TABLE = 'mutations/gate.yaml';
const auto = (box, exitCode, ...more) => box.cli(['add', '--auto', ...more], exitCode, { writes: true });

test('add --auto writes a table that passes its own scanner, notices a lost alternative, and is written once', async (t) => {
  const script = `#!/bin/sh
complain() { echo "ERROR: $1"; status=1; }
grep -rqE 'TODO|FIXME' notes mutations && complain "a marker is left"
exit \${status:-0}
`;
  const files = { 'check.sh': script, 'notes/a.txt': 'a\n', '.gitignore': 'notes/0.txt\n', 'notes/0.txt': 'private\n' };
  const box = sandbox(t, { ...files, [TABLE]: 'gate:\n  run: ./check.sh # ours\n  format: exit\n' });
  assert.match(
    (await auto(box, 0)).stdout,
    /✓ a marker is left +notes\/a\.txt +Adds `TODO`\.\n[^]*Saved 2 rows for 1 check/,
  );
  assert.match(box.read(TABLE), /run: \.\/check\.sh # ours\n {2}fail: '\^ERROR/);
  await box.expect(['proven', 'proven']);
  assert.match((await box.cli(['add', '--auto'], 0)).stdout, /Nothing to add/);

  box.write({ 'check.sh': script.replace('|FIXME', '').replace('exit', 'test -e x && complain "a new rule"\nexit') });
  const { uncovered } = await box.expect(['proven', 'survived']);
  assert.deepEqual(uncovered, [{ gate: 'gate', check: 'a new rule' }]);
});

test('an interrupted search keeps the rows that it has shown', async (t) => {
  const waits = 'if test -e late.txt; then touch "$OUTSIDE/waiting"; sleep 60; fi';
  const script = gateScript({ early: intact('a.txt'), late: '! test -e late.txt' }, { last: waits });
  const box = sandbox(t, { 'verify.sh': script, 'a.txt': 'a\n', table: { gate: './verify.sh' } });
  const running = box.start(['add', '--auto', '-j', '1']);
  await eventually(() => box.has('../outside/waiting'), 'the second check being tried');
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;
  assert.deepEqual([exitCode, /✓ early/.test(stdout)], [130, true]);
  await box.expect(['proven'], { exitCode: 1 });
});

test('add --auto refuses --in-place and a red baseline, and writes nothing', async (t) => {
  const box = sandbox(t, { 'verify.sh': gateScript({ a: 'false' }), table: { gate: './verify.sh' } });
  assert.match((await box.cli(['add', '--auto', '--in-place'], 2)).stderr, /copy only/);
  assert.match((await box.cli(['add', '--auto'], 3)).stderr, /baseline of the gate is red/);
});

const member = (word, lead) =>
  `#!/bin/sh\nif grep -q ${word} a.txt; then echo "${lead} the word ${word} is there"; exit 1; fi\n`;

test('init makes a family of the guards that CI runs, and a new member needs rows', async (t) => {
  const steps = '[{ run: checks/guard-a.sh }, { run: checks/guard-b.sh }, { run: bin/downloaded-lint check }]';
  const box = sandbox(t, {
    ...{ 'a.txt': 'a\n', 'checks/guard-a.sh': member('ONE', 'FAIL'), 'checks/guard-b.sh': member('TWO', '!!') },
    '.github/workflows/ci.yml': `on: push\njobs: { check: { runs-on: ubuntu-latest, steps: ${steps} } }\n`,
  });
  assert.match((await box.cli(['init'], 0, { writes: true })).stdout, /bin\/downloaded-lint/);
  assert.match(box.read(TABLE), /each: checks\/guard-\*\.sh\n/);
  await auto(box, 0);
  await box.expect(['proven', 'proven']);
  box.commit();
  box.write({ 'checks/guard-c.sh': member('THREE', 'FAIL') });
  await box.expect([], { args: ['--staged'] });
  box.sh('git add -A');
  const { gates } = await box.expect([], { args: ['--staged'], exitCode: 1 });
  assert.deepEqual(
    gates.map(({ name, rowless }) => [name, rowless]),
    [['checks/guard-c.sh', true]],
  );
});

test('init takes --gate more than once', async (t) => {
  const box = sandbox(t, { 'one.sh': member('ONE', 'FAIL'), 'two.sh': member('TWO', 'FAIL'), 'a.txt': 'a\n' });
  const { stdout } = await box.cli(['init', '--gate', './one.sh', '--gate', './two.sh'], 0, { writes: true });
  assert.match(stdout, /\(\.\/one\.sh\) is green[^]*\(\.\/two\.sh\) is green/);
});

test('a gate that throws the list of its complaints gets a row for each', async (t) => {
  const guard = `import fs from 'node:fs';
const failures = [];
const stale = ['this release has not been published yet'];
const text = fs.readFileSync('a.md', 'utf8');
for (const phrase of stale) if (text.includes(phrase)) failures.push(\`stale text: \${phrase}\`);
if (fs.statSync('LICENSE').size === 0) failures.push('the licence is empty');
if (failures.length) throw new Error(\`Validation failed:\\n\${failures.join('\\n')}\`);
`;
  const box = sandbox(t, { 'guard.mjs': guard, 'a.md': '# A\n', LICENSE: 'MIT\n', table: { gate: 'node guard.mjs' } });
  await box.cli(['add', '--auto'], 0, { writes: true });
  const { results } = await box.expect(['proven', 'proven']);
  assert.deepEqual(
    results.map(({ says }) => says),
    ['stale text', 'the licence is empty'],
  );
});

test('a line of success for each item and a last line of failure are no checks', async (t) => {
  const guard = `#!/bin/sh
no() { echo "✗ $1"; failed=1; }
for flag in fast slow; do
  if grep -q -- "--$flag" a.md; then echo "✓ the flag $flag is documented"; else no "the manual lacks the flag $flag"; fi
done
if grep -q TODO a.md; then no "a marker is left"; fi
if [ -n "$failed" ]; then echo "✗ docs: mend the manual"; exit 1; fi
`;
  const box = sandbox(t, { 'guard.sh': guard, 'a.md': 'Use --fast\nor --slow\n', table: { gate: './guard.sh' } });
  await box.cli(['add', '--auto'], 0, { writes: true });
  await box.expect(['proven', 'proven', 'proven']);
});

test('a dead check makes the search fail, and a complaint of the command line does not', async (t) => {
  const script = (more) => `#!/bin/sh
[ -z "$1" ] || { echo "usage: guard.sh" >&2; exit 2; }
if grep -q TODO a.txt; then echo "a marker is left"; exit 1; fi
${more}`;
  const search = async (more, exitCode) => {
    const box = sandbox(t, { 'guard.sh': script(more), 'a.txt': 'a\n', table: { gate: './guard.sh' } });
    return (await box.cli(['add', '--auto'], exitCode, { writes: true })).stdout;
  };
  assert.match(await search('', 0), /Saved 1 row/);
  assert.match(await search('if false; then echo "a dump is left"; exit 1; fi\n', 1), /✗ no row +a dump is left/);
});

test('init --gate adds a gate, and the rows that name none keep theirs', async (t) => {
  const table = { gate: './verify.sh', rows: [row('a', 'a.txt')] };
  const box = sandbox(t, {
    'verify.sh': gateScript({ a: intact('a.txt') }),
    'a.txt': 'a\n',
    'more.sh': member('ONE', 'FAIL'),
    table,
  });
  await box.cli(['init', '--gate', './more.sh'], 0, { writes: true });
  assert.match(
    (await box.cli(['init', '--gate', './more.sh'], 2)).stderr,
    /has this gate already, at mutations\/more\.yaml/,
  );
  const { gates } = await box.expect(['proven'], { exitCode: 1 });
  assert.deepEqual(
    gates.map(({ name, rowless }) => [name, rowless]),
    [
      ['gate', false],
      ['more', true],
    ],
  );
});

test("add saves a complaint's own words, and a label with no count in it", async (t) => {
  const script = `#!/bin/sh
grep -q NET a.txt && echo 'mediation gate FAILED (net)' && exit 1
grep -q HEAD a.txt && echo "FAIL 1 of $(ls | wc -l | tr -d ' ') files have no header" && exit 1
grep -q RULE a.txt && echo '  rule 1 — a rule is broken' && exit 1
echo 'ok every file has a header'
`;
  const box = sandbox(t, { 'check.sh': script, 'a.txt': 'a\n', [TABLE]: 'gate: ./check.sh\n' });
  const add = (text, exitCode, ...more) =>
    box.cli(['add', 'a.txt', '--append', text, ...more], exitCode, { writes: true });
  assert.match((await add('NET', 0)).stdout, /says: mediation gate FAILED \(net\)/);
  assert.match((await add('HEAD', 0)).stdout, /label: N of N files have no header\n/);
  box.write({ 'b.txt': '' });
  await box.expect(['proven', 'proven']);
  box.write({ [TABLE]: 'gate: { run: ./check.sh, format: exit }\n' });
  assert.ok((await add('RULE', 1, '--label', 'rule 1')).stdout.includes("fail: '^\\s*(rule \\d+) —'"));
  assert.match((await add('RULE', 0, '--says', 'is broken')).stdout, /says: is broken/);
});

test('init tells one cause once, and takes no gate that checks nothing', async (t) => {
  const scripts = { lint: 'absent-one .', test: 'absent-two', 'check:hooks': 'git config core.hooksPath hooks' };
  const box = sandbox(t, {
    'package.json': JSON.stringify({ scripts }),
    Makefile: 'demo:\n\t./check-demo.sh\n',
    'check-demo.sh': '#!/bin/sh\n',
  });
  const { stderr } = await box.cli(['init'], 3);
  assert.equal(stderr.match(/is red/g).length, 1);
  assert.match(stderr, /The same goes for: (test|lint)\.\nInstall/);
});
