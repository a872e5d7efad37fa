import { parseArguments } from '../../dist/lib/cli/program.js';
import { command, expectVerdicts, mutantsOf, reportOf } from '../support/direct.js';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { gateScript, intact, row, watched } from '../support/gates.js';
import { PROJECT, sandbox } from '../support/sandbox.js';

const NO_GIT = { git: false };
const FILES = { ...watched(['a']), table: undefined };
const withYaml = (t, yaml, more) => sandbox(t, { ...FILES, 'mutations/gate.yaml': yaml, ...more }, NO_GIT);
const errorOf = async (box, options) => (await reportOf(box, 2, options)).error;

test('every error of a table is reported at once, with its file, line and row', async (t) => {
  const box = withYaml(
    t,
    `gate:
  run: ./verify.sh
  timeot: 5
  format: junti
  fail: '('
  pass: ok .*
rows:
  - label: a
    files: 42
    mutation: { apend: x }
  - label: a
    files: ../outside/x
    mutation: { replace: { with: x } }
  - files: a.txt
    mutation: { append: x, delete: true }
    gate: other
`,
    { 'mutations/more.json': '{\n  "jobs": 0,\n  "rows": [\n    { "label": "a", "together": "yes" }\n  ]\n}' },
  );
  const error = await errorOf(box);
  for (const expected of [
    /gate\.yaml:3: gate: unknown key "timeot"\. Did you mean "timeout"/,
    /gate\.yaml:4: .*Did you mean "junit"/,
    /gate\.yaml:5: .*not a valid JavaScript regex/,
    /gate\.yaml:6: .*needs a group/,
    /gate\.yaml:9: row 1 \(a\): "files" must be text or a list, not 42/,
    /gate\.yaml:10: .*Did you mean "append"/,
    /gate\.yaml:12: row 2 \(a\).*outside the repository/,
    /gate\.yaml:13: .*exactly one of "find" and "regex"/,
    /gate\.yaml:14: row 3.*needs a "label"/,
    /gate\.yaml:15: .*write a list of steps/,
    /gate\.yaml:16: .*"other", which is not defined/,
    /more\.json:2: "jobs" must be 1 or more/,
    /more\.json:4: .*"mutation" is missing/,
    /more\.json:4: .*"together" must be true or false/,
  ]) {
    assert.match(error, expected);
  }
  assert.equal(box.trials, 0);
});

for (const [what, file, content, expected] of [
  ['an empty file', 'gate.yaml', '# later\n', /gate\.yaml:1: is empty/],
  ['a list', 'gate.json', '[]', /is not a map/],
  ['broken JSON', 'gate.json', '{\n"gate": "x"\n"rows": []}', /gate\.json:3: not valid JSON: comma expected/],
  ['a repeated JSON key', 'gate.json', '{"gate": "x",\n"gate": "y"}', /gate\.json:2: the key "gate" is written twice/],
  ['tabs', 'gate.yaml', 'gate:\n\trun: x\n', /gate\.yaml:2: .*Indent with spaces/],
  ['a bare glob', 'gate.yaml', 'gate: x\nrows:\n  - files: *.txt\n', /gate\.yaml:3: .*alias.*quotes/],
  ['a bare negation', 'gate.yaml', 'gate: !grep x\n', /gate\.yaml:1: .*quotes/],
  ['a bare "! "', 'gate.yaml', 'gate: ! grep x a.txt\n', /gate\.yaml:1: .*quotes/],
  ['a no-break space', 'gate.YAML', 'gate:\u00a0x\n', /gate\.YAML:1: has a no-break space/],
  [
    'a number that JSON lacks',
    'gate.yaml',
    'gate: x\nrows: [{ mutation: { set: { /a: .inf } } }]',
    /cannot be written exactly/,
  ],
  ['UTF-16', 'gate.yaml', Buffer.from('\ufeffgate: x\n', 'utf16le'), /not UTF-8/],
  ['no gate', 'gate.yaml', 'rows: []\n', /no gate is defined/],
  ['a missing script', 'gate.yaml', 'gate: ./absent.sh\n', /gate\.yaml:1: .*"absent\.sh" does not exist/],
  ['a gate with no command', 'gate.yaml', 'gate: { format: tap }\n', /"run" is missing/],
  [
    'a gap of false',
    'gate.yaml',
    'gate: x\nrows:\n  - { label: a, gap: false, mutation: { hide: x } }\n',
    /"gap" must be text/,
  ],
  ['code that throws', 'gate.mjs', 'throw new Error("boom")', /gate\.mjs: could not be loaded: boom/],
  ['code with no default export', 'gate.ts', 'export const x: number = 1;', /no default export/],
  ['a tab under a key', 'gate.yaml', 'gate:\n  run: x\n\ttimeout: 1\n  cwd: .\n', /1 error:\n.*Indent with spaces/],
  ['a number in quotes', 'gate.json', '{"gate": "x", "jobs": "2"}', /must be a number, not "2"\. Leave the quotes out/],
  ['a Markdown fence', 'gate.yaml', '```yaml\ngate: x\n```\n', /Markdown fence/],
  [
    'a long text under many aliases',
    'gate.yaml',
    `a: &a ${'x'.repeat(1e6)}\nb:\n${'- *a\n'.repeat(20)}`,
    /gate\.yaml:12: .*limit of 10 MB/,
  ],
  [
    'aliases of aliases',
    'gate.yaml',
    `k0: &k0 1\n${Array.from({ length: 40 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]\n`).join('')}`,
    /limit of 20,000/,
  ],
  ['an alias in its own anchor', 'gate.yaml', 'rows: &a [*a]', /inside its own anchor/],
  [
    'braces in files',
    'gate.yaml',
    `gate: x\nrows: [{ files: '${'{a,b}'.repeat(10)}', mutation: { hide: x } }]`,
    /:2: row 1: "files".*1,000 patterns/,
  ],
  ['a range in sources', 'gate.yaml', "gate: { run: x, sources: ['{1..40}/{1..40}'] }", /"sources".*1,000 patterns/],
  [
    'nested braces in tree.keep',
    'gate.yaml',
    `gate: x\ntree: { keep: '{a,${'{b,c,d,e}'.repeat(5)}}' }`,
    /"tree\.keep".*1,000 patterns/,
  ],
  ['a very long glob', 'gate.yaml', `gate: x\ntree: { exclude: '${'*a'.repeat(2049)}' }`, /4,096 characters/],
  ['more than 10 MB', 'gate.yaml', `#${'x'.repeat(11 << 20)}`, /over the limit of 10 MB/],
]) {
  test(`a table with ${what} is refused by its cause`, async (t) => {
    assert.match(await errorOf(sandbox(t, { [`mutations/${file}`]: content }, NO_GIT)), expected);
  });
}

