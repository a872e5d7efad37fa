import assert from 'node:assert/strict';
import test from 'node:test';
import { asked } from '../support/asking.js';

test('node:test says which tests ran, and which of them count', async (t) => {
  const node = await asked(t, 'node --test --test-reporter spec spec/*.mjs', {
    'spec/cart.mjs': `import { describe, it } from 'node:test';
describe('cart', () => {
  it('adds', () => {});
  it.skip('rounds', () => {});
  it('later', { todo: true }, () => { throw new Error('not yet'); });
});
describe.skip('tax', () => it('doubles', () => {}));
it('fails', () => { throw new Error('wrong'); });`,
    'spec/plain.mjs': '',
  });
  assert.deepEqual(await node.tests(), {
    ok: false,
    tests: [
      'spec/cart.mjs: cart > adds: passed',
      'spec/cart.mjs: cart > later: excused',
      'spec/cart.mjs: cart > rounds: skipped',
      'spec/cart.mjs: fails: failed',
      'spec/cart.mjs: tax: skipped',
      'spec/plain.mjs: spec/plain.mjs: passed',
    ],
  });
  assert.deepEqual(await node.whyMissed(['spec/cart.mjs', 'checks/tax.js']), {
    'checks/tax.js': 'node --test is given only "spec/*.mjs"',
  });
});
