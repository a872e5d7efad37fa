import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import { assertRead, JS } from '../support/tool-output.js';
import { TOOL_MODULES } from '../support/tools.js';

const ESLINT = { 'eslint.config.mjs': "export default [{ rules: { 'no-var': 'error', 'no-debugger': 'warn' } }];" };

for (const [format, flag, options = {}] of [
  ['text', 'stylish'],
  ['eslint', 'json'],
  [
    'sarif',
    `${TOOL_MODULES}/@microsoft/eslint-formatter-sarif/sarif.js`,
    installed('@microsoft/eslint-formatter-sarif'),
  ],
]) {
  test(`ESLint as ${format}`, options, (t) => {
    const run = toolBox(t, ESLINT);
    const parsing = format === 'sarif' ? {} : { 'parse error': 'b.js' };
    const outputs = { format, ...run(`eslint -f '${flag}' .`, JS) };
    assertRead(outputs, { 'no-var': 'a.js', ...parsing }, ['no-debugger', 'no-eval']);

    const warned = { format, ...run(`eslint -f '${flag}' --max-warnings 0 c.js`, { 'c.js': 'debugger;\n' }) };
    assertRead(warned, { 'no-debugger': 'c.js' });
    const lenient = { ...warned, red: warned.red.replace(/ESLint found too many.*/, '') };
    assertVerdicts({ ...lenient, exitCode: 0 }, { unenforced: ['no-debugger'] });
    if (format !== 'sarif') assertVerdicts(lenient, { 'wrong-red': ['no-debugger'] });
  });
}
