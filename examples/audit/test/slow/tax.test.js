import assert from 'node:assert/strict';
import test from 'node:test';
import { withTax } from '../../src/legacy/tax.js';

test('tax is a fifth', () => assert.equal(withTax(100), 120));
