import type { Result } from '../results/report.js';
import type { Judgement } from '../verdict/judge.js';
import type { Task } from './lane.js';

export type Outcome = Judgement & Partial<Pick<Result, 'evidence' | 'trials' | 'durationMs' | 'output'>>;

export function gapOf({ mutant, lane }: Task): string | undefined {
  const { gap } = mutant.row;
  if (typeof gap !== 'object') return gap;
  return new Map(Object.entries(gap)).get(lane.column.name ?? '') ?? new Map(Object.entries(gap)).get(lane.gate.name);
}

export function toResult(task: Task, label: string | null, outcome: Outcome): Result {
  const { mutant, lane } = task;
  const { row } = mutant;
  const { verdict } = outcome;
  const gap = gapOf(task);
  const caught = verdict === 'proven' || verdict === 'noticed';
  const closed = caught && gap !== undefined;
  const excused = verdict === 'survived' && gap !== undefined;
  const ok = (caught && !closed) || excused || verdict === 'quiet' || (verdict === 'skipped' && !lane.options.noSkips);
  const hint = closed ? 'remove "gap" from the row' : verdict === 'skipped' ? '--no-skips is on' : outcome.hint;
  return {
    id: row.id,
    gate: lane.gate.name,
    column: lane.column.name,
    label,
    files: mutant.files,
    verdict,
    ok,
    evidence: outcome.evidence ?? 'full',
    collateral: outcome.collateral ?? [],
    trials: outcome.trials ?? { caught: 0, of: 0 },
    reason: closed ? `the gap has closed: ${outcome.reason}` : outcome.reason,
    diff: mutant.diff,
    durationMs: outcome.durationMs ?? 0,
    place: row.place,
    ...(!ok && hint && { hint }),
    ...(outcome.output && { output: outcome.output }),
    ...(row.why && { why: row.why }),
    ...(gap && { gap }),
    ...(lane.gate.advisory && { advisory: true }),
    ...(row.targets.size > 1 && { consumer: true }),
  };
}
