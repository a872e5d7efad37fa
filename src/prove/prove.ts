// The steps of a run, in order: plan the mutations, open each gate with its baseline, decide the tasks, and confirm.
import os from 'node:os';
import { groupBy } from '../base/collections.js';
import { type ExpectedError, explain } from '../base/errors.js';
import { listed, quote } from '../base/words.js';
import { GateRunner, RedBaseline } from '../engine/gate-runner.js';
import { inSession, type Session } from '../engine/session.js';
import { FileFinder, fileSets } from '../mutate/files.js';
import { plan } from '../mutate/plan.js';
import type { RunOptions } from '../project/options.js';
import { preflight } from '../project/preflight.js';
import type { Project } from '../project/project.js';
import type { GateSummary, Report, Result, RunEvent } from '../results/report.js';
import type { Selection } from '../select/select.js';
import type { Outcome } from '../strategies/strategy.js';
import type { Column, Gate, Table } from '../table/model.js';
import { Problems } from '../table/problems.js';
import type { Baseline } from '../verdict/baseline.js';
import { isRowless, reportedChecks, silentChecks, uncoveredChecks } from '../verdict/coverage.js';
import { Conditions } from './conditions.js';
import { decide } from './decide.js';
import { Ledger, type Task, tasksOf } from './tasks.js';

/** The part of a report that comes from running the gates. */
export interface Measured extends Pick<Report, 'results' | 'gates' | 'uncovered' | 'silent'> {
  tools: Report['instrument']['tools'];
  treeDigest: string | null;
  changes: string[];
  errors: ExpectedError[];
}

/** One gate in one column of its matrix, before its baseline. */
interface Prepared {
  gate: Gate;
  column: Column;
  /** Its `when` said no. */
  skipped: boolean;
  versions: Record<string, string>;
  declared?: string[];
  /** The tasks that need no trial, and those that do. */
  settled: [Task, Outcome][];
  tasks: Task[];
}

interface Opened extends Prepared {
  /** A runner for each way in which git is to see the mutations. None if the gate is skipped or red. */
  runners: { runner: GateRunner; tasks: Task[] }[];
  red?: RedBaseline;
}

const gatesOf = ({ table, rows, judged }: Selection): Gate[] =>
  [...table.gates.values()].filter(({ name }) => judged.has(name) || rows.some((row) => row.targets.has(name)));

/** No more copies than there are mutations to keep them busy. */
async function jobsFor(project: Project, { table, rows }: Selection, options: RunOptions): Promise<number> {
  const most = options.jobs ?? table.jobs ?? os.availableParallelism();
  const finder = new FileFinder(project, table.exclude);
  let mutations = 0;
  for (const row of rows) {
    if (mutations >= most) break;
    const sets = await fileSets(row, finder);
    mutations += Array.isArray(sets) ? sets.length : 0;
  }
  return Math.max(1, Math.min(most, mutations));
}

async function prepare(session: Session, gate: Gate, column: Column, all: Task[], judged: boolean): Promise<Prepared> {
  const [site] = session.workspaces.all;
  const conditions = new Conditions(session.shell, site, gate, column);
  const reason = await conditions.whySkipped(gate.when);
  const versions = reason ? {} : await conditions.versions();
  const declared = judged && !reason ? await conditions.declaredChecks() : undefined;
  const [settled, tasks]: [Prepared['settled'], Task[]] = [[], []];
  for (const task of all) {
    const outcome = reason
      ? { verdict: 'skipped' as const, reason }
      : await conditions.outcomeWithoutTrial(task.mutation);
    if (outcome) settled.push([task, outcome]);
    else tasks.push(task);
  }
  if (conditions.ranCommands) await site.restore();
  return { gate, column, skipped: reason !== undefined, versions, declared, settled, tasks };
}

async function open(session: Session, prepared: Prepared, table: Table, options: RunOptions): Promise<Opened> {
  const { gate, column } = prepared;
  const labels = table.rows.flatMap((row) => row.targets.get(gate.name) ?? []);
  // With no task, the baseline still shows which checks there are.
  const groups = prepared.tasks.length > 0 ? groupBy(prepared.tasks, ({ git }) => git).values() : [[]];
  const runners: Opened['runners'] = [];
  try {
    for (const tasks of prepared.skipped ? [] : groups) {
      const baselineRuns = tasks.reduce((most, { trials }) => Math.max(most, trials), options.trials ?? gate.trials);
      const spec = { gate, column, labels, baselineRuns, git: tasks[0]?.git, timeout: options.timeout };
      const workspaces = session.workspaces.all.slice(0, Math.max(1, tasks.length));
      runners.push({ runner: await GateRunner.open(session, spec, workspaces), tasks });
    }
    return { ...prepared, runners };
  } catch (error) {
    if (error instanceof RedBaseline) return { ...prepared, runners: [], red: error };
    throw error;
  }
}

const baselineOf = ({ runners }: Opened): Baseline | undefined => runners[0]?.runner.baseline;

