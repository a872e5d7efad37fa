import assert from 'node:assert/strict';
import test from 'node:test';
import { run } from 'gate-mutate';
import { watched } from '../support/gates.js';
import { eventually, PAUSE } from '../support/processes.js';
import { PROJECT, sandbox } from '../support/sandbox.js';

function installed(t, files) {
  const box = sandbox(t, { ...files, '.gitignore': 'node_modules\n' });
  box.sh(`mkdir node_modules && ln -s '${PROJECT}' node_modules/gate-mutate`);
  return box;
}

test('run returns the report, also of an error, and neither prints nor exits nor listens for signals', (t) => {
  const box = installed(t, {
    ...watched(['a', 'b'], { checks: { b: 'true' } }),
    'main.mjs': `import { run } from 'gate-mutate';
      const seen = [];
      const report = await run({ onEvent: (event) => event.type === 'result' && seen.push(event.result.verdict) });
      const wrong = await run({ names: ['absent'] });
      console.log(JSON.stringify([seen, report.exitCode, wrong.exitCode, process.listenerCount('SIGINT'), process.exitCode]));`,
  });
  assert.equal(box.sh('node main.mjs'), '[["proven","survived"],1,2,0,null]');
});

test('an abort restores the tree, and the report says so', async (t) => {
  const box = sandbox(t, watched(['a'], { last: PAUSE }));
  const controller = new AbortController();
  const running = box.inProcess(() => run({ cwd: box.dir, inPlace: true, signal: controller.signal }));
  await eventually(() => box.has('../outside/pid'), 'the gate pause');
  controller.abort();
  const { exitCode, unselected } = await running;
  assert.deepEqual([exitCode, unselected, box.read('a.txt')], [130, ['a'], 'a\n']);
});

test('gate-mutate/test makes a subtest of each result and finding', (t) => {
  const box = installed(t, {
    ...watched(['a', 'b'], { checks: { b: 'true', c: 'true' } }),
    'gate.test.mjs': "import { testTable } from 'gate-mutate/test';\nawait testTable();",
  });
  const output = box.sh('node --test --test-reporter=tap; echo "exit $?"');
  assert.match(output, /ok 1 - a: a · a\.txt[^]*not ok 2 - b: b[^]*\+BROKEN[^]*not ok 3 - uncovered: c[^]*exit 1/);
  box.write(watched(['a']));
  assert.match(box.sh('node --test --test-reporter=tap'), /# fail 0/);
});

test('the types accept a table and refuse a misspelt key', (t) => {
  const table = (key) => `import { defineTable, run, type Report } from 'gate-mutate';
    export const report: Promise<Report> = run({ fast: true });
    export default defineTable({ gate: 'x', rows: [{ label: 'a', ${key}: 'a', mutation: [{ append: '' }, (text) => text.trim()] }] });`;
  const box = installed(t, { 'good.mts': table('files'), 'bad.mts': table('flies') });
  const output = box.sh('tsc --noEmit --strict --module nodenext good.mts bad.mts; true');
  assert.match(output, /^bad\.mts.*'flies'/);
  assert.doesNotMatch(output, /good\.mts|node_modules|dist/);
});

test('a wrong or misspelt option is a usage error', async () => {
  const [misspelt, wrong] = await Promise.all([run({ chnaged: 'HEAD' }), run({ names: 'a' })]);
  assert.deepEqual([misspelt.exitCode, wrong.exitCode], [2, 2]);
  assert.match(misspelt.error, /Did you mean "changed"/);
});
