// The steps of a run, in order: plan the mutations, open each gate with its baseline, decide the tasks, and confirm.
import os from 'node:os';
import { groupBy } from '../base/collections.js';
import { type ExpectedError, explain } from '../base/errors.js';
import { count, listed, quote } from '../base/words.js';
import { inCampaign, type Campaign } from '../engine/campaign.js';
import { RedBaseline } from '../engine/gate-command.js';
import { pathsOf } from '../mutate/change.js';
import { FileFinder, fileSets } from '../mutate/files.js';
import { plan } from '../mutate/plan.js';
import type { RunOptions } from '../project/options.js';
import { preflight } from '../project/preflight.js';
import type { Project } from '../project/project.js';
import type { Result, RunEvent } from '../results/report.js';
import type { Selection } from '../select/select.js';
import type { Gate } from '../table/model.js';
import { isCaught } from '../verdict/judge.js';
import { Budget } from './budget.js';
import { decide } from './decide.js';
import {
  batchesOf,
  describeGates,
  type GateFacts,
  type OpenedBatch,
  prepare,
  type Prepared,
  refuseAmbiguousLabels,
} from './gates.js';
import { readHistory, saveHistory } from './history.js';
import { Ledger, tasksOf } from './tasks.js';

/** The part of a report that comes from running the gates. */
export interface Measured extends GateFacts {
  results: Result[];
  treeDigest: string | null;
  changes: string[];
  errors: ExpectedError[];
}

const gatesOf = ({ table, rows, judged }: Chosen): Gate[] =>
  [...table.gates.values()].filter(({ name }) => judged.has(name) || rows.some((row) => row.targets.has(name)));

/** No more copies than there are trials to keep them busy. */
async function jobsFor(project: Project, selection: Selection, options: RunOptions): Promise<number> {
  const { table, rows, onlyFiles } = selection;
  const cores = os.availableParallelism();
  const gates = gatesOf(selection).length;
  // One gate too many for the cores would run last and alone, which takes longer than all of them at once.
  const most =
    options.jobs ?? table.jobs ?? (cores > 1 && gates === cores + 1 && rows.length < 2 * gates ? gates : cores);
  const finder = new FileFinder(project, table.exclude);
  let trials = 0;
  for (const row of rows) {
    if (trials >= most) break;
    const all = await fileSets(row, finder);
    const sets = onlyFiles.get(row)?.size ?? (Array.isArray(all) ? all.length : 0);
    trials += sets * row.targets.size;
  }
  return Math.max(1, Math.min(most, trials));
}

/** Runs the closing baselines. A red one voids the run or, where its gate is advisory, that gate's own results. */
async function closeGates(campaign: Campaign, groups: OpenedBatch[][], results: Result[]): Promise<Result[]> {
  const voided: Prepared[] = [];
  for (const group of groups) {
    const reds = await campaign.tryClose(group.flatMap(({ runner }) => runner ?? []));
    for (const { runner, of } of group) {
      const red = runner && reds.get(runner);
      if (!red) continue;
      if (!of.gate.advisory) throw red;
      campaign.emit({ type: 'note', text: `Advisory: ${red.message}` });
      voided.push(of);
    }
  }
  return results.map((result) =>
    voided.some(({ gate, column }) => gate.name === result.gate && column.name === result.column)
      ? { ...result, verdict: 'skipped', ok: true, reason: 'void: its closing baseline is red' }
      : result,
  );
}

/** What a reader of the results could otherwise miss. */
function notesOn(results: Result[], { rows }: Chosen, budget: Budget, bailed: boolean): string[] {
  const decided = new Set(results.map(({ id }) => id));
  const unrun = count(rows.filter(({ id }) => !decided.has(id)).length, 'row');
  const proven = results.filter(({ verdict, alone }) => isCaught(verdict) && alone !== undefined);
  const neverAlone = [...groupBy(proven, ({ gate, label }) => `${gate}\n${label}`).values()]
    .filter((own) => !own.some(({ alone }) => alone))
    .map(([first]) => quote(first!.label!));
  return [
    bailed && decided.size < rows.length && `--bail stopped at the first finding: ${unrun} did not run.`,
    !bailed && budget.ranOut && `--budget left out ${unrun}. The next run starts with those that have waited longest.`,
    neverAlone.length > 0 &&
      `Never failed alone, so their own failure may not reach the exit code: ${listed(neverAlone, 10)}.`,
  ].filter((note) => note !== false);
}

/** The rows to run, and the gates whose coverage is judged. */
type Chosen = Pick<Selection, 'table' | 'rows' | 'onlyFiles' | 'judged'>;

