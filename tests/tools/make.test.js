import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { toolBox } from '../support/real-tools.js';
import { needs } from '../support/tools.js';

test('make: an ignored failure is none, and a recipe that is killed has crashed', needs('make'), (t) => {
  const Makefile = [
    'check: lenient hard outer',
    'lenient:\n\t-$(MAKE) soft',
    'soft:\n\tfalse',
    'hard:\n\t@printf checking; false',
    'outer:\n\t$(MAKE) killed',
    'killed:\n\tkill -9 $$$$\n',
  ].join('\n');
  const run = toolBox(t, { Makefile });
  const verdicts = { proven: ['hard'], 'wrong-red': ['soft', 'lenient'], crashed: ['killed', 'outer'] };
  for (const language of ['en', 'zh_CN', 'fr']) {
    assertVerdicts({ format: 'make', ...run(`LANGUAGE=${language} make -k check`) }, verdicts);
  }
  assertVerdicts({ format: 'make', ...run('make lenient') }, { unenforced: ['soft'] });
});
