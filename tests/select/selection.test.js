import { command, expectVerdicts, mutantsOf, reportOf, selectedIn, selectionOf } from '../support/direct.js';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { gateScript, intact, numbered, row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

const SOURCED = { gate: { sources: ['verify.sh', 'checks'] } };
const CHECKS = { 'checks/one.sh': '' };
const [STAGED, SINCE_MAIN] = [{ staged: true }, { changed: 'main' }];
const NAMES = ['a', 'b', 'c'];
const withRows = (rows) => ({ table: { ...watched(NAMES, SOURCED).table, rows } });
const ROWS = watched(NAMES).table.rows;

for (const [change, files, expected] of [
  ['nothing', {}, ''],
  ['an unwatched file', { other: '' }, ''],
  ['a watched file', { 'b.txt': 'new' }, 'b'],
  ["a row's definition", withRows(ROWS.with(2, row('c', 'c.txt', { why: 'new' }))), 'c'],
  ['only the order of rows', withRows(ROWS.toReversed()), ''],
  ['a source in a listed folder', { 'checks/deep/new.sh': '' }, 'abc'],
  ['a lock file', { 'sub/pnpm-lock.yaml': '' }, 'abc'],
  ['a helper of the table', { 'mutations/patches/x.diff': '' }, 'abc'],
  ["the gate's definition", watched(NAMES, { gate: { ...SOURCED.gate, timeout: 9 } }), 'abc'],
  ['a removed row', withRows(ROWS.slice(1)), 'bc'],
]) {
  test(`--changed and --staged after ${change}`, async (t) => {
    const box = sandbox(t, { ...watched(NAMES, SOURCED), ...CHECKS });
    box.write(files);
    assert.deepEqual([await selectedIn(box, { changed: 'HEAD' }), await selectedIn(box, STAGED)], [expected, '']);
    box.sh('git add -A');
    assert.equal(await selectedIn(box, STAGED), expected);
  });
}

test('a deleted file, a glob and the target of a link all select their row', async (t) => {
  const box = sandbox(t, {
    ...watched(NAMES, { ...SOURCED, rows: [row('a', 'a.txt'), row('b', 'docs/*.md'), row('c', 'link')] }),
    ...CHECKS,
    'docs/x.md': '',
  });
  box.sh('ln -s c.txt link');
  box.commit();
  box.sh('git checkout -qb work; git mv docs/x.md gone; rm a.txt; echo x >>c.txt');
  box.commit();
  assert.equal(await selectedIn(box, SINCE_MAIN), 'abc');
});

test('--changed looks from the merge base, and refuses without one', async (t) => {
  const box = sandbox(t, { ...watched(NAMES, SOURCED), ...CHECKS });
  box.sh(
    'git branch work; echo x >>a.txt; git commit -qam main; git checkout -q work; echo x >>b.txt; git commit -qam work',
  );
  assert.deepEqual((await expectVerdicts(box, ['proven'], SINCE_MAIN)).unselected, ['a', 'c']);
  box.sh('echo b >b.txt');
  assert.equal(await selectedIn(box, SINCE_MAIN), '');
  box.sh('git checkout -q --orphan alone; git commit -qm alone');
  assert.match((await reportOf(box, 2, SINCE_MAIN)).error, /no merge base/);
});

test('the output says what was left out and why, and nothing selected runs nothing', async (t) => {
  const box = sandbox(t, { ...watched(NAMES, SOURCED), ...CHECKS });
  assert.match((await box.cli(['--staged'], 0)).stdout, /Left out 3 rows: unaffected.*\nNothing is selected/);
  assert.equal(box.trials, 0);
  const unsourced = sandbox(t, watched(['a']));
  unsourced.write({ other: '' });
  assert.match((await selectionOf(unsourced, { changed: 'HEAD' })).notes.join(), /no "sources"/);
});

test('--staged judges the index: its files, its table, and no untracked file', async (t) => {
  const box = sandbox(t, {
    ...watched(['a'], { ...SOURCED, first: 'test -e new -o ! -e installed -o ! -e deleted && exit 9' }),
    '.gitignore': 'installed',
    deleted: '',
  });
  const sound = box.read('verify.sh');
  box.write({ 'verify.sh': sound.replace(intact('a.txt'), 'true') });
  box.sh('git add verify.sh; rm deleted');
  box.write({
    'verify.sh': sound,
    'new/file': '',
    installed: '',
    'mutations/gate.json': '{ broken',
    'mutations/untracked.yaml': '[',
  });
  const index = fs.readFileSync(box.at('.git/index'));
  await expectVerdicts(box, ['survived'], STAGED);
  assert.deepEqual(fs.readFileSync(box.at('.git/index')), index);
});

test('--staged works on the first commit, and a staged code table finds its imports', async (t) => {
  const table = `import { word } from '../lib.mjs'; export default { gate: './verify.sh', rows: [{ label: 'a', files: 'a.txt', mutation: () => word }] };`;
  const box = sandbox(
    t,
    { ...watched(['a']), table: undefined, 'lib.mjs': "export const word = 'BROKEN';", 'mutations/gate.mjs': table },
    { commit: false },
  );
  assert.match((await reportOf(box, 2, STAGED)).error, /git add mutations/);
  box.sh('git add -A; echo "(" >>mutations/gate.mjs');
  await expectVerdicts(box, ['proven'], STAGED);
});

test('a fast row that is selected through some of its files tries only those', async (t) => {
  const rows = [
    row('a', ['src/*.js', '!src/skip.js'], { fast: true }),
    row('b', 'src/*.js'),
    row('c', 'lib/*', { fast: true }),
  ];
  const names = ['src/one.js', 'src/two.js', 'src/skip.js', 'lib/only'];
  const box = sandbox(t, {
    ...watched(NAMES, { ...SOURCED, rows }),
    ...CHECKS,
    ...Object.fromEntries(names.map((name) => [name, name])),
  });
  for (const [change, expected] of [
    ['echo >>src/one.js; touch src/new.js', { a: ['src/new.js', 'src/one.js'], b: 'all' }],
    ['git mv src/one.js src/1.js', { a: ['src/1.js'], b: 'all' }],
    ['rm src/one.js', { b: 'all' }],
    ['echo >>src/skip.js', { b: 'all' }],
    ['git mv lib/only moved', { c: 'all' }],
    ['echo >>src/one.js; echo >>verify.sh', { a: 'all', b: 'all', c: 'all' }],
  ]) {
    box.sh(`${change}; git add -A`);
    for (const options of [STAGED, { changed: 'HEAD' }]) {
      const { rows: selected, onlyFiles } = await selectionOf(box, options);
      const tried = selected.map((one) => [one.id, onlyFiles.has(one) ? [...onlyFiles.get(one)] : 'all']);
      assert.deepEqual(Object.fromEntries(tried), expected, change);
    }
    box.sh('git reset -q --hard');
  }
  box.sh('echo >>src/one.js; git add -A; rm src/one.js');
  assert.deepEqual([...(await selectionOf(box, STAGED)).onlyFiles.values()], [new Set(['src/one.js'])]);
});

test('a file stands for the rows that watch it', async (t) => {
  const rows = [row('a', 'a.txt'), row('b', '**/*.txt'), row('c', 'c.txt')];
  const box = sandbox(t, { ...watched(NAMES, { rows }), 'sub/d.txt': '', other: '' });
  assert.equal(await selectedIn(box, { names: ['a.txt'] }), 'ab');
  assert.equal(await selectedIn(box, { names: ['other', 'c'] }), 'c');
  assert.match(await command(box, ['list', 'd.txt'], 0, { cwd: 'sub' }), /^b .*\n.*2 rows left out/);
  await assert.rejects(
    selectedIn(box, { names: ['absent.txt'] }),
    /No row has the id or label "absent\.txt", and it is no file/,
  );
});

test("under --staged, a row whose file the commit renames is unapplied, with the file's new name", async (t) => {
  const box = sandbox(t, { ...watched(NAMES, SOURCED), ...CHECKS });
  box.sh('git mv a.txt first.txt');
  const [{ unapplied }, ...others] = await mutantsOf(box, STAGED);
  assert.deepEqual(
    [unapplied.hint, others],
    ['"a.txt" is now "first.txt"; to follow it, run: npx gate-mutate repair', []],
  );
});

async function shards(box, count, exitCodes = []) {
  const files = Array.from({ length: count }, (_, index) => `shard-${index + 1}.json`);
  for (const [index, file] of files.entries()) {
    await command(box, ['--shard', `${index + 1}/${count}`, '--report', file, '-j', '1'], exitCodes[index] ?? 0);
  }
  return files;
}

test('shards are balanced by trials, and merge to what one run gives', async (t) => {
  const rows = [row('n0', 'n0.txt'), row('n1', 'many/*'), row('n2', 'n2.txt'), row('n3', 'n3.txt')];
  const box = sandbox(t, {
    ...watched(numbered(4), { rows, checks: { n1: intact('many/*'), n3: 'true' } }),
    'many/1': '',
    'many/2': '',
    'many/3': '',
  });
  const files = await shards(box, 2, [0, 1]);
  assert.deepEqual(
    files.map((file) => JSON.parse(box.read(file)).results.length),
    [3, 3],
  );
  const essence = ({ results, totals, unselected }) => [
    results.map(({ id, files: own, verdict }) => [id, own, verdict]),
    totals,
    unselected,
  ];
  assert.deepEqual(essence(await box.report(['report', ...files.toReversed()], 1)), essence(await reportOf(box, 1)));
});

test('a shard with no rows passes, says so, and still merges', async (t) => {
  const box = sandbox(t, watched(['a']));
  const files = await shards(box, 2);
  assert.match(JSON.parse(box.read(files[1])).notes.join(), /Nothing is selected/);
  assert.match(await command(box, ['report', ...files]), /proven +a /);
});

test('a merge refuses what does not belong together, and names the difference', async (t) => {
  const box = sandbox(t, watched(['a', 'b'], { gate: { versions: { tool: 'echo "v$V"' } } }));
  const [one, two] = await shards(box, 2);
  const refusal = (...files) => command(box, ['report', ...files], 3);
  const second = async (args, V = '') => {
    box.env.V = V;
    await command(box, ['--shard', '2/2', '--report', two, ...args]);
    return refusal(one, two);
  };
  assert.match(await refusal(one), /shard 2\/2 is missing/);
  assert.match(await refusal(one, two, two), /shard 2\/2 is repeated/);
  assert.match(await second([], '2'), /version of tool.* has v, .* has v2/);
  assert.match(await second(['--strict']), /differ in the flags/);
  box.write({ 'verify.sh': gateScript({ a: intact('a.txt'), b: intact('./b.txt') }) });
  assert.match(await second([]), /differ in the tree/);
  box.write(watched(['a', 'b']));
  assert.match(await second([]), /differ in the table/);
  assert.match(await command(box, ['report', 'mutations/gate.json'], 2), /is not a report/);
});

test('a red baseline in one shard is not lost in the merge', async (t) => {
  const box = sandbox(t, watched(['a', 'b'], { first: 'mkdir "$OUTSIDE/once" 2>/dev/null && exit 1' }));
  assert.match(await command(box, ['report', ...(await shards(box, 2, [3, 0]))], 3), /shard-1\.json: The baseline/);
});
