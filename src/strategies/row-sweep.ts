// Sweeps the files of one row. A complaint counts if it is by the row's check, and says what the row expects.
import { count, quote } from '../base/words.js';
import { Combination, pathsOf } from '../mutate/change.js';
import type { Diagnostic } from '../output/diagnostic.js';
import type { Baseline } from '../verdict/baseline.js';
import { isCaught, whyUnsaid } from '../verdict/judge.js';
import { full } from './full.js';
import { FileNames } from './named-files.js';
import { type Claim, type Outcome, type Settled, type Strategy, type Trial, withOpening } from './strategy.js';
import { type Reading, sampleOf, type Sighting, sweepGroups } from './sweep.js';

/** With fewer files, full trials cost no more. */
export const SMALLEST_SWEEP = 3;

/** File → the complaints of one check that count. */
function complaintsOf(
  label: string,
  says: string | undefined,
  red: boolean,
  names: FileNames,
  baseline: Baseline,
  trial: Trial,
) {
  if (red && (baseline.evidence(label, trial) === undefined || whyUnsaid(says, baseline, trial))) {
    return new Map<string, Diagnostic[]>();
  }
  const all = baseline.complaints(trial, label);
  const failures = all.filter(({ status }) => status === 'failed');
  const counted = red && failures.length > 0 ? failures : all;
  // Where the complaints themselves hold the row's words, a file needs one that does.
  const saying = red && says !== undefined ? counted.filter(({ text }) => text.includes(says)) : [];
  return names.namedBy(saying.length > 0 ? saying : counted, trial.repoRoot);
}

function readTrial<C extends Claim>(group: C[], { labels, says }: Claim, baseline: Baseline, trial: Trial): Reading<C> {
  const names = new FileNames(group.flatMap(({ mutation }) => pathsOf(mutation)));
  const isNamed = (label: string) => baseline.evidence(label, trial) !== undefined;
  const red = baseline.isRed(trial, labels.some(isNamed));
  const byLabel = labels.map((label) => complaintsOf(label, says, red, names, baseline, trial));
  const named = new Map<C, Diagnostic[]>();
  let unplaced = labels.some((label, index) => isNamed(label) && byLabel[index]?.size === 0);
  for (const claim of group) {
    const own = byLabel.map((byFile) => pathsOf(claim.mutation).flatMap((file) => byFile.get(file) ?? []));
    if (own.every((some) => some.length > 0)) named.set(claim, own.flat());
    // Its labels would get different verdicts, which only a full trial can give.
    else unplaced ||= own.some((some) => some.length > 0);
  }
  return { red, named, unplaced };
}

function outcomeOf({ mutation }: Claim, label: string, { verdict, complaints, trial, among }: Sighting): Outcome {
  const common = {
    evidence: 'pooled',
    durationMs: Math.round(trial.ending.durationMs / among),
    log: trial.log,
    trials: { caught: Number(verdict === 'caught'), of: 1 },
    output: complaints
      .slice(0, 3)
      .map(({ text }) => text)
      .join('\n'),
  } as const;
  if (verdict === 'caught') {
    const reason = `${quote(label)} failed and named this file, with ${count(among, 'file')} broken at once`;
    return { ...common, verdict: 'noticed', reason };
  }
  if (verdict === 'unenforced') {
    const hint = 'a pipe, "|| true" or a mere warning may lose the exit code';
    return { ...common, verdict, reason: `${quote(label)} named this file, and the gate exited 0`, hint };
  }
  const hint = 'the check lets this change through; mend the check, or the mutation if it is harmless';
  return withOpening({ ...common, verdict: 'survived', reason: 'the gate stayed green', hint }, mutation, trial);
}

/** One of the files is then tried alone. If that disagrees, the sweep is dropped, and the answer holds only that one. */
export function* sweepRow<C extends Claim>(
  claims: C[],
  baseline: Baseline,
): Strategy<{ settled: Settled<C>; dropped: boolean }> {
  const combination = new Combination();
  const together = claims.filter(({ mutation }) => Combination.isOnlyEdits(mutation) && combination.tryAdd(mutation));
  const [first] = together;
  if (!first || together.length < SMALLEST_SWEEP) return { settled: new Map(), dropped: false };

  const seen = yield* sweepGroups([together], {
    // eslint-disable-next-line require-yield -- a row's complaints need no further trial
    *read(group, trial) {
      return readTrial(group, first, baseline, trial);
    },
    smallest: 2,
    // A gate that names no files is split to no avail, so that may add only a quarter to the cost of full trials.
    goOn: (_tried, wasted) => wasted < Math.max(4, together.length / 4),
  });
  const settled: Settled<C> = new Map(
    Array.from(seen, ([claim, sighting]) => [claim, claim.labels.map((label) => outcomeOf(claim, label, sighting))]),
  );
  // Misses are doubted too: a check that compares files with one another passes when all are changed alike.
  const sample = sampleOf(seen) ?? sampleOf(seen, 'unenforced') ?? sampleOf(seen, 'missed');
  if (!sample) return { settled, dropped: false };
  const alone = yield* full(sample, baseline);
  const swept = settled.get(sample)?.[0]?.verdict;
  const agrees = alone.every(({ verdict }) => (isCaught(verdict) ? 'noticed' : verdict) === swept);
  return agrees ? { settled, dropped: false } : { settled: new Map([[sample, alone]]), dropped: true };
}
