import { parse } from 'yaml';
import { tableText, withAdditions } from '../../dist/lib/setup/table-text.js';
import { command, expectVerdicts, reportOf } from '../support/direct.js';
import assert from 'node:assert/strict';
import test from 'node:test';
import { gateScript, intact, row, watched } from '../support/gates.js';
import { CLI, PROJECT, sandbox } from '../support/sandbox.js';
import { needs, onTerminal } from '../support/tools.js';

const TABLE = 'mutations/gate.yaml';
const untabled = (names, options) => ({ ...watched(names, options), table: undefined });

/** Checks too that a command which fails has written nothing. */
async function attempt(box, args, exitCode = 0) {
  const before = exitCode === 0 ? undefined : box.state();
  const printed = await command(box, args, exitCode);
  if (before) assert.deepEqual(box.state(), before);
  return printed;
}

const add = (box, args, exitCode) => attempt(box, ['add', ...args], exitCode);

test('from a verify.sh to a proven gate, with labels free of their details', async (t) => {
  const box = sandbox(t, {
    ...untabled(['a'], { checks: { 'b (2 files)': './checks/b' } }),
    'checks/b': `#!/bin/sh\n${intact('sub/b.txt')}\n`,
    'sub/b.txt': 'b\n',
  });
  assert.match(await command(box, ['init'], 0, { cwd: 'sub' }), /2 checks need a row: a, b\b[^]*add --auto .*\n?$/);
  // With no package.json there is no node_modules to hold the schema, so the table does not point to it.
  assert.match(box.read(TABLE), /^# Each row breaks[^]*sources: \[verify\.sh, checks\/b\]/);
  await add(box, ['a.txt', '--append', 'BROKEN']);
  await command(box, ['add', 'b.txt', '--find', 'b', '--with', 'BROKEN'], 0, { cwd: 'sub' });
  assert.deepEqual(
    (await expectVerdicts(box, ['proven', 'proven'])).results.map(({ label }) => label),
    ['a', 'b'],
  );
  assert.match(await attempt(box, ['add', 'a.txt', '--append', 'BROKEN']), /has this row already/);
  assert.match(await attempt(box, ['init']), /left alone/);
});

test('package scripts become a gate each, and unit tests need no rows', async (t) => {
  const scripts = {
    check: 'npm run lint && npm run words && npm test',
    lint: 'eslint .',
    words: '! grep -n BROKEN notes',
    test: 'node --test',
    prove: 'gate-mutate',
  };
  const box = sandbox(t, {
    'package.json': JSON.stringify({ scripts }),
    notes: '',
    'one.mjs': 'export default 1;\n',
    'one.test.mjs':
      "import test from 'node:test'; import one from './one.mjs'; test('equals 1', () => { if (one !== 1) throw 1; }); test('other', () => {});",
  });
  // npm and ESLint take most of a second to start, so these stand in for them.
  box.write({
    '../outside/bin/npm': `#!/bin/sh\neval "script=\\$$#"\ncase $script in\n${Object.entries(scripts)
      .map(([name, body]) => `${name}) ${body} ;;\n`)
      .join('')}esac\n`,
    '../outside/bin/eslint': `#!/bin/sh\n! grep -q var one.mjs || { printf '\\n%s\\n  2:1  error  Unexpected var  no-var\\n\\n' "$PWD/one.mjs"; exit 1; }\n`,
  });
  box.env.PATH = `${box.outside}/bin:${box.env.PATH}`;
  assert.doesNotMatch(await attempt(box, ['init']), /equals 1/);
  assert.match(box.read(TABLE), /^# yaml-language-server: \$schema=/);
  await add(box, ['one.mjs', '--append', 'var x;', '--gate', 'lint']);
  await add(box, ['notes', '--append', 'BROKEN']);
  await add(box, ['one.mjs', '--find', '1', '--with', '2', '--gate', 'test']);
  assert.deepEqual(
    (await expectVerdicts(box, ['proven', 'proven', 'proven'])).results.map(({ gate, label }) => `${gate}/${label}`),
    ['lint/no-var', 'words/words', 'test/equals 1'],
  );
});

test("a Makefile's checks are the targets that its gate depends on", needs('make'), async (t) => {
  const box = sandbox(t, { Makefile: `check: lint-a b\nlint-a:\n\t${intact('a.txt')}\nb:\n\ttrue\n`, 'a.txt': '' });
  assert.match(await attempt(box, ['init']), /make -k check[^]*need a row: lint-a, b\n/);
  await add(box, ['a.txt', '--append', 'BROKEN']);
  assert.deepEqual((await expectVerdicts(box, ['proven'], { exitCode: 1 })).uncovered, [{ gate: 'gate', check: 'b' }]);
});

test("a pre-commit config needs no row for gate-mutate's own hook", needs('pre-commit'), async (t) => {
  const hooks = [
    `{ id: words, name: clean words, language: pygrep, entry: BROKEN, files: txt$ }`,
    `{ id: own, name: prove the hooks, language: system, entry: "${CLI} --staged", pass_filenames: false }`,
  ];
  const box = sandbox(t, { '.pre-commit-config.yaml': `repos: [{ repo: local, hooks: [${hooks}] }]`, 'a.txt': '' });
  assert.match(await attempt(box, ['init']), /1 check needs a row: clean words/);
  await add(box, ['a.txt', '--append', 'BROKEN']);
  await expectVerdicts(box, ['proven']);
});

test('init writes nothing where it finds no gate or a red one, and takes --gate', async (t) => {
  const box = sandbox(t, { 'a.txt': '' });
  assert.match(await attempt(box, ['init'], 2), /--gate/);
  assert.match(await attempt(box, ['init', '--gate', 'echo "so: red"; false'], 3), /so: red/);
  await command(box, ['init', '--gate', '! grep BROKEN a.txt # "odd": text']);
  await add(box, ['a.txt', '--append', 'BROKEN']);
  await expectVerdicts(box, ['proven']);
});

test('init writes the green gates, and says which are red and what it left out', async (t) => {
  const steps = ['./lint.sh', './test.sh', 'npm publish'].map((run) => ({ run }));
  const box = sandbox(t, {
    '.github/workflows/ci.yml': JSON.stringify({ on: 'push', jobs: { all: { 'runs-on': 'ubuntu-latest', steps } } }),
    'lint.sh': gateScript({ a: 'true' }),
    'test.sh': gateScript({ b: 'false' }),
  });
  const printed = await command(box, ['init']);
  for (const expected of [
    /baseline of the gate "lint"…/,
    /npm publish \(\.github/,
    /"test" is red[^]*FAIL b[^]*not in the table/,
    /add --auto/,
  ]) {
    assert.match(printed, expected);
  }
  assert.deepEqual(parse(box.read(TABLE)).gates, { lint: { run: './lint.sh', sources: ['lint.sh'] } });
});

test('init --no-run runs nothing, and finds a verify.sh that is a link', async (t) => {
  const box = sandbox(t, { 'tools/gate.sh': gateScript({ a: 'false' }) });
  box.sh('ln -s tools/gate.sh verify.sh');
  assert.match(await command(box, ['init', '--no-run']), /was not run/);
  assert.deepEqual([parse(box.read(TABLE)).gate, box.trials], [{ run: './verify.sh', sources: ['verify.sh'] }, 0]);
});

test('new gates and rows join a table file, and its bytes stay', async () => {
  const gates = { two: { run: 'b', sources: ['b'] } };
  const rows = [row('b', ['b.txt'], { gate: 'two' }), row('c', 'c.txt', { gate: 'two' })];
  for (const text of [
    tableText({ gates: { one: { run: 'a' } }, rows: [row('a', 'a.txt')] }),
    '# ours\nrows: [] # none\n',
    'gates: { one: a } # ours\n',
    'gates:\n    one: a # ours\n\n# later\nrows:\n',
  ]) {
    const [before, edited] = [parse(text), await withAdditions(text, TABLE, { gates, rows })];
    assert.deepEqual(parse(edited), { gates: { ...before.gates, ...gates }, rows: [...(before.rows ?? []), ...rows] });
    for (const comment of text.match(/#.*/g)) assert.ok(edited.includes(comment), edited);
  }
});

test('add --gap saves what is unenforced or survives, and nothing that is caught', async (t) => {
  const first = `${intact('soft.txt')} && echo 'ok soft' || echo 'FAIL soft'`;
  const box = sandbox(t, { ...watched(['a'], { first }), 'soft.txt': '', 'blind.txt': '' });
  const broken = (file, ...more) => [file, '--append', 'BROKEN', ...more];
  assert.match(await add(box, broken('soft.txt'), 1), /unenforced: soft[^]*--label soft --gap REASON/);
  assert.match(await add(box, broken('a.txt', '--gap', 'why'), 1), /no gap/);
  assert.match(await add(box, broken('blind.txt', '--gap', 'why'), 1), /Name the check[^]*--label LABEL --gap why/);
  await add(box, broken('soft.txt', '--gap', 'only warns'));
  await add(box, broken('blind.txt', '--gap', 'not read', '--label', 'a'));
  assert.deepEqual(
    JSON.parse(box.read('mutations/gate.json'))
      .rows.slice(1)
      .map(({ label, gap }) => [label, gap]),
    [
      ['soft', 'only warns'],
      ['a', 'not read'],
    ],
  );
});

test('add saves no row if the gate stays red once the file is put back', async (t) => {
  const box = sandbox(t, watched(['a'], { rows: [], checks: { a: '[ "$(cat "$OUTSIDE/trials")" = . ]' } }));
  assert.match(await add(box, ['a.txt', '--append', 'BROKEN'], 3), /closing baseline/);
});

test('add saves nothing and helps where no check fails, or several do', async (t) => {
  const box = sandbox(t, watched(['a', 'b'], { checks: { b: intact('a.txt b.txt') }, rows: [] }));
  assert.match(await add(box, ['a.txt', '--append', 'fine'], 1), /stayed green/);
  assert.match(await add(box, ['a.txt', '--find', 'absent', '--with', ''], 1), /unapplied/);
  assert.match(await add(box, ['b.txt', '--append', 'BROKEN', '--label', 'a'], 1), /wrong-red/);
  assert.match(
    await add(box, ['a.txt', '--append', 'BROKEN'], 1),
    /Several checks[^]*add a\.txt --append BROKEN --label b/,
  );
  for (const args of [
    ['a.txt'],
    ['absent', '--delete'],
    ['../x', '--create', ''],
    ['a.txt', '--find', 'a'],
    ['a.txt', '--delete', '--gate', 'x'],
  ]) {
    await add(box, args, 2);
  }
  await add(box, ['a.txt', '--append', 'BROKEN', '--label', 'a']);
  await expectVerdicts(box, ['noticed'], { names: ['a'], strict: true });
});

const FIRST = '{ label: a, files: a.txt, mutation: { append: BROKEN } }';
for (const [layout, file, text, kept] of [
  ['no rows key', TABLE, 'gate: ./verify.sh # ours', 'gate: ./verify.sh # ours\n'],
  ['an empty list', TABLE, 'rows: [] # none yet\ngate: ./verify.sh\n', '# none yet\n'],
  [
    'rows above the gate',
    TABLE,
    `rows:\n- ${FIRST} # first\n\n# ours\ngate:   ./verify.sh\n`,
    '\n# ours\ngate:   ./verify.sh\n',
  ],
  [
    'CRLF and a byte order mark',
    TABLE,
    `\ufeffgate: ./verify.sh\r\nrows:\r\n    - ${FIRST}\r\n`,
    '\r\n    - label: b\r\n',
  ],
  ['rows in brackets', TABLE, `gate: ./verify.sh\nrows: [${FIRST}] # ours\n`, `[${FIRST}, `],
  ['JSON', 'mutations/gate.json', '{\n  // ours\n  "gate": "./verify.sh"\n}\n', '// ours\n'],
  ['code', 'mutations/gate.mjs', "export default { gate: './verify.sh' };", "export default { gate: './verify.sh' };"],
]) {
  test(`add keeps the layout of a table with ${layout}`, async (t) => {
    const box = sandbox(t, { ...untabled(['a', 'b']), [file]: text });
    await add(box, ['b.txt', '--append', ' "BROKEN": #\n']);
    assert.ok(box.read(file).includes(kept), box.read(file));
    await expectVerdicts(box, ['proven'], { names: ['b'] });
  });
}

test('on a terminal, add turns an edit of a scratch copy into the smallest row', needs('script'), async (t) => {
  const box = sandbox(t, {
    ...untabled(['a']),
    'a.txt': 'x = 1\ny = 1\nz = 1\n',
    [TABLE]: 'gate: ./verify.sh\n',
    '../outside/edit': '#!/bin/sh\nprintf "x = 1\\ny = BROKEN\\nz = 1\\n" >"$1"\n',
  });
  box.sh(onTerminal(`EDITOR="$OUTSIDE/edit" ${CLI} add a.txt`));
  assert.match(box.read(TABLE), /mutation: \{ replace: \{ find: "y = 1", with: "y = BROKEN" \} \}/);
  assert.equal(box.sh('git status --porcelain'), ` M ${TABLE}`);
});

test('check runs no gate, finds dead anchors and listed checks with no row, and says it proves nothing', async (t) => {
  const gate = { checks: { files: 'verify.sh', pattern: "echo 'ok (.*?)'" } };
  const box = sandbox(t, watched(['a'], { gate }));
  assert.match(await attempt(box, ['check']), /proves nothing/);
  const rows = [
    row('a', 'a.txt', { mutation: { replace: { find: 'three commands', with: '' } } }),
    row('a', 'absent', { when: 'false' }),
  ];
  box.write({
    ...watched(['a'], { gate, rows }),
    'a.txt': '\nIt has four commands.\n',
    'verify.sh': gateScript({ a: 'true', b: 'true' }),
  });
  const stdout = await attempt(box, ['check'], 1);
  assert.match(stdout, /gate\.json:\d+: row a is unapplied[^]*line 2: "It has four commands\."[^]*"b" has no row/);
  assert.doesNotMatch(stdout, /absent/);
  assert.match(await attempt(box, ['list', 'a-2']), /^a-2 /);
  assert.equal(box.trials, 0);
});

test("init and add keep the table as the project's Prettier wants it", async (t) => {
  const box = sandbox(t, {
    'package.json': `${JSON.stringify({ scripts: { lint: 'prettier --check .' } }, null, 2)}\n`,
    '.prettierrc': 'singleQuote: true\n',
    '.gitignore': 'node_modules\n',
    'a.js': '',
  });
  box.sh(`mkdir -p node_modules/.bin && ln -s '${PROJECT}/node_modules/.bin/prettier' node_modules/.bin`);
  await command(box, ['init']);
  await add(box, ['a.js', '--append', `call(  ${'long, '.repeat(20)})`]);
  await expectVerdicts(box, ['proven']);
});

test('add warns of a row that trips the gate by standing in the table', async (t) => {
  const box = sandbox(t, watched(['a'], { checks: { a: '! git grep -l "BROKE[N]"' }, rows: [] }));
  assert.match(await add(box, ['a.txt', '--append', 'BROKEN']), /Warning: mutations\/gate\.json itself now fails/);
  assert.match((await reportOf(box, 3)).error, /the table itself may trip the gate/);
});

test(
  'a planted file wakes a pre-commit hook that has no files, and no other row does',
  needs('pre-commit'),
  async (t) => {
    const config =
      'repos: [{ repo: local, hooks: [{ id: rej, name: no rejects, language: fail, entry: remove, files: rej$ }] }]';
    const gate = { run: 'pre-commit run --all-files', format: 'pre-commit' };
    const box = sandbox(t, {
      '.pre-commit-config.yaml': config,
      'a.txt': '',
      table: { gate, rows: [row('no rejects', 'a.txt')] },
    });
    await add(box, ['x.rej', '--create', '']);
    await expectVerdicts(box, ['skipped', 'proven'], { exitCode: 0 });
  },
);
