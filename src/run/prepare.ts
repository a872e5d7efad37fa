import { listed, quote } from '../base/words.js';
import type { GateSummary, Report } from '../results/report.js';
import type { Selection } from '../select/select.js';
import { Problems } from '../table/problems.js';
import { isRowless, reportedChecks, silentChecks, uncoveredChecks } from '../verdict/coverage.js';
import { openBaseline, RedBaseline } from './baselines.js';
import { failure } from './commands.js';
import { askIn, refusal, settledEarly } from './conditions.js';
import { declaredChecks } from './declared.js';
import type { Lane, Task } from './lane.js';
import type { Ledger } from './ledger.js';
import type { Outcome } from './results.js';

async function noteVersions(lane: Lane, { tools }: Report['instrument']): Promise<void> {
  for (const [tool, command] of Object.entries(lane.gate.versions)) {
    const answer = await askIn(lane, command);
    const name = lane.column.name === null ? tool : `${tool} (${lane.column.name})`;
    (tools[lane.gate.name] ??= {})[name] = answer.ok ? answer.said : `unknown: its command ${failure(answer)}`;
  }
}

function refuseAmbiguous({ baseline, gate }: Lane, { table }: Selection): void {
  const problems = new Problems();
  for (const row of table.rows) {
    for (const label of row.targets.get(gate.name) ?? []) {
      const names = baseline!.ambiguity(label)?.map(({ name }) => quote(name));
      const cause = `the label ${quote(label)} matches several checks`;
      if (names) problems.add(row.place, `row ${quote(row.id)}: ${cause}; write one of ${listed(names)}`);
    }
  }
  problems.throwIfAny();
}

function judgeCoverage(
  { baseline, gate }: Lane,
  declared: string[] | undefined,
  { table }: Selection,
  report: Report,
): void {
  if (gate.checks === false) return;
  const note = (list: Report['uncovered'], checks: string[]) => {
    const known = new Set(list.filter((one) => one.gate === gate.name).map(({ check }) => check));
    for (const check of checks) if (!known.has(check)) list.push({ gate: gate.name, check });
  };
  note(report.uncovered, uncoveredChecks(gate, table.rows, declared ?? reportedChecks(baseline!)));
  if (declared) note(report.silent, silentChecks(baseline!, table.rows, declared));
}

/** Brings a lane to where its open tasks can be tried: its `when`, its versions, its baseline and its coverage. */
export async function prepare(lane: Lane, selection: Selection, ledger: Ledger, report: Report): Promise<void> {
  const { gate, session } = lane;
  const judged = selection.judged.has(gate.name);
  const rowless = judged && isRowless(gate, selection.table.rows);
  const summary: GateSummary = {
    name: gate.name,
    column: lane.column.name,
    place: gate.place,
    advisory: gate.advisory,
    baseline: 'skipped',
    checks: [],
    rowless,
  };
  report.gates.push(summary);
  const skipAll = (reason: string) =>
    lane.tasks.forEach((task) => ledger.isOpen(task) && ledger.settle(task, { verdict: 'skipped', reason }));

  const refused = await refusal(lane, gate.when);
  if (refused) return skipAll(refused);
  await noteVersions(lane, report.instrument);
  const site = session.workspaces[0]!;
  const declared = judged ? await declaredChecks(gate, session, site, lane.env) : undefined;
  const refusals = new Map<string, string | undefined>();
  const early = new Map<Task, Outcome | undefined>();
  for (const task of lane.tasks) early.set(task, await settledEarly(task, refusals));
  // Those commands may have left files in the copy.
  if (gate.when || declared || refusals.size + Object.keys(gate.versions).length > 0) await site.restore();

  try {
    lane.baseline = await openBaseline(lane, Math.max(1, [...early.values()].filter((outcome) => !outcome).length));
  } catch (error) {
    summary.baseline = error instanceof RedBaseline ? 'red' : 'skipped';
    if (!(error instanceof RedBaseline && gate.advisory)) throw error;
    session.emit({ type: 'note', text: `Advisory: ${error.message}` });
    return skipAll('its baseline is red');
  }
  Object.assign(summary, { baseline: 'green', checks: reportedChecks(lane.baseline).slice(0, 1000) });
  refuseAmbiguous(lane, selection);
  if (judged) judgeCoverage(lane, declared, selection, report);
  for (const [task, outcome] of early) if (outcome) ledger.settle(task, outcome);
}
