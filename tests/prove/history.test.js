import assert from 'node:assert/strict';
import test from 'node:test';
import { Budget } from '../../dist/lib/prove/budget.js';
import { gateScript, intact, row, watched } from '../support/gates.js';
import { sandbox } from '../support/sandbox.js';

test('--failed runs the files that did not pass last time, and all of them if no run is on record', async (t) => {
  const box = sandbox(t, { ...watched(['a'], { rows: [row('a', '*.txt')] }), 'b.txt': '' });
  const failed = { args: ['--failed'] };
  assert.match((await box.expect(['proven', 'survived'], failed)).notes.join(), /No earlier run/);
  box.write({ 'verify.sh': gateScript({ a: intact('*.txt') }) });
  assert.deepEqual((await box.expect(['proven'], failed)).results[0].files, ['b.txt']);
  assert.match((await box.expect([], failed)).notes.join(), /Nothing failed last time/);
});

test('a spent budget still runs one row, and runs take turns', async (t) => {
  const box = sandbox(t, watched(['a', 'b', 'c']));
  const turns = [];
  while (turns.length < 4) {
    const { results, unselected, notes } = await box.expect(['proven'], { args: ['--budget', '0.001', '-j', '1'] });
    assert.deepEqual([unselected.length, notes.some((note) => note.startsWith('--budget left out 2 rows'))], [2, true]);
    turns.push(results[0].id);
  }
  assert.deepEqual(turns, ['a', 'b', 'c', 'a']);
});

test('a budget keeps time for the closing baseline, and finishes a row that it has begun', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((id) => ({ mutation: { row: { id } } }));
  const budget = new Budget(Date.now() + 3_600_000, new Map());
  budget.reserveClosing([{ baselineMs: 1_000_000 }]);
  const answers = [
    budget.mayStart([a], 9e9),
    budget.mayStart([b], 3e6),
    budget.mayStart([c], 2e6),
    budget.mayStart([a], 9e9),
  ];
  assert.deepEqual([answers, budget.ranOut], [[true, false, true, true], true]);
});

test('under --staged a row that cannot apply fails before any gate runs', async (t) => {
  const box = sandbox(t, watched(['a', 'b']));
  box.sh('git mv b.txt c.txt');
  await box.expect(['unapplied'], { args: ['--staged'] });
  assert.equal(box.trials, 0);
});
