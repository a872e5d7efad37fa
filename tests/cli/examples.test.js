import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { PROJECT, sandbox } from '../support/sandbox.js';
import { fromDocs } from '../support/tools.js';

function example(t, name) {
  const box = sandbox(t, {});
  fs.cpSync(`${PROJECT}/examples/${name}`, box.dir, { recursive: true });
  return box;
}

test('the shell example prints what the README shows', async (t) => {
  const box = example(t, 'shell');
  const untimed = (text) => text.trim().replace(/[\d.]+ s\)/, '');
  assert.equal(`# mutations/gate.yaml\n${box.read('mutations/gate.yaml')}`, fromDocs('README.md', 'A table'));
  assert.equal(untimed((await box.cli([], 0)).stdout), untimed(fromDocs('README.md', 'A table', 'text')));
});

test('the TypeScript example is proven by Prettier, ESLint, tsc and node:test', async (t) => {
  const box = example(t, 'typescript');
  box.sh(`ln -s '${PROJECT}/node_modules' node_modules`);
  await box.expect(['proven', 'proven', 'proven', 'proven'], { args: ['--strict'] });
});
