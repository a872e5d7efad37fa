// Each answer is held against what the tool then does with a `debugger` in every file.
import assert from 'node:assert/strict';
import test from 'node:test';
import { asked } from '../support/asking.js';
import { installed } from '../support/real-tools.js';

const FAULT = 'debugger;\n';
const scriptsIn = (files) => Object.keys(files).filter((file) => file.endsWith('.js'));

test('Oxlint says what holds for each file', installed('oxlint'), async (t) => {
  const files = {
    '.oxlintrc.json': {
      plugins: ['import'],
      ignorePatterns: ['made'],
      rules: { 'no-debugger': 'error', 'max-params': ['error', 4], 'unicorn/no-null': 'error' },
      overrides: [{ files: ['soft/**'], rules: { 'no-debugger': 'warn', 'react/no-danger': 'error' } }],
    },
    'sub/.oxlintrc.json': { rules: { 'no-debugger': 'off' } },
    '.eslintignore': 'old.js\n',
    ...Object.fromEntries(['cart.js', 'old.js', 'made/a.js', 'soft/a.js', 'sub/a.js'].map((file) => [file, FAULT])),
    'off.js': `/* oxlint-disable no-debugger */\n${FAULT}`,
  };
  const oxlint = await asked(t, 'oxlint', files, { modules: null });
  assert.deepEqual(await oxlint.whyMissed(scriptsIn(files), 'no-debugger'), {
    'old.js': '.eslintignore:1 ignores "old.js"',
    'made/a.js': '.oxlintrc.json:6 ignores "made"',
    'soft/a.js': '.oxlintrc.json:22 makes no-debugger only a warning',
    'sub/a.js': 'sub/.oxlintrc.json:3 leaves no-debugger off',
    'off.js': 'a comment in the file switches no-debugger off: /* oxlint-disable no-debugger',
  });
  const { of } = await oxlint.rules(scriptsIn(files));
  const failing = oxlint.spawn('oxlint --quiet -f unix').stdout.match(/^\S+\.js/gm);
  assert.deepEqual(
    scriptsIn(files).filter((file) => of(file)?.['no-debugger']?.level === 'fails'),
    failing,
  );
  assert.equal(of('cart.js')['max-params'].limits.max.value, 4);
  assert.deepEqual([of('cart.js')['unicorn/no-null'], of('soft/a.js')['react/no-danger']], [undefined, undefined]);
});

test('Biome says what holds for each file', installed('@biomejs/biome'), async (t) => {
  const rule = 'lint/suspicious/noDebugger';
  const files = {
    'base.json': {
      linter: {
        rules: { style: { noRestrictedImports: { level: 'error', options: { paths: { 'node:vm': 'No.' } } } } },
      },
    },
    'biome.json': {
      extends: ['./base.json'],
      files: { includes: ['**', '!made'] },
      overrides: [
        { includes: ['soft/**'], linter: { rules: { suspicious: { noDebugger: 'warn' } } } },
        { includes: ['old.js'], linter: { enabled: false } },
      ],
    },
    'sub/biome.json': { root: false, linter: { rules: { suspicious: { noDebugger: 'off' } } } },
    'own/biome.json': { root: false, extends: '//' },
    ...Object.fromEntries(
      ['cart.js', 'own/a.js', 'old.js', 'made/a.js', 'soft/a.js', 'sub/a.js'].map((file) => [file, FAULT]),
    ),
    'off.js': `// biome-ignore-all lint/suspicious: old code\n${FAULT}`,
  };
  const biome = await asked(t, 'biome lint .', files, { modules: null });
  assert.deepEqual(await biome.whyMissed(scriptsIn(files), rule), {
    'old.js': 'biome.json:28 turns the linter off for these files',
    'made/a.js': 'biome.json:8 leaves out "!made"',
    'soft/a.js': `biome.json:19 makes ${rule} only a warning`,
    'sub/a.js': `sub/biome.json:6 leaves ${rule} off`,
    'off.js': 'a comment in the file switches lint/suspicious off: // biome-ignore-all lint/suspicious:',
  });
  const { of } = await biome.rules(scriptsIn(files));
  const failing = biome
    .spawn('biome lint --reporter=github --diagnostic-level=error .')
    .stdout.match(/(?<=noDebugger,file=)[^,]+/g);
  assert.deepEqual(
    scriptsIn(files).filter((file) => of(file)?.[rule]?.level === 'fails'),
    failing.map((file) => file.replace(`${biome.root}/`, '')).sort(),
  );
  assert.deepEqual(
    ['cart.js', 'own/a.js', 'sub/a.js'].map((file) => of(file)['lint/style/noRestrictedImports']?.bans),
    [['node:vm'], ['node:vm'], undefined],
  );
  assert.deepEqual(
    [of('sub/a.js')['lint/suspicious/noDoubleEquals'].level, of('cart.js')['lint/style/useConst'].level],
    ['fails', 'warns'],
  );
});

test('Prettier is said to pass over just the files that it does', async (t) => {
  const paths = [
    'src/a.js',
    'src/made/a.js',
    'src/a.min.js',
    'src/keep.min.js',
    'src/skip.js',
    'src/top/a.js',
    'lib/a.js',
  ];
  const files = {
    '.prettierignore': '# built\nmade/\n*.min.js\n!keep.min.js\n/top\n',
    ...Object.fromEntries(paths.map((file) => [file, 'a  (  )'])),
  };
  const prettier = await asked(t, "prettier -l src '!src/skip.js'", files);
  const hints = await prettier.whyMissed(paths);
  assert.deepEqual(hints, {
    'src/made/a.js': '.prettierignore:2 ignores "made/"',
    'src/a.min.js': '.prettierignore:3 ignores "*.min.js"',
    'src/skip.js': 'the argument "!src/skip.js" leaves these files out',
    'lib/a.js': 'prettier is given only "src", "!src/skip.js"',
  });
  const listed = prettier.spawn("node_modules/.bin/prettier -l src '!src/skip.js'").stdout.trim().split('\n');
  assert.deepEqual(paths.filter((file) => !hints[file]).sort(), listed);
});
