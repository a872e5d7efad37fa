import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from '../src/price.js';

test('prices add up', () => assert.equal(total([1, 2]), 3));
