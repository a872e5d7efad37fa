import { groupBy } from '../../base/collections.js';
import { count } from '../../base/words.js';
import { findingsOf } from '../../results/findings.js';
import type { Report } from '../../results/report.js';
import { headline } from '../about.js';
import { faultsOf } from './groups.js';
import { isKnownGap } from './wording.js';

/** Findings that have no result are counted too, so that the numbers add up to the headline's. */
export function totalsOf(report: Report): string {
  const { declared, passed, failed, skipped } = report.totals;
  const gaps = report.results.filter(isKnownGap).length;
  const advisory = report.results.filter((result) => !result.ok && result.advisory).length;
  const others = groupBy(
    findingsOf(report).filter(({ result }) => !result),
    ({ kind }) => kind,
  );
  const nouns: Record<string, string> = {
    uncovered: 'uncovered check',
    silent: 'silent check',
    'no rows': 'rowless gate',
  };
  return [
    [
      count(declared, 'result'),
      `${passed} passed${gaps > 0 ? ` (${count(gaps, 'known gap')})` : ''}`,
      `${failed} failed${advisory > 0 ? ` (${advisory} advisory)` : ''}`,
      `${skipped} skipped`,
    ].join(', '),
    ...Array.from(others, ([kind, { length }]) => (nouns[kind] ? count(length, nouns[kind]) : kind)),
    ...(report.unselected.length > 0 ? [`${count(report.unselected.length, 'row')} unselected`] : []),
  ].join('; ');
}

/** The outcome in a few words. */
export function headlineOf(report: Report): string {
  const faults = faultsOf(report).filter(({ advisory }) => !advisory);
  const findings = faults.flatMap((fault) => fault.findings).length;
  const words = count(findings, 'finding') + (faults.length < findings ? ` in ${count(faults.length, 'check')}` : '');
  return headline(report, findings > 0 ? words : undefined, report.results.length > 0 ? 'Passed' : 'Nothing to prove');
}

/** What a reader must know beside the results. */
export function caveatsOf({ results }: Report): string[] {
  const caveats = {
    pooled: '"noticed" (pooled): the check failed, but another mutation of that trial may have caused or enabled it.',
    focused: '"noticed" (focused): the check failed when run alone; the whole gate was not run.',
  };
  return Object.entries(caveats).flatMap(([evidence, caveat]) =>
    results.some((result) => result.verdict === 'noticed' && result.evidence === evidence) ? caveat : [],
  );
}
