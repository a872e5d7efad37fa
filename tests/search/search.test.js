// The search against gates that are functions, so no process runs.
import assert from 'node:assert/strict';
import test from 'node:test';
import { loadFormat } from '../../dist/lib/output/formats/index.js';
import { readObservation } from '../../dist/lib/output/observation.js';
import { Output } from '../../dist/lib/output/output.js';
import { search } from '../../dist/lib/search/search.js';
import { allTools } from '../../dist/lib/tools/index.js';
import { Baseline } from '../../dist/lib/verdict/baseline.js';

const formats = { text: await loadFormat('text', allTools()), exit: await loadFormat('exit', allTools()) };

function mutated(files, mutations) {
  const now = { ...files };
  const changes = mutations.flatMap((one) => one.changes).sort((a, b) => b.after?.splice.start - a.after?.splice.start);
  for (const { path, after } of changes) {
    const old = Buffer.from(now[path] ?? '');
    if (after) {
      now[path] = `${old.subarray(0, after.splice.start)}${after.splice.insert}${old.subarray(after.splice.end)}`;
    } else delete now[path];
  }
  return now;
}

/** Searches a gate whose script is `source`. It has `read`, `files`, `print` and `status`. */
function searched(source, files, task = {}) {
  const gate = {
    name: 'gate',
    run: 'node guard.js',
    format: 'text',
    red: 'exit',
    patterns: {},
    checks: 'reported',
    exempt: [],
    trials: 1,
  };
  const readerFor = ({ fail, format = 'text' }, labels) => ({
    gate: { ...gate, format, patterns: fail ? { failed: new RegExp(fail) } : {} },
    format: formats[format],
    labels: new Set(labels),
  });
  const script = new Function('files', 'read', 'print', `let status = 0;\n${source}\nreturn status;`);
  function run(now) {
    const [lines, opened] = [[], new Map()];
    const read = (file) => (opened.set(file, true), now[file] ?? '');
    const exitCode = script(Object.keys(now), read, (line) => lines.push(`${line}\n`));
    const ran = { ending: { how: 'exited', exitCode, durationMs: 1 }, output: new Output(() => lines) };
    return {
      ...readObservation(readerFor({}, []), { ...ran, broken: { paths: [], texts: () => [] } }),
      opened,
      discard() {},
    };
  }
  const read = (file) => (file in files ? { kind: 'file', mode: 0o644, content: Buffer.from(files[file]) } : null);
  const strategy = search({
    ...{ baseline: new Baseline(readerFor({}, []), run(files)), readerFor, rows: [], declared: [] },
    ...{ scripts: [{ file: 'guard.js', text: source }], isOutOfTime: () => false, onRow() {}, onStep() {} },
    tree: { files: Object.keys(files).sort(), read, isWanted: () => true, root: '' },
    ...task,
  });
  let step = strategy.next();
  while (!step.done) step = strategy.next(step.value.map(({ mutations }) => run(mutated(files, mutations))));
  const rows = step.value.rows.map(({ row }) => row);
  return {
    ...step.value,
    rows,
    lines: rows.map(({ label, says, files: file, why }) => [label, says, file, why].filter(Boolean).join(' | ')),
  };
}

const FILES = {
  'README.md': '# House\n\nThere are 2 guides.\n',
  'app.json': '{\n  "owner": "team",\n  "licence": "MIT"\n}\n',
  'guides/a.md': '# A\n',
  'guides/b.md': '# B\n',
  'notes/a.txt': 'a\n',
};

const RULES = `
const searched = files.filter((file) => ['guides', 'notes'].includes(file.split('/')[0]));
for (const file of searched) {
  if (/TODO|FIXME/.test(read(file))) problem('no-markers', \`\${file} has a marker\`);
}
for (const key of ['owner', 'licence']) {
  if (!read('app.json').includes(key)) problem('manifest', \`the manifest lacks \${key}\`);
}
if (files.includes('dump.sql')) problem('no-dump', 'a dump is committed');
`;

const guard = (body, rules = RULES) => `function problem(rule, why) {\n  ${body}\n}\n${rules}`;
const NAMED = 'print(`  rule ${rule} — ${why}`);\n  status = 1;';

test('each alternative, item and folder of a check gets a row, and the gate gets its patterns', () => {
  const { lines, keys, misses, runs } = searched(guard(NAMED), FILES);
  assert.deepEqual(lines, [
    'no-markers | guides/a.md | Adds `TODO`.',
    'no-markers | guides/a.md | Adds `FIXME`.',
    'no-markers | notes/a.txt | Adds `TODO`.',
    'manifest | app.json | Leaves out `owner`.',
    'manifest | app.json | Leaves out `licence`.',
    'no-dump | dump.sql | Adds an empty dump.sql.',
  ]);
  assert.equal(new RegExp(keys.fail).exec('  rule no-tabs — a tab')[1], 'no-tabs');
  const listed = Array.from(guard(NAMED).matchAll(new RegExp(keys.checks.pattern, 'g')), ([, name]) => name);
  assert.deepEqual([listed, misses], [['no-markers', 'manifest', 'no-dump'], []]);
  assert.ok(runs <= 8 * lines.length, `${runs} runs`);
});

test('a gate that stops at its first failure gets the same rows', () => {
  const stopping = guard('if (!status) print(`  rule ${rule} — ${why}`);\n  status = 1;');
  assert.deepEqual(searched(stopping, FILES).rows, searched(guard(NAMED), FILES).rows);
});

