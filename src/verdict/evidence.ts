// Whether a trial's diagnostics show that one check failed.
import { quote } from '../base/words.js';
import { type Check, identityOf } from '../output/checks.js';
import { isComplaint, isResult } from '../output/diagnostic.js';
import { cutShort, type Observation } from '../output/observation.js';
import type { Baseline } from './baseline.js';
import { otherCause, wordingOf } from './other-cause.js';

export interface Weighed {
  evidence?: Check;
  /** Why a complaint of the check is no evidence, and the way out. */
  doubt?: string;
}

/** The reports that speak for a label. A check's own result outranks what a tool or a script says in its name. */
export function candidatesOf(label: string, baseline: Baseline, trial: Observation): Check[] {
  const reports = baseline.reportsOf(label, trial);
  if (reports.some(isResult)) return reports.filter(isResult);
  const isCleared = reports.some(({ kind, status }) => kind === 'statement' && ['passed', 'skipped'].includes(status));
  const isListed = baseline.checkOf(label) !== undefined;
  return reports.filter((check) => {
    if (check.kind === 'rule') return check.listed || !isListed;
    return check.kind === 'statement' || !(isCleared || baseline.trial.checks.of(check));
  });
}

const shown = ({ text }: Pick<Check, 'text'>): string => quote(text.trim());

function weighFailure(
  failure: Check,
  label: string,
  reports: Check[],
  baseline: Baseline,
  trial: Observation,
): Weighed {
  const before = baseline.trial.checks.of(failure);
  if (before?.status === 'failed') {
    return {
      doubt: `the baseline prints ${shown(before)} and passes, so that does not fail the gate; mend that first`,
    };
  }
  const namesake = reports.find((one) => one.id && one.status === 'passed' && identityOf(one) !== identityOf(failure));
  if (namesake && failure.id) {
    return { doubt: `one test of that name passed; use the whole name, such as ${quote(identityOf(failure))}` };
  }
  const passedAsBefore = failure.passes === 1 && before?.passes === 1;
  if (passedAsBefore && baseline.newFailures(trial).some((other) => other.name !== failure.name && isResult(other))) {
    const cause = 'the failure may be from an old log, a retry or another check of that name';
    return { doubt: `the gate prints ${shown(failure)}, and also that it passed; ${cause}` };
  }
  return { evidence: failure };
}

function weighWarning(warning: Check, label: string, baseline: Baseline, trial: Observation): Weighed {
  if (!baseline.isRed(trial, false)) return baseline.complaints(trial, label).length > 0 ? { evidence: warning } : {};
  const isRemark = warning.kind === 'remark';
  const what = `${shown(warning)} ${isRemark ? 'does not say that the check failed' : 'is only a warning'}`;
  const wayOut = isRemark ? `have it print "FAIL ${label}"` : 'make it an error';
  if (warning.warning === 'tolerated') return { doubt: `${what}, for which its tool does not fail; ${wayOut}` };
  if (baseline.trial.checks.of(warning)) return { doubt: `${what}, and the baseline passes with one; ${wayOut}` };
  const other = otherCause(warning, baseline, trial);
  if (other === undefined) return { evidence: warning };
  return { doubt: `${what}, and ${shown({ text: other })} may be what failed; narrow the mutation, or ${wayOut}` };
}

/** A remark gives no verdict, so it is only believed while no other check has failed. */
function weighRemark(remark: Check, label: string, baseline: Baseline, trial: Observation): Weighed {
  const own = new Set(baseline.reportsOf(label, trial));
  const isCheck = ({ kind, name }: Check) => kind !== 'remark' || baseline.reader.labels.has(name);
  const other = baseline.newFailures(trial).find((check) => !own.has(check) && isCheck(check));
  if (!other) return { evidence: remark };
  const wayOut = `narrow the mutation, or have it print "FAIL ${label}"`;
  return {
    doubt: `${shown(remark)} does not say that the check failed, and ${shown(other)} may be what did; ${wayOut}`,
  };
}

export function weigh(label: string, baseline: Baseline, trial: Observation): Weighed {
  const reports = candidatesOf(label, baseline, trial);
  const failures = reports.filter(({ status }) => status === 'failed');
  const failure = failures.find(({ kind }) => kind !== 'remark') ?? failures[0];
  const warning = reports.find(({ status }) => status === 'warned');
  const weighed = failure
    ? weighFailure(failure, label, reports, baseline, trial)
    : warning
      ? weighWarning(warning, label, baseline, trial)
      : {};
  return weighed.evidence?.kind === 'remark' ? weighRemark(weighed.evidence, label, baseline, trial) : weighed;
}

/**
 * Whether a line may only tell of progress, although nothing else is known to have failed: a remark, or a warning or
 * a place with no word of failure, from a program that we do not know.
 */
export function isDoubtful({ kind, tool, status, text }: Check, baseline: Baseline, trial: Observation): boolean {
  if (kind === 'remark') return true;
  if (tool !== undefined || baseline.reader.gate.format !== 'text' || !baseline.isRed(trial, true)) return false;
  return status === 'warned' || (kind === 'rule' && !/error|fatal|fail/i.test(text));
}

/** Why a doubtful line is no evidence after all, given what the gate printed for a harmless edit of the same files. */
export function whyControlRefutes(
  label: string,
  evidence: Check,
  baseline: Baseline,
  harmless: Observation | undefined,
): string | undefined {
  const wayOut = `have it print "FAIL ${label}"`;
  if (!harmless || cutShort(harmless)) return `${shown(evidence)} does not say that the check failed; ${wayOut}`;
  const repeats = baseline
    .reportsOf(label, harmless)
    .filter((one) => one.kind === evidence.kind && (one.kind === 'remark' || isComplaint(one)));
  // If the edit was not harmless to this gate, the check may rightly complain of it. A remark then has other words.
  const isAlike = ({ kind, text }: Check) => kind === 'remark' && wordingOf(text) === wordingOf(evidence.text);
  const plantedInstead = [...harmless.broken.texts()].every(({ before, after }) => before + after === '');
  const alike = baseline.isRed(harmless, false) ? !plantedInstead && repeats.some(isAlike) : repeats.length > 0;
  return alike ? `${shown(evidence)} is printed for a harmless edit of the same file too; ${wayOut}` : undefined;
}