test('rules across rows and gates are enforced', async (t) => {
  const box = sandbox(t, {
    ...FILES,
    'mutations/z.yaml': 'gates: { one: x }',
    table: {
      gates: { one: './verify.sh', two: { run: 'x', format: 'exit' }, last: 'x' },
      rows: [
        row('a', 'a.txt'),
        row('a', 'a.txt', { gate: 'one', id: 'same', gap: { three: 'why' } }),
        row('two', 'a.txt', { gate: 'two', id: 'same' }),
        { gate: 'one', expect: 'green', mutation: { append: 'x' } },
      ],
    },
  });
  const error = await errorOf(box);
  for (const text of [
    'needs "gate"',
    'neither a gate nor a column',
    'needs "says"',
    '"same" is taken',
    'needs an "id"',
    'needs "files"',
    'already defined',
  ]) {
    assert.ok(error.includes(text), `${text} in ${error}`);
  }
});

test('no path may lead outside the repository or into .git, through a link or a glob either', async (t) => {
  const box = sandbox(t, { ...watched(['a']), '../outside/secret.txt': 'mine' });
  box.sh(
    'ln -s "$OUTSIDE" door && ln -s ../outside/secret.txt leak.md && ln -s .git inner && ln -s "$OUTSIDE/new" dangling',
  );
  const patch = '--- a/../outside/secret.txt\n+++ b/../outside/secret.txt\n@@ -1 +1 @@\n-mine\n+x\n';
  for (const bad of [
    ...['door/secret.txt', '*.md', '.git/config', 'inner/config', box.at('a.txt')].map((files) => row('a', files)),
    row('a', 'dangling', { mutation: { create: 'x' } }),
    row('a', 'a.txt', { mutation: { rename: '../outside/moved' } }),
    { label: 'a', mutation: { patch } },
  ]) {
    box.write({ table: { gate: './verify.sh', rows: [bad] } });
    assert.match(await errorOf(box), /outside the repository|into \.git|is absolute/);
  }
  assert.deepEqual(fs.readdirSync(box.outside), ['secret.txt']);
});

test('a table as people save it gives the result of a clean one', async (t) => {
  const labels = ['café', '1.10', '404'];
  const yaml = `gate: ./verify.sh  \nrows:\n${['"cafe\u0301 "', '1.10', '404'].map((label) => `  - label: ${label}\n    files: "a.txt "\n    mutation: { append: BROKEN }\n`).join('')}`;
  const gate = gateScript(Object.fromEntries(labels.map((label) => [label, intact('a.txt')])));
  const box = withYaml(t, `\ufeff${yaml.replaceAll('\n', '\r\n')}`, { 'verify.sh': gate });
  const report = await expectVerdicts(box, ['noticed', 'noticed', 'noticed']);
  assert.deepEqual(
    report.results.map(({ label, place }) => [label, place.line]),
    [
      ['café', 3],
      ['1.10', 6],
      ['404', 9],
    ],
  );
});

