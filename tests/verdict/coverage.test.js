import assert from 'node:assert/strict';
import test from 'node:test';
import { silentChecks, uncoveredAfter, uncoveredChecks } from '../../dist/lib/verdict/coverage.js';
import { reading } from '../support/reading.js';

const row = (label, more) => ({ id: label, targets: new Map([['gate', [label]]]), ...more });
const shown = (label, verdict, more) => ({ id: label, label, verdict, evidence: 'full', ...more });

test('a line of success is covered by the row whose failure takes its place', () => {
  const green = 'ok every word is allowed\nok all links work\n';
  const { baseline, judged } = reading({ green, red: 'FAIL a banned word\nok all links work\n', exempt: [] });
  const { displaced } = judged('a banned word');
  const rows = [row('a banned word')];
  assert.deepEqual(uncoveredAfter(baseline, rows, undefined, [shown('a banned word', 'proven', { displaced })]), [
    'all links work',
  ]);
  // Rows that another shard runs may cover as many lines as they have labels, and no more.
  assert.equal(uncoveredAfter(baseline, rows, undefined, []).length, 2);
  assert.deepEqual(uncoveredAfter(baseline, [...rows, row('a dead link')], undefined, []), []);
});

test('a check is silent unless the baseline reports it or a row proves it', () => {
  const { baseline } = reading({ green: 'ok one\n', red: '', exempt: [] });
  const silentAfter = (verdict) =>
    silentChecks(baseline, [row('two')], ['one', 'two', 'three'], [shown('two', verdict)]);
  assert.deepEqual([silentAfter('proven'), silentAfter('survived')], [['three'], ['two', 'three']]);
});

test('a listed message is covered by a row that has some of its words, and a number by its rule', () => {
  const gate = (pattern) => ({ name: 'gate', exempt: [], checks: { files: [], pattern } });
  const messages = ['${file} has no title', 'a dead link: ${to}', 'has no titles at all'];
  const rows = [row('has no title'), row('gate', { says: 'dead link' })];
  assert.deepEqual(uncoveredChecks(gate('(?<message>.+)'), rows, messages), ['has no titles at all']);
  assert.deepEqual(uncoveredChecks(gate('(.+)'), rows, messages), messages);
  assert.deepEqual(uncoveredChecks(gate('(\\d+)'), [row('rule 1')], ['1', '11']), ['11']);
});
