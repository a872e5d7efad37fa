import test from 'node:test';
import { toolBox } from '../support/real-tools.js';
import { assertRead } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('shellcheck, whose warnings fail it', needs('shellcheck'), (t) => {
  const run = toolBox(t, {});
  for (const style of ['tty', 'gcc']) {
    const warned = run(`shellcheck -f ${style} a.sh`, { 'a.sh': '#!/bin/sh\necho $1 # like SC2164\n' });
    assertRead(warned, { SC2086: 'a.sh' }, ['SC2164']);
    assertRead({ ...warned, red: `${warned.red}FAIL shellcheck\n` }, { SC2086: 'a.sh' });
    assertRead(run(`shellcheck -f ${style} *.sh`, { 'b.sh': '#!/bin/sh\nif (\n' }), { SC1072: 'b.sh' }, ['SC2086']);
  }
});
