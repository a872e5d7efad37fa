import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { NoAnswer } from '../../dist/lib/tools/answers.js';
import { asked } from '../support/asking.js';
import { installed } from '../support/real-tools.js';
import { TOOL_MODULES } from '../support/tools.js';

const SOURCES = {
  'src/cart.js': '',
  'src/price.ts': '',
  'src/legacy/tax.js': '',
  'src/soft/fee.js': '',
  'src/off.js': '/* eslint-disable */\n',
  'src/one-off.js': '\n/* eslint-disable no-alert -- for now */\n',
  'src/stretch.js': '/* eslint-disable no-alert */\n/* eslint-enable no-alert */\n',
  'src/set.js': '/* eslint no-alert:off, max-params: ["error", 9] */\n',
  'src/made.js': '',
  'lib/out.js': '',
};
const SETTINGS = {
  'eslint.config.mjs': `import { rules } from './policy.mjs';
export default [
  { rules },
  { files: ['src/soft/**'], rules: { 'no-alert': 'warn', 'no-restricted-imports': ['error', 'node:net'] } },
  { ignores: ['src/legacy/**'] },
];`,
  'policy.mjs': `export const rules = {
  'no-alert': 2,
  'max-params': ['error', { max: 4 }],
  'no-console': ['error', { allow: ['warn'] }],
  'no-restricted-imports': ['error', { paths: [{ name: 'node:vm', message: 'No.' }], patterns: ['lodash/*'] }],
};`,
};
const FILES = Object.keys(SOURCES);

test('ESLint says why it passes over a file or a rule', async (t) => {
  const eslint = await asked(t, 'eslint src --ignore-pattern src/made.js', { ...SOURCES, ...SETTINGS });
  assert.deepEqual(await eslint.whyMissed(FILES, 'no-alert'), {
    'src/price.ts': 'eslint.config.mjs has no block whose "files" match these files',
    'src/legacy/tax.js': 'eslint.config.mjs:5 ignores "src/legacy/**"',
    'src/soft/fee.js': 'eslint.config.mjs:4 makes no-alert only a warning',
    'src/off.js': 'a comment in the file switches ESLint off: /* eslint-disable */',
    'src/one-off.js': 'a comment in the file switches no-alert off: /* eslint-disable no-alert -- for now */',
    'src/set.js': 'a comment in the file turns no-alert down: /* eslint no-alert:off, max-params: ["error", 9] */',
    'src/made.js': 'the flag --ignore-pattern leaves out "src/made.js"',
    'lib/out.js': 'eslint is given only "src"',
  });
});

test('a glob without quotes is narrowed by the shell', async (t) => {
  const eslint = await asked(t, 'eslint src/**/*.js', { ...SOURCES, ...SETTINGS });
  const hints = await eslint.whyMissed(['src/cart.js', 'src/soft/fee.js']);
  assert.deepEqual(Object.keys(hints), ['src/cart.js']);
  assert.match(hints['src/cart.js'], /the shell reads the \*\* in src\/\*\*\/\*\.js as \*/);
});

test("ESLint's rules take in imported settings, flags and comments", async (t) => {
  const eslint = await asked(t, "eslint src --rule 'no-eval: warn' --max-warnings 0", { ...SOURCES, ...SETTINGS });
  const { of, overall, versions } = await eslint.rules(FILES);
  assert.deepEqual(
    FILES.filter((file) => !of(file)),
    ['src/price.ts', 'src/legacy/tax.js', 'src/off.js', 'lib/out.js'],
  );
  assert.deepEqual(
    FILES.filter((file) => of(file) && !of(file)['no-alert']),
    ['src/one-off.js', 'src/set.js'],
  );
  const cart = of('src/cart.js');
  assert.deepEqual(cart['no-restricted-imports'], { level: 'fails', bans: ['lodash/*', 'node:vm'] });
  assert.deepEqual(of('src/soft/fee.js')['no-restricted-imports'].bans, ['node:net']);
  assert.deepEqual(cart['no-console'].exceptions, ['warn']);
  assert.deepEqual([cart['no-eval'].level, cart['no-eval'].group], ['fails', 'max-warnings']);
  assert.deepEqual(
    [cart, of('src/set.js')].map((rules) => rules['max-params'].limits.max.value),
    [4, 9],
  );
  assert.equal(overall['max-warnings'].limits['max-warnings'].value, 0);
  assert.match(versions.eslint, /^\d+\./);
});

test('settings that ESLint refuses give no answer', async (t) => {
  const eslint = await asked(t, 'eslint .', {
    'eslint.config.mjs': 'export default [{ nonsense: true }];',
    'a.js': '',
  });
  await assert.rejects(eslint.rules(['a.js']), (error) => error instanceof NoAnswer && /nonsense/.test(error.message));
});

test('ESLint 8 answers for eslintrc settings', installed('eslint'), async (t) => {
  const settings = {
    '.eslintrc.json': { root: true, rules: { 'no-alert': 'error' } },
    '.eslintignore': '# old\nlegacy/\n',
  };
  const eslint = await asked(t, 'eslint .', { ...SOURCES, ...settings }, { modules: TOOL_MODULES });
  assert.deepEqual(await eslint.whyMissed(FILES.slice(0, 3), 'no-alert'), {
    'src/price.ts': 'ESLint takes from a folder only the extensions that --ext or its settings name',
    'src/legacy/tax.js': '.eslintignore:2 ignores "legacy/"',
  });
});

test('each example breaks its rule', async (t) => {
  const names =
    'curly eqeqeq no-alert no-cond-assign no-console no-debugger no-empty no-eval no-shadow no-undef no-unreachable no-unused-vars no-useless-escape no-var prefer-const require-await';
  const limits =
    'complexity max-depth max-len max-lines max-lines-per-function max-nested-callbacks max-params max-statements';
  const cases = [
    ...names.split(' ').map((name) => [name, [], {}]),
    ...limits.split(' ').map((name) => [name, [20], { limit: 20 }]),
    ['no-restricted-imports', [{ patterns: ['lodash/*'] }], { ban: 'lodash/*' }],
    ['no-restricted-globals', ['event'], { ban: 'event' }],
    ['no-restricted-properties', [{ object: 'Math', property: 'pow' }], { ban: 'Math.pow' }],
  ];
  const blocks = cases.map(([name, options]) => ({ files: [`${name}.js`], rules: { [name]: [2, ...options] } }));
  const eslint = await asked(t, 'eslint .', { 'eslint.config.mjs': `export default ${JSON.stringify(blocks)};` });
  for (const [name, , broken] of cases) {
    fs.writeFileSync(`${eslint.root}/${name}.js`, eslint.example('a.js', name, broken));
  }
  const failed = JSON.parse(eslint.spawn('node_modules/.bin/eslint -f json .').stdout).flatMap(({ messages }) =>
    messages.map(({ ruleId }) => ruleId),
  );
  assert.deepEqual([...new Set(failed)].sort(), cases.map(([name]) => name).sort());
});
