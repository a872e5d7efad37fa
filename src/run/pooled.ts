import { count, quote } from '../base/words.js';
import { cutShort } from '../output/observation.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Lane, Task } from './lane.js';
import type { Ledger } from './ledger.js';
import { design, formPools } from './pools.js';
import { toResult } from './results.js';

interface Candidate {
  task: Task;
  set: number[];
  /** Its labels have so far failed in its own trials, and only there. */
  fits: boolean;
  /** Outside its set, a label went unreported, so that it is not known to have passed. */
  unseen: boolean;
  lines: Map<string, string>;
}

/** Runs one pool's trials and credits the tasks that they single out. Gives false if pooling does not suit the gate. */
async function decide(lane: Lane, tasks: Task[], ledger: Ledger): Promise<boolean> {
  const baseline = lane.baseline!;
  const { trials, sets } = design(tasks.length);
  const candidates = tasks.map((task, index): Candidate => ({
    task,
    set: sets[index]!,
    fits: true,
    unseen: false,
    lines: new Map(),
  }));
  let [suits, masked, finished, durationMs] = [true, false, 0, 0];

  const runOne = async (number: number, workspace: Workspace) => {
    const mutants = candidates.filter(({ set }) => set.includes(number)).map(({ task }) => task.mutant);
    const trial = await lane.run(workspace, mutants);
    let named = 0;
    let unreported = 0;
    for (const candidate of candidates) {
      const own = candidate.set.includes(number);
      for (const label of candidate.task.labels as string[]) {
        const line = baseline.evidence(label, trial, trial.broken);
        const passed = baseline.reportsOf(label, trial).some(({ status }) => status === 'passed');
        if (own !== (line !== undefined)) candidate.fits = false;
        if (own && line !== undefined) candidate.lines.set(label, line);
        if (own) named += line === undefined ? 0 : 1;
        if (own && line === undefined && !passed) unreported++;
        // A check that did not get to run may have been about to fail for another row.
        if (!own && !passed && baseline.checkOf(label)) candidate.fits = false;
        else if (!own && !passed) candidate.unseen = true;
      }
    }
    masked ||= unreported > 0;
    suits &&= !cutShort(trial) && baseline.isRed(trial, named > 0) && named > unreported;
    durationMs += trial.ending.durationMs;
    finished++;
    trial.discard();
  };
  await lane.spread([...Array(trials).keys()], runOne, () => suits && ledger.goOn());
  if (!suits || finished < trials) return suits;

  for (const { task, set, fits, unseen, lines } of candidates) {
    if (!fits || (unseen && masked)) continue;
    const result = (label: string) =>
      toResult(task, label, {
        verdict: 'noticed',
        reason: `${quote(label)} failed in exactly the ${set.length} of ${trials} pooled trials that held this mutation`,
        evidence: 'pooled',
        trials: { caught: 1, of: 1 },
        durationMs: Math.round(durationMs / tasks.length),
        output: lines.get(label),
      });
    ledger.record(task, (task.labels as string[]).map(result));
  }
  return true;
}

/** Decides what it can of these tasks in pooled trials, and leaves the rest open. */
export async function runPooled(lane: Lane, tasks: Task[], ledger: Ledger): Promise<void> {
  const members = tasks
    .filter(({ mutant }) => !mutant.row.says && mutant.hide.length + Object.keys(mutant.env).length === 0)
    .map((task) => ({ task, labels: task.labels, changes: task.mutant.changes, kind: lane.gitOf(task.mutant.row) }));
  for (const pool of formPools(members)) {
    lane.session.emit({ type: 'phase', text: `pooling ${count(pool.length, 'mutation')}` });
    const pooled = pool.map(({ task }) => task);
    if (await decide(lane, pooled, ledger)) continue;
    const text = `Pooling stopped: ${lane.title} does not report several failures at once. Its rows get full trials.`;
    return lane.session.emit({ type: 'note', text });
  }
}
