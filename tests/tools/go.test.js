import assert from 'node:assert/strict';
import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { toolBox } from '../support/real-tools.js';
import { assertAlone, assertRead } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('gofmt and the Go compiler', needs('gofmt'), (t) => {
  const run = toolBox(t, { 'go.mod': 'module sum\ngo 1.19\n' });
  const broken = { 'a.go': 'package sum\n\nvar x  int = "a"\n', 'b/b.go': 'package b\nfunc (\n' };
  assertRead(run('gofmt -d a.go', broken), { gofmt: 'a.go' });
  assertRead(run('gofmt -d b'), { 'parse error': 'b.go' });
  assert.deepEqual(assertRead(run('go build .'), {}).complaints(), ['failed ./a.go']);
});

test('go test, with and without patterns', needs('go'), (t) => {
  const source = (want) => `package sum
import "testing"
func TestAdds(t *testing.T) { t.Run("small", func(t *testing.T) { if 1+2 != ${want} { t.Error("no") } }) }
func TestStays(t *testing.T) {}
`;
  const run = toolBox(t, { 'go.mod': 'module sum\ngo 1.19\n' });
  const { red: green } = run('go test -vet=off -v', { 'sum_test.go': source(3) });
  const verbose = { green, ...run('go test -vet=off -v', { 'sum_test.go': source(4) }) };
  assertAlone(verbose, 'TestAdds', 'sum_test.go', 'TestAdds/small');
  assertAlone(run('go test -vet=off'), 'TestAdds/small', 'sum_test.go');
  const patterns = { failed: /^\s*--- FAIL: (\S+)/, passed: /^\s*--- PASS: (\S+)/ };
  assertVerdicts({ ...verbose, patterns }, { caught: ['TestAdds'], 'wrong-red': ['TestStays'] });
  assertVerdicts({ green, ...run('go test', { 'sum_test.go': `${source(3)}(` }) }, { 'wrong-red': ['TestAdds'] });
});
