// A build cache hides neither a mutation nor a restore. Each mutation keeps the file's size, which is the hard case.
import assert from 'node:assert/strict';
import test from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { needs } from '../support/tools.js';

const TOOLS = {
  make: {
    options: needs('make'),
    files: { Makefile: 'out/built: value\n\tmkdir -p out; cp value out/built\n', value: 'good\n' },
    run: 'make -s && ! grep evil out/built',
    file: 'value',
    says: 'evil',
  },
  'Python bytecode': {
    options: needs('python3', 'test -x /usr/bin/python3'),
    files: { 'value.py': 'assert "good" == "go" + "od"\n' },
    run: '/usr/bin/python3 -c "import value"',
    file: 'value.py',
    says: 'AssertionError',
  },
  'tsc -b': {
    files: {
      'tsconfig.json': '{"compilerOptions":{"composite":true,"outDir":"out","types":[],"lib":["es5"]}}',
      'value.ts': 'const good = 1;\nexport default  good;\n',
    },
    run: 'tsc -b',
    file: 'value.ts',
    find: ' good;',
    says: 'TS2304',
  },
  'eslint --cache': {
    files: {
      'eslint.config.mjs': "export default [{ rules: { 'no-undef': 'error' } }];",
      'value.js': 'const good = 1;\nexport default  good;\n',
    },
    run: 'eslint --cache --cache-location out/ value.js',
    file: 'value.js',
    find: ' good;',
    says: 'no-undef',
  },
};

for (const [tool, { options = {}, files, run, file, find = 'good', says }] of Object.entries(TOOLS)) {
  for (const args of [['-j', '1'], ['--in-place']]) {
    test(`${tool} sees each mutation and each restore with ${args.join(' ')}`, options, async (t) => {
      const broken = { files: file, says, mutation: { replace: { find, with: find.replace('good', 'evil') } } };
      const control = { id: 'control', expect: 'green', files: 'other', mutation: { append: 'x' } };
      const table = {
        gate: { run, format: 'exit' },
        tree: { keep: ['out', '**/__pycache__'] },
        rows: [broken, control, broken],
      };
      const box = sandbox(t, { ...files, other: '', '.gitignore': 'out\n__pycache__\n', table });
      box.sh(run);
      const before = box.sh('git status --porcelain');
      await box.expect(['proven', 'quiet', 'proven'], { args, writes: true });
      assert.equal(box.sh(`${run} && git status --porcelain`), before);
    });
  }
}

test(
  'Python bytecode that was copied along hides nothing, with no tree.keep',
  TOOLS['Python bytecode'].options,
  async (t) => {
    const { files, run, file, says } = TOOLS['Python bytecode'];
    const rows = [{ files: file, says, mutation: { replace: { find: 'good', with: 'evil' } } }];
    const box = sandbox(t, { ...files, '.gitignore': '__pycache__\n', table: { gate: { run, format: 'exit' }, rows } });
    box.sh(`touch value.py; ${run}`);
    await box.expect(['proven']);
  },
);
