import { FileFinder } from '../../dist/lib/mutate/files.js';
import { followEntry } from '../../dist/lib/setup/repair/mend.js';
import assert from 'node:assert/strict';
import test from 'node:test';
import { Renames } from '../../dist/lib/mutate/renames.js';
import { anchorsLike } from '../../dist/lib/setup/repair/anchors.js';
import { withRewrites } from '../../dist/lib/setup/repair/rewrite.js';
import { command, expectVerdicts } from '../support/direct.js';
import { gateScript, intact, row } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

const TABLE = 'mutations/gate.yaml';
const body = (name) => Array.from({ length: 8 }, (_, line) => `${name} has line ${line}\n`).join('');
const filesNamed = (...names) => Object.fromEntries(names.map((name) => [name, body(name)]));

test('a rename is followed whether it is committed, staged or neither, and through several commits', async (t) => {
  const box = sandbox(
    t,
    filesNamed('one', 'two', 'three', 'gone', 'old/a.js', 'old/in/b.js', 'lib/c.js', 'x/p', 'x/q'),
  );
  box.sh('git mv one 1; git commit -qm a; git mv 1 first; git mv old new; git rm -q gone; git commit -qm b');
  box.sh('git mv two second; mv three "the third"; git mv lib/c.js lib/c.ts; mv x/p p; mkdir y; mv x/q y/r');
  const state = [box.state(), box.sh('git count-objects')];
  const renames = new Renames({ projectRoot: box.dir, repoRoot: box.dir });
  for (const [entry, expected] of [
    ['one', ['first']],
    ['./two', ['second']],
    ['three', ['the third']],
    ['old/**/*.js', ['new/**/*.js']],
    ['old', ['new']],
    ['lib/*.js', ['lib/*.ts']],
    ['x/*', ['p', 'y/r']],
    ['gone', undefined],
    ['never', undefined],
  ]) {
    assert.deepEqual((await box.inProcess(() => renames.follow(entry)))?.entries, expected, entry);
  }
  assert.deepEqual([box.state(), box.sh('git count-objects')], state);
});

test('a "!" entry that is followed leaves out no more files than it did', async (t) => {
  const box = sandbox(t, filesNamed('legacy/a.js', 'src/b.js', 'gen/c.js'));
  box.sh('git mv legacy/a.js src; git mv gen built');
  const finder = new FileFinder({ projectRoot: box.dir, repoRoot: box.dir }, []);
  const followed = (entry) => box.inProcess(() => followEntry(entry, finder));
  assert.deepEqual([await followed('!legacy/*.js'), await followed('!gen/**')], [['!src/a.js'], ['!built/**']]);
});

for (const [what, text, old, expected] of [
  ['a changed value', 'a = 1\nretry limit = 5\n', ['retry limit = 3', 'BAD'], [['retry limit = 5', 'BAD']]],
  ['new layout', 'f(\n  a,\n  b\n)', ['f(a, b)', 'f(a, c)'], [['f(\n  a,\n  b\n)', 'f(a, c)']]],
  [
    'a change beside the edit',
    'max: 9, on: true',
    ['max: 3, on: true', 'max: 3, on: no'],
    [['max: 9, on: true', 'max: 9, on: no']],
  ],
  ['a renamed word', 'let maxRetry;', ['maxRetries', 'x'], [['maxRetry', 'x']]],
  ['a line end of its own', 'use lax mode\nb\n', ['use strict mode\n', ''], [['use lax mode\n', '']]],
  [
    'a second copy',
    'a on\nb on\n',
    ['on', 'off'],
    [
      ['a on', 'a off'],
      ['b on', 'b off'],
    ],
  ],
  [
    'lines that repeat',
    'x\non\ny\non\n',
    ['on', 'off'],
    [
      ['x\non', 'x\noff'],
      ['y\non', 'y\noff'],
    ],
  ],
  ['a count grew to what the row made it', 'COUNT=10\n', ['COUNT=9', 'COUNT=10'], [['COUNT=10', 'COUNT=11']]],
  ['a count grew', 'COUNT=10\n', ['COUNT=9', 'COUNT=8'], [['COUNT=10', 'COUNT=8']]],
  ['nothing alike', 'colour = blue\n', ['retry limit = 3', 'BAD'], []],
]) {
  test(`an anchor is looked for after ${what}`, () => {
    const found = anchorsLike(text, { find: old[0], with: old[1] });
    assert.deepEqual(
      found.map((step) => [step.find, step.with]),
      expected,
    );
  });
}

