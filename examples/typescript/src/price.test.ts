import assert from 'node:assert/strict';
import test from 'node:test';
import { withTax } from './price.js';

test('tax is rounded to the nearest cent', () => {
  assert.equal(withTax(199, 20), 239);
});
