// A run for a CI service: as annotations, and as test cases.
import { showPlace } from '../../base/paths.js';
import { count } from '../../base/words.js';
import { type Finding, findingsOf } from '../../results/findings.js';
import type { Report, Result } from '../../results/report.js';
import { titleOf } from '../../results/wording.js';
import type { Annotation } from '../github.js';
import { errorCases, type TestCase } from '../junit.js';
import { faultsOf } from './groups.js';
import { remarksOf, toneOf } from './wording.js';

function detailsOf({ reason, place, hint, result }: Finding): string {
  const lines = [
    reason,
    place && `at ${showPlace(place)}`,
    result?.why,
    result?.diff.trimEnd(),
    result?.output,
    hint && `hint: ${hint}`,
    result?.log && `log: ${result.log}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** One for each check at fault, pinned to its row. */
export const annotationsOf = (report: Report): Annotation[] =>
  faultsOf(report).map(({ kind, title, extent, advisory, findings }) => {
    const first = findings[0]!;
    const lead = findings.length > 1 ? `${count(findings.length, 'finding')}, such as ${first.subject}:\n` : '';
    return {
      level: advisory ? 'warning' : 'error',
      title: `${kind}: ${title}${extent && ` · ${extent}`}`,
      message: lead + detailsOf(first),
      place: first.place,
    };
  });

const nameOf = (result: Result): string =>
  result.label === null ? titleOf(result) : `${result.id}: ${titleOf(result)}`;

/** At least one of them fails exactly when the report does. */
export function testCasesOf(report: Report): TestCase[] {
  const findings = findingsOf(report);
  const byResult = new Map(findings.map((finding) => [finding.result, finding]));
  const ofFinding = (finding: Finding): TestCase => ({
    suite: finding.gate,
    name: finding.result ? nameOf(finding.result) : `${finding.kind}: ${finding.subject}`,
    outcome: finding.advisory ? 'skipped' : 'failure',
    kind: finding.kind,
    message: `${finding.advisory ? 'advisory, ' : ''}${finding.kind}: ${finding.reason}`,
    details: detailsOf(finding),
    durationMs: finding.result?.durationMs ?? 0,
  });
  const ofResult = (result: Result): TestCase => ({
    suite: result.gate,
    name: nameOf(result),
    // A known gap passes, and should stay in sight.
    outcome: toneOf(result) === 'warn' ? 'skipped' : 'passed',
    kind: result.verdict,
    message: remarksOf([result]),
    details: '',
    durationMs: result.durationMs,
  });
  return [
    ...report.results.map((result) => (result.ok ? ofResult(result) : ofFinding(byResult.get(result)!))),
    ...findings.filter(({ result }) => !result).map(ofFinding),
    ...errorCases(report),
  ];
}
