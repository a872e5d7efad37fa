import test from 'node:test';
import { installed, toolBox } from '../support/real-tools.js';
import { assertRead } from '../support/tool-output.js';

test('tsd', installed('tsd'), (t) => {
  const run = toolBox(t, { 'package.json': '{"types":"index.d.ts"}', 'index.d.ts': 'export const a: number;' });
  const outputs = run('tsd', { 'index.test-d.ts': "import { a } from './index.js'; const b: string = a;" });
  assertRead(outputs, { 'Type number is not assignable to type string.': 'index.test-d.ts' });
});
