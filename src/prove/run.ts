import path from 'node:path';
import { digest } from '../base/bytes.js';
import { ExpectedError, explain, interrupted, messageOf, UsageError } from '../base/errors.js';
import { count } from '../base/words.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locate, recoverProject } from '../project/project.js';
import { conclude, emptyReport } from '../results/findings.js';
import type { Report, RunEvent } from '../results/report.js';
import { select } from '../select/select.js';
import type { Table } from '../table/model.js';
import type { Measured } from './prove.js';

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

/** What a run found. A key that is missing keeps the value that it has in an empty report. */
type Facts = Partial<Report> & { errors?: ExpectedError[] };

async function runTable(options: RunOptions, emit: (event: RunEvent) => void): Promise<Facts> {
  const note = (text: string | undefined) => text && emit({ type: 'note', text });
  checkOptions(options);
  options.signal?.throwIfAborted();
  const project = await locate(options);
  if (project.nested) {
    note('This run is nested in another on the same tree, so it does nothing.');
    return {};
  }
  note(await recoverProject(project));

  const selection = await select(project, options);
  const { table, rows, shard, shardNotes } = selection;
  selection.notes.forEach(note);
  const nothingSelected = rows.length + selection.judged.size === 0;
  // Loaded only now, so that a hook with nothing to do is over quickly.
  const proving = async () => (await import('./prove.js')).prove(project, selection, options, emit);
  const measured: Partial<Measured> = nothingSelected
    ? {}
    : await proving().catch((error: unknown) => ({ errors: [explain(error)] }));

  const { tools = {}, treeDigest = null, changes = [], errors = [], ...found } = measured;
  const decided = new Set(found.results?.map((result) => result.id));
  const unrun = rows.filter((row) => !decided.has(row.id)).length;
  if (errors.length === 0 && unrun > 0) {
    note(`--bail stopped at the first finding: ${count(unrun, 'row')} did not run.`);
  }
  return {
    ...found,
    errors,
    unselected: table.rows.map((row) => row.id).filter((id) => !decided.has(id)),
    selection: { shard, rows: selection.allShards.map((row) => row.id), ...(shard && { shardNotes }) },
    tree: { unchanged: true, changes },
    instrument: {
      ...emptyReport().instrument,
      ...{ tools, table: tableDigest(table), tree: treeDigest, flags: flagsOf(options) },
      root: path.relative(project.repoRoot, project.projectRoot),
    },
  };
}

/** Runs a table and returns the report, whatever happens. It neither prints nor exits. */
export async function run(options: RunOptions = {}): Promise<Report> {
  const started = Date.now();
  const notes: string[] = [];
  const emit = (event: RunEvent) => {
    if (event.type === 'note') notes.push(event.text);
    try {
      options.onEvent?.(event);
    } catch (error) {
      throw new UsageError(`onEvent threw: ${messageOf(error)}`);
    }
  };
  const { errors = [], ...facts } = await runTable(options, emit).catch((error: unknown): Facts => ({
    errors: [explain(error)],
  }));
  const report = { ...emptyReport(), ...facts, notes, durationMs: Date.now() - started };
  return conclude(report, options.signal?.aborted ? interrupted(errors) : errors);
}
