// One module is all that a new tool needs.
import assert from 'node:assert/strict';
import test from 'node:test';
import { discoverGates } from '../../dist/lib/discover/discover.js';
import { isSurelySettings } from '../../dist/lib/files/kind.js';
import { register } from '../../dist/lib/tools/index.js';
import { command, reportOf } from '../support/direct.js';
import { fussy } from '../support/made-up-tool.js';
import { sandbox } from '../support/sandbox.js';

const FILES = {
  // Nothing but the module says that this script is a check.
  'package.json': JSON.stringify({ scripts: { nag: 'fussy src/*.js' } }),
  '.gitignore': 'node_modules\n',
  'node_modules/.bin/fussy': `#!/bin/sh
! grep -Hn debugger "$@" | sed -E 's/([^:]*):([0-9]+):.*/~~ breakpoint ~~ \\1 ~~ \\2/' | grep .
`,
  'src/cart.js': 'export const total = 1;\n',
  'src/old/tax.js': 'export const tax = 2;\n',
};

test('a made-up tool is discovered, read and probed once its module is registered', async (t) => {
  const box = sandbox(t, FILES);
  const discovered = async () =>
    (await discoverGates({ projectRoot: box.dir, repoRoot: box.dir })).gates.map(({ run }) => run);
  assert.deepEqual([await discovered(), isSurelySettings('fussy.json')], [[], false]);
  register(fussy);
  assert.deepEqual([await discovered(), isSurelySettings('fussy.json')], [['npm run nag'], true]);

  await command(box, ['audit', '--probe', 'lint', '-j', '1', '--report', `${box.outside}/audit.json`], 1);
  const { probes, findings } = JSON.parse(box.read(`${box.outside}/audit.json`));
  assert.deepEqual(probes[0].caught, ['src/cart.js']);
  assert.deepEqual(
    findings.map(({ kind, files }) => [kind, files]),
    [['blind', ['src/old/tax.js']]],
  );

  const row = { label: 'breakpoint', files: 'src/cart.js', mutation: { probe: 'lint' } };
  box.write({ table: { gate: 'node_modules/.bin/fussy src/*.js', rows: [row] } });
  assert.deepEqual(
    (await reportOf(box, 0)).results.map(({ verdict }) => verdict),
    ['proven'],
  );
});
