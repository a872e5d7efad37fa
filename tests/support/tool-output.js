// Assertions and files for the tests of what real tools print.
import assert from 'node:assert/strict';
import { failedLabels } from '../../dist/lib/verdict/suspects.js';
import { assertVerdicts, reading } from './reading.js';
import { toolBox } from './real-tools.js';

/** `failed` maps each check that is proven to the file that it must name. */
export function assertRead(outputs, failed, unproven = []) {
  const read = assertVerdicts(outputs, { proven: Object.keys(failed), 'wrong-red': unproven });
  for (const [check, file] of Object.entries(failed)) {
    const files = read.baseline.complaints(read.trial, check).map((one) => one.place?.file.replace(/.*\//, ''));
    assert.deepEqual([...new Set(files)], [file], check);
  }
  return read;
}

export const JS = { 'a.js': 'var x = 1; // no-eval\ndebugger;\n', 'b.js': 'var (\n' };
export const PYTHON = { 'a.py': 'import os  # E501\nx  = 1\n', 'b.py': 'def (\n' };

/** The label fails alone under --strict, names this file, and is what `add` would save. */
export function assertAlone(outputs, label, file, suggested = label) {
  const { judged, baseline, trial } = reading({ ...outputs, labels: [label] });
  const { verdict, alone, collateral, hint } = judged(label, { strict: true });
  assert.deepEqual([verdict, alone, collateral], ['proven', true, []], `${hint}\n${outputs.red}`);
  const files = baseline.complaints(trial, label).flatMap((one) => one.place?.file.replace(/.*\//, '') ?? []);
  if (file) assert.deepEqual([...new Set(files)], [file]);
  const fresh = reading(outputs);
  assert.deepEqual(failedLabels(fresh.baseline, fresh.trial), [suggested]);
}

/** Runs a suite three times: whole, with `adds` failing, and with its set-up and one test of two namesakes failing. */
export function trialsOf(t, files, command, rest) {
  const run = toolBox(t, files);
  const { red: green } = run(command, { fault: 'none' });
  const trial = (fault) => ({ green, ...rest, ...run(command, { fault }) });
  return [trial('adds'), trial('set-up')];
}

export const suite = (imports, before) => `${imports}
const fault = fs.readFileSync('fault', 'utf8');
const fails = (when) => () => {
  if (fault === when) throw new Error('no\\nFAIL stays');
};
describe('sum', () => {
  it('stays', () => {});
  it('adds', fails('adds'));
});
describe('auth', () => { it('valid', () => {}); });
describe('other', () => { it('valid', fails('set-up')); });
describe('once', () => {
  ${before}(() => {
    if (fault === 'set-up') throw new Error('no');
  });
  it('cancelled', () => {});
});
describe('each', () => {
  beforeEach(() => {
    if (fault === 'set-up') throw new Error('no');
  });
  it('hooked', () => {});
});
`;
export const NEVER_RAN = {
  proven: ['other > valid'],
  uncaught: ['cancelled', 'hooked', 'valid', 'auth > valid', 'stays'],
};

export const COMMON_JS = "const fs = require('node:fs');";

/** Variables under which tools change their output by themselves. */
const MODES = ['CI=true GITHUB_ACTIONS=true', 'CLAUDECODE=1 AI_AGENT=claude'];

/**
 * Runs a command on a developer's machine, on GitHub and under a coding agent, and demands that each label gets the
 * same verdict and the same collateral under --strict. Gives the outputs of the first.
 */
export function assertSameInEachMode(run, command, written, labels) {
  const judgements = (outputs) =>
    labels.map((label) => {
      const { verdict, collateral } = reading({ ...outputs, labels: [label] }).judged(label, { strict: true });
      return [label, verdict, collateral.toSorted()];
    });
  const plain = run(command, written);
  for (const mode of MODES) {
    const outputs = run(`${mode} ${command}`, written);
    assert.deepEqual(judgements(outputs), judgements(plain), `${mode}\n${outputs.red}`);
  }
  return plain;
}

/** Hooks that fail where no frame of code shows them, beside tests that fail in the same ways by themselves. */
export const hooks = (imports) => `${imports}
const later = () => new Promise((_, fail) => setTimeout(() => fail(new Error('no database')), 1));
const now = () => { throw new Error('no database'); };
describe('a', () => {
  beforeEach(later);
  it('rejected', () => {});
});
describe('b', () => {
  beforeEach(() => {
    const brackets = [')', /[)]/]; // )
    brackets.pop();
    brackets.pop();
    now();
  });
  it('thrown', () => {});
});
describe('c', () => {
  beforeEach(async () => {});
  it('rejects', later);
  it('throws', () => { now(); });
  it('stays', () => {});
  it.skip('later', () => {});
});
`;

export function assertHooksAreRead(run, command) {
  const outputs = assertSameInEachMode(run, command, {}, ['rejects', 'throws', 'rejected', 'thrown', 'stays']);
  const { trial } = assertVerdicts(outputs, { proven: ['rejects', 'throws'] });
  const statuses = (label) => trial.checks.matching(label).map(({ status, skip }) => skip ?? status);
  assert.deepEqual(['rejected', 'thrown', 'later'].map(statuses), [['blocked'], ['blocked'], ['skipped']]);
  assert.equal(trial.checks.matching('throws')[0].place.line, 20);
}

/** Which of these labels a green output shows to be skipped. */
export function skippedOf({ red, ...rest }, labels) {
  const { judged } = reading({ ...rest, green: red, red, labels });
  return labels.filter((label) => judged(label).verdict === 'skipped');
}
