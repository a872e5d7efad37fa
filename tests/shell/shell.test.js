import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import fc from 'fast-check';
import { checkPipelines } from '../../dist/lib/ci/check.js';
import { folderWith } from '../support/folder.js';
import { needs } from '../support/tools.js';

const SHELLS = { default: ['bash', '-e'], bash: ['bash', '-eo', 'pipefail'], 'bash {0}': ['bash'] };
const OPEN = '[ -n "$MAYBE" ]';

const simple = fc.constantFrom(
  ...Array(8).fill('./gate'),
  ...['true', 'false', 'echo x >/dev/null', 'cat /dev/null', 'exit 0', 'exit 3', 'exit', 'f', 'wait', OPEN],
  ...['set -e', 'set +e', 'set -o pipefail', 'set +o pipefail', 'set -Eeu', 'shopt -s inherit_errexit'],
  ...['rc=$?', 'rc=1', 'rc=$((rc + $?))', 'exit $rc', '[ "$rc" -eq 0 ]', '[[ $? != 0 ]]', '((rc++))'],
  ...['exit "${PIPESTATUS[0]}"', 'exec ./gate', "trap 'exit 0' EXIT", "trap 'rc=1' ERR", "trap 'exit $rc' EXIT"],
  ...["bash -c './gate; true'", "sh -ec './gate; true'", "eval './gate'", 'A=1 ./gate >/dev/null 2>&1'],
);

const { list: scripts } = fc.letrec((tie) => {
  const [list, command] = [tie('list'), tie('command')];
  const joined = (item, separators, maxLength) =>
    fc
      .array(fc.tuple(fc.constantFrom(...separators), item), { minLength: 1, maxLength })
      .map((pairs) => pairs.flat().slice(1).join(''));
  const form = (write, ...parts) => fc.tuple(...parts).map((texts) => write(...texts));
  const pipeline = form(
    (not, text) => not + text,
    fc.constantFrom('', '', '', '! '),
    fc.oneof(command, command, joined(command, [' | '], 2)),
  );
  return {
    list: joined(joined(pipeline, [' && ', ' || '], 2), ['\n', '; '], 3),
    command: fc.oneof(
      { maxDepth: 2, depthIdentifier: 'shell' },
      { weight: 24, arbitrary: simple },
      form((body) => `( ${body} )`, list),
      form((body) => `{ ${body}; }`, list),
      form((clause, body) => `if ${clause}; then ${body}; fi`, list, list),
      form((clause, body, other) => `if ${clause}; then ${body}; else ${other}; fi`, command, command, list),
      form(
        (body, end) => `for i in 1 2; do ${body}${end}; done`,
        list,
        fc.constantFrom('', ' && break', ' || continue'),
      ),
      form((clause, body) => `while ${clause}; do ${body}; break; done`, command, command),
      form((body) => `case $rc in 0) ${body};; *) exit 4;; esac`, list),
      form((body, end) => `{ g() { ${body}${end}; }; g; }`, list, fc.constantFrom('', '; return', ' || return 0')),
      form((how, body) => `${how}"$( ${body} )"`, fc.constantFrom('out=', ': ', 'export out='), list),
      form((body, wait) => `{ ${body} & ${wait}; }`, command, fc.constantFrom('wait', 'wait $!')),
    ),
  };
});

test('the answer for a script around a failing gate never contradicts bash', needs('bash'), (t) => {
  const location = folderWith(t, { gate: '#!/bin/sh\necho >&3\nexit 1\n', '.github/workflows/ci.yml': '' });
  const answers = { enforced: 0, unenforced: 0, absent: 0, unknown: 0 };
  const property = fc.property(scripts, fc.constantFrom(...Object.keys(SHELLS)), (body, shell) => {
    const run = `rc=0\nf() { ./gate; true; }\n${body}\n`;
    const steps = [{ run, ...(shell !== 'default' && { shell }) }];
    fs.writeFileSync(
      `${location.repoRoot}/.github/workflows/ci.yml`,
      JSON.stringify({ on: 'push', jobs: { a: { steps } } }),
    );
    fs.writeFileSync(`${location.repoRoot}/step`, run);
    const [{ status }] = checkPipelines(location, [{ name: 'gate', run: './gate' }]).gates;
    answers[status]++;
    const truths = (body.includes(OPEN) ? ['', 'yes'] : ['']).map((MAYBE) => {
      const [program, ...flags] = SHELLS[shell];
      const options = {
        cwd: location.repoRoot,
        env: { PATH: process.env.PATH, MAYBE },
        stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
      };
      const real = spawnSync(program, [...flags, 'step'], options);
      return real.output[3].length > 0
        ? real.status === 0
          ? 'unenforced'
          : 'enforced'
        : real.status === 0
          ? 'absent'
          : 'red anyway';
    });
    const possible = truths.filter((truth) => truth !== 'red anyway');
    if (status === 'unknown') assert.ok(/MAYBE|cat |trap/.test(body), 'it is unknown with nothing left open');
    else if (status === 'unenforced') {
      assert.ok(
        (possible.includes(status) || body.includes('cat ')) && !possible.includes('enforced'),
        `bash: ${truths}`,
      );
    } else assert.deepEqual(possible.length > 0 ? [...new Set(possible)] : ['absent'], [status]);
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) });
  assert.ok(answers.enforced > 30 && answers.unenforced > 30, JSON.stringify(answers));
});
