import path from 'node:path';
import { listed, quote } from '../base/words.js';
import { isOnPath } from '../process/hide.js';
import { Problems } from '../table/problems.js';
import { reportedChecks, silentChecks, uncoveredChecks } from '../verdict/coverage.js';
import { openBaseline, RedBaseline } from './baselines.js';
import { ask, environment, failure } from './commands.js';
import { declaredChecks } from './declared.js';
import type { Lane, Task } from './lane.js';
import type { Ledger } from './ledger.js';
import type { GateSummary, Report } from './report.js';
import type { Outcome } from './results.js';
import type { Selection } from './select.js';

const askIn = (lane: Lane, command: string) =>
  ask(lane.session, lane.session.workspaces[0]!, { command, cwd: lane.gate.cwd, env: lane.env });

/** Why a `when` says no, if it does. */
async function refusal(lane: Lane, when: string | undefined): Promise<string | undefined> {
  const answer = when === undefined ? undefined : await askIn(lane, when);
  return !answer || answer.ok ? undefined : answer.said || `${quote(when!)} ${failure(answer)}`;
}

async function noteVersions(lane: Lane, { tools }: Report['instrument']): Promise<void> {
  for (const [tool, command] of Object.entries(lane.gate.versions)) {
    const answer = await askIn(lane, command);
    const name = lane.column.name === null ? tool : `${tool} (${lane.column.name})`;
    (tools[lane.gate.name] ??= {})[name] = answer.ok ? answer.said : `unknown: its command ${failure(answer)}`;
  }
}

/** Why a task needs no trial, by what is known before the baseline. */
async function settledEarly(
  { lane, mutant }: Task,
  refusals: Map<string, string | undefined>,
): Promise<Outcome | undefined> {
  const { when } = mutant.row;
  if (when !== undefined && !refusals.has(when)) refusals.set(when, await refusal(lane, when));
  const reason = when && refusals.get(when);
  if (reason) return { verdict: 'skipped', reason };
  if (mutant.unapplied) return { verdict: 'unapplied', ...mutant.unapplied };
  if (mutant.hide.length + Object.keys(mutant.env).length === 0) return undefined;

  const site = lane.session.workspaces[0]!;
  const cwd = path.resolve(site.root, lane.gate.cwd);
  const env = environment(lane.session, site, cwd, lane.env);
  const absent = mutant.hide.find((program) => !isOnPath(program, env.PATH, cwd));
  if (absent)
    return { verdict: 'unapplied', reason: `${absent} is not on the gate's PATH, so hiding it changes nothing` };
  const variables = Object.entries(mutant.env);
  const idle = variables.length > 0 && variables.every(([name, value]) => (env[name] ?? null) === value);
  return idle
    ? { verdict: 'unapplied', reason: `the env step changes nothing: ${listed(Object.keys(mutant.env))} is so already` }
    : undefined;
}

function refuseAmbiguous({ baseline, gate }: Lane, { table }: Selection): void {
  const problems = new Problems();
  for (const row of table.rows) {
    for (const label of row.targets.get(gate.name) ?? []) {
      const names = baseline!.ambiguity(label)?.map(({ name }) => quote(name));
      if (names)
        problems.add(
          row.place,
          `row ${quote(row.id)}: the label ${quote(label)} matches several checks; write one of ${listed(names)}`,
        );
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
  const rowless = judged && !selection.table.rows.some((row) => row.targets.has(gate.name) && !row.control);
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
