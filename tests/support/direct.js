// The commands and the library, called in this process on a sandbox, which saves a start of Node for each.
import assert from 'node:assert/strict';
import { explain } from '../../dist/lib/base/errors.js';
import { parseArguments } from '../../dist/lib/cli/program.js';
import { locate } from '../../dist/lib/project/project.js';
import { list } from '../../dist/lib/prove/inspect.js';
import { run } from '../../dist/lib/prove/run.js';
import { Screen } from '../../dist/lib/report/screen.js';
import { select } from '../../dist/lib/select/select.js';

/** Runs a command that prints no JSON, checks its exit code, and gives all that it printed. */
export async function command(box, argv, exitCode = 0, { cwd = '.' } = {}) {
  let printed = '';
  const screen = new Screen({ write: (text) => (printed += text) });
  const { load, args, flags } = parseArguments(argv);
  const context = { args, flags, signal: new AbortController().signal, out: screen, err: screen };
  const home = process.cwd();
  process.chdir(box.at(cwd));
  const code = await box
    .inProcess(async () => (await load())(context))
    .catch((error) => ((printed += explain(error).message), explain(error).exitCode))
    .finally(() => process.chdir(home));
  assert.equal(code, exitCode, `exit code ${code} of: ${argv.join(' ')}\n${printed}`);
  return printed;
}

/** Runs the table with one job, checks the exit code, and gives the report. */
export async function reportOf(box, exitCode, options = {}) {
  const report = await box.inProcess(() => run({ cwd: box.dir, jobs: 1, ...options }));
  assert.equal(report.exitCode, exitCode, JSON.stringify(report.error ?? report.results, null, 1));
  return report;
}

/** Checks the verdicts of a run, and gives its report. */
export async function expectVerdicts(box, verdicts, { exitCode, ...options } = {}) {
  const passes = verdicts.every((verdict) => ['proven', 'noticed', 'quiet'].includes(verdict));
  const report = await reportOf(box, exitCode ?? (passes ? 0 : 1), options);
  assert.deepEqual(
    report.results.map(({ verdict }) => verdict),
    verdicts,
  );
  return report;
}

export const mutantsOf = async (box, options) =>
  (await box.inProcess(() => list({ cwd: box.dir, ...options }))).mutants;

export const selectionOf = (box, options = {}) =>
  box.inProcess(async () => select(await locate({ cwd: box.dir }), { cwd: box.dir, ...options }));

/** The ids of the selected rows, joined. */
export const selectedIn = async (box, options) => (await selectionOf(box, options)).rows.map(({ id }) => id).join('');