test('checks with no names are labelled by their words, and by their exit code if nothing marks those', () => {
  const rules = RULES.replace(/problem\('[\w-]+', /g, 'problem(');
  const words = ['has a marker', 'the manifest lacks', 'a dump is committed'];
  const marked = searched(guard('print(`ERROR: ${rule}`);\n  status = 1;', rules), FILES);
  assert.deepEqual([...new Set(marked.rows.map(({ label }) => label))], words.with(1, 'the manifest lacks …'));
  assert.equal(marked.keys.fail, '^ERROR: +(?<message>.+)');
  const bare = searched(guard('print(rule);\n  status = 1;', rules), FILES);
  assert.deepEqual([[...new Set(bare.rows.map(({ says }) => says))], bare.keys.format], [words, 'exit']);
});

test('a check that does not set the status is unenforced, also beside one that does', () => {
  const forgetful = guard("print(`FAIL ${rule}: ${why}`);\n  if (rule !== 'manifest') status = 1;");
  const { rows, misses } = searched(forgetful, FILES);
  assert.ok(rows.length > 0 && rows.every(({ label }) => label !== 'manifest'));
  assert.deepEqual(
    misses.map(({ name, refusal }) => [name, refusal.verdict]),
    [['manifest', 'unenforced']],
  );
});

test('a check whose name holds what it forbids gets the forbidden text, not its name', () => {
  const source =
    "const fail = (name) => (print(`FAIL ${name}`), (status = 1));\n\nif (/debugger/.test(read('notes/a.txt'))) fail('no_debugger');";
  assert.deepEqual(searched(source, FILES).lines, ['no_debugger | notes/a.txt | Adds `debugger`.']);
});

test('a word that the gate spells in two parts is planted whole, and the items of a list cover the call that prints them', () => {
  const source = `const banned = [['TO' + 'DO', 'an unfinished piece of work'], ['FIX' + 'ME', 'a known fault in the text']];
const fail = (why) => (print(\`ERROR: \${why}\`), (status = 1));

for (const [word, what] of banned) if (read('notes/a.txt').includes(word)) fail(\`the note holds \${what}\`);`;
  const { rows, misses } = searched(source, FILES);
  assert.deepEqual([rows.map(({ why }) => why), misses], [['Adds `TODO`.', 'Adds `FIXME`.'], []]);
});

test('each file of a list that must be there gets a row, even one that a second check misses too', () => {
  const source = `const fail = (name) => (print(\`FAIL \${name}\`), (status = 1));
const inRoot = (file) => file;
const needed = [inRoot('guides/a.md'), inRoot('guides/b.md')];

if (needed.some((file) => !files.includes(file))) fail('pages');

if (!files.some((file) => /b.md/.test(file))) fail('links');`;
  const { rows } = searched(source, FILES);
  assert.deepEqual(
    rows.filter(({ label }) => label === 'pages').map(({ files, also }) => [files, also]),
    [
      ['guides/a.md', undefined],
      ['guides/b.md', ['links']],
    ],
  );
});

test('a list of checks never holds a line of success or a summary', () => {
  const source = `if (files.includes('dump.sql')) { console.log('ERROR: a dump is committed'); status = 1; }
if (status) console.log('ERROR: the guard failed');`;
  const { rows, keys } = searched(`const console = { log: print };\n${source}`, FILES);
  const listed = Array.from(source.matchAll(new RegExp(keys.checks.pattern, 'g')), ([, message]) => message);
  assert.deepEqual([rows.map(({ label }) => label), listed], [['a dump is committed'], ['a dump is committed']]);
});

test('a check that cannot fail is named with its line', () => {
  const { misses } = searched(guard(NAMED, RULES.replace("files.includes('dump.sql')", 'false')), FILES);
  assert.deepEqual(
    misses.map(({ name, site }) => [name, site.line]),
    [['a dump is committed', 13]],
  );
});

test('a check that only fails with another is saved with "also"', () => {
  const rules =
    "if (read('notes/a.txt').includes('TODO')) problem('one', 'the first complaint');\nif (read('notes/a.txt').includes('TODO')) problem('two', 'the second complaint');";
  assert.deepEqual(
    searched(guard(NAMED, rules), FILES).rows.map(({ label, also }) => [label, also]),
    [
      ['one', ['two']],
      ['two', ['one']],
    ],
  );
});

test('two files that must agree are not changed alike', () => {
  const rules = "if (read('a/VERSION') !== read('b/VERSION')) problem('same', 'the versions differ');";
  const { rows } = searched(guard(NAMED, rules), { 'a/VERSION': '1.0.0\n', 'b/VERSION': '1.0.0\n' });
  assert.deepEqual(
    rows.map(({ files }) => files),
    ['a/VERSION', 'b/VERSION'],
  );
});

test('a label narrows the search, and ten times the files cost no more', () => {
  assert.deepEqual(
    searched(guard(NAMED), FILES, { label: 'no-dump' }).rows.map(({ label }) => label),
    ['no-dump'],
  );
  const more = Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`notes/n${at}/a.txt`, 'a\n']));
  assert.equal(searched(guard(NAMED), { ...FILES, ...more }).runs, searched(guard(NAMED), FILES).runs);
});
