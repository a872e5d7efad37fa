import { unique } from '../base/collections.js';
import { type Check, labelsOf } from '../output/checks.js';
import { isResult } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';
import type { Baseline } from './baseline.js';

const MOST = 1000;

/** The checks that failed beside those of some labels, less the suites that fail with a test and the tests of a suite. */
export function failedBeside(labels: string[], baseline: Baseline, trial: Observation): Check[] {
  const own = new Set(labels.flatMap((label) => baseline.reportsOf(label, trial)));
  const evidence = labels.flatMap((label) => baseline.weigh(label, trial).evidence ?? []);
  const failures = baseline.newFailures(trial);
  const names = new Set([...own].map(({ name }) => name));
  const suites = new Set([...own, ...failures].flatMap(({ within }) => within ?? []));
  const hasProvenRow = (check: Check) =>
    labelsOf(check).some((one) => baseline.reader.labels.has(one) && baseline.weigh(one, trial).evidence === check);
  // Where the gate names a check itself, what the tools print is the detail of that failure.
  const gateSpeaks = evidence.some((one) => (one.kind === 'mark' ? one.listed : !isResult(one) && one.kind !== 'rule'));
  // So is a program's `parse error: …`, which has the form of a statement and names no check that anyone knows.
  const isProgramsError = ({ name, text }: Check) =>
    text.includes(`${name} error`) && baseline.trial.checks.matching(name).length === 0;
  const isStatedCheck = (check: Check) => check.kind === 'statement' && !(gateSpeaks && isProgramsError(check));
  const isCheck = (check: Check) =>
    check.listed || isStatedCheck(check) || (check.kind !== 'remark' && !gateSpeaks) || hasProvenRow(check);
  const warned = baseline.isRed(trial, false) ? trial.checks.where(({ status }) => status === 'warned') : [];
  return [...failures.filter(isCheck), ...warned.filter(hasProvenRow)].filter(
    (check) => !own.has(check) && !suites.has(check.name) && !check.within?.some((suite) => names.has(suite)),
  );
}

/** Their names. A script's `build failed` may be about no check at all, unless the table or the baseline knows it. */
export function collateralOf(labels: string[], baseline: Baseline, trial: Observation): string[] {
  const isKnown = ({ kind, name }: Check) =>
    kind !== 'statement' || baseline.reader.labels.has(name) || baseline.trial.checks.matching(name).length > 0;
  const failures = failedBeside(labels, baseline, trial).filter(isKnown);
  return unique(failures.slice(0, MOST).map((check) => baseline.knownName(check)));
}

/** Whether nothing but a label's own check can have turned the gate red. Of two warnings, either may have. */
export function failedAlone(label: string, evidence: Check, baseline: Baseline, trial: Observation): boolean {
  if (failedBeside([label], baseline, trial).length > 0) return false;
  if (evidence.status !== 'warned' && evidence.warning !== 'fatal') return true;
  const own = new Set(baseline.complaints(trial, label));
  return baseline.complaints(trial).every((one) => own.has(one) || one.kind !== 'rule' || !one.check);
}
