// A sweep breaks many files at once, puts back those that the gate names, and tries the rest again.
import path from 'node:path';
import { groupBy } from '../base/collections.js';
import { count, quote } from '../base/words.js';
import { Combination, type Mutation, pathsOf } from '../mutate/change.js';
import type { Diagnostic } from '../output/diagnostic.js';
import { cutShort } from '../output/observation.js';
import type { Baseline } from '../verdict/baseline.js';
import { full } from './full.js';
import { FileNames } from './named-files.js';
import {
  type Claim,
  type Outcome,
  type Settled,
  sideBySide,
  type Strategy,
  type Trial,
  withOpening,
} from './strategy.js';

const ROUND = 8;
/** With fewer files, full trials cost no more. */
export const SMALLEST_SWEEP = 3;

export interface Sweepable {
  mutation: Mutation;
}

/** Splits a group in two: by its top folders, else by extension, else in the middle. */
export function split<T extends Sweepable>(group: T[]): T[][] {
  const fileOf = ({ mutation }: T) => pathsOf(mutation)[0] ?? '';
  const foldersOf = (item: T) => fileOf(item).split('/').slice(0, -1);
  const depth = group.reduce((most, item) => Math.max(most, foldersOf(item).length), 0);
  const keys = [
    ...Array.from({ length: depth }, (_, level) => (item: T) => foldersOf(item)[level]),
    (item: T) => path.extname(fileOf(item)),
  ];
  let parts = group.map((item) => [item]);
  for (const keyOf of keys) {
    const byKey = [...groupBy(group, keyOf).values()];
    if (byKey.length === 1) continue;
    parts = byKey;
    break;
  }
  return [parts.slice(0, parts.length >> 1).flat(), parts.slice(parts.length >> 1).flat()];
}

export interface SweepLimits {
  /** Smaller parts of a split are left unsettled. */
  smallest: number;
  /** Whether to try another group, given how many trials there have been, and how many of them settled nothing. */
  goOn(tried: number, wasted: number): boolean;
}

/** `tryGroup` breaks a group and settles those that it can. A group of which it settles none is split. */
export function* sweepAll<T extends Sweepable, A>(
  start: T[][],
  tryGroup: (group: T[]) => Strategy<Map<T, A>>,
  { smallest, goOn }: SweepLimits,
): Strategy<Map<T, A>> {
  const settled = new Map<T, A>();
  const queue = [...start];
  let [tried, wasted] = [0, 0];
  for (;;) {
    // A few at a time, so that the limits are looked at often.
    const round = queue.splice(0, ROUND).filter((_, index) => goOn(tried + index, wasted));
    if (round.length === 0) return settled;
    const answers = yield* sideBySide(round.map(tryGroup));
    for (const [index, answer] of answers.entries()) {
      const group = round[index]!;
      for (const [item, value] of answer) settled.set(item, value);
      const rest = group.filter((item) => !answer.has(item));
      if (answer.size === 0 && rest.length > 1) queue.push(...split(rest).filter((part) => part.length >= smallest));
      else if (answer.size > 0 && rest.length > 0) queue.push(rest);
      tried++;
      wasted += Number(answer.size === 0);
    }
  }
}

/** What one trial of several of a row's files settles. */
function readTrial<C extends Claim>(group: C[], baseline: Baseline, trial: Trial): Settled<C> {
  const { labels, says } = group[0]!;
  if (cutShort(trial)) return new Map();
  const names = new FileNames(group.flatMap(({ mutation }) => pathsOf(mutation)));
  const red = baseline.isRed(
    trial,
    labels.some((label) => baseline.evidence(label, trial) !== undefined),
  );
  const common = {
    evidence: 'pooled',
    durationMs: Math.round(trial.ending.durationMs / group.length),
    log: trial.log,
  } as const;

  function readLabel(label: string): (claim: C) => Outcome | undefined {
    const all = baseline.complaints(trial, label);
    const named = baseline.evidence(label, trial) !== undefined;
    const failures = all.filter(({ status }) => status === 'failed');
    const counted = red && !named ? [] : red && failures.length > 0 ? failures : all;
    const byFile = names.namedBy(counted, trial.repoRoot);
    const saysIt = ({ text }: Diagnostic) => text.includes(says!);
    const saidPerFile = says !== undefined && counted.some(saysIt);
    const unsaid = says !== undefined && (baseline.trial.output.includes(says) || !trial.output.includes(says));
    return ({ mutation }) => {
      const own = pathsOf(mutation).flatMap((file) => byFile.get(file) ?? []);
      const output = own
        .slice(0, 3)
        .map(({ text }) => text)
        .join('\n');
      if (red) {
        if (own.length === 0 || unsaid || (saidPerFile && !own.some(saysIt))) return undefined;
        const reason = `${quote(label)} failed and named this file, with ${count(group.length, 'file')} broken at once`;
        return { ...common, verdict: 'noticed', reason, output, trials: { caught: 1, of: 1 } };
      }
      const trials = { caught: 0, of: 1 };
      if (own.length > 0) {
        const hint = 'a pipe, "|| true" or a mere warning may lose the exit code';
        return {
          ...common,
          verdict: 'unenforced',
          reason: `${quote(label)} named this file, and the gate exited 0`,
          hint,
          output,
          trials,
        };
      }
      // A complaint that names no file may be about any of them.
      if (named && byFile.size === 0) return undefined;
      const hint = 'the check lets this change through; mend the check, or the mutation if it is harmless';
      return withOpening(
        { ...common, verdict: 'survived', reason: 'the gate stayed green', hint, trials },
        mutation,
        trial,
      );
    };
  }

  const readers = labels.map(readLabel);
  const outcomes = group.map((claim) => [claim, readers.map((read) => read(claim))] as const);
  return new Map(outcomes.filter(([, own]) => own.every(Boolean)) as [C, Outcome[]][]);
}

/**
 * Sweeps the files of one row. One of them is then tried alone, and if that disagrees, the sweep is dropped:
 * the answer holds only that one.
 */
export function* sweep<C extends Claim>(
  claims: C[],
  baseline: Baseline,
): Strategy<{ settled: Settled<C>; dropped: boolean }> {
  const combination = new Combination();
  const together = claims.filter(({ mutation }) => Combination.isOnlyEdits(mutation) && combination.tryAdd(mutation));
  function* tryGroup(group: C[]): Strategy<Settled<C>> {
    const [trial] = yield [{ mutations: group.map(({ mutation }) => mutation) }];
    return readTrial(group, baseline, trial!);
  }
  // A gate that names no files is split to no avail, so that may add only a quarter to the cost of full trials.
  const goOn = (_tried: number, wasted: number) => wasted < Math.max(4, together.length / 4);
  const settled = yield* sweepAll(together.length < SMALLEST_SWEEP ? [] : [together], tryGroup, { smallest: 2, goOn });

  const noticed = [...settled].filter(([, [first]]) => first!.verdict === 'noticed');
  const candidates = noticed.length > 0 ? noticed : [...settled];
  if (candidates.length === 0) return { settled, dropped: false };
  // The last to be settled had the weakest evidence, such as warnings that fail the gate only by their number.
  const [sample, swept] = candidates.at(-1)!;
  const alone = yield* full(sample, baseline);
  const agrees = alone.every(
    ({ verdict }, index) => (verdict === 'proven' ? 'noticed' : verdict) === swept[index]!.verdict,
  );
  return agrees ? { settled, dropped: false } : { settled: new Map([[sample, alone]]), dropped: true };
}
