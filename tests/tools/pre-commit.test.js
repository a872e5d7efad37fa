import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { installed, toolBox } from '../support/real-tools.js';
import { TOOL_MODULES } from '../support/tools.js';

test("prek's hooks, indented under each project", installed('@j178/prek-linux-x64-gnu'), (t) => {
  const hooks = (...lines) =>
    `repos:\n- repo: local\n  hooks:\n${lines.map((line) => `  - { language: system, ${line} }\n`).join('')}`;
  const run = toolBox(t, {
    '.pre-commit-config.yaml': hooks('id: a, name: fine, entry: "true"'),
    'sub/.pre-commit-config.yaml': hooks('id: b, name: "no todo...", entry: "false"'),
  });
  const outputs = {
    format: 'pre-commit',
    ...run(`git init -q && git add -A && '${TOOL_MODULES}/@j178/prek-linux-x64-gnu/prek' run --all-files`),
  };
  assertVerdicts(outputs, { proven: ['no todo...'], 'wrong-red': ['fine'] });
});
