// What is learnt of each gate before its trials: its conditions, its baseline and its coverage.
import { groupBy } from '../base/collections.js';
import { listed, quote, shellWord } from '../base/words.js';
import type { GateSpec } from '../engine/gate-command.js';
import type { Load } from '../engine/schedule.js';
import type { Campaign, Opened } from '../engine/campaign.js';
import type { RunOptions } from '../project/options.js';
import type { GateSummary, Report, Result } from '../results/report.js';
import type { Selection } from '../select/select.js';
import type { Outcome } from '../strategies/strategy.js';
import type { Column, Gate, Table } from '../table/model.js';
import { Problems } from '../table/problems.js';
import type { Baseline } from '../verdict/baseline.js';
import { isRowless, reportedChecks, silentChecks, uncoveredAfter } from '../verdict/coverage.js';
import { Conditions } from './conditions.js';
import { sweptRows } from './decide.js';
import type { Task } from './tasks.js';

/** One gate in one column of its matrix, before its baseline. */
export interface Prepared {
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

/** The tasks of a gate and column that share a baseline, as git sees their mutations in the same way. */
export interface Batch extends Load {
  of: Prepared;
  spec: GateSpec;
  tasks: Task[];
}

/** A batch after its baseline, which was either green or red. */
export type OpenedBatch = Batch & Opened;

export async function prepare(
  campaign: Campaign,
  gate: Gate,
  column: Column,
  all: Task[],
  judged: boolean,
): Promise<Prepared> {
  const [site] = campaign.workspaces.all;
  const conditions = new Conditions(campaign.shell, site, gate, column);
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

export function batchesOf(of: Prepared, table: Table, options: RunOptions): Batch[] {
  const { gate, column } = of;
  if (of.skipped) return [];
  const labels = table.rows.flatMap((row) => row.targets.get(gate.name) ?? []);
  // With no task, the baseline still shows which checks there are.
  const groups = of.tasks.length > 0 ? [...groupBy(of.tasks, ({ git }) => git).values()] : [[]];
  return groups.map((tasks) => {
    const baselineRuns = tasks.reduce((most, { trials }) => Math.max(most, trials), options.trials ?? gate.trials);
    const spec = { gate, column, labels, baselineRuns, git: tasks[0]?.git, timeout: options.timeout };
    // The trials of a sweep follow one another.
    const parallel = sweptRows(tasks, options).reduce((sum, own) => sum - own.length + 1, tasks.length);
    return { of, spec, tasks, trials: tasks.length, parallel };
  });
}

export function refuseAmbiguousLabels(baseline: Baseline, { rows }: Table): void {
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

export type GateFacts = Pick<Report, 'gates' | 'uncovered' | 'silent'> & Pick<Report['instrument'], 'tools'>;

/** What the baselines tell of the gates: their checks, and which of those have no row or stay silent. */
export function describeGates(
  prepared: Prepared[],
  opened: OpenedBatch[],
  { table, judged }: Pick<Selection, 'table' | 'judged'>,
  results: Result[],
): GateFacts {
  const resultsOf = (gate: Gate) => results.filter((result) => result.gate === gate.name);
  const baselineOf = (one: Prepared) => opened.find(({ of }) => of === one)?.runner?.baseline;
  const summaryOf = (one: Prepared): GateSummary => {
    const { gate } = one;
    const baseline = baselineOf(one);
    return {
      ...{ name: gate.name, column: one.column.name, place: gate.place, advisory: gate.advisory },
      run: typeof gate.run === 'string' ? gate.run : gate.run.map(shellWord).join(' '),
      baseline: opened.some(({ of, red }) => of === one && red) ? 'red' : baseline ? 'green' : 'skipped',
      checks: baseline ? reportedChecks(baseline).slice(0, 1000) : [],
      rowless: judged.has(gate.name) && isRowless(gate, table.rows),
    };
  };
  const byGate = [...groupBy(prepared, ({ gate }) => gate)];
  const listChecks = (checksOf: (baseline: Baseline, one: Prepared) => string[]) =>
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
    gates: prepared.map(summaryOf),
    uncovered: listChecks((baseline, { gate, declared }) =>
      uncoveredAfter(baseline, table.rows, declared, resultsOf(gate)),
    ),
    silent: listChecks((baseline, { gate, declared }) =>
      declared ? silentChecks(baseline, table.rows, declared, resultsOf(gate)) : [],
    ),
    tools: Object.fromEntries(
      versions.flatMap(([name, own]) => (own.length > 0 ? [[name, Object.fromEntries(own)]] : [])),
    ),
  };
}
