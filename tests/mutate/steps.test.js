import vm from 'node:vm';
import { toEdits } from '../../dist/lib/mutate/change.js';
import { command, expectVerdicts, mutantsOf, reportOf } from '../support/direct.js';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { gateScript, row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const patch = (body) => ({ patch: `--- a/NAME\n+++ b/NAME\n${body}` });

const EXACT = {
  'append adds no line end of its own': ['txt', 'a', { append: 'b' }, 'ab'],
  'prepend stays behind a byte order mark': ['txt', '\ufeffa\n', { prepend: 'b\n' }, '\ufeffb\na\n'],
  'append takes CRLF': ['txt', 'a\r\n', { append: 'b\nc\n' }, 'a\r\nb\r\nc\r\n'],
  'write takes CRLF': ['txt', 'a\r\n', { write: 'b\n' }, 'b\r\n'],
  'replace is literal on both sides': ['txt', 'a.*b', { replace: { find: '.*', with: '$&$1' } }, 'a$&$1b'],
  'replace keeps mixed line ends': [
    'txt',
    'a\nb\r\nc\r\nd\n',
    { replace: { find: 'b\nc', with: 'x\ny' } },
    'a\nx\r\ny\r\nd\n',
  ],
  'replace can speak of CR itself': ['txt', 'a\r\nb\r\n', { replace: { find: 'a\r\n', with: 'a\n' } }, 'a\nb\r\n'],
  'a regex sees lines and groups': [
    'txt',
    'k=1\r\nk=2\r\n',
    { replace: { regex: '^(?<key>k)=(\\d)$', with: '$2$<key>$$', all: true } },
    '1k$\r\n2k$\r\n',
  ],
  'a regex keeps bytes that are not UTF-8': [
    'txt',
    latin1('\xe9 \xc3\xa9 \xff'),
    { replace: { regex: '[é]', with: 'ü' } },
    latin1('\xe9 \xc3\xbc \xff'),
  ],
  'a regex takes whole characters': ['txt', '😀a', { replace: { regex: '^.', with: 'x' } }, 'xa'],
  'flags replace the default ones': [
    'txt',
    'A\nb\na\n',
    { replace: { regex: '^a.b', flags: 'is', with: 'x' } },
    'x\na\n',
  ],
  'without the flag m, ^ is the start': ['txt', 'a\na\n', { replace: { regex: '^a', flags: '', with: 'x' } }, 'x\na\n'],
  'the flag g replaces every match': ['txt', 'aa', { replace: { regex: 'a', flags: 'g', with: 'x' } }, 'xx'],
  'set at an anchor reaches its aliases': [
    'yaml',
    'a: &x\n  k: 1\nb: *x\n',
    { set: { '/a/k': 2 } },
    'a: &x\n  k: 2\nb: *x\n',
  ],
  'set keeps the anchor of what it replaces': [
    'yaml',
    'a: &x\n  k: 1\nb: *x\nc: &y 1\nd: *y\n',
    { set: { '/a': 2, '/c': 3 } },
    'a: &x 2\nb: *x\nc: &y 3\nd: *y\n',
  ],
  'set behind an alias changes that place alone': [
    'yaml',
    'a: &x { k: 1, l: 1 }\nb: *x\n',
    { set: { '/b/k': 2 } },
    'a: &x { k: 1, l: 1 }\nb: {"k":2,"l":1}\n',
  ],
  'set replaces an alias': ['yaml', 'a: &x 1\nb: *x\n', { set: { '/b': 2 } }, 'a: &x 1\nb: 2\n'],
  'set starts a list': ['json', '{}', { set: { '/a/-': 1 } }, '{"a": [1]}'],
  'a filter gets bytes': ['bin', latin1('\0\xffa'), { filter: 'LC_ALL=C tr a b' }, latin1('\0\xffb')],
  'a patch finds its place': ['txt', 'new\na\nb\n', patch('@@ -1,2 +1,2 @@\n a\n-b\n+c\n'), 'new\na\nc\n'],
  'a patch keeps CRLF': ['txt', 'a\r\nb\r\n', patch('@@ -1,2 +1,2 @@\n a\n-b\n+c\n'), 'a\r\nc\r\n'],
  'steps build on each other': ['txt', 'a', [{ append: 'b' }, { replace: { find: 'ab', with: 'c' } }], 'c'],
  'set keeps comments': [
    'json',
    '{ // c\n  "a": [1, 2.0] }',
    { set: { '/a/0': { b: null } } },
    '{ // c\n  "a": [{"b":null}, 2.0] }',
  ],
  'set adds a key and its parents': [
    'json',
    '{\n\t"a": 1\n}\n',
    { set: { '/b~1c/d': 2 } },
    '{\n\t"a": 1,\n\t"b/c": {"d":2}\n}\n',
  ],
  'set appends to a list': ['json', '[1]', { set: { '/-': 2 } }, '[1, 2]'],
  'unset takes the last key and its comma': [
    'json',
    '{\n  "a": 1, // x, y\n  "b": 2\n}',
    { unset: '/b' },
    '{\n  "a": 1 // x, y\n}',
  ],
  'unset takes a first key': ['json', '{"a": 1, "b": 2}', { unset: '/a' }, '{"b": 2}'],
  'set keeps the style of YAML': [
    'yaml',
    "a:   1 # c\nb: [ 'x' ]\n",
    { set: { '/a': 'no' } },
    'a:   "no" # c\nb: [ \'x\' ]\n',
  ],
  'set replaces a YAML block': ['yaml', 'a:\n  - 1\n  - 2\nb: 1\n', { set: { '/a': [] } }, 'a: []\nb: 1\n'],
  'set fills an empty YAML value': ['yaml', 'a:\nb: 1\n', { set: { '/a': 2 } }, 'a: 2\nb: 1\n'],
  'set adds to YAML collections': [
    'yml',
    'a:\r\n  - x: 1\r\nb: 1\r\n',
    { set: { '/a/0/z': 2, '/a/-': 3 } },
    'a:\r\n  - x: 1\r\n    z: 2\r\n  - 3\r\nb: 1\r\n',
  ],
  'unset takes a YAML item': ['yaml', 'a:\n- x\n- y: 1\n  z: 2\n', { unset: ['/a/1/y', '/a/0'] }, 'a:\n- z: 2\n'],
  'unset leaves an empty YAML map': ['yaml', 'a:\n  b: 1\n', { unset: '/a/b' }, 'a:\n  {}\n'],
};

test('each step gives exactly the expected bytes', async (t) => {
  const cases = Object.entries(EXACT).map(([name, [kind, before, step, after]], index) => ({
    name,
    file: `${index}.${kind}`,
    before,
    step,
    after,
  }));
  const box = sandbox(
    t,
    {
      ...Object.fromEntries(cases.map(({ file, before }) => [file, before])),
      table: {
        gate: 'true',
        rows: cases.map(({ file, step }) =>
          row('any', file, { mutation: JSON.parse(JSON.stringify(step).replaceAll('NAME', file)) }),
        ),
      },
    },
    { git: false },
  );
  const mutants = await mutantsOf(box);
  for (const [index, { name, after }] of cases.entries()) {
    const { changes, unapplied } = mutants[index];
    await t.test(name, () => {
      assert.equal(unapplied, undefined);
      assert.equal(
        toEdits(box.dir, changes)[0].after.content.toString('latin1'),
        Buffer.from(after).toString('latin1'),
      );
    });
  }
});

test('steps on whole files, links and modes land as they say', async (t) => {
  const checks = {
    planted: '! test -x new/deep/tool',
    deleted: 'test -L link || ! test -f real',
    renamed: '! grep -qs more there/moved',
    through: '! { test -L link && grep -q more real; }',
    second: '! { grep -q more real && grep -q more other; }',
    patched: '! { test -x from-patch && ! test -e other && test -f renamed; }',
  };
  const gitPatch = `diff --git a/from-patch b/from-patch\nnew file mode 100755\n--- /dev/null\n+++ b/from-patch\n@@ -0,0 +1 @@\n+x\ndiff --git a/other b/renamed\nsimilarity index 100%\nrename from other\nrename to renamed\n`;
  const rows = [
    { label: 'planted', files: 'new/deep/tool', mutation: [{ create: '' }, { chmod: '755' }] },
    { label: 'deleted', files: 'link', mutation: { delete: true } },
    { label: 'renamed', files: 'other', mutation: [{ rename: 'there/moved' }, { append: 'more' }] },
    { label: 'through', files: 'link', mutation: { append: 'more' } },
    { label: 'second', files: 'real', mutation: [{ append: 'more' }, { file: 'other', append: 'more' }] },
    { label: 'patched', mutation: { patch: 'patches/x.diff' } },
  ];
  const box = sandbox(t, {
    real: 'r\n',
    other: 'o\n',
    'mutations/patches/x.diff': gitPatch,
    'verify.sh': gateScript(checks),
    table: { gate: './verify.sh', rows },
  });
  box.sh('ln -s real link');
  await expectVerdicts(
    box,
    // The edit of the fifth row trips the check "through" too.
    rows.map(({ label }) => (label === 'second' ? 'noticed' : 'proven')),
  );
});

test('a mutation that cannot be made is unapplied, and says why', async (t) => {
  const cases = [
    [{ replace: { find: 'the quick brown cat', with: '' } }, /not in a\.txt.*line 2: "the quick brown fox"/],
    [{ replace: { find: 'o', with: '' } }, /occurs 3 times.*all: true/],
    [{ replace: { regex: '^z', with: '' } }, /regex .* is not in/],
    [{ replace: { regex: '\\-', flags: 'u', with: '' } }, /not valid with the flags "u"/],
    [{ file: 'c.yaml', unset: '/a' }, /cannot be edited alone/],
    [{ append: '' }, /append step changes nothing/],
    [{ chmod: '644' }, /chmod step changes nothing/],
    [[{ append: 'X' }, { replace: { find: 'X', with: '' } }], /together change nothing/],
    [{ create: 'x' }, /already exists/],
    [{ rename: 'verify.sh' }, /already exists/],
    [{ filter: 'echo no luck >&2; exit 3' }, /exited 3.*no luck/],
    [{ set: { '/a': 1 } }, /is not JSON/],
    [{ file: 'b.json', unset: '/nmae' }, /Did you mean "name"/],
    [{ file: 'b.json', set: { '/name/x': 1 } }, /leads nowhere/],
    [{ file: 'a.txt/x', create: '' }, /not a folder/],
    [{ patch: '--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-gone\n+x\n' }, /no longer fits/],
    [{ hide: ['no-such-program'] }, /not on the gate's PATH/],
    [{ env: { NEVER_SET: null } }, /changes nothing/],
  ];
  const rows = [...cases.map(([mutation]) => row('a', 'a.txt', { mutation })), row('a', ['a.txt', 'gone/*'])];
  const box = sandbox(t, {
    ...watched(['a'], { rows }),
    'a.txt': 'one\nthe quick brown fox\n',
    'b.json': '{"name": 1}',
    'c.yaml': 'a: &x 1\nb: *x\n',
  });
  const { results } = await expectVerdicts(
    box,
    rows.map(() => 'unapplied'),
  );
  for (const [index, [, expected]] of cases.entries()) {
    assert.match(`${results[index].reason} ${results[index].hint}`, expected);
  }
  assert.match(results.at(-1).reason, /no file matches "gone\/\*"/);
});

test('globs match dotfiles, honour "!", skip installed packages, and yield to an exact path', async (t) => {
  const names = ['.hidden.md', 'b.md', 'skip.md', 'node_modules/x/y.md', 'app/[id].js', 'app/i.js'];
  const rows = [row('a', ['**/*.md', '!skip.md']), row('a', 'app/[id].js'), row('a', 'node_modules/*/*.md')];
  const box = sandbox(t, { ...watched(['a'], { rows }), ...Object.fromEntries(names.map((name) => [name, ''])) });
  assert.deepEqual(
    (await mutantsOf(box)).map(({ row: { id }, files }) => `${id} ${files}`),
    ['a .hidden.md', 'a b.md', 'a-2 app/[id].js', 'a-3 node_modules/x/y.md'],
  );
});

test('a glob drops no name, however odd, and a link loop does not stop it', async (t) => {
  const names = ['d/\nfirst.md', 'd/in\r\nside/x.md', 'd/not\nthis.md', 'd/plain.md', 'd/\u{10000}\u2028.md'];
  const rows = [row('a', ['d/**/*.md', '!**/not*'])];
  const box = sandbox(
    t,
    { ...watched(['a'], { rows }), ...Object.fromEntries(names.map((name) => [name, ''])) },
    { git: false },
  );
  box.sh('ln -s loop.md d/loop.md');
  const files = async () => (await mutantsOf(box)).flatMap((mutant) => mutant.unapplied ?? mutant.files);
  assert.deepEqual(await files(), names.toSpliced(2, 1));
  // macOS refuses such a name.
  if (process.platform === 'darwin') return;
  fs.writeFileSync(Buffer.concat([Buffer.from(box.at('d/')), latin1('/caf\xe9.md')]), '');
  await assert.rejects(files(), /row a: "d\/caf\\udce9\.md" has a name that is not UTF-8/);
  box.write(watched(['a'], { rows: [row('a', ['d/*.md', '!d/caf?.md', '!d/*\n*'])] }));
  assert.deepEqual(await files(), names.slice(3));
});

test('a file over 100 MB and a run of over 100,000 results are refused before any trial', async (t) => {
  const box = sandbox(t, { ...watched(['a'], { rows: [row('a', 'big')] }), big: '' });
  fs.truncateSync(box.at('big'), 101 << 20);
  assert.match(await command(box, ['check'], 2), /big is 101 MB, over the limit of 100 MB/);
  fs.rmSync(box.at('big'));
  const labels = Array.from({ length: 1001 }, (_, index) => `l${index}`);
  box.write({
    ...Object.fromEntries(labels.slice(0, 100).map((name) => [`many/${name}`, ''])),
    table: { gate: './verify.sh', rows: [row(labels, 'many/*')] },
  });
  assert.match((await reportOf(box, 2)).error, /limit of 100,000 results/);
  assert.equal(box.trials, 0);
});

test('a regex that would take for ever is unapplied', async (t) => {
  const rows = [row('a', 'a.txt', { mutation: { replace: { regex: '^(\\w+\\s?)+;$', with: '' } } })];
  const box = sandbox(t, { ...watched(['a'], { rows }), 'a.txt': 'some words '.repeat(20) });
  const { runInContext } = vm;
  t.mock.method(vm, 'runInContext', (code, context, { timeout }) =>
    runInContext(code, context, { timeout: timeout / 200 }),
  );
  assert.match(await command(box, ['check'], 1), /took more than 10 s/);
});