/** Runs rows in a campaign that is open. `remember` gets the results, and the rows that were run whole, unless the run ends in an error. */
export async function proveIn(
  campaign: Campaign,
  selection: Chosen,
  options: RunOptions,
  budget = new Budget(Infinity, new Map()),
  remember?: (results: Result[], complete: Set<string>) => void,
): Promise<Omit<Measured, 'changes'>> {
  const { table, rows, judged, onlyFiles } = selection;
  const { shell, workspaces } = campaign;
  const note = (text: string) => campaign.emit({ type: 'note', text });
  const [site] = workspaces.all;
  if (options.staged) preflight(site, gatesOf(selection), rows);
  const mutants = await plan(rows, table, shell.planning(site, table.exclude), onlyFiles);
  if (rows.some((row) => row.steps.some((step) => step.filter))) await site.restore();
  workspaces.watch(mutants.flatMap(pathsOf));
  const tasks = tasksOf(mutants, table, options, workspaces.defaultGit);
  const ledger = new Ledger(tasks, campaign, options);

  const byColumn = groupBy(tasks, ({ column }) => column);
  const prepared: Prepared[] = [];
  for (const gate of gatesOf(selection).filter(({ name, columns }) => judged.has(name) || byColumn.has(columns[0]!))) {
    for (const column of gate.columns) {
      prepared.push(await prepare(campaign, gate, column, byColumn.get(column) ?? [], judged.has(gate.name)));
    }
  }
  const groups: OpenedBatch[][] = [];
  const measured = (results: Result[], ...errors: unknown[]) => ({
    ...describeGates(prepared, groups.flat(), selection, results),
    ...{ results, treeDigest: workspaces.digest(), errors: errors.map(explain) },
  });
  const finished = (results: Result[]) => {
    const whole = new Set(rows.filter((row) => options.failed || !onlyFiles.has(row)).map(({ id }) => id));
    remember?.(results, new Set([...ledger.completeRows()].filter((id) => whole.has(id))));
    return measured(results);
  };

  const settled = prepared.flatMap((one) => one.settled);
  const unapplied = settled.filter(([{ gate }, { verdict }]) => verdict === 'unapplied' && !gate.advisory);
  if (options.staged && unapplied.length > 0) {
    for (const [task, outcome] of unapplied) ledger.record(task, outcome);
    note('A row cannot be applied to what is staged, so no gate was run.');
    return { ...finished(ledger.finish()), gates: [] };
  }

  const batches = budget.inOrder(
    prepared.flatMap((one) => batchesOf(one, table, options)),
    (batch) => batch.tasks,
  );
  for await (const opened of campaign.openInGroups(batches)) {
    groups.push(opened);
    for (const { runner } of opened) if (runner) refuseAmbiguousLabels(runner.baseline, table);
    budget.reserveClosing(opened.flatMap(({ runner }) => runner ?? []));
    const red = opened.find(({ of, red }) => red && !of.gate.advisory)?.red;
    if (red) return measured([], red);
    if (groups.flat().length < batches.length && !budget.mayOpenGate()) break;
  }

  try {
    for (const { red, tasks: untried } of groups.flat().filter((one) => one.red)) {
      note(`Advisory: ${red!.message}`);
      for (const task of untried) ledger.record(task, { verdict: 'skipped', reason: 'its baseline is red' });
    }
    for (const [task, outcome] of settled) ledger.record(task, outcome);
    const deciding = { campaign, ledger, budget, options };
    for (const group of groups) {
      await shell.together(group.map(async ({ runner, tasks: own }) => runner && decide(runner, own, deciding)));
    }
    const results = await closeGates(campaign, groups, ledger.finish());
    notesOn(results, selection, budget, !ledger.goOn()).forEach(note);
    return finished(results);
  } catch (error) {
    return measured(error instanceof RedBaseline ? [] : ledger.finish(), error);
  }
}

/** Runs the selected rows. It returns once the tree is restored and compared, with any errors among its results. */
export async function prove(
  project: Project,
  selection: Selection,
  options: RunOptions,
  emit: (event: RunEvent) => void,
): Promise<Partial<Measured>> {
  const { table, rows } = selection;
  const { staged, signal, allowEdits, cold, inPlace = table.inPlace } = options;
  const budget = new Budget(
    Date.now() + 1000 * (options.budget ?? Infinity),
    options.budget ? readHistory(project) : new Map(),
  );
  if (staged && inPlace) emit({ type: 'note', text: '--staged runs in copies, though the table says "inPlace".' });
  if (!staged) preflight(project, gatesOf(selection), rows, inPlace);
  const kind = staged ? 'staged' : inPlace ? 'in-place' : 'copy';
  const jobs = await jobsFor(project, selection, options);
  const spec = {
    project,
    kind,
    jobs,
    exclude: table.exclude,
    keep: table.keep,
    allowEdits,
    cold,
    signal,
    emit,
  } as const;
  const { value, errors, changes } = await inCampaign(spec, (campaign) =>
    proveIn(campaign, selection, options, budget, (results, complete) =>
      saveHistory(project, selection, results, complete),
    ),
  );
  return { ...value, changes, errors: [...(value?.errors ?? []), ...errors] };
}
