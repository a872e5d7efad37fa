import { unique } from '../base/collections.js';
import { type Check, identityOf, stemsOf } from '../output/checks.js';
import { isResult } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';
import { detach } from '../output/output.js';
import type { Baseline } from './baseline.js';

const MOST = 20;
const MOST_CHECKS = 500;

function labelFor(check: Check, baseline: Baseline, trial: Observation): string {
  const known = baseline.knownName(check);
  if (baseline.reader.labels.has(known)) return known;
  const name = check.kind === 'test' ? identityOf({ ...check, id: undefined }) : check.name;
  if (baseline.ambiguity(name) || (check.id && !baseline.evidence(name, trial))) return identityOf(check);
  // Details such as "(3 files)" change, so the label is the shortest stem that means this check alone.
  const meansItAlone = (stem: string) =>
    baseline.trial.checks.matching(stem).filter(isResult).length <= 1 &&
    trial.checks.matching(stem).every((one) => one.status === 'failed' || !isResult(one));
  const isDetail = (stem: string) => !baseline.trial.checks.of(check) || /^ \(.*\d/.test(name.slice(stem.length));
  const stem = isResult(check) ? stemsOf(name).findLast((one) => meansItAlone(one) && isDetail(one)) : undefined;
  return stem ?? (name === check.name ? known : name);
}

/** The checks that a trial names as failed, each with a label, by the most direct kind of diagnostic that it has. */
export function failedChecks(baseline: Baseline, trial: Observation): { check: Check; label: string }[] {
  const failures = baseline.newFailures(trial);
  const suites = new Set(failures.flatMap(({ within }) => within ?? []));
  const own = failures.filter(({ name }) => !suites.has(name));
  const hasRow = (check: Check) => baseline.reader.labels.has(baseline.knownName(check));
  const tiers = [
    own.filter((check) => check.listed),
    own.filter(isResult),
    own.filter((check) => check.kind === 'rule' || hasRow(check)),
    trial.checks.where((check) => check.status === 'warned' && (check.kind === 'rule' || hasRow(check))),
    own,
  ];
  for (const tier of tiers) {
    const labelled = tier.slice(0, MOST_CHECKS).map((check) => ({ check, label: labelFor(check, baseline, trial) }));
    const named = labelled.filter(({ label }) => baseline.evidence(label, trial) !== undefined);
    if (named.length > 0) return named;
  }
  return [];
}

export const failedLabels = (baseline: Baseline, trial: Observation): string[] =>
  unique(failedChecks(baseline, trial).map(({ label }) => label)).slice(0, MOST);

const CHANGES_BETWEEN_RUNS = /\S*\d\S*|(?<!\S)\/\S+/;
const STACK = /^\s*at /;
const MOST_LINES = 2000;

/** The lines that may be about this very failure: those of diagnostics first, and none that a task runner adds. */
function* tellingLines(baseline: Baseline, trial: Observation): Generator<string> {
  const failures = baseline.complaints(trial).filter(({ status, parent }) => status === 'failed' && !parent);
  const suites = new Set(failures.flatMap(({ within }) => within ?? []));
  for (const { text, check } of failures.slice(0, MOST)) if (!suites.has(check)) yield text;
  let seen = 0;
  for (const { text } of trial.lines()) {
    if (++seen > MOST_LINES) return;
    if (!trial.isWrapperLine(text) && !STACK.test(text)) yield text;
  }
}

/** Text that a failure prints and the baseline does not, for the `says` of a gate that names no checks. */
export function distinctText(baseline: Baseline, trial: Observation): string | undefined {
  const isNew = (text: string) => !baseline.trial.output.includes(text) && trial.output.includes(text);
  let fallback = '';
  for (const line of tellingLines(baseline, trial)) {
    const pieces = line.split(CHANGES_BETWEEN_RUNS).map((piece) => piece.trim().slice(0, 80).toWellFormed());
    const [longest = ''] = pieces.sort((a, b) => b.length - a.length);
    const whole = /(?<!\S)\//.test(line) ? '' : line.trim().slice(0, 80);
    if (longest.length >= 8 && isNew(longest)) return detach(longest);
    if (!fallback && whole && isNew(whole)) fallback = detach(whole);
  }
  return fallback || undefined;
}
