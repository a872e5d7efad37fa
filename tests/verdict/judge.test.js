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

test("a tool or a crash is the detail of a script's check only where it stands by that check, or the check is named for it", () => {
  const compiler = 'a.txt(1,1): error TS2322: Type is wrong.';
  const crash = ['Traceback (most recent call last):', '  File "b.py", line 1, in <module>', 'NameError: b'];
  const verdictOf = (label, ...red) => outcomeOf(label, printing([`ok ${label}`, 'ok links'], red)).verdict;

  assert.equal(verdictOf('sources', compiler, 'FAIL sources', 'ok links'), 'proven');
  assert.equal(verdictOf('sources', compiler, 'ok links', 'FAIL sources'), 'noticed');
  assert.equal(verdictOf('sources', 'ok links', 'FAIL sources', compiler), 'noticed');
  assert.equal(verdictOf('typecheck', 'FAIL typecheck', 'ok links', compiler), 'proven');
  assert.equal(verdictOf('lint', compiler, 'FAIL lint', 'ok links'), 'noticed');

  assert.equal(verdictOf('sources', ...crash, 'FAIL sources', 'ok links'), 'proven');
  const { verdict, reason } = outcomeOf('lint', printing(['ok lint'], ['FAIL lint', 'ok links', ...crash]));
  assert.deepEqual([verdict, /^"lint" failed, and so did "NameError: b"/.test(reason)], ['noticed', true]);
});

test("two of a script's own complaints are rivals, however it words them", () => {
  for (const form of ['ERROR: NAME', '❌ NAME', 'a.txt:1: error: a key [NAME]']) {
    const [own, other] = ['no-keys', 'links'].map((name) => form.replace('NAME', name));
    assert.equal(outcomeOf('no-keys', printing([], [own])).verdict, 'proven', form);
    assert.equal(outcomeOf('no-keys', printing([], [own, other])).verdict, 'noticed', form);
  }
});

test('a last line that sums the gate up is no rival', () => {
  const verdictWith = (last) => outcomeOf('lint', printing(['ok lint'], ['FAIL lint', last])).verdict;
  for (const last of ['❌ FAILED', '❌ Gate failed', 'RESULT: FAIL', '✗ verify failed', '✗ Pre-commit checks failed']) {
    assert.equal(verdictWith(last), 'proven', last);
  }
  for (const last of ['✗ tests failed', '✗ links.sh failed']) assert.equal(verdictWith(last), 'noticed', last);
});

test('a warning or a place that a harmless edit prints too is no evidence', () => {
  for (const line of ['WARN lint', 'a.txt:1: changed since the last run [lint]']) {
    const onAnyChange = (broken) => [Number(isBroken(broken)), ...(broken.size > 0 ? [line] : [])];
    assert.equal(outcomeOf('lint', onAnyChange).verdict, 'wrong-red', line);
    assert.equal(outcomeOf('lint', printing([], [line])).verdict, 'proven', line);
  }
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
