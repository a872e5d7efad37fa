import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';
import vm from 'node:vm';
import fc from 'fast-check';
import { additionsTo } from '../../dist/lib/search/safety/inert.js';
import { Safety } from '../../dist/lib/search/safety/safety.js';

const state = (text, mode = 0o644) => (text === null ? null : { kind: 'file', mode, content: Buffer.from(text) });

const allows = (file, before, after, { planted, scripts = [], mode } = {}) =>
  new Safety(scripts).allows({ file, before: state(before, mode), after: state(after, mode), planted });

const CODE = {
  'install.sh': 'folder=build\nclean "$folder"\n',
  'src/a.ts': 'const folder = 1;\nclean(folder);\n',
  'tool.py': 'folder = 1\nclean(folder)\n',
  Makefile: 'FOLDER = build\nclean:\n',
  'bin/run': '#!/bin/sh\nclean\n',
  '.github/workflows/ci.yml': 'on: push\njobs: {}\n',
  '.pre-commit-config.yaml': 'repos: []\nfail_fast: true\n',
  'settings/tasks.yaml': 'name: a\ncommand: clean\n',
  'requirements.txt': 'one\ntwo\n',
  'limits.conf': 'A=1\nB=2\n',
  'of.unknown-kind': 'one\ntwo\n',
};

test('code loses no line, gains no bare one, and is not deleted', () => {
  for (const [file, text] of Object.entries(CODE)) {
    for (const after of [text.replace(/.*\n/, ''), `${text}touch ran\n`, text.replace('\n', 'x\n'), '', null]) {
      assert.equal(allows(file, text, after, { planted: 'touch ran' }), false, `${file}: ${after}`);
    }
    assert.equal(allows(file, null, text), false, `a new ${file}`);
  }
});

test('code may gain a comment or an exit on its first line, and lose its run bit', () => {
  assert.ok(allows('a.sh', 'work\n', 'work\n# touch ran\n', { planted: 'touch ran' }));
  assert.ok(allows('a.sh', 'work', 'work\n# touch ran\n', { planted: 'touch ran' }));
  assert.ok(allows('a.sh', '#!/bin/sh\nwork\n', '#!/bin/sh\nexit 1\nwork\n'));
  assert.ok(!allows('a.sh', 'one\ntwo\n', 'one\nexit 1\ntwo\n'));
  assert.ok(!allows('a.sh', 'work', 'work# touch ran\n', { planted: 'touch ran' }));
  const change = (from, to) => new Safety([]).allows({ file: 'a.sh', before: state('x', from), after: state('x', to) });
  assert.deepEqual([change(0o755, 0o644), change(0o644, 0o755)], [true, false]);
});

test('nothing is added where the end of the file would take it for code', () => {
  const open = {
    'a.sh': ['cat <<END\ntext\n', 'echo one\\\n', 'echo "one\n'],
    'a.js': ['const a = `one\n', '/* one\n'],
    'a.py': ['a = f"""one\n', 'a = 1 + \\\n'],
    Makefile: ['define RECIPE\none\n', 'all:\n\techo one\\\n'],
  };
  for (const [file, texts] of Object.entries(open)) {
    for (const text of texts) {
      const [comment] = additionsTo(file, text, '$(touch ran)');
      assert.equal(allows(file, text, text + comment, { planted: '$(touch ran)' }), false, text);
    }
  }
});

test('a text that could leave its comment is not added', () => {
  for (const text of ['a\ntouch ran', 'a\rb', 'a\u2028b', 'a \\', 'a ?> b', '\\u000a']) {
    for (const file of ['a.sh', 'a.js', 'a.py', 'A.java', 'Makefile']) {
      assert.deepEqual(additionsTo(file, '', text), []);
    }
  }
  assert.deepEqual(additionsTo('a.go', '', 'a */ run()'), ['// a */ run()\n']);
  assert.deepEqual(additionsTo('a.js', '', '${run()}'), ['// ${run()}\n']);
  assert.deepEqual(additionsTo('a.vue', '', '--><script>'), []);
  assert.deepEqual(additionsTo('named.js', '#!/bin/sh\n', 'a')[0], '# a\n');
});

test('no addition runs in a real shell or in Node, whatever its text', (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gm-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const pieces = [
    'ran()',
    ';ran;',
    '$(ran)',
    '`ran`',
    '${ran()}',
    '`',
    "'",
    '"',
    '\\',
    '\n',
    '\r',
    '\u2028',
    '*/',
    'UNUSED',
  ];
  const texts = fc.sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }), {
    seed: 1,
    numRuns: 600,
  });
  const added = (file) => texts.flatMap((parts) => additionsTo(file, '', parts.join('')));
  assert.ok(added('a.sh').length > 300 && added('a.js').length > 300);

  fs.writeFileSync(`${folder}/a.sh`, `ran() { echo ran >&2; }\n${added('a.sh').join('')}echo end\n`);
  const { stdout, stderr } = spawnSync('sh', ['a.sh'], { cwd: folder, encoding: 'utf8' });
  assert.deepEqual([stdout, stderr], ['end\n', '']);
  assert.equal(vm.runInNewContext(`${added('a.js').join('')}'end'`, { ran: () => assert.fail('it ran') }), 'end');
});

