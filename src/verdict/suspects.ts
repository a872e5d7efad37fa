import { unique } from '../base/collections.js';
import { type Check, identityOf, stemsOf } from '../output/checks.js';
import { isResult } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';
import { withoutCounts } from '../output/messages.js';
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
    const named = labelled
      .filter(({ check }) => !trial.secrets?.areIn(check.name))
      .filter(({ label }) => baseline.evidence(label, trial) !== undefined);
    if (named.length > 0) return named;
  }
  return [];
}

export const failedLabels = (baseline: Baseline, trial: Observation): string[] =>
  unique(failedChecks(baseline, trial).map(({ label }) => label)).slice(0, MOST);

/** The label to save for a failure that the baseline does not know, and that counts something: `N files have no header`. */
export function lastingLabel(label: string, baseline: Baseline, trial: Observation): string {
  const isKnown = baseline.reader.labels.has(label) || baseline.checkOf(label);
  const isSentence = baseline.weigh(label, trial).evidence?.kind === 'mark' && label.split(' ').length > 2;
  return isKnown || !isSentence ? label : withoutCounts(label);
}

/** A line such as `FAIL 1 of 9 files have no header` passes for a summary, until a row has it as its label. */
export function countingLabels(baseline: Baseline, trial: Observation): string[] {
  const said = Array.from(
    trial.output.linesWith('FAIL'),
    (line) => /^\s*FAIL(?:ED)?:? +(\d+(?: \S+){3,12})$/.exec(line)?.[1],
  );
  return unique(said.flatMap((text) => (text && !baseline.trial.says(text) ? withoutCounts(text) : []))).slice(0, MOST);
}

/** A number, or a path: what a crash on the same file prints too. */
const CHANGES_BETWEEN_RUNS = /[^\s:]*(?:\d|\/|\w\.[a-z])[^\s:]*/;
const SAYS_NOTHING = /\b(fail(ed|ures?)?|errors?|problems?|violations?|issues?|found|check|not ok|files?)\b(\(s\))?/gi;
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

/** The longest run of words in a line that holds no number and no path. */
function wordsOf(line: string): string {
  const pieces = line.split(CHANGES_BETWEEN_RUNS).map((piece) => piece.replace(/^[\s:,;•—–-]+|[\s:,;(—–-]+$/g, ''));
  const [longest = ''] = pieces.filter((piece) => /\p{L}{2}/u.test(piece)).sort((a, b) => b.length - a.length);
  return longest.slice(0, 80).toWellFormed().trim();
}

const tellsSomething = (words: string): boolean => /\p{L}{3}/u.test(words.replace(SAYS_NOTHING, ''));

/** Words that a failure prints and the baseline does not, for the `says` of a gate that names no checks. */
export function distinctText(baseline: Baseline, trial: Observation): string | undefined {
  let fallback: string | undefined;
  for (const line of tellingLines(baseline, trial)) {
    if (trial.secrets?.areIn(line)) continue;
    const words = wordsOf(line);
    const isBetter =
      words.length >= 8 &&
      tellsSomething(words) &&
      !/^\W*(\w+: )?\d+ (\w+ )?(problem|error|violation|issue)/.test(line);
    if (!words || (fallback && !isBetter) || baseline.trial.says(words) || !trial.says(words)) continue;
    if (isBetter) return detach(words);
    fallback = detach(words);
  }
  return fallback;
}

/** The words of a script's complaint, where they say more than its label: `mediation gate FAILED (net)`. */
export function saysBeside(label: string, baseline: Baseline, trial: Observation): string | undefined {
  const { evidence } = baseline.weigh(label, trial);
  if (!evidence || evidence.kind === 'test' || evidence.kind === 'rule' || baseline.reader.gate.format !== 'text') {
    return undefined;
  }
  if (trial.secrets?.areIn(evidence.text)) return undefined;
  const words = wordsOf(evidence.text.replace(/^\W*(FAIL(ED)?|not ok)\b\W*|^\s*[✗✖×✕]\s*/, ''));
  const isMore =
    !label.includes(words) && !label.includes(withoutCounts(words)) && tellsSomething(words.replace(label, ''));
  return isMore && !baseline.trial.says(words) && trial.says(words) ? detach(words) : undefined;
}
