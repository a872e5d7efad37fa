import { groupBy } from '../base/collections.js';
import { count, quote } from '../base/words.js';
import type { GateRunner } from '../engine/gate-runner.js';
import type { Campaign } from '../engine/campaign.js';
import { plantsFile } from '../mutate/change.js';
import type { RunOptions } from '../project/options.js';
import { focused } from '../strategies/focused.js';
import { full } from '../strategies/full.js';
import { designPool } from '../strategies/pool-design.js';
import { pooled } from '../strategies/pooled.js';
import type { Outcome, Settled } from '../strategies/strategy.js';
import { SMALLEST_SWEEP, sweepRow } from '../strategies/row-sweep.js';
import { isCaught } from '../verdict/judge.js';
import type { Budget } from './budget.js';
import type { Ledger, Task } from './tasks.js';

export interface Deciding {
  campaign: Campaign;
  ledger: Ledger;
  budget: Budget;
  options: RunOptions;
}

/** About how many trials a sweep takes. */
const SWEEP_TRIALS = 3;

const byRow = (tasks: Task[]): Task[][] => [...groupBy(tasks, ({ mutation }) => mutation.row).values()];

/** The tasks of each row that is to be swept. --strict is about collateral, which only a full trial shows. */
export const sweptRows = (tasks: Task[], { fast, strict }: RunOptions): Task[][] =>
  byRow(
    tasks.filter(
      ({ labels, trials, mutation }) => (fast || mutation.row.fast) && !strict && labels.length > 0 && trials === 1,
    ),
  ).filter((own) => own.length >= SMALLEST_SWEEP);

/** Chooses a strategy for each task of one gate: none if the baseline skips it, a shortcut, or else a full trial. */
export async function decide(
  runner: GateRunner,
  all: Task[],
  { campaign, ledger, budget, options }: Deciding,
): Promise<void> {
  const { baseline, title } = runner;
  const tasks = budget.inOrder(all, (task) => [task]);
  const note = (text: string) => campaign.emit({ type: 'note', text });
  const skipsOf = ({ labels, mutation }: Task) => labels.map((label) => baseline.skipOf(label, plantsFile(mutation)));
  const recordAll = (settled: Settled<Task>) => settled.forEach((outcomes, task) => ledger.record(task, outcomes));
  const mayStart = (some: Task[], trials: number) => ledger.goOn() && budget.mayStart(some, runner.timeFor(trials));
  const open = () => tasks.filter((task) => ledger.isOpen(task) && !skipsOf(task).some(Boolean));
  /** These shortcuts can only credit a row, which is not what a control or a gap asks, and they run it once. */
  const creditable = () =>
    open().filter(({ labels, gap, trials }) => labels.length > 0 && gap === undefined && trials === 1);
  const rowSizes = new Map(byRow(tasks).map((own) => [own[0]!.mutation.row, own.length]));
  /** The labels that a full trial has shown this gate to run. */
  const proven = new Set<string>();

  async function tryAlone(task: Task): Promise<void> {
    if (!mayStart([task], task.trials * rowSizes.get(task.mutation.row)!)) return;
    await runner.follow(full(task, baseline, options.strict), (outcomes) => {
      const skips = skipsOf(task);
      for (const [index, label] of task.labels.entries()) if (isCaught(outcomes[index]!.verdict)) proven.add(label);
      ledger.record(
        task,
        outcomes.map((outcome, index) => skips[index] ?? outcome),
      );
    });
  }

  async function sweepFiles(own: Task[]): Promise<void> {
    if (!mayStart(own, SWEEP_TRIALS * runner.workspaces.length)) return;
    await runner.follow(sweepRow(own, baseline), ({ settled, dropped }) => {
      const row = quote(own[0]!.mutation.row.id);
      if (dropped) {
        note(`The sweep of ${row} was dropped, as a file that was tried alone disagreed. It gets full trials.`);
      }
      recordAll(settled);
    });
  }

  async function focusOn(same: Task[]): Promise<void> {
    // A check that the whole gate has dropped would still answer to its focus, so the gate must show that it runs it.
    const isRun = (label: string) => baseline.checkOf(label) !== undefined || proven.has(label);
    if (!same[0]!.labels.every(isRun)) await tryAlone(same[0]!);
    const rest = same.filter(ledger.isOpen);
    if (rest.length === 0 || !same[0]!.labels.every(isRun) || !mayStart(rest, rest.length)) return;
    await runner.follow(focused(rest, baseline), (answer) => {
      if (answer.note) note(answer.note);
      recordAll(answer.settled);
    });
  }

  /** What one pool leaves, because a neighbour blurred its pattern, often succeeds among fewer. */
  async function poolRows(): Promise<void> {
    for (let isFirst = true; ; isFirst = false) {
      const design = designPool(creditable());
      if (!design || !mayStart([...design.sets.keys()], design.trials)) return;
      campaign.emit({ type: 'phase', text: `pooling ${count(design.sets.size, 'mutation')}` });
      const settled = await runner.follow(pooled(design, baseline, runner.workspaces.length), (answer) => answer);
      if (!settled && isFirst) {
        note(`Pooling stopped: ${title} does not report several failures at once. Its rows get full trials.`);
      }
      if (settled) recordAll(settled);
      if (!settled || settled.size <= design.trials) return;
    }
  }

  for (const task of tasks) {
    const skips = skipsOf(task);
    if (skips.length > 0 && skips.every((skip) => skip !== undefined)) ledger.record(task, skips as Outcome[]);
  }
  await runner.forEach(sweptRows(open(), options), sweepFiles);
  if (options.fast && baseline.reader.gate.focus) {
    await runner.forEach([...groupBy(creditable(), ({ labels }) => labels.join('\n')).values()], focusOn);
  } else if (options.fast) await poolRows();
  ledger.showProgress();
  await runner.forEach(tasks.filter(ledger.isOpen), tryAlone);
}
