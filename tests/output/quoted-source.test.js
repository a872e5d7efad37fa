// What a gate says, apart from the source that it quotes, and the exception that it died of.
import assert from 'node:assert/strict';
import test from 'node:test';
import { reading } from '../support/reading.js';
import { toolBox } from '../support/real-tools.js';
import { needs } from '../support/tools.js';

const SAID = 'port too low';
const trialOf = (red) => reading({ red }).trial;

const QUOTES = {
  'a code frame': `    > 4 |   fail('${SAID}');\n        |   ^`,
  'a line beside the one at fault': `      3|   fail('${SAID}');`,
  'a line over a wavy one': `1 fail('${SAID}');\n  ~~~~`,
  'a diff': `@@ -1,2 +1,2 @@\n fail('${SAID}');\n-a\n+b`,
  "a test's listing": `____ test_port ____\n\n    def test_port():\n>       assert port > 0, '${SAID}'\nE   TypeError`,
  "a task's traceback": `a:test:   File "a.py", line 1, in f\nb:test: x\na:test:     fail('${SAID}')`,
  "a goroutine's stack": `goroutine 1 [running]:\nmain.fail(${SAID})\n\t/a.go:3`,
  "Perl's syntax error": `syntax error at a.pl line 3, near "die '${SAID}'"`,
  'an expression that was asserted': `AssertionError: The expression evaluated to a falsy value:\n\n  ok(f('${SAID}'))`,
};

for (const [name, red] of Object.entries(QUOTES)) {
  test(`${name} does not say what it quotes, and hides nothing after it`, () => {
    assert.equal(trialOf(red).says(SAID), false);
    assert.equal(trialOf(`${red}\n\n${SAID}`).says(SAID), true);
  });
}

test('a message is said, over several lines and behind a prefix too', () => {
  assert.ok(trialOf(`____ test_port ____\n>   f()\nE   ValueError: ${SAID}`).says(SAID));
  assert.ok(trialOf(`x\n${SAID}\n  in app.json\ny`).says(`${SAID}\n  in app.json`));
  assert.ok(trialOf(`[ports] ${SAID}`).says(`[ports] ${SAID}`));
});

test("Node's uncaught exception is named, and the line that threw says nothing", (t) => {
  const run = toolBox(t, {});
  const crashed = trialOf(run('node a.cjs', { 'a.cjs': `if ('80'.toFixed() < 0) console.log('${SAID}');` }).red);
  assert.deepEqual([crashed.says(SAID), crashed.exception], [false, 'TypeError: "80".toFixed is not a function']);
  const thrown = trialOf(run('node a.mjs', { 'a.mjs': `throw new Error('${SAID}');` }).red);
  assert.deepEqual([thrown.says(SAID), thrown.exception], [true, `Error: ${SAID}`]);
  assert.equal(trialOf(run(`node -e 'console.log(new Error("logged"))'`).red).exception, undefined);
});

test("Python's uncaught exception is the last of its chain", needs('python3', 'python3 --version'), (t) => {
  const source = `try: {}['port']\nexcept KeyError: '80' < 0 and print('${SAID}')\n`;
  const trial = trialOf(toolBox(t, {})('python3 a.py', { 'a.py': source }).red);
  assert.equal(trial.says(SAID), false);
  assert.match(trial.exception, /^TypeError: '<' not supported/);
});

test("a shell's trace says nothing", (t) => {
  const { red } = toolBox(t, {})(`sh -xc "test '${SAID}' = x"`);
  assert.deepEqual([red.includes(SAID), trialOf(red).says(SAID)], [true, false]);
});

test('an exception that is printed on one line is named', () => {
  assert.equal(
    trialOf('ok a\npanic: index out of range\n\ngoroutine 1 [running]:').exception,
    'panic: index out of range',
  );
  assert.equal(trialOf("a.rb:3:in 'f': no such port (KeyError)").exception, 'no such port (KeyError)');
});

test("a line of the gate's own script says nothing, in whatever form it is listed", () => {
  const script = `[ "$port" -gt 1023 ] || echo "${SAID}: $port"\ncat <<END\n{"error": "${SAID}"}\nEND\n`;
  const source = (file) => (file === './verify.sh' ? script : undefined);
  const says = (red) => reading({ red, source }).trial.says(SAID);
  assert.equal(says(`failed at: echo "${SAID}: $port"`), false);
  assert.equal(says(`     1\t${script.split('\n')[0]}`), false);
  assert.equal(says(`${SAID}: 80`), true);
  assert.equal(says(`{"error": "${SAID}"}`), true);
});
