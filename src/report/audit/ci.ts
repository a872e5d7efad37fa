// An audit for a CI service: as annotations, and as test cases.
import { showPlace } from '../../base/paths.js';
import type { AuditReport } from '../../results/audit.js';
import type { Finding } from '../../results/finding.js';
import { folderLines } from '../folders.js';
import type { Annotation } from '../github.js';
import { errorCases, type TestCase } from '../junit.js';
import { mappedProbes, stageName, titleOf, toollessProbes, unmeasuredStages, whyUnmeasured } from './summary.js';

function detailsOf({ reason, files, hint, place, reproduce }: Finding): string {
  const lines = [
    reason,
    ...folderLines(files).map(({ name, holds }) => `  ${name}  ${holds}`.trimEnd()),
    hint && `hint: ${hint}`,
    place && `at ${showPlace(place)}`,
    reproduce && `reproduce: ${reproduce}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** Each finding is pinned to the line that is likely at fault, or else to its first file. */
export const annotationsOf = (report: AuditReport): Annotation[] => [
  ...report.findings.map((finding): Annotation => {
    const [file] = finding.files;
    const place = finding.place ?? (file === undefined ? undefined : { file, line: null });
    return { level: 'error', title: `${finding.kind}: ${titleOf(finding)}`, message: detailsOf(finding), place };
  }),
  ...unmeasuredStages(report).map((stage): Annotation => ({
    level: 'warning',
    title: `${stage.baseline}: ${stageName(stage)}`,
    message: `It ${whyUnmeasured(stage)}.\n${stage.reason ?? ''}`.trimEnd(),
  })),
];

/** A failure for each finding, a skip for what was not measured, and a pass for each other probe. */
export function testCasesOf(report: AuditReport): TestCase[] {
  const plain = { suite: 'audit', kind: '', message: '', details: '', durationMs: 0 };
  const skip = (name: string, message: string): TestCase => ({ ...plain, name, outcome: 'skipped', message });
  const atFault = new Set(report.findings.map(({ probe }) => probe));
  return [
    ...report.findings.map((finding): TestCase => {
      const { kind, reason } = finding;
      const name = `${kind}: ${titleOf(finding)}`;
      return { ...plain, name, outcome: 'failure', kind, message: reason, details: detailsOf(finding) };
    }),
    ...mappedProbes(report)
      .filter(({ probe }) => !atFault.has(probe))
      .map(({ probe, caught, undecided }): TestCase => {
        if (undecided.length > 0) return skip(probe, 'undecided');
        return caught.length > 0 ? { ...plain, name: probe, outcome: 'passed' } : skip(probe, 'every miss is excused');
      }),
    ...toollessProbes(report).map((probe) => skip(probe, 'the project has no tool for it')),
    ...unmeasuredStages(report).map((stage) => skip(stageName(stage), whyUnmeasured(stage))),
    ...errorCases(report),
  ];
}
