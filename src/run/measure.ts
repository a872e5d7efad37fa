import os from 'node:os';
import { type ExpectedError, explain, TreeChanged } from '../base/errors.js';
import { indent, listed } from '../base/words.js';
import { FileFinder, fileSets } from '../mutate/files.js';
import type { RunOptions } from '../project/options.js';
import { preflight } from '../project/preflight.js';
import type { Project } from '../project/project.js';
import type { Report, RunEvent } from '../results/report.js';
import type { Selection } from '../select/select.js';
import { closeBaseline, RedBaseline } from './baselines.js';
import { planAt } from './commands.js';
import { Lane } from './lane.js';
import { Ledger } from './ledger.js';
import { prepare } from './prepare.js';
import { assign, runLane } from './schedule.js';
import { Session } from './session.js';

/** No more copies than there are mutants to keep them busy. */
async function jobsFor(project: Project, { table, rows }: Selection, options: RunOptions): Promise<number> {
  const most = options.jobs ?? table.jobs ?? os.availableParallelism();
  const finder = new FileFinder(project, table.exclude);
  let mutants = 0;
  for (const row of rows) {
    if (mutants >= most) break;
    const sets = await fileSets(row, finder);
    mutants += Array.isArray(sets) ? sets.length : 0;
  }
  return Math.max(1, Math.min(most, mutants));
}

export interface Measuring {
  project: Project;
  selection: Selection;
  options: RunOptions;
  report: Report;
  emit: (event: RunEvent) => void;
}

/** Runs the selected rows and fills in the report. Gives the errors, once the tree is restored and compared. */
export async function measure({ project, selection, options, report, emit }: Measuring): Promise<ExpectedError[]> {
  const { table, rows, judged } = selection;
  const { staged, signal } = options;
  const inPlace = options.inPlace ?? table.inPlace;
  const gates = [...table.gates.values()].filter(
    ({ name }) => judged.has(name) || rows.some((row) => row.targets.has(name)),
  );
  if (staged && inPlace) emit({ type: 'note', text: '--staged runs in copies, though the table says "inPlace".' });
  if (!staged) preflight(project, table, gates, rows, inPlace);

  const errors: unknown[] = [];
  const session = new Session({ project, table, inPlace: inPlace && !staged, staged, signal, emit });
  let ledger: Ledger | undefined;
  try {
    await session.open(await jobsFor(project, selection, options));
    const site = session.workspaces[0]!;
    if (staged) preflight(site, table, gates, rows);
    const mutants = await planAt(session, site, table, rows);
    if (rows.some((row) => row.steps.some((step) => step.filter))) await site.restore();
    session.snapshot!.watch(mutants.flatMap((mutant) => mutant.changes.map((change) => change.path)));
    report.instrument.tree = staged ? session.snapshot!.indexDigest() : session.snapshot!.digest();

    const lanes = await Lane.all(session, table, gates, options);
    ledger = new Ledger(assign(mutants, lanes), emit, options.bail);
    for (const lane of lanes) await prepare(lane, selection, ledger, report);
    // One lane at a time: the baselines show that a gate can run beside itself, not beside another.
    for (const lane of lanes.filter(({ baseline }) => baseline)) await runLane(lane, ledger);
    report.results = ledger.finish();
    for (const lane of lanes) {
      await closeBaseline(lane, lanes).catch((error: unknown) => voidLane(lane, error, report));
    }
  } catch (error) {
    errors.push(error);
    report.results = error instanceof RedBaseline ? [] : (ledger?.finish() ?? []);
  }
  report.tree.changes = await session.close().catch((error: unknown) => (errors.push(error), []));
  if (report.tree.changes.length > 0) errors.push(treeChanged(report.tree.changes, session));
  return errors.map(explain);
}

/** A red closing baseline voids the run or, where the gate is advisory, its own results. */
function voidLane({ gate, column, session }: Lane, error: unknown, report: Report): void {
  if (!(error instanceof RedBaseline && gate.advisory)) throw error;
  session.emit({ type: 'note', text: `Advisory: ${error.message}` });
  for (const result of report.results.filter((one) => one.gate === gate.name && one.column === column.name)) {
    Object.assign(result, { verdict: 'skipped', ok: true, reason: 'void: its closing baseline is red' });
  }
}

function treeChanged(changes: string[], { setup }: Session): TreeChanged {
  const cause = setup.inPlace
    ? 'If the gate writes these, have git ignore them or list them under tree.exclude.'
    : 'Either they were edited meanwhile, or the gate reaches the real tree by an absolute path. They were left as they are.';
  return new TreeChanged(`The working tree is not as it was found:\n${indent(listed(changes, 20))}\n${cause}`);
}
