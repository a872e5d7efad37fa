import fs from 'node:fs';
import test from 'node:test';
import { PROJECT, sandbox } from '../support/sandbox.js';

test('the TypeScript example is proven by Prettier, ESLint, tsc and node:test', async (t) => {
  const box = sandbox(t, {});
  fs.cpSync(`${PROJECT}/examples/typescript`, box.dir, { recursive: true });
  box.sh(`ln -s '${PROJECT}/node_modules' node_modules`);
  await box.expect(['proven', 'proven', 'proven', 'proven'], { args: ['--strict'] });
});
