// What is read from a gate's source, with no process.
import assert from 'node:assert/strict';
import test from 'node:test';
import { checkSites, readGuard, siteOf } from '../../dist/lib/search/source/guard.js';
import { phraseOf } from '../../dist/lib/search/phrases.js';
import { fromPosix, fromPython, samplesOf } from '../../dist/lib/search/source/patterns.js';

test('a pattern has a sample for each alternative, and each matches it', () => {
  const expected = {
    'TODO|FIXME|HACK-[0-9]+': ['TODO', 'FIXME', 'HACK-1'],
    '\\b(?:describe|it)\\.(?:only|skip)\\(': ['describe.only(', 'it.only(', 'describe.skip('],
    '^\\s*tauri(-build)?\\s*=': ['tauri=', 'tauri-build='],
    '(^|\\s)AKIA[A-Z0-9]{4}': ['AKIAXXXX'],
    'import.*from (["\'])fs\\1': ['import from "fs"'],
    '\\[[^\\]]*\\]\\(': ['[x]('],
  };
  for (const [pattern, samples] of Object.entries(expected)) {
    assert.deepEqual(samplesOf(pattern), samples);
    for (const sample of samples) assert.match(sample, new RegExp(pattern));
  }
  assert.deepEqual(samplesOf('(unclosed'), []);
});

test("grep's and Python's patterns are read as JavaScript's", () => {
  assert.equal(fromPosix('cfg(a\\|b[[:space:]]\\+', true), 'cfg\\(a|b[\\s]+');
  assert.equal(fromPosix('\\<(a|b)\\>'), '\\b(a|b)\\b');
  assert.deepEqual(fromPython('(?i)\\A(?P<key>a)'), { text: '^(?<key>a)', ignoreCase: true });
});

/** For each check, its words and the texts of its clues. */
function checksOf(file, text) {
  const guard = readGuard([{ file, text }]);
  const sites = [...checkSites(guard), ...guard.sites.filter(({ role }) => role === 'target')];
  return Object.fromEntries(sites.map((site) => [phraseOf(site, guard), [...site.clues].map((clue) => clue.text)]));
}

const SCRIPTS = {
  'check.sh': `#!/bin/sh
fail() { echo "FAIL $1"; status=1; }
BANNED='TODO|FIXME'

# Looks at comment.md.
if grep -rE "$BANNED" docs; then fail "marker left in $file"; fi
for key in owner licence; do
  grep -q "^$key:" app.yaml || fail "manifest lacks a key"
done
`,
  'check.ts': `import { read } from './lib.js';
const BANNED: RegExp = /TODO|FIXME/g, half = 4 / 2;

// Looks at 'comment.md'.
if (BANNED.test(read(join(root, 'docs')))) problems.push(\`marker left in \${file}\`);
for (const key of ['owner', 'licence']) {
  if (!read('app.yaml').includes(key)) problems.push('manifest lacks a key');
}
`,
  'check.py': `BANNED = re.compile(r"TODO|FIXME")

# Looks at "comment.md".
if BANNED.search(read(ROOT / "docs")):
    errors.append(f"marker left in {file}")
for key in ("owner", "licence"):
    assert key in read("app.yaml"), "manifest lacks a key"
`,
  'embedded.sh': `#!/bin/sh
python3 - <<'END'

if re.search("TODO|FIXME", read("docs")):
    errors.append("marker left in %s" % file)
for key in ["owner", "licence"]:
    if key not in read("app.yaml"): errors.append("manifest lacks a key")
END
`,
  Makefile: `BANNED := TODO|FIXME
KEYS = owner licence

markers:
\t@! grep -rE '$(BANNED)' docs || { echo "ERROR: marker left in $$file"; exit 1; }
manifest:
\t@for key in $(KEYS); do \\
\t  grep -q "^$$key:" app.yaml || echo "ERROR: manifest lacks a key"; \\
\tdone
`,
};

for (const [file, text] of Object.entries(SCRIPTS)) {
  test(`each check of ${file} has its own clues`, () => {
    const { 'marker left in …': markers, 'manifest lacks a key': manifest } = checksOf(file, text);
    for (const clue of ['TODO', 'FIXME', 'docs']) assert.ok(markers.includes(clue), `${clue} in ${markers}`);
    for (const clue of ['owner', 'licence', 'app.yaml']) assert.ok(manifest.includes(clue), `${clue} in ${manifest}`);
    assert.deepEqual(
      [markers.includes('owner'), manifest.includes('TODO'), markers.includes('comment.md')],
      [false, false, false],
    );
  });
}

test('a line is traced to the call that printed it, and a summary is no check', () => {
  const text = `
if (a) problem(1, \`\${file} has no title\`, 'readers need a title to find it');
if (b) problem(2, \`\${file} has no title page in \${folder}\`);
console.error(\`guard: \${count} problem(s)\`);`;
  const guard = readGuard([{ file: 'guard.js', text }]);
  const ruleOf = (line) => siteOf(guard, line)?.rule?.text;
  assert.deepEqual(['a.md has no title', 'a.md has no title page in docs', 'other'].map(ruleOf), ['1', '2', undefined]);
  assert.equal(checkSites(guard).length, 2);
});

test('a message is named by its words, whatever stands before them', () => {
  const text = `
if (a) fail(\`templates/scaffold/settings/skills/\${name} differs from its twin\`);
if (b) console.log(\`::error file=\${name}::the page has \${count} lines\`);
if (c) fail('two pages share the title ' + ', '.concat(title));
check(list == ["darwin"],
  \`the key "\${key}:" is set by hand\`);`;
  const guard = readGuard([{ file: 'guard.js', text }]);
  assert.deepEqual(
    checkSites(guard).map((site) => phraseOf(site, guard)),
    ['differs from its twin', 'the page has … lines', 'two pages share the title', 'the key … is set by hand'],
  );
});

test('a script that cannot be parsed gives what can be read of it', () => {
  for (const file of ['a.sh', 'a.js', 'a.py', 'Makefile']) {
    const { clues } = readGuard([{ file, text: 'x:\n\tgrep "TODO" a; if ( `${ \'"""\n<<END\n)))\0' }]);
    assert.ok(
      clues.some(({ text }) => text.includes('TODO')),
      file,
    );
  }
});
