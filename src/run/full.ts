import { kebab } from '../base/words.js';
import { excerpt } from '../output/output.js';
import type { Result } from '../results/report.js';
import { judge, type Judgement, overTrials } from '../verdict/judge.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Task } from './lane.js';
import { toResult } from './results.js';
import type { Recorded } from './trial.js';

/** The output that a judgement rests on. A report's own lines come first, as the log may not have them. */
export function shownOutput(trial: Recorded, { lines = [] }: Pick<Judgement, 'lines'>): string {
  const apart = (trial.report ?? trial.stdout) ? lines : [];
  return [...apart, excerpt(trial.output, apart.length > 0 ? [] : lines)].join('\n').trim();
}

/** Runs the whole gate on one mutant, as many times as its row asks. */
export async function fullTrial(task: Task, workspace: Workspace): Promise<Result[]> {
  const { lane, mutant, labels } = task;
  const { row } = mutant;
  const runs: { log: string; discard(): void; judgements: (Judgement & { output: string })[] }[] = [];
  let durationMs = 0;
  for (let done = 0; done < lane.trialsOf(row); done++) {
    const trial = await lane.run(workspace, [mutant]);
    const subject = {
      row,
      baseline: lane.baseline!,
      trial,
      broken: trial.broken,
      strict: lane.options.strict ?? false,
    };
    const judgements = labels
      .map((label) => judge(label, subject))
      .map((one) => ({ ...one, output: shownOutput(trial, one) }));
    runs.push({ log: trial.log, discard: trial.discard, judgements });
    durationMs += trial.ending.durationMs;
  }
  const results = labels.map((label, index) => {
    const { caught, shown, ...judgement } = overTrials(runs.map((run) => run.judgements[index]!));
    const result = toResult(task, label, { ...judgement, durationMs, trials: { caught, of: runs.length } });
    return result.ok ? result : { ...result, log: lane.session.scratch.keep(runs[shown]!.log, kebab(row.id)) };
  });
  for (const run of runs) run.discard();
  return results;
}
