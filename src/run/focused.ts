import { quote } from '../base/words.js';
import type { Result } from '../results/report.js';
import { Baseline, whyRed } from '../verdict/baseline.js';
import { judge } from '../verdict/judge.js';
import type { Workspace } from '../workspace/workspace.js';
import { shownOutput } from './full.js';
import type { Lane, Task } from './lane.js';
import type { Ledger } from './ledger.js';
import { toResult } from './results.js';

/** Decides what it can of these tasks with the gate's `focus`, and leaves the rest open. */
export async function runFocused(lane: Lane, tasks: Task[], ledger: Ledger): Promise<void> {
  const focusOn = (label: string) => ({
    command: lane.gate.focus,
    env: { ...lane.column.env, GATE_MUTATE_LABEL: label },
  });
  const baselines = new Map<string, Promise<Baseline | undefined>>();

  async function openFocus(label: string, workspace: Workspace): Promise<Baseline | undefined> {
    const trial = await lane.run(workspace, [], focusOn(label));
    const why = whyRed(lane.reader, trial);
    if (why === undefined) return new Baseline(lane.reader, trial);
    lane.session.emit({
      type: 'note',
      text: `The focus on ${quote(label)} is red with nothing broken (${why}), so it gets full trials.`,
    });
    return undefined;
  }

  async function notice(task: Task, label: string, workspace: Workspace): Promise<Result | undefined> {
    // A check that the whole gate has stopped running would still answer to its focus.
    const { checks } = lane.baseline!.trial;
    if (!baselines.has(label)) baselines.set(label, openFocus(label, workspace));
    const baseline = await baselines.get(label);
    if (!baseline || (baseline.checkOf(label) && checks.matching(label).length === 0)) return undefined;
    const trial = await lane.run(workspace, [task.mutant], focusOn(label));
    const { broken } = trial;
    const judgement = judge(label, { row: task.mutant.row, baseline, trial, broken, strict: false });
    const named = judgement.verdict === 'proven' && lane.baseline!.evidence(label, trial, broken) !== undefined;
    const output = shownOutput(trial, judgement);
    trial.discard();
    if (!named) return undefined;
    const reason = `the focused check failed, naming ${quote(label)}`;
    const { durationMs } = trial.ending;
    return toResult(task, label, {
      verdict: 'noticed',
      evidence: 'focused',
      reason,
      output,
      durationMs,
      trials: { caught: 1, of: 1 },
    });
  }

  const runOne = async (task: Task, workspace: Workspace) => {
    const results: Result[] = [];
    for (const label of task.labels) {
      const result = await notice(task, label!, workspace);
      if (!result) return;
      results.push(result);
    }
    ledger.record(task, results);
  };
  await lane.spread(tasks, runOne, ledger.goOn);
}
