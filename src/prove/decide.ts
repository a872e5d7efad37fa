import { groupBy } from '../base/collections.js';
import { count } from '../base/words.js';
import type { GateRunner } from '../engine/gate-runner.js';
import type { Session } from '../engine/session.js';
import { plantsFile } from '../mutate/change.js';
import type { RunOptions } from '../project/options.js';
import { focused } from '../strategies/focused.js';
import { full } from '../strategies/full.js';
import { formPools, pooled } from '../strategies/pooled.js';
import type { Outcome, Settled } from '../strategies/strategy.js';
import type { Ledger, Task } from './tasks.js';

/** Chooses a strategy for each task of one gate: none if the baseline skips it, a shortcut, or else a full trial. */
export async function decide(
  session: Session,
  runner: GateRunner,
  tasks: Task[],
  ledger: Ledger,
  options: RunOptions,
): Promise<void> {
  const { baseline } = runner;
  const skipsOf = ({ labels, mutation }: Task) => labels.map((label) => baseline.skipOf(label, plantsFile(mutation)));
  const recordAll = (settled: Settled<Task>) => settled.forEach((outcomes, task) => ledger.record(task, outcomes));

  async function focus(open: Task[]): Promise<void> {
    const byLabels = groupBy(open, ({ labels }) => labels.join('\n'));
    const tryLabels = (same: Task[]) =>
      runner.follow(focused(same, baseline), ({ settled, note }) => {
        if (note) session.emit({ type: 'note', text: note });
        recordAll(settled);
      });
    await runner.forEach([...byLabels.values()], tryLabels, ledger.goOn);
  }

  async function pool(open: Task[]): Promise<void> {
    for (const members of formPools(open)) {
      if (!ledger.goOn()) return;
      session.emit({ type: 'phase', text: `pooling ${count(members.length, 'mutation')}` });
      const settled = await runner.follow(pooled(members, baseline, runner.workspaces.length), (answer) => answer);
      if (!settled) {
        const text = `Pooling stopped: ${runner.title} does not report several failures at once. Its rows get full trials.`;
        return session.emit({ type: 'note', text });
      }
      recordAll(settled);
    }
  }

  for (const task of tasks) {
    const skips = skipsOf(task);
    if (skips.length > 0 && skips.every((skip) => skip !== undefined)) ledger.record(task, skips as Outcome[]);
  }
  if (options.fast) {
    // A shortcut can only credit a row, which is not what a control or a gap asks, and it runs once.
    const suits = (task: Task) =>
      task.labels.length > 0 && task.gap === undefined && task.trials === 1 && !skipsOf(task).some(Boolean);
    await (baseline.reader.gate.focus ? focus : pool)(tasks.filter(suits));
  }
  ledger.showProgress();
  const tryAlone = (task: Task) =>
    runner.follow(full(task, baseline, options.strict), (outcomes) => {
      const skips = skipsOf(task);
      ledger.record(
        task,
        outcomes.map((outcome, index) => skips[index] ?? outcome),
      );
    });
  await runner.forEach(tasks.filter(ledger.isOpen), tryAlone, ledger.goOn);
}
