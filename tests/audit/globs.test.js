import assert from 'node:assert/strict';
import test from 'node:test';
import { entriesFor, exclusionsFor } from '../../dist/lib/audit/conclusions/globs.js';

test('rows name whole folders where they can', () => {
  const files = ['old/a.js', 'old/x/b.js', 'src/legacy/c.js', 'src/d.js', 'e.js'];
  assert.deepEqual(entriesFor(files, [...files, 'src/kept.js']), [
    'old/**/*.js',
    'src/legacy/**/*.js',
    'src/d.js',
    'e.js',
  ]);
  assert.deepEqual(exclusionsFor(files, ['src/kept.js']), ['!old/**', '!src/legacy/**', '!src/d.js', '!e.js']);
});