test('YAML anchors and merge keys, and JSON with comments, are understood', async (t) => {
  const box = withYaml(
    t,
    'gate: ./verify.sh\nrows:\n  - &one { label: a, files: a.txt, mutation: { append: BROKEN } }\n  - { <<: *one, id: copy }\n',
    {
      'mutations/more.json': `\ufeff{ // more\n "$schema": "x", "rows": [${JSON.stringify(row('a', 'a.txt'))},] }`,
    },
  );
  const report = await expectVerdicts(box, ['proven', 'proven', 'proven']);
  assert.deepEqual(
    report.results.map(({ id }) => id),
    ['a', 'copy', 'a-2'],
  );
});

test('code tables merge in name order, with helpers and defineTable, where nothing is installed', async (t) => {
  const box = withYaml(t, 'gate: ./verify.sh\n', {
    'mutations/helpers/word.ts': "export const word: string = 'BROKEN';",
    'mutations/b.mts': `import { defineTable } from 'gate-mutate'; import { word } from './helpers/word.js';
      export default defineTable({ rows: [{ id: 'b', label: 'a', files: 'a.txt', mutation: (text: string, path: string) => text + path + word }] });`,
    'mutations/a.js': `setInterval(() => {}, 1000); export default { rows: [${JSON.stringify(row('a', 'a.txt'))}] };`,
  });
  const report = await box.expect(['proven', 'proven']);
  assert.deepEqual(
    report.results.map(({ id }) => id),
    ['a', 'b'],
  );
  assert.match(report.results[1].diff, /\+a\.txtBROKEN/);
});

test('what a code table prints does not spoil --json', async (t) => {
  const box = withYaml(t, 'gate: ./verify.sh\n', {
    'mutations/a.js': `console.log('hello'); export default { rows: [${JSON.stringify(row('a', 'a.txt'))}] };`,
  });
  await box.expect(['proven']);
});

test('the root is the nearest project upward, or what -C or --table says', async (t) => {
  const box = sandbox(t, {
    ...watched(['a']),
    'deep/er/file': '',
    'other.json': JSON.stringify({ gate: './verify.sh', rows: [row('a', 'a.txt', { id: 'other' })] }),
  });
  assert.match(await command(box, ['list'], 0, { cwd: 'deep/er' }), /^a .*a\.txt/);
  assert.match(await command(box, ['-C', box.dir, 'run'], 0, { cwd: '..' }), /proven +a /);
  assert.match(await command(box, ['list', '--table', 'oth*.json']), /^other /);
  assert.match(await command(box, ['-C', 'deep'], 2), /no table.*gate-mutate init/);
});

test('usage errors exit 2 and say what to do', async (t) => {
  const box = sandbox(t, watched(['alpha']));
  for (const [args, expected] of [
    [['run', 'alpah'], /Did you mean "alpha"/],
    [['-j', '0'], /1 or more/],
    [['--fast', '--strict'], /does not go with/],
    [['--staged', '--in-place'], /does not go with/],
    [['--shard', '4/3'], /I\/N/],
    [['--report', 'x.txt'], /must end in/],
    [['--changed', 'nowhere'], /knows no commit/],
  ]) {
    assert.match(await command(box, args, 2), expected);
  }
  assert.match((await box.report(['--stritc'], 2)).error, /--strict/);
  assert.throws(() => parseArguments(['--timeout', 'soon']), /must be a number/);
  assert.throws(() => parseArguments(['status', '--fast']), /does not go with "status"/);
});

test('the JSON Schema describes the keys and refuses others', () => {
  const schema = JSON.parse(fs.readFileSync(`${PROJECT}/dist/schema.json`, 'utf8'));
  const rowSchema = schema.properties.rows.anyOf[0].items;
  assert.deepEqual(
    [schema.additionalProperties, rowSchema.additionalProperties, rowSchema.required],
    [false, false, ['mutation']],
  );
  assert.match(rowSchema.properties.together.description, /one trial/);
  assert.deepEqual(rowSchema.properties.mutation.anyOf[0].anyOf[1], { not: {} });
});

test("a table's code can neither end the run as a success nor hold off a signal", async (t) => {
  const box = withYaml(t, 'gate: ./verify.sh\n', { 'mutations/a.mjs': 'process.exit(0);' });
  assert.match((await box.cli([], 2)).stderr, /ended early/);
  const never = "() => new Promise(() => setInterval(() => process.kill(process.pid, 'SIGTERM'), 10))";
  box.write({ 'mutations/a.mjs': `export default { rows: [{ label: 'a', files: 'a.txt', mutation: ${never} }] };` });
  await box.cli([], 143);
});

test('a function written with LF matches and keeps CRLF', async (t) => {
  const table =
    "export default { rows: [{ label: 'a', files: 'a.txt', mutation: (text) => text.replace('a\\nb', 'BROKEN\\nc') }] };";
  const box = withYaml(t, 'gate: ./verify.sh\n', { 'a.txt': 'a\r\nb\r\n', 'mutations/a.mjs': table });
  assert.match((await mutantsOf(box))[0].diff, /\+BROKEN\r\n\+c\r\n/);
});
