// Small CI configurations, and what `ci` says of them.
import assert from 'node:assert/strict';
import test from 'node:test';
import { checkPipelines } from '../../dist/lib/ci/check.js';
import { folderWith } from './folder.js';

export const WORKFLOW = '.github/workflows/ci.yml';
export const GATE = { run: './verify.sh' };
export const SCRIPT = { script: ['./verify.sh'] };

/** A step that is a text is a `run`. */
export const job = (list, more) => ({
  'runs-on': 'ubuntu-latest',
  steps: list.map((one) => (typeof one === 'string' ? { run: one } : one)),
  ...more,
});
export const github = (jobs, on = 'pull_request', more = {}) => ({ [WORKFLOW]: { on, jobs, ...more } });
export const steps = (...list) => github({ test: job(list) });
export const step = (run, more) => steps({ run, ...more });
export const gitlab = (config) => ({ '.gitlab-ci.yml': config });
export const scripts = (all) => ({ 'package.json': { scripts: all } });

export const BRANCHES = { main: 'main', all: ['main', 'develop'] };

export function check(t, files, gate = {}, options = {}) {
  const location = folderWith(t, { 'verify.sh': '#!/bin/sh\ngrep -q fine a.txt\n', 'sub/a': '', ...files });
  return checkPipelines(location, [{ name: 'gate', ...GATE, ...gate }], { branches: BRANCHES, ...options });
}

/** Takes status → case → the files, what the reason says, and the gate if it is not ./verify.sh. */
export function testStatuses(table) {
  for (const [status, cases] of Object.entries(table)) {
    for (const [name, [files, reason = /./, run = GATE.run]] of Object.entries(cases)) {
      test(`${status}: ${name}`, (t) => {
        const { gates, findings, errors } = check(t, files, { run });
        assert.deepEqual([gates[0].status, errors], [status, []], gates[0].reason);
        assert.match(gates[0].reason, reason);
        assert.deepEqual(
          findings.map(({ kind }) => kind),
          /^(absent|unenforced)$/.test(status) ? [status] : [],
        );
      });
    }
  }
}
