// How the results of a run are marked, remarked on and gathered into lines.
import { groupBy, unique } from '../../base/collections.js';
import { listed } from '../../base/words.js';
import type { Result } from '../../results/report.js';
import { gateAndColumn, nameOf, reasonOf } from '../../results/wording.js';
import { filesInBrief } from '../folders.js';
import type { Block, Entry, Tone } from '../page.js';
import { field } from './common.js';

/** The gate missed it, and the row says that this is known. */
export const isKnownGap = ({ ok, verdict }: Result): boolean =>
  ok && (verdict === 'survived' || verdict === 'unenforced');

/** `warn` passes without proving anything: a skip, or a known gap. */
export const toneOf = (result: Result): Tone =>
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

export const filesOf = (results: Result[]): string[] => unique(results.flatMap(({ files }) => files));

export const isSwept = (results: Result[]): boolean => results.some(({ evidence }) => evidence === 'pooled');

/** The results of one row, gate and check that came out alike. Each group starts with its weakest evidence. */
export function alike(results: Result[]): Result[][] {
  const keyOf = (result: Result) => {
    const { id, gate, column, label, verdict } = result;
    return JSON.stringify([id, gate, column, label, toneOf(result) === 'good' || [verdict, result.ok]]);
  };
  const strength = ({ verdict }: Result) => Number(verdict !== 'noticed');
  return Array.from(groupBy(results, keyOf).values(), (group) => group.sort((a, b) => strength(a) - strength(b)));
}

/** A group for each line of a list of results. Only a sweep, or many failures of a row, share one. */
export const linesOf = (results: Result[]): Result[][] =>
  alike(results).flatMap((group) =>
    isSwept(group) || (toneOf(group[0]!) !== 'good' && group.length > 3) ? [group] : group.map((result) => [result]),
  );

/** One line for results that came out alike. */
export function resultLine(results: Result[], noun?: string): Entry {
  const first = results[0]!;
  const lane = gateAndColumn(first);
  const stale = first.consumer && first.verdict === 'survived' && !first.ok && reasonOf(first);
  const remarks = [stale, remarksOf(results)].filter(Boolean).join('; ');
  const remark = [filesInBrief(filesOf(results), noun), lane && `[${lane}]`, remarks && `(${remarks})`]
    .filter(Boolean)
    .join(' ');
  return {
    tone: first.advisory && !first.ok ? 'warn' : toneOf(first),
    kind: first.verdict,
    // A gate that names no checks is its own label, so only the words tell its rows apart.
    title: first.label === first.gate && first.says ? `${first.label}: ${first.says}` : nameOf(first),
    remark,
    body: [],
  };
}

export const evidenceOf = ({ diff, output }: Result): Block[] => [
  ...field('the mutation', diff, 'diff'),
  ...field('the gate printed', output, 'output'),
];
