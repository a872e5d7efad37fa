import type { Mutant } from '../mutate/plan.js';
import type { Result } from '../results/report.js';
import type { Workspace } from '../workspace/workspace.js';
import { skippedByBaseline } from './conditions.js';
import { runFocused } from './focused.js';
import { fullTrial } from './full.js';
import type { Lane, Task } from './lane.js';
import type { Ledger } from './ledger.js';
import { runPooled } from './pooled.js';
import { gapOf, toResult } from './results.js';

/** Gives each lane its tasks, and returns how many results there will be. */
export function assign(mutants: Mutant[], lanes: Lane[]): number {
  let slot = 0;
  for (const mutant of mutants) {
    for (const [gate, labels] of mutant.row.targets) {
      for (const lane of lanes.filter((one) => one.gate.name === gate)) {
        lane.tasks.push({ mutant, lane, labels: mutant.row.control ? [null] : labels, slot });
        slot += Math.max(1, labels.length);
      }
    }
  }
  return slot;
}

function skippedResult(task: Task, label: string | null): Result | undefined {
  const reason = label === null ? undefined : skippedByBaseline(task, label);
  return reason === undefined ? undefined : toResult(task, label, { verdict: 'skipped', reason });
}

/** A shortcut can only credit a row, and that is not what these ask. */
function needsFullTrial(task: Task): boolean {
  const { row } = task.mutant;
  const partlySkipped = task.labels.some((label) => skippedResult(task, label));
  return row.control || gapOf(task) !== undefined || task.lane.trialsOf(row) > 1 || partlySkipped;
}

/** Decides each open task of a lane: by its baseline, by a shortcut under `--fast`, or else by a full trial. */
export async function runLane(lane: Lane, ledger: Ledger): Promise<void> {
  const open = () => lane.tasks.filter((task) => ledger.isOpen(task));
  for (const task of open()) {
    const results = task.labels.map((label) => skippedResult(task, label));
    if (results.every((result) => result !== undefined)) ledger.record(task, results);
  }
  if (lane.options.fast) {
    const eligible = open().filter((task) => !needsFullTrial(task));
    await (lane.gate.focus ? runFocused : runPooled)(lane, eligible, ledger);
  }
  ledger.progress();
  const runOne = async (task: Task, workspace: Workspace) => {
    const results = (await fullTrial(task, workspace)).map((result) => skippedResult(task, result.label) ?? result);
    ledger.record(task, results);
  };
  await lane.spread(open(), runOne, ledger.goOn);
}
