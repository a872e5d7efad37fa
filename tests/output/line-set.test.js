import assert from 'node:assert/strict';
import test from 'node:test';
import { LineSet } from '../../dist/lib/output/line-set.js';

test('a set of lines has each line that was added, and none that is merely like one', () => {
  const lineOf = (index) => `export const n${index % 100} = ${Math.floor(index / 100)};`;
  const set = new LineSet();
  assert.equal(set.has(''), false);
  for (let index = 0; index < 100_000; index += 2) set.add(lineOf(index));
  for (let index = 0; index < 100_000; index++) assert.equal(set.has(lineOf(index)), index % 2 === 0);
  set.add('');
  assert.equal(set.has(''), true);
});
