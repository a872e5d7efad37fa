import assert from 'node:assert/strict';
import test from 'node:test';
import { placeOfLabel } from '../../dist/lib/prove/findings.js';
import { gateScript, intact, row, watched } from '../support/gates.js';
import { CLI, sandbox } from '../support/sandbox.js';

const namesOf = (findings) => findings.map(({ kind, subject }) => `${kind} ${subject}`);

function assertShownAgain(box, finding) {
  assert.match(finding.reproduce, /^npx gate-mutate /);
  const { findings } = JSON.parse(
    box.sh(`${finding.reproduce.replace('npx gate-mutate', CLI)} --json 2>/dev/null || true`),
  );
  assert.deepEqual(
    findings.find(({ kind, subject }) => kind === finding.kind && subject === finding.subject),
    finding,
  );
}

test('a label is found in code before a comment, and never inside another word', () => {
  const lineOf = (label, lines, isRun = true) =>
    placeOfLabel(label, [{ file: 'v.sh', text: lines.join('\n'), isRun }])?.line;
  assert.equal(lineOf('lint', ['# "lint" runs first', 'eslint .', 'cat lint.txt', 'echo FAIL lint']), 4);
  assert.equal(lineOf('lint', ['echo "ok lint css"', 'echo "ok lint"']), 2);
  assert.equal(lineOf('lint', ['echo "ok lint"', "check 'lint' true"]), 2);
  assert.equal(lineOf('lint', ['true', 'true # lint']), 2);
  assert.equal(lineOf('lint', ['eslint .']), undefined);
  assert.equal(lineOf('lint', ['const lint = 1;'], false), undefined);
});

test("a survivor is placed in the script that the gate's command leads to, and else at the gate", async (t) => {
  const box = sandbox(t, {
    'a.txt': 'a\n',
    'package.json': JSON.stringify({ scripts: { check: 'node gate/run.mjs', docs: 'true' } }, null, 2),
    'gate/run.mjs': "import './docs.mjs';\nconsole.log('ok ' + 'li' + 'nks');\n",
    'gate/docs.mjs': "// Checks the docs.\nconsole.log('ok docs');\n",
    table: {
      gate: 'npm run -s check',
      rows: [row('docs', 'a.txt'), row('links', 'a.txt'), row('docs', 'gone.txt', { id: 'gone' })],
    },
  });
  const { findings, gates, results } = await box.expect(['survived', 'survived', 'unapplied']);
  assert.deepEqual(
    findings.map(({ place }) => place),
    [{ file: 'gate/docs.mjs', line: 2 }, gates[0].place, results[2].place],
  );
  assert.deepEqual([findings[0].row, gates[0].run], [results[0].place, 'npm run -s check']);
});

test('a survivor of a gate that names no checks is told and placed by its words', async (t) => {
  const box = sandbox(t, {
    'a.txt': 'a\n',
    'guard.sh': '#!/bin/sh\nif false; then echo "a marker is left"; exit 1; fi\n',
    table: {
      gate: { run: './guard.sh', format: 'exit' },
      rows: [{ files: 'a.txt', says: 'a marker is left', mutation: { append: 'TODO' } }],
    },
  });
  assert.match((await box.cli([], 1)).stdout, /survived +gate: a marker is left[^]*at: guard\.sh:2/);
});

test('each kind of finding shows again from its command, after a merge of shards too', async (t) => {
  const gates = {
    main: { run: './verify.sh', checks: { run: "printf '%s\\n' a b c mute" }, exempt: { mute: 'it is only declared' } },
    idle: { run: 'true', checks: false },
  };
  const rows = [row('a', 'a.txt', { gate: 'main' }), row('b', 'a.txt', { gate: 'main', when: 'false' })];
  const box = sandbox(t, {
    'my app/a.txt': 'a\n',
    'my app/verify.sh': gateScript({ a: intact('a.txt'), b: intact('a.txt'), c: 'true' }),
    'my app/ci/rows.json': JSON.stringify({ gates, rows }),
  });
  const flags = ['-C', 'my app', '--table', 'ci/rows.json', '--strict', '--no-skips'];
  const files = [1, 2].map((shard) => `../outside/${shard}.json`);
  for (const [at, file] of files.entries()) await box.cli([...flags, '--shard', `${at + 1}/2`, '--report', file], 1);
  const { findings } = await box.report(['report', ...files], 1);
  assert.deepEqual(namesOf(findings), ['too-broad a', 'skipped b', 'uncovered c', 'silent mute', 'no rows idle']);
  assert.match(
    findings[2].hint,
    /npx gate-mutate -C 'my app' --table ci\/rows\.json add --auto --gate main --label c$/,
  );
  for (const finding of findings) assertShownAgain(box, finding);
});

test('check has findings, and an error has none', async (t) => {
  const box = sandbox(t, watched(['a', 'b'], { rows: [row('a', 'a.txt'), row('b', 'gone.txt')], first: 'exit 1' }));
  const { findings } = await box.report(['check'], 1);
  assert.deepEqual(namesOf(findings), ['unapplied b']);
  assertShownAgain(box, findings[0]);
  assert.deepEqual((await box.report([], 3)).findings, []);
  assert.deepEqual((await box.report(['--no-such-flag'], 2)).findings, []);
});
