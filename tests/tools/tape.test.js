import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import { assertAlone } from '../support/tool-output.js';
import { TOOL_MODULES } from '../support/tools.js';

test('tape, whose tests are comments', installed('tape'), (t) => {
  const source = `const test = require('${TOOL_MODULES}/tape');
    test('stays', async (t) => t.equal(1, 1));
    test('adds', async (t) => t.equal(1, 2));`;
  const outputs = toolBox(t, {})('node a.js', { 'a.js': source });
  for (const format of ['text', 'tap']) {
    assertAlone({ ...outputs, format }, 'adds', 'a.js');
    assertVerdicts({ ...outputs, format }, { 'wrong-red': ['stays'] });
  }
});
