// No secret is shown, kept or written to the table, and masking changes no verdict.
import assert from 'node:assert/strict';
import test from 'node:test';
import { isSecretName, Secrets } from '../../dist/lib/base/secrets.js';
import { quote, shorten } from '../../dist/lib/base/words.js';
import { KnownFiles } from '../../dist/lib/git/known-files.js';
import { stepsFromEditor } from '../../dist/lib/setup/add/editor.js';
import { copyMasked } from '../../dist/lib/workspace/secret-files.js';
import { row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';
import { inWorkspace, sh } from '../support/workspaces.js';

const SECRET = 'made-up-5e3c9a7b1d';
const ENV = { '.gitignore': '.env\nprivate\nnode_modules\n', '.env': `PASSWORD=${SECRET}\nDEBUG=0\n` };

/** The files beside the repository that hold a text: reports, logs and the cache. */
const holding = (box, text) => box.sh(`grep -rslF -e '${text}' ../outside ../tmp ../.cache; true`);

function knowing(variables, content = '') {
  const secrets = new Secrets();
  secrets.addVariables(variables);
  secrets.addContent(content);
  return secrets;
}

test('a name says whether its value is secret', () => {
  const secret = 'NPM_TOKEN PGPASSWORD AWS_SECRET_ACCESS_KEY npm_config__authToken apiKey DB_PASS MYSQL_PWD STRIPE_KEY';
  const plain = 'PATH PWD OLDPWD GIT_AUTHOR_NAME SSH_AUTH_SOCK TOKEN_FILE GIT_CONFIG_KEY_0 KEYBOARD BYPASS_CACHE';
  assert.deepEqual(`${secret} ${plain}`.split(' ').filter(isSecretName), secret.split(' '));
});

test('a value is masked as it is, encoded, quoted, cut short and line by line', () => {
  const odd = 'p@ss "word" 123';
  const secrets = knowing({ A_TOKEN: SECRET, PASSWORD: odd, KEY: 'line-one\nline-two', DB: 'pg://me:hunter22@db/x' });
  for (const [text, masked] of [
    [`a${SECRET}${SECRET}b`, 'a******b'],
    [quote(odd), '"***"'],
    [`?p=${encodeURIComponent(odd)}`, '?p=***'],
    [Buffer.from(SECRET).toString('base64'), '***'],
    [shorten(`using ${SECRET}`, 18), 'using ***…'],
    ['> line-two', '> ***'],
    ['pg://me:hunter22@db/x', 'pg://me:***@db/x'],
  ]) {
    assert.equal(secrets.mask(text), masked);
  }
});

test('switches, short values and parts of words are left alone', () => {
  const secrets = knowing({ USE_TOKEN: 'true', MAX_TOKENS: '10', DB_PASSWORD: 'test' }, '},\nelse\nMODE=production\n');
  assert.equal(secrets.mask('true 10 latest test }, else production'), 'true 10 latest *** }, else production');
});

test("a file's lines are masked, and so are its secret values alone", () => {
  const secrets = knowing(
    {},
    `export PASSWORD="two words" # note\r\n  "apiKey": "abcdefgh",\nSTRIPE=sk_1234567890ab\nDEBUG=0\n`,
  );
  assert.equal(secrets.mask('two words, abcdefgh, sk_1234567890ab, 4:DEBUG=0'), '***, ***, ***, 4:***');
});

test('each value on a line counts, and in settings so does one with no secret name', () => {
  const json = knowing({}, '{"user":"me","password":"two words","debug":false}');
  assert.equal(json.mask("{ user: 'me', password: 'two words' }"), "{ user: 'me', password: '***' }");
  const settings = new Secrets();
  settings.addContent('DB_HOST=db.internal.example\nMODE=production\n', true);
  assert.equal(settings.mask('to db.internal.example in production'), 'to *** in production');
});

test('a kept log is masked across the edges of its pieces, and through colours', (t) => {
  const lines = [`${'é'.repeat(32765)}${SECRET}`, `\x1b[31mmade-up\x1b[0m${SECRET.slice(7)}`, '😀'.repeat(50_000)];
  const box = sandbox(t, { log: lines.join('\n') }, { git: false });
  copyMasked(knowing({ TOKEN: SECRET }), box.at('log'), box.at('kept'));
  assert.equal(box.read('kept'), [lines[0].replace(SECRET, '***'), '***', lines[2]].join('\n'));
});

test('what a gate prints of ignored files and secret variables is in no report or log, and verdicts stay', async (t) => {
  const first = 'cat .env private/notes; echo "$NPM_TOKEN $TABLE_SECRET"; git config --list';
  const gate = { env: { TABLE_SECRET: 'table-0000-value' }, versions: { tool: 'echo "$NPM_TOKEN"' } };
  const rows = [row('lint', 'lint.txt'), row('lint', 'other.txt', { id: 'blind' })];
  const box = sandbox(t, {
    ...watched(['lint'], { first, gate, rows }),
    ...ENV,
    'other.txt': '',
    'private/notes': 'my own words\n',
  });
  box.sh("git config http.extraheader 'AUTHORIZATION: basic header-2222-value'");
  const args = ['json', 'html', 'md', 'xml'].flatMap((kind) => ['--report', `${box.outside}/report.${kind}`]);
  const env = { NPM_TOKEN: 'token-1111-value', A_PASSWORD: 'FAIL', B_PASSWORD: 'lint' };
  const { results } = await box.expect(['proven', 'survived'], { args, env });
  assert.match(box.read(results[1].log), /^\*\*\*\n/);
  for (const text of [SECRET, 'my own words', 'token-1111', 'table-0000', 'header-2222']) {
    assert.deepEqual(
      holding(box, text)
        .split('\n')
        .filter((file) => file && !file.endsWith('mutations/gate.json')),
      [],
      text,
    );
  }
});

test("a red baseline's message is masked", async (t) => {
  const box = sandbox(t, { ...watched(['a'], { first: '. ./.env; echo "login $PASSWORD"; exit 1' }), ...ENV });
  assert.match((await box.cli(['--in-place'], 3)).all, /login \*\*\*/);
  assert.equal(holding(box, SECRET), '');
});

test('a diff or a hint shows only what the row writes, whatever the step', async (t) => {
  const mutations = [
    { replace: { find: 'DEBUG=0', with: 'DEBUG=1' } },
    { replace: { regex: 'PASSWORD=(.*)', with: 'OTHER=$1' } },
    { replace: { find: 'PASSWORD=made-up-example', with: '' } },
    { rename: 'public.txt' },
    { delete: true },
    { filter: 'sed s/PASS/pass/' },
    { filter: 'cat; exit 1' },
  ];
  const rows = ['.env', 'link'].flatMap((file) =>
    mutations.map((mutation, index) => row('a', file, { id: `${file}${index}`, mutation })),
  );
  const box = sandbox(t, { ...watched(['a'], { rows }), ...ENV });
  box.sh('ln -s .env link');
  const { all } = await box.cli(['list', '--diff'], 0);
  assert.match(all, /\+DEBUG=1[^]*\+OTHER=\$1/);
  assert.doesNotMatch(all + (await box.cli(['check'], 1)).all, /5e3c|-DEBUG/);
});

test('neither repair nor an editor takes anything from an ignored file', async (t) => {
  const rows = [row('a', '.env', { mutation: { replace: { find: 'PASSWORD=made-up-example', with: '' } } })];
  const box = sandbox(t, { ...watched([], { rows, checks: { a: 'grep -q PASSWORD .env' } }), ...ENV });
  assert.doesNotMatch((await box.cli(['repair'], 1)).all, /5e3c/);
  await assert.rejects(stepsFromEditor(box.at('.env'), box.dir), /Git ignores \.env.*--append/);
});

test('a file is ignored by its own repository, or with that repository', async (t) => {
  const box = sandbox(
    t,
    { ...ENV, 'inner/.gitignore': 'x\n', 'inner/x': '', 'inner/y': '', 'private/y': '' },
    { commit: false },
  );
  box.sh('git -C inner init -q; git -C private init -q');
  const known = new KnownFiles(box.dir);
  const files = ['.env', '.gitignore', 'inner/x', 'inner/y', 'private/y', 'missing'];
  const answers = await Promise.all(files.map((file) => known.isIgnored(box.at(file))));
  assert.deepEqual(answers, [true, false, true, false, true, false]);
});

test('a warm copy rests with tracked files and installed packages alone, after an abort too', async (t) => {
  const installed = ['dep/index.js', 'dep/.env', '.cache/bundle.js'].map((file) => [`node_modules/${file}`, '']);
  const box = sandbox(t, { ...ENV, ...Object.fromEntries(installed), 'src/a': '', 'src/b': '', 'private/x': '' });
  box.sh(`touch untracked; git remote add origin https://me:${SECRET}@example.invalid/x`);
  const resting = () =>
    box.sh('cd ../.cache/gate-mutate/copies; find copy-*/tree -type f | cut -d/ -f3- | LC_ALL=C sort').split('\n');
  await inWorkspace(box, {}, () => {});
  assert.deepEqual(resting(), ['.gitignore', 'node_modules/dep/index.js', 'src/a', 'src/b']);
  const controller = new AbortController();
  await inWorkspace(box, { signal: controller.signal, exclude: ['src/b'] }, (copy) => {
    sh(copy, 'cp .env src/a; cp .env made; cp .env node_modules/dep/index.js');
    controller.abort();
  });
  assert.deepEqual(resting(), ['.gitignore']);
  assert.equal(holding(box, SECRET), '');
});

test('copies of the first release are removed, and so are those that hold what is now excluded', async (t) => {
  const box = sandbox(t, { ...ENV, data: 'excluded later' });
  await inWorkspace(box, { jobs: 2 }, () => {});
  const about = { version: '0.1.0', repoRoot: box.dir, bytes: 1, files: 1, leftAt: Date.now() };
  const old = '../.cache/gate-mutate/copies/copy-0123456789abcdef';
  box.write({ [`${old}/about.json`]: JSON.stringify(about), [`${old}/tree/.env`]: SECRET });
  await inWorkspace(box, { cold: true }, () => {});
  assert.deepEqual([holding(box, SECRET), holding(box, 'excluded later').split('\n').length], ['', 2]);
  await inWorkspace(box, { exclude: ['data'] }, () => {});
  assert.equal(holding(box, 'excluded later'), '');
});

test('init, add, add --auto and audit neither show nor save a secret that a gate prints', async (t) => {
  const guard = `#!/bin/sh
if grep -q BROKEN a.js; then cat .env; echo "refused for $API_TOKEN"; echo 'a.js holds a forbidden word'; exit 1; fi
echo "fine for $API_TOKEN"
`;
  const scripts = { lint: './guard.sh', test: 'echo "$API_TOKEN"; exit 1' };
  const box = sandbox(t, {
    ...ENV,
    '.env': 'PHRASE=purple monkey dishwasher\n',
    'a.js': 'a();\n',
    'guard.sh': guard,
    'package.json': JSON.stringify({ scripts }),
  });
  const env = { API_TOKEN: 'zebrazebrazebrazebra' };
  let shown = '';
  for (const args of [
    ['init'],
    ['add', 'a.js', '--append', 'BROKEN'],
    ['audit', '--probe', 'syntax', '--gate', scripts.test],
  ]) {
    shown += (await box.start(args, { env })).all;
  }
  assert.match(box.sh('cat mutations/*'), /forbidden word/);
  shown += box.sh('cat mutations/*; sed -i.old "/^rows:/,\\$d" mutations/*; rm mutations/*.old');
  shown += (await box.start(['add', '--auto', 'a.js'], { env })).all + box.sh('cat mutations/*');
  assert.match(shown, /\*\*\*/);
  assert.doesNotMatch(shown, /zebra|monkey/);
});
