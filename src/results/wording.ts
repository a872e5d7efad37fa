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