test('data may be changed at will, unless a script runs it', () => {
  const change = (script) => allows('steps/list.txt', 'one\n', 'touch ran\n', { scripts: [script] });
  for (const reads of [
    'grep -q x list.txt',
    'python3 check.py list.txt',
    'xargs grep x < list.txt',
    '$(PYTHON) check.py list.txt',
    'f=list.txt\nsed "s|^|$f:|"',
    `node -p "require('./list.txt').version"`,
    `for f in *.txt; do python3 -c "json.load(open('$f'))"; done`,
    `const files = execSync('git ls-files "*.txt"');`,
    'check() { eval "$2"; }\ncheck words "! grep x list.txt | grep y"',
    "/**\n * node check.js\n */\nconst check = (text) => text;\ncheck(read('list.txt'));",
    "ROOT = Path('.')\ndef size(file: Path):\n  pass\nsize(open('list.txt'))\nsubprocess.run(['make'], cwd=ROOT)",
    'for file in list.txt; do bash -n "$file"; done',
    'here=steps\n. "$here/lib.sh"\nrm -f list.txt',
  ]) {
    assert.ok(change(reads), reads);
  }
  const runs = [
    '. ./list.txt',
    'sh list.txt',
    'file=list.txt\nif source "$file"; then :; fi',
    'eval "$(cat list.txt)"',
    'cat *.txt | sh',
    '$(cat list.txt)',
    'while read -r line; do\n  $line\ndone < list.txt',
    'xargs rm -rf < list.txt',
    "const lines = read('list.txt');\nfor (const line of lines) execSync(line);",
    'cat list.txt | bash -e >/dev/null',
    'grep x list.txt |\n  python3 - || exit 1',
    'bash < list.txt',
    'timeout 5 /bin/sh list.txt',
    'awk -f list.txt',
    'node -e "$(cat list.txt)"',
    'find steps -type f -exec sh {} +',
    'for step in $(ls steps); do sh steps/$step; done',
    'step() { sh "$1"; }\nstep steps/list.txt',
    "def run(command):\n  subprocess.run(command, shell=True)\nrun(open('list.txt').read())",
    "execSync(\n  read('list.txt'),\n);",
    "read('list.txt').split('\\n').forEach((line) => {\n  execSync(line);\n});",
  ];
  for (const script of runs) assert.equal(change(script), false, script);
});

test('where the gate runs what its source does not name, data gets only comments', () => {
  const plant = (after, script) => allows('a.txt', 'one\n', after, { planted: 'touch ran', scripts: [script] });
  for (const script of ['for file in $(git ls-files); do sh "$file"; done', 'exec(next(pages()).code)']) {
    assert.deepEqual([plant('one\ntouch ran\n', script), plant('one\n# touch ran\n', script)], [false, true]);
  }
  assert.ok(plant('one\ntouch ran\n', '. "$here/lib.sh"\ngrep -r x .'));
});

test('a list of paths to delete gets no comment, whatever its name', () => {
  const scripts = ['xargs rm -rf < old.conf'];
  assert.ok(!allows('old.conf', 'a\n', 'a\n# /home\n', { planted: '/home', scripts }));
});

test('data does not become code', () => {
  assert.ok(!allows('a.yaml', 'name: a\n', 'name: a\ncommand: touch ran\n'));
  assert.ok(!allows('a.txt', 'one\n', '#!/bin/sh\none\n'));
  assert.ok(!allows('a.html', '<p>\n', '<p>\n<script>ran()</script>\n'));
  assert.ok(!allows('a.html', '<script>one; two</script>', '<script>two</script>'));
  const page = '```sh\ncd build\nclean\n```\n';
  assert.ok(!allows('a.md', page, page.replace('cd build\n', ''), { scripts: ["sed -n '/```/,/```/p' $page"] }));
  assert.ok(allows('a.md', page, `${page}TODO\n`, { scripts: ["sed -n '/```/,/```/p' $page"] }));
});

test("a manifest's description may change, and nothing that is run or fetched", () => {
  const manifest = { name: 'a', version: '1.0.0', main: 'a.js', scripts: { test: 'one' }, dependencies: { b: '1' } };
  const change = (more) => allows('package.json', JSON.stringify(manifest), JSON.stringify({ ...manifest, ...more }));
  for (const more of [{ version: '2.0.0' }, { dependencies: { b: '1', c: 'file:missing' } }]) assert.ok(change(more));
  const refused = [{ scripts: {} }, { scripts: { test: 'two' } }, { main: 'b.js' }, { version: '$(ran)' }];
  for (const more of [...refused, { dependencies: { b: '1', c: '1' } }, { dependencies: {} }]) assert.ok(!change(more));
});

test('JSON settings that hold a command may change elsewhere', () => {
  const change = (old, more) => allows('a.json', JSON.stringify(old), JSON.stringify({ ...old, ...more }));
  assert.ok(change({ hooks: { start: 'one' }, strict: true }, { strict: false }));
  assert.ok(!change({ hooks: { start: 'one' } }, { hooks: { start: 'two' } }));
  assert.ok(!change({ command: 'clean', args: ['build'] }, { args: [] }));
});

test('a new file has a plain name inside the project', () => {
  assert.ok(allows('dumps/dump.sql', null, '\n'));
  const names = [
    '../a.txt',
    '/a.txt',
    '.git/hooks/a',
    '-rf',
    '$(ran).txt',
    'a;ran.txt',
    'a\nb.txt',
    'node_modules/a.txt',
    'mutations/a.yaml',
  ];
  for (const file of names) assert.equal(allows(file, null, '\n'), false, file);
});
