import path from 'node:path';
import { digest } from '../base/bytes.js';
import { EXIT, ExpectedError, explain, messageOf, UsageError } from '../base/errors.js';
import { count } from '../base/words.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locate, recoverProject } from '../project/project.js';
import { conclude, emptyReport } from '../results/findings.js';
import type { Report, RunEvent } from '../results/report.js';
import { select } from '../select/select.js';
import type { Table } from '../table/model.js';

const tableDigest = ({ gates, rows, exclude, keep }: Table): string =>
  digest(
    JSON.stringify([
      [...gates.values()].map((gate) => [gate.name, gate.definition]),
      rows.map((row) => row.definition),
      exclude,
      keep,
    ]),
  );

const flagsOf = ({ strict, noSkips, fast, trials }: RunOptions): string[] =>
  [strict && '--strict', noSkips && '--no-skips', fast && '--fast', trials && `--trials ${trials}`].filter(
    (flag) => typeof flag === 'string',
  );

async function fill(report: Report, options: RunOptions, emit: (event: RunEvent) => void): Promise<ExpectedError[]> {
  const note = (text: string | undefined) => text && emit({ type: 'note', text });
  checkOptions(options);
  options.signal?.throwIfAborted();
  const project = await locate(options);
  if (project.nested) {
    note('This run is nested in another on the same tree, so it does nothing.');
    return [];
  }
  note(await recoverProject(project));

  const selection = await select(project, options);
  const { table, rows } = selection;
  Object.assign(report.instrument, {
    table: tableDigest(table),
    flags: flagsOf(options),
    root: path.relative(project.repoRoot, project.projectRoot),
  });
  report.selection = { shard: selection.shard, rows: selection.allShards.map((row) => row.id) };
  report.unselected = table.rows.map((row) => row.id);
  selection.notes.forEach(note);
  if (rows.length + selection.judged.size === 0) {
    note('Nothing is selected, so nothing was run.');
    return [];
  }

  // Loaded only now, so that a hook with nothing to do is over quickly.
  const { measure } = await import('./measure.js');
  const errors = await measure({ project, selection, options, report, emit });
  const measured = new Set(report.results.map((result) => result.id));
  report.unselected = report.unselected.filter((id) => !measured.has(id));
  const unrun = rows.filter((row) => !measured.has(row.id)).length;
  if (errors.length === 0 && unrun > 0) {
    note(`--bail stopped at the first finding: ${count(unrun, 'row')} did not run.`);
  }
  return errors;
}

/** Runs a table and returns the report, whatever happens. It neither prints nor exits. */
export async function run(options: RunOptions = {}): Promise<Report> {
  const started = Date.now();
  const report = emptyReport();
  const emit = (event: RunEvent) => {
    if (event.type === 'note') report.notes.push(event.text);
    try {
      options.onEvent?.(event);
    } catch (error) {
      throw new UsageError(`onEvent threw: ${messageOf(error)}`);
    }
  };
  let errors = await fill(report, options, emit).catch((error: unknown) => [explain(error)]);
  if (options.signal?.aborted) {
    const stopped = new ExpectedError('The run was interrupted.', EXIT.aborted);
    errors = [stopped, ...errors.filter((error) => error.exitCode === EXIT.treeChanged)];
  }
  return conclude({ ...report, durationMs: Date.now() - started }, errors);
}
