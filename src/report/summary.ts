import { count } from '../base/words.js';
import { findingsOf } from '../results/findings.js';
import type { Report } from '../results/report.js';

export function totalsOf({ totals, results, unselected }: Report): string {
  const { declared, passed, failed, skipped } = totals;
  const gaps = results.filter((result) => result.ok && result.verdict === 'survived').length;
  const parts = [
    `${declared} declared`,
    `${passed} passed${gaps > 0 ? ` (${count(gaps, 'known gap')})` : ''}`,
    `${failed} failed`,
    `${skipped} skipped`,
  ];
  return parts.join(', ') + (unselected.length > 0 ? `; ${count(unselected.length, 'row')} unselected` : '');
}

/** The outcome in a few words. */
export function headlineOf(report: Report): string {
  if (!report.tree.unchanged) return 'The working tree is not as it was found';
  if (report.error !== null) return report.exitCode === 2 ? 'Nothing was run' : 'Could not measure';
  if (!report.ok) return count(findingsOf(report).filter(({ advisory }) => !advisory).length, 'finding');
  return report.results.length === 0 ? 'Nothing to prove' : 'Passed';
}

/** What a reader must know beside the results. */
export function caveatsOf({ results }: Report): string[] {
  const caveat =
    '"noticed" shows that a check names its mutation, not that it alone fails the gate; a run without --fast does.';
  return results.some(({ verdict }) => verdict === 'noticed') ? [caveat] : [];
}

export const toolsOf = ({ instrument }: Report): string[] =>
  Object.values(instrument.tools).flatMap((tools) =>
    Object.entries(tools).map(([tool, version]) => `${tool} ${version.split('\n')[0]}`),
  );

export function instrumentOf(report: Report): string {
  const { gateMutate, node } = report.instrument;
  return `With ${[`gate-mutate ${gateMutate}`, `Node ${node}`, ...toolsOf(report)].join(', ')}.`;
}
