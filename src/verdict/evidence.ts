// Whether a trial's diagnostics show that one check failed.
import { quote } from '../base/words.js';
import { type Check, identityOf } from '../output/checks.js';
import { isResult } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';
import type { Baseline } from './baseline.js';
import { otherCause } from './other-cause.js';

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

/** Whether all of a check's failures repeat an earlier trial's, while something else accounts for this one. */
function isEcho(failure: Check, label: string, baseline: Baseline, trial: Observation): boolean {
  if (!baseline.echoes.repeats(failure, trial)) return false;
  const own = baseline.complaints(trial, label);
  const isOnlyThere = own.every(({ place, status }) => status !== 'failed' || !(place && trial.isBroken(place.file)));
  return isOnlyThere && otherCause(failure, baseline, trial) !== undefined;
}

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
  if (isEcho(failure, label, baseline, trial)) {
    const wayOut = 'if the gate prints old logs, have it clear them first';
    return {
      doubt: `${shown(failure)} repeats a trial that broke ${failure.place?.file}, which this one did not; ${wayOut}`,
    };
  }
  baseline.echoes.remember(failure, trial);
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

export function weigh(label: string, baseline: Baseline, trial: Observation): Weighed {
  const reports = candidatesOf(label, baseline, trial);
  const failure = reports.find(({ status }) => status === 'failed');
  if (failure) return weighFailure(failure, label, reports, baseline, trial);
  const warning = reports.find(({ status }) => status === 'warned');
  return warning ? weighWarning(warning, label, baseline, trial) : {};
}
