import { showPlace } from '../base/paths.js';
import { type Finding, findingsOf } from '../results/findings.js';
import type { Report, Result } from '../results/report.js';
import { remarksOf, titleOf, toneOf } from '../results/wording.js';

/** A report as a test runner sees it. */
export interface TestCase {
  suite: string;
  name: string;
  outcome: 'passed' | 'skipped' | 'failure' | 'error';
  kind: string;
  message: string;
  details: string;
  durationMs: number;
}

export function detailsOf({ reason, place, hint, result }: Finding): string {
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
    message: remarksOf(result).join('; '),
    details: '',
    durationMs: result.durationMs,
  });
  const ofError = (error: string): TestCase => ({
    ...{ suite: 'gate-mutate', name: 'the run', outcome: 'error', kind: `exit ${report.exitCode}` },
    ...{ message: error.split('\n')[0]!, details: error, durationMs: 0 },
  });
  return [
    ...report.results.map((result) => (result.ok ? ofResult(result) : ofFinding(byResult.get(result)!))),
    ...findings.filter(({ result }) => !result).map(ofFinding),
    ...(report.error === null ? [] : [ofError(report.error)]),
  ];
}
