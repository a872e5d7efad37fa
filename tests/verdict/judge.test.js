// Verdicts on gates that are plain functions.
import assert from 'node:assert/strict';
import test from 'node:test';
import { full } from '../../dist/lib/strategies/full.js';
import { claim, simulated } from '../support/simulated.js';

const isBroken = (broken) => broken.get('a.txt') === 'BROKEN\n';

function outcomeOf(label, gate, rest) {
  const simulation = simulated(gate, [label, 'types']);
  const [outcome] = simulation.follow(full(claim(label, 'a.txt', rest), simulation.baseline));
  return { ...outcome, cost: simulation.trials };
}

const printing =
  (green, red, exitCode = 1) =>
  (broken) =>
    isBroken(broken) ? [exitCode, ...red] : [0, ...green];

test('a check is only noticed beside another that could have turned the gate red', () => {
  const twoMarks = printing(['ok lint', 'ok types'], ['FAIL lint', 'FAIL types']);
  const { verdict, reason } = outcomeOf('lint', twoMarks);
  assert.deepEqual([verdict, /"types"/.test(reason)], ['noticed', true]);
  assert.equal(outcomeOf('lint', twoMarks, { also: ['types'] }).verdict, 'noticed');

  assert.equal(outcomeOf('lint', printing(['ok lint'], ['parse error: no end', 'FAIL lint'])).verdict, 'proven');
  assert.equal(outcomeOf('lint', printing(['ok lint'], ['FAIL lint', 'links failed'])).verdict, 'noticed');

  const stylish = ['/a copy/a.txt', '  1:1  error  Use let  no-var', '  1:9  error  Use ===  eqeqeq'];
  assert.equal(outcomeOf('no-var', printing([], stylish)).verdict, 'proven');
  const compiler = 'a.txt(1,1): error TS2322: Type is wrong.';
  assert.equal(outcomeOf('no-var', printing([], [...stylish, compiler])).verdict, 'noticed');
  assert.equal(outcomeOf('lint', printing(['ok lint'], [...stylish, 'FAIL lint'])).verdict, 'proven');
  assert.equal(outcomeOf('lint', printing(['ok lint'], ['FAIL lint', ...stylish, compiler])).verdict, 'noticed');
});

test('a remark is evidence only if a harmless edit does not print it, which costs one more trial', () => {
  const remark = outcomeOf('lint', printing([], ['lint: a key is in a.txt']));
  assert.deepEqual([remark.verdict, remark.cost], ['proven', 2]);
  assert.equal(outcomeOf('lint', printing([], ['FAIL lint'])).cost, 1);

  const progress = (broken) => [
    Number(isBroken(broken)),
    ...[...broken.keys()].map((file) => `lint: saw ${file} today`),
  ];
  const { verdict, hint } = outcomeOf('lint', progress);
  assert.deepEqual([verdict, /harmless edit/.test(hint)], ['wrong-red', true]);
  assert.equal(outcomeOf('lint', printing([], ['lint: a key is in a.txt', 'FAIL other'])).verdict, 'wrong-red');
});

test('a check that did not run is skipped if the gate says so, and else was never seen to run', () => {
  const blocked = printing(['ok build', 'ok lint'], ['FAIL build', 'skip lint (needs the build)']);
  assert.equal(outcomeOf('lint', blocked).verdict, 'skipped');
  assert.equal(outcomeOf('lint', printing(['ok lint'], ['skip lint (no tool)'], 0)).verdict, 'survived');
  assert.match(outcomeOf('lint', printing(['ok build'], ['FAIL build'])).hint, /never seen to run/);
  assert.match(outcomeOf('lint', () => [0]).hint, /never seen to run/);
  assert.doesNotMatch(outcomeOf('lint', () => [0, 'ok lint']).hint, /never seen to run/);
});
