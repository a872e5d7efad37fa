import { sumOf } from '../base/collections.js';
import type { GitMode } from '../base/edit.js';
import { kebab } from '../base/words.js';
import type { Campaign } from '../engine/campaign.js';
import type { Mutant } from '../mutate/plan.js';
import type { RunOptions } from '../project/options.js';
import type { Result } from '../results/report.js';
import type { Claim, Outcome } from '../strategies/strategy.js';
import type { Column, Gate, Table } from '../table/model.js';
import { isCaught } from '../verdict/judge.js';

/** A row's mutation as it is shown to one gate in one column. It has a result for each label, or one as a control. */
export interface Task extends Claim {
  mutation: Mutant;
  gate: Gate;
  column: Column;
  git: GitMode;
  gap?: string;
}

/** In table order. */
export function tasksOf(mutants: Mutant[], { gates }: Table, options: RunOptions, defaultGit: GitMode): Task[] {
  return mutants.flatMap((mutation) => {
    const { row } = mutation;
    const gaps = new Map(typeof row.gap === 'object' ? Object.entries(row.gap) : []);
    return [...row.targets].flatMap(([name, labels]) => {
      const gate = gates.get(name)!;
      return gate.columns.map((column) => ({
        ...{ mutation, gate, column, labels, also: row.also, says: row.says },
        trials: options.trials ?? row.trials ?? gate.trials,
        git: row.git ?? gate.git ?? defaultGit,
        gap: typeof row.gap === 'string' ? row.gap : (gaps.get(column.name ?? '') ?? gaps.get(name)),
      }));
    });
  });
}

const hasClosedGap = ({ verdict, gap }: Pick<Result, 'verdict' | 'gap'>): boolean =>
  gap !== undefined && isCaught(verdict);

function toResult(task: Task, label: string | null, outcome: Outcome, noSkips = false): Result {
  const { mutation, gate, column, gap } = task;
  const { row } = mutation;
  const { verdict } = outcome;
  const caught = isCaught(verdict);
  const closed = hasClosedGap({ verdict, gap });
  const excused = (verdict === 'survived' || verdict === 'unenforced') && gap !== undefined;
  const ok = (caught && !closed) || excused || verdict === 'quiet' || (verdict === 'skipped' && !noSkips);
  const hint = closed ? 'remove "gap" from the row' : verdict === 'skipped' ? '--no-skips is on' : outcome.hint;
  return {
    id: row.id,
    gate: gate.name,
    column: column.name,
    label,
    files: mutation.files,
    verdict,
    ok,
    evidence: outcome.evidence ?? 'full',
    collateral: outcome.collateral ?? [],
    ...(outcome.alone !== undefined && { alone: outcome.alone }),
    ...(outcome.displaced && { displaced: outcome.displaced }),
    trials: outcome.trials ?? { caught: 0, of: 0 },
    reason: closed ? `the gap has closed: ${outcome.reason}` : outcome.reason,
    diff: mutation.diff,
    durationMs: outcome.durationMs ?? 0,
    place: row.place,
    ...(!ok && hint && { hint }),
    ...(outcome.output && { output: outcome.output }),
    ...(row.says && { says: row.says }),
    ...(row.why && { why: row.why }),
    ...(gap && { gap }),
    ...(gate.advisory && { advisory: true }),
    ...(row.targets.size > 1 && { consumer: true }),
  };
}

const resultCount = ({ labels }: Task): number => Math.max(1, labels.length);

/** Turns outcomes into results as they come, and announces those in table order. */
export class Ledger {
  private readonly results = new Map<Task, Result[]>();
  private readonly total: number;
  private announced = 0;
  private done = 0;
  private failed = false;

  constructor(
    private readonly tasks: Task[],
    private readonly campaign: Campaign,
    private readonly options: RunOptions,
  ) {
    this.total = sumOf(tasks, resultCount);
  }

  /** False once `--bail` has seen a finding. */
  readonly goOn = (): boolean => !(this.options.bail && this.failed);

  readonly isOpen = (task: Task): boolean => !this.results.has(task);

  /** Takes an outcome for each label, or one for all of them. */
  record(task: Task, outcomes: Outcome | Outcome[]): void {
    const results = Array.from({ length: resultCount(task) }, (_, index) => {
      const outcome = Array.isArray(outcomes) ? outcomes[index]! : outcomes;
      const result = toResult(task, task.labels[index] ?? null, outcome, this.options.noSkips);
      if (result.ok || !outcome.log) return result;
      return { ...result, log: this.campaign.shell.scratch.keep(outcome.log, kebab(result.id)) };
    });
    this.results.set(task, results);
    this.failed ||= results.some((result) => !result.ok && !result.advisory);
    this.done += results.length;
    while (this.results.has(this.tasks[this.announced]!)) this.announceNext();
    this.showProgress();
  }

  /** The ids of the rows that have a result for each of their tasks. */
  completeRows(): Set<string> {
    const unfinished = new Set(this.tasks.filter(this.isOpen).map(({ mutation }) => mutation.row.id));
    return new Set(this.tasks.map(({ mutation }) => mutation.row.id).filter((id) => !unfinished.has(id)));
  }

  showProgress(): void {
    this.campaign.emit({ type: 'progress', done: this.done, total: this.total });
  }

  /** All results so far. Those that were waiting for an earlier one are announced now. */
  finish(): Result[] {
    while (this.announced < this.tasks.length) this.announceNext();
    const results = this.tasks.flatMap((task) => this.results.get(task) ?? []);
    const keyOf = ({ id, gate, column }: Result) => JSON.stringify([id, gate, column]);
    const stillOpen = new Set(results.filter(({ gap, ok }) => gap !== undefined && ok).map(keyOf));
    const hint = 'the gap has closed for only some files: split the row, and keep "gap" on the rest';
    return results.map((result) =>
      hasClosedGap(result) && stillOpen.has(keyOf(result)) ? { ...result, hint } : result,
    );
  }

  private announceNext(): void {
    const results = this.results.get(this.tasks[this.announced++]!) ?? [];
    for (const result of results) this.campaign.emit({ type: 'result', result });
  }
}
