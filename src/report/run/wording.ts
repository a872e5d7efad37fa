// How a result is marked and remarked on.
import { unique } from '../../base/collections.js';
import { listed } from '../../base/words.js';
import type { Result } from '../../results/report.js';

export const SIGNS = { good: '✓', warn: '-', bad: '✗' } as const;

/** The gate missed it, and the row says that this is known. */
export const isKnownGap = ({ ok, verdict }: Result): boolean =>
  ok && (verdict === 'survived' || verdict === 'unenforced');

/** `warn` passes without proving anything: a skip, or a known gap. */
export const toneOf = (result: Result): keyof typeof SIGNS =>
  !result.ok ? 'bad' : result.verdict === 'skipped' || isKnownGap(result) ? 'warn' : 'good';

/** What there is to say beside the verdict of results that came out alike. */
export function remarksOf(results: Result[]): string {
  const first = results[0]!;
  const { verdict, gap, trials } = first;
  const collateral = unique(results.flatMap((result) => result.collateral));
  const remarks = [
    verdict === 'skipped' && first.reason,
    isKnownGap(first) && `known gap: ${gap}`,
    trials.of > 1 && results.length === 1 && `${trials.caught} of ${trials.of}`,
    verdict === 'noticed' && first.evidence,
    collateral.length > 0 && `collateral: ${listed(collateral)}`,
    first.advisory && 'advisory',
  ];
  return remarks.filter(Boolean).join('; ');
}
