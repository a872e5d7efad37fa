import { listed } from '../base/words.js';
import type { Result } from './report.js';

/** The gate and column, where there is more than the one default gate to tell apart. */
export const gateAndColumn = ({ gate, column }: Pick<Result, 'gate' | 'column'>): string =>
  [gate === 'gate' ? null : gate, column].filter((part) => part !== null).join(' / ');

export const nameOf = (result: Result): string => result.label ?? result.id;

export function titleOf(result: Result): string {
  const lane = gateAndColumn(result);
  return nameOf(result) + (result.files.length > 0 ? ` · ${listed(result.files, 3)}` : '') + (lane && ` [${lane}]`);
}

export const reasonOf = ({ verdict, consumer, gate, id, reason }: Result): string =>
  verdict === 'survived' && consumer ? `STALE CONSUMER: ${gate} did not notice ${id}` : reason;

/** What there is to say of a result that passes. */
export function remarksOf(result: Result): string[] {
  const { verdict, gap, collateral, trials } = result;
  return [
    verdict === 'skipped' ? result.reason : '',
    verdict === 'survived' && gap ? `known gap: ${gap}` : '',
    trials.of > 1 ? `${trials.caught} of ${trials.of}` : '',
    verdict === 'noticed' ? result.evidence : '',
    collateral.length > 0 ? `collateral: ${listed(collateral)}` : '',
    result.advisory ? 'advisory' : '',
  ].filter(Boolean);
}

/** `warn` passes without proving anything: a skip, or a known gap. */
export const toneOf = ({ ok, verdict }: Result): 'good' | 'warn' | 'bad' =>
  !ok ? 'bad' : verdict === 'skipped' || verdict === 'survived' ? 'warn' : 'good';

export const SIGNS = { good: '✓', warn: '-', bad: '✗' } as const;