function refuseAmbiguousLabels(baseline: Baseline, { rows }: Table): void {
  const problems = new Problems();
  for (const row of rows) {
    for (const label of row.targets.get(baseline.reader.gate.name) ?? []) {
      const names = baseline.ambiguity(label)?.map(({ name }) => quote(name));
      const cause = `the label ${quote(label)} matches several checks`;
      if (names) problems.add(row.place, `row ${quote(row.id)}: ${cause}; write one of ${listed(names)}`);
    }
  }
  problems.throwIfAny();
}

/** What the baselines tell of the gates: their checks, and which of those have no row or stay silent. */
function describeGates(opened: Opened[], { table, judged }: Selection) {
  const summaryOf = (one: Opened): GateSummary => {
    const { gate } = one;
    const baseline = baselineOf(one);
    return {
      ...{ name: gate.name, column: one.column.name, place: gate.place, advisory: gate.advisory },
      baseline: one.red ? 'red' : baseline ? 'green' : 'skipped',
      checks: baseline ? reportedChecks(baseline).slice(0, 1000) : [],
      rowless: judged.has(gate.name) && isRowless(gate, table.rows),
    };
  };
  const byGate = [...groupBy(opened, ({ gate }) => gate)];
  const listChecks = (checksOf: (baseline: Baseline, one: Opened) => string[]) =>
    byGate
      .filter(([gate]) => judged.has(gate.name) && gate.checks !== false)
      .flatMap(([gate, columns]) => {
        const checks = new Set(columns.flatMap((one) => (baselineOf(one) ? checksOf(baselineOf(one)!, one) : [])));
        return Array.from(checks, (check) => ({ gate: gate.name, check }));
      });
  const versions = byGate.map(
    ([gate, columns]) => [gate.name, columns.flatMap((one) => Object.entries(one.versions))] as const,
  );
  return {
    gates: opened.map(summaryOf),
    uncovered: listChecks((baseline, { gate, declared }) =>
      uncoveredChecks(gate, table.rows, declared ?? reportedChecks(baseline)),
    ),
    silent: listChecks((baseline, { declared }) => (declared ? silentChecks(baseline, table.rows, declared) : [])),
    tools: Object.fromEntries(
      versions.flatMap(([name, own]) => (own.length > 0 ? [[name, Object.fromEntries(own)]] : [])),
    ),
  };
}

/** Runs the closing baselines. A red one voids the run or, where its gate is advisory, that gate's own results. */
async function confirm(session: Session, opened: Opened[], results: Result[]): Promise<Result[]> {
  const voided: Opened[] = [];
  for (const one of opened) {
    try {
      for (const { runner } of one.runners) await runner.confirm();
    } catch (error) {
      if (!(error instanceof RedBaseline && one.gate.advisory)) throw error;
      session.emit({ type: 'note', text: `Advisory: ${error.message}` });
      voided.push(one);
    }
  }
  return results.map((result) =>
    voided.some(({ gate, column }) => gate.name === result.gate && column.name === result.column)
      ? { ...result, verdict: 'skipped', ok: true, reason: 'void: its closing baseline is red' }
      : result,
  );
}

async function measure(
  session: Session,
  selection: Selection,
  options: RunOptions,
): Promise<Omit<Measured, 'changes'>> {
  const { table, rows, judged } = selection;
  const { shell, workspaces } = session;
  const [site] = workspaces.all;
  if (options.staged) preflight(site, gatesOf(selection), rows);
  const mutants = await plan(rows, table, shell.planning(site, table.exclude));
  if (rows.some((row) => row.steps.some((step) => step.filter))) await site.restore();
  workspaces.watch(mutants.flatMap(({ changes }) => changes.map((change) => change.path)));
  const tasks = tasksOf(mutants, table, options, workspaces.defaultGit);
  const byColumn = groupBy(tasks, ({ column }) => column);

  const opened: Opened[] = [];
  const measured = (results: Result[], ...errors: unknown[]) => ({
    ...describeGates(opened, selection),
    ...{ results, treeDigest: workspaces.digest(), errors: errors.map(explain) },
  });
  for (const gate of gatesOf(selection)) {
    for (const column of gate.columns) {
      const prepared = await prepare(session, gate, column, byColumn.get(column) ?? [], judged.has(gate.name));
      const one = await open(session, prepared, table, options);
      opened.push(one);
      if (one.red && !gate.advisory) return measured([], one.red);
      if (one.red) session.emit({ type: 'note', text: `Advisory: ${one.red.message}` });
      for (const { runner } of one.runners) refuseAmbiguousLabels(runner.baseline, table);
    }
  }

  const ledger = new Ledger(tasks, session, options);
  try {
    for (const { settled, red, tasks: untried } of opened) {
      const skipped: Outcome | undefined = red && { verdict: 'skipped', reason: 'its baseline is red' };
      for (const [task, outcome] of settled) ledger.record(task, skipped ?? outcome);
      for (const task of skipped ? untried : []) ledger.record(task, skipped!);
    }
    // One gate at a time: the baselines show that a gate can run beside itself, not beside another.
    for (const { runner, tasks: own } of opened.flatMap(({ runners }) => runners)) {
      await decide(session, runner, own, ledger, options);
    }
    return measured(await confirm(session, opened, ledger.finish()));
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
  const { value, errors, changes } = await inSession(spec, (session) => measure(session, selection, options));
  return { ...value, changes, errors: [...(value?.errors ?? []), ...errors] };
}
