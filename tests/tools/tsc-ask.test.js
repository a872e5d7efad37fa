import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { rulesOf } from '../../dist/lib/tools/javascript/tsc/options.js';
import { asked } from '../support/asking.js';

const SMALL = { noEmit: true, types: [], lib: ['es5'] };
const SOURCES = {
  'src/price.ts': "import '../lib/used';\n",
  'src/off.ts': '/* eslint-disable */\n// @ts-nocheck\n',
  'src/late.ts': 'export {};\n// @ts-nocheck\n',
  'src/old/tax.ts': '',
  'src/cart.js': '',
  'src/types.d.ts': '',
  'lib/fee.ts': '',
  'lib/used.ts': '',
};
const SETTINGS = {
  'base.json': { compilerOptions: { skipLibCheck: true, ...SMALL, strict: true, noImplicitAny: false } },
  'tsconfig.json': { extends: './base', include: ['src'], exclude: ['dist', 'src/old'] },
};

test('tsc says why it passes over a file', async (t) => {
  const tsc = await asked(t, 'tsc', { ...SOURCES, ...SETTINGS });
  assert.deepEqual(await tsc.whyMissed(Object.keys(SOURCES)), {
    'src/off.ts': 'a comment in the file switches tsc off: // @ts-nocheck',
    'src/old/tax.ts': 'tsconfig.json:8 excludes "src/old"',
    'src/cart.js': 'tsconfig.json does not set "checkJs", so tsc does not check JavaScript',
    'src/types.d.ts': 'base.json:3 sets "skipLibCheck", which hides the errors in your own .d.ts files too',
    'lib/fee.ts': 'tsconfig.json:3 lists the files to compile, and these are not among them',
  });
});

test("tsc's options take in what it extends, and its flags", async (t) => {
  const tsc = await asked(t, 'tsc --noUnusedLocals', { ...SOURCES, ...SETTINGS });
  const { sets } = await tsc.rules(Object.keys(SOURCES));
  const [{ files, rules }] = sets;
  assert.deepEqual(files, ['src/price.ts', 'src/late.ts', 'lib/used.ts']);
  assert.deepEqual(
    [rules.strictNullChecks, rules.noImplicitAny, rules.noUnusedLocals],
    [{ level: 'fails', group: 'strict' }, undefined, { level: 'fails' }],
  );
});

test('strict is on by default from TypeScript 6', () => {
  assert.deepEqual(
    ['5.9.2', '6.0.3'].map((version) => 'noImplicitAny' in rulesOf({}, version)),
    [false, true],
  );
  assert.ok(!('noImplicitAny' in rulesOf({ strict: false }, '6.0.3')));
});

test('only tsc -b follows references', async (t) => {
  const files = {
    'tsconfig.json': { files: [], references: [{ path: 'app' }] },
    'app/tsconfig.json': { compilerOptions: { ...SMALL, composite: true }, include: ['src'] },
    'app/src/a.ts': '',
    'app/b.ts': '',
  };
  assert.deepEqual(await (await asked(t, 'tsc', files)).whyMissed(['app/src/a.ts']), {
    'app/src/a.ts': 'tsconfig.json:3 has "references", which only "tsc -b" follows',
  });
  assert.deepEqual(await (await asked(t, 'tsc -b', files)).whyMissed(['app/src/a.ts', 'app/b.ts']), {
    'app/b.ts': 'app/tsconfig.json:10 lists the files to compile, and these are not among them',
  });
});

test('each example compiles only without its option', async (t) => {
  const strictest = { strict: true, allowUnreachableCode: false, allowUnusedLabels: false };
  const others =
    'exactOptionalPropertyTypes noFallthroughCasesInSwitch noImplicitOverride noImplicitReturns noPropertyAccessFromIndexSignature noUncheckedIndexedAccess noUnusedLocals noUnusedParameters erasableSyntaxOnly';
  for (const name of others.split(' ')) strictest[name] = true;
  const loose = { ...SMALL, lib: ['es2015'], moduleDetection: 'force', skipLibCheck: true, strict: false };
  const tsc = await asked(t, 'tsc', {
    'tsconfig.json': { compilerOptions: loose },
    'strict.json': { compilerOptions: { ...loose, ...strictest } },
  });
  const names = Object.keys(rulesOf(strictest, '5.9.2')).filter((name) => tsc.example('a.ts', name, {}));
  for (const name of names) fs.writeFileSync(`${tsc.root}/${name}.ts`, tsc.example('a.ts', name, {}));
  assert.equal(tsc.spawn('node_modules/.bin/tsc').said, '');
  const failed = tsc.spawn('node_modules/.bin/tsc -p strict.json').said.match(/^\w+(?=\.ts)/gm);
  assert.deepEqual([...new Set(failed)].sort(), names.sort());
});
