// Only pure functions are called here: a mark that is made by hand must never reach the code that ends processes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import {
  carriesMark,
  commandMark,
  isRunMark,
  newRunMark,
  withMark,
  withoutSpared,
} from '../../dist/lib/process/marks.js';
import { parseEntry } from '../../dist/lib/workspace/in-place/journal.js';

const [RUN, OTHER] = ['run-0123456789abcdef-', 'run-fedcba9876543210-'];
const marked = (...marks) => Object.entries(marks.reduce(withMark, { PATH: '/usr/bin' })).map((pair) => pair.join('='));
const NO_MARKS = ['', 'run-', 'run-0123', '/usr/bin', 'GATE_MUTATE', 'PATH=/usr', RUN.slice(0, -1), `${RUN}1`, ';'];

test("a run's mark finds all of its commands, and a command's mark finds only that one", () => {
  const environment = marked(commandMark(OTHER, 3), commandMark(RUN, 12));
  for (const mark of [RUN, OTHER, commandMark(RUN, 12)]) assert.equal(carriesMark(environment, mark), true, mark);
  for (const mark of [commandMark(RUN, 1), commandMark(RUN, 3), newRunMark()]) {
    assert.equal(carriesMark(environment, mark), false, mark);
  }
  assert.equal(carriesMark(marked(RUN), RUN), true);
});

test('text that is no mark matches no process', () => {
  for (const text of NO_MARKS) assert.equal(carriesMark(marked(commandMark(RUN, 12)), text), false, text);
});

test('a mark counts only in its own variable', () => {
  for (const entry of [`NOTE=${RUN}`, `OLD_GATE_MUTATE_MARKS=${RUN}`, `NOTE=GATE_MUTATE_MARKS=${RUN}`, RUN]) {
    assert.equal(carriesMark([entry], RUN), false, entry);
  }
});

test('process 1, we and our ancestors are spared', () => {
  assert.deepEqual(withoutSpared([-1, 0, 1, 40, 50, 60, NaN], [50, 40]), [60]);
});

test("a journal is damaged unless its mark is a run's", () => {
  assert.equal(isRunMark(newRunMark()), true);
  for (const version of [1, 2]) {
    const text = fs.readFileSync(new URL(`../stored/journal-${version}/journal.json`, import.meta.url), 'utf8');
    const { mark } = parseEntry(text);
    assert.equal(isRunMark(mark), true);
    for (const bad of [...NO_MARKS, commandMark(RUN, 1)]) assert.throws(() => parseEntry(text.replace(mark, bad)), bad);
  }
});
