import assert from 'node:assert/strict';
import test from 'node:test';
import { distinctText } from '../../dist/lib/verdict/suspects.js';
import { assertVerdicts, reading } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import { TOOL_MODULES } from '../support/tools.js';

const manifest = (name, lint) => JSON.stringify({ name, version: '1.0.0', scripts: { lint } });
const WORKSPACE = {
  'package.json': '{"name":"root","packageManager":"npm@10.0.0","workspaces":["packages/*"]}',
  'pnpm-workspace.yaml': 'packages: [packages/*]',
  'turbo.json': '{"tasks":{"lint":{}}}',
  'nx.json': '{}',
  'packages/a/package.json': manifest('@x/a', 'cat lint.out; exit 1'),
  'packages/a/lint.out': 'x.js\n  2:8  warning  Use let  no-var\n  2:9  error  Use === here  eqeqeq\n',
  'packages/b/package.json': manifest('b', 'echo ok no-var'),
};

for (const [name, command, scope] of [
  ['pnpm', 'echo {} >package.json; pnpm -r lint', /^packages\/a$/],
  ['pnpm', 'echo {} >package.json; pnpm --filter @x/a lint', /packages\/a$/],
  ['turbo', 'git init -q; turbo run lint --no-daemon', /^@x\/a$/],
  [
    'nx',
    `mkdir node_modules; ln -s '${TOOL_MODULES}/nx' node_modules; nx run-many -t lint --output-style=stream`,
    /^@x\/a$/,
  ],
]) {
  test(`behind the prefix or banner of ${command.split('; ').at(-1)}`, installed(name), (t) => {
    const outputs = toolBox(t, WORKSPACE)(command);
    const { baseline, trial } = assertVerdicts(outputs, { proven: ['eqeqeq'], 'wrong-red': ['no-var'] });
    const [complaint] = baseline.complaints(trial, 'eqeqeq');
    assert.deepEqual([complaint.place.file, complaint.text], ['x.js', '  2:9  error  Use === here  eqeqeq']);
    assert.match(complaint.scope, scope);

    const whole = reading({ ...outputs, format: 'exit' });
    assert.equal(distinctText(whole.baseline, whole.trial), 'error  Use === here  eqeqeq');
    const mute = reading({ red: outputs.red.replace(/.*(x\.js|2:[89]).*\n/g, ''), format: 'exit' });
    assert.doesNotMatch(distinctText(mute.baseline, mute.trial) ?? '', /ERR_PNPM|fail|error/i);
  });
}
