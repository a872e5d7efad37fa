// A check that cannot fail is never credited, whatever the gate prints about it while another check fails.
import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { run } from 'gate-mutate';
import { intact, row } from '../support/gates.js';
import { reading } from '../support/reading.js';
import { Sandbox } from '../support/sandbox.js';

const SEED = 20261226;
const LABELS = [
  'lint',
  'test',
  'types',
  'no-var',
  'lint:js',
  'no todo',
  'TS2322',
  'test_adds',
  '@scope/rule',
  'format',
];

/** Output that names the dead check as NAME, and does not say that it failed. */
const NOISE = [
  // Paths
  'src/NAME/a.js:1:1: error: A tab [other]',
  'NAME.test.ts(1,10): error TS2305: no such member',
  '/p/NAME.js\n  1:1  error  Bad  other',
  'FAIL src/NAME/a.test.js',
  '    at NAME (/p/NAME.js:3:1)',
  // Warnings
  'a.txt:2: warning: unused [NAME]',
  'a.txt:2: note: not checked  [NAME]',
  '/p/a.txt\n  2:8  warning  Use let  NAME',
  'warning: NAME failed',
  '⚠ NAME',
  'NAME: 2 warnings',
  'NAME failed (ignored)',
  'a.txt:2:1 NAME ━━━━━━\n\n  ! Unused.\n',
  '::warning file=a.txt,title=NAME::unused',
  '=== warnings summary ===\nt.py::NAME\n  a.txt:2: UserWarning: old\n=== 1 warning ===',
  // Lists and advice
  'Aborting. Not run: other, NAME',
  'Checks: NAME, other',
  'Skipped:\n  - NAME',
  'Failed: other (needed by NAME)',
  'Run "npm run NAME" for more.',
  'hint: NAME may fail too',
  "a.txt:1:1: error: 'NAME' is not defined [other]",
  // It passed, or did not run
  ...['ok NAME', 'skip NAME', '✅ NAME', 'NAME ... ok', 'NAME: 0 errors', 'NAME: not run', 'NAME: checking a.txt'],
  ...['NAME: 3 files', 'Running NAME', '> NAME', 'not ok 2 - NAME # TODO', 'sh: 1: NAME: not found'],
  "not ok 2 - NAME\n  ---\n  failureType: 'hookFailed'\n  ...",
  'make: [Makefile:2: NAME] Error 1 (ignored)',
  // Failures of longer names
  ...['FAIL NAME-css', 'FAIL pre-NAME', 'NAME:css failed', 'ERROR: NAME/2'],
  // Text that another file, or a failing test, holds
  '@@ -1,2 +1,2 @@\n FAIL NAME\n-NAME failed\n+ERROR: NAME',
  '  3 | FAIL NAME',
  '---- other stdout ----\nFAIL NAME\nfailures:',
  'not ok 1 - other\n  ---\n  error: |-\n    FAIL NAME\n  ...',
];
/** Lines of the broken file, and the ways in which tools show one. */
const SOURCES = ['FAIL NAME', 'NAME failed', 'ERROR: NAME', 'b.js:1:1: error: x [NAME]', 'NAME: a key is in a.txt'];
const QUOTING = ['', '  ', '+', '> ', 'a.txt:2:', 'a.txt:2: '];
const CAUSES = ['FAIL other', 'other failed', 'a.txt:1:1: error: bad [other]', 'Segmentation fault', 'It is too big.'];
const PREFIXES = ['', '', 'web:ci: ', 'packages/web check: ', '[web] '];

const any = (values) => fc.constantFrom(...values);
const gates = fc
  .record({
    label: any(LABELS),
    noise: fc.array(any(NOISE), { maxLength: 5 }),
    quotes: fc.array(fc.tuple(any(QUOTING), any(SOURCES)), { maxLength: 2 }),
    cause: any(CAUSES),
    causeAt: fc.nat(7),
    prefix: any(PREFIXES),
    green: any(['', 'ok NAME\nok other\n', 'Running NAME\n']),
  })
  .map(({ label, noise, quotes, cause, causeAt, prefix, green }) => {
    const named = (text) => text.replaceAll('NAME', label);
    const parts = [...noise, ...quotes.map((quote) => quote.join(''))].toSpliced(causeAt, 0, cause);
    const printed = (text) => named(text).replace(/^/gm, prefix);
    const added = named(['BROKEN', ...quotes.map(([, source]) => source), ''].join('\n'));
    return { label, added, green: printed(green), red: `${printed(parts.join('\n'))}\n` };
  });

test('no noise proves a dead check, and none hides a live one', () => {
  const property = fc.property(gates, ({ label, added, green, red }) => {
    const outputs = { green, broken: { 'a.txt': ['a\n', `a\n${added}`] }, labels: [label, 'live'] };
    const { judged, baseline, trial } = reading({ ...outputs, red: `${red}FAIL live\n` });
    assert.match(judged('live').verdict, /proven|noticed/);
    assert.match(judged(label).verdict, /wrong-red|skipped/);
    assert.deepEqual(
      baseline.complaints(trial, label).filter(({ status }) => status === 'failed'),
      [],
    );
    assert.match(reading({ ...outputs, red }).judged(label).verdict, /wrong-red|skipped/);
  });
  fc.assert(property, { seed: SEED, numRuns: 1500 });
});

for (const [index, mode] of [{}, { fast: true }, { inPlace: true }].entries()) {
  test(`a whole run credits no dead check, with the options ${JSON.stringify(mode)}`, async (t) => {
    for (const { label, added, green, red } of fc.sample(gates, { seed: SEED + index, numRuns: 3 })) {
      const files = ['a.txt', 'b.txt', 'c.txt', 'd.txt'].slice(0, mode.fast ? 4 : 1);
      const box = new Sandbox({
        ...Object.fromEntries(files.map((file) => [file, 'a\n'])),
        'green.out': green,
        'red.out': red,
        'verify.sh': `#!/bin/sh\nif ${intact('*.txt')}; then cat green.out; else cat red.out; exit 1; fi\n`,
        table: {
          gate: { run: './verify.sh', checks: false },
          rows: [row(label, '*.txt', { mutation: { append: added } })],
        },
      });
      t.after(() => box.remove());
      const { results, exitCode } = await box.inProcess(() => run({ root: box.dir, ...mode }));
      const verdicts = results.map(({ verdict }) => verdict);
      assert.deepEqual([exitCode, verdicts], [1, files.map(() => 'wrong-red')], red);
    }
  });
}