test('a rewrite changes its own row alone, behind an alias or a merge too', async () => {
  const text =
    "gate: { sources: a }\nrows:\n  - &one { files: &all [a, 'b'] } # why\n  - { files: *all }\n  - { <<: *one }\n";
  const rewritten = (at) => withRewrites(text, TABLE, [{ at, to: 'c' }]);
  assert.equal(await rewritten(['rows', 0, 'files', 1]), text.replace("'b'", "'c'"));
  assert.equal(await rewritten(['rows', 1, 'files', 0]), text.replace('*all', '[c,"b"]'));
  assert.equal(await rewritten(['rows', 2, 'files', 0]), text.replace('*one', '*one, files: [c,"b"]'));
  assert.equal(await rewritten(['gates', 'gate', 'sources', 0]), text.replace('sources: a', 'sources: c'));
});

test('repair follows lists, "!" entries, gaps, steps, says and sources, and changes no other byte', async (t) => {
  const table = `# Ours.
gate:
  run: ./verify.sh
  sources: [verify.sh, old-lib]
rows:
  - label: words # all but one
    files:   ['*.txt', '!old-blind.txt']
    mutation: { append: BROKEN }

  - { label: words, files: old-blind.txt, mutation: { append: BROKEN }, gap: not read }
  - label: words
    says: old.conf
    mutation:
      - file: old.conf
        replace: { find: 'limit = 3', with: BROKEN }
`;
  const box = sandbox(t, {
    ...filesNamed('a.txt', 'old-blind.txt', 'old-lib'),
    'old.conf': `${body('conf')}limit = 3\n`,
    'verify.sh': gateScript({ words: '! grep -l BROKEN a.txt *.conf' }),
    [TABLE]: table,
  });
  assert.match(await command(box, ['repair']), /Nothing needs repair/);
  box.sh('git mv old-blind.txt new-blind.txt; git mv old-lib new-lib; rm old.conf');
  box.write({ 'new.conf': `${body('conf')}limit = 5\n` });
  assert.match(await command(box, ['check'], 1), /"old-blind\.txt" is now "new-blind\.txt".*gate-mutate repair/);
  assert.match(await command(box, ['repair']), /repaired {2}row words-3[^]*find: "limit = 3" → "limit = 5"/);
  assert.equal(box.read(TABLE), table.replaceAll('old', 'new').replace('= 3', '= 5'));
  await expectVerdicts(box, ['proven', 'survived', 'proven'], { exitCode: 0 });
});

test('repair rewrites only the rows that then pass, and tries the next anchor where the first fails', async (t) => {
  const twice = row('conf', 'a.conf', { mutation: { replace: { find: 'on', with: 'BROKEN' } } });
  const box = sandbox(t, {
    ...filesNamed('a.txt', 'b.txt', 'c.txt'),
    'a.conf': 'lax on\nstrict on\n',
    'verify.sh': gateScript({ words: intact('*.txt'), conf: "! grep -q 'strict BROKEN' a.conf" }),
    table: { gate: './verify.sh', rows: [row('words', 'b.txt'), row('words', 'c.txt'), twice] },
  });
  const before = box.read('mutations/gate.json');
  box.sh('git mv b.txt b.unwatched; git rm -q c.txt');
  const printed = await command(box, ['repair'], 1);
  assert.match(
    printed,
    /left alone {2}row words .*[^]*survived on b\.unwatched[^]*no file matches "c\.txt"[^]*2 rows must/,
  );
  assert.equal(
    box.read('mutations/gate.json'),
    before.replace('"on"', '"strict on"').replace('"BROKEN"', '"strict BROKEN"'),
  );
});

test('repair says what to change in a table that is code', async (t) => {
  const code = `export default ${JSON.stringify({ gate: './verify.sh', rows: [row('words', 'a.txt')] })};`;
  const box = sandbox(t, {
    ...filesNamed('a.txt'),
    'verify.sh': gateScript({ words: intact('*.txt') }),
    'mutations/gate.mjs': code,
  });
  box.sh('git mv a.txt b.txt');
  assert.match(await command(box, ['repair', 'words'], 1), /"a\.txt" → "b\.txt"[^]*gate\.mjs is code/);
  assert.equal(box.read('mutations/gate.mjs'), code);
});
