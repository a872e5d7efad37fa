import test from 'node:test';
import { toolBox } from '../support/real-tools.js';
import { assertRead } from '../support/tool-output.js';

test('tsc, plain and pretty', (t) => {
  const run = toolBox(t, { 'tsconfig.json': '{"compilerOptions":{"types":[],"lib":["es5"],"skipLibCheck":true}}' });
  const broken = { 'sum.test.ts': "export const n: number = 'one'; // error TS2305: x\n" };
  for (const flag of ['', '--pretty']) {
    assertRead(run(`tsc --noEmit ${flag}`, broken), { TS2322: 'sum.test.ts' }, ['TS2305', 'test']);
  }
});
