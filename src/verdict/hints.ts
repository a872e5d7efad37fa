import { unique } from '../base/collections.js';
import { listed, nearest, quote } from '../base/words.js';
import type { Check } from '../output/checks.js';
import { isResult } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';
import type { Baseline } from './baseline.js';

function closeName(label: string, names: string[]): string | undefined {
  return nearest(label, names) ?? names.find((name) => name.toLowerCase().includes(label.toLowerCase()));
}

/** What to say of a label that the baseline's checks do not include. */
function unknownLabel(label: string, baseline: Baseline, trial: Observation): string | undefined {
  if (baseline.checkOf(label) || trial.checks.matching(label).length > 0) return undefined;
  const names = [...baseline.newFailures(trial), ...baseline.trial.checks.all].map((check) =>
    baseline.knownName(check),
  );
  const close = closeName(label, names);
  return close === undefined ? undefined : `no check is named ${quote(label)}; ${quote(close)} is close`;
}

const neverSeen = (label: string): string => `${quote(label)} was never seen to run`;

export function whySurvived(label: string, baseline: Baseline, trial: Observation): string {
  const failure = baseline.newFailures(trial).find(({ kind }) => kind !== 'remark');
  if (failure) {
    return `the gate exits 0 after printing ${quote(failure.text.trim())}; a pipe or "|| true" may lose its exit code`;
  }
  const wasReported = [baseline.trial, trial].some(({ checks }) => checks.matching(label).length > 0);
  return (
    unknownLabel(label, baseline, trial) ??
    (wasReported
      ? 'the check lets this change through; mend the check, or the mutation if it is harmless'
      : `${neverSeen(label)}, and the gate lets this change through; mend the check, or the mutation if it is harmless`)
  );
}

const WORD = /[\p{L}\p{N}_-]/u;
const MOST_LINES = 1000;

/** The first line that holds a label as a word of its own. One that the baseline lacks is the better one to show. */
function lineHolding(label: string, baseline: Baseline, trial: Observation): string | undefined {
  let [first, seen] = [undefined as string | undefined, 0];
  for (const line of (trial.report ?? trial.output).linesWith(label)) {
    if (++seen > MOST_LINES) break;
    const at = line.indexOf(label);
    if (WORD.test(line[at - 1] ?? '') || WORD.test(line[at + label.length] ?? '')) continue;
    if (seen > 10 || !baseline.trial.output.includes(line)) return line;
    first ??= line;
  }
  return first;
}

function whyNoFailure(label: string, { kind, status, text }: Check, others: string): string {
  const shown = quote(text.trim());
  if (kind === 'remark') {
    return `${shown} is no failure, as the check says such things when it passes too; have it print "FAIL ${label}"`;
  }
  if (kind === 'rule' && status !== 'passed') {
    return `${shown} comes from a tool, and the gate's own ${quote(label)} did not report`;
  }
  const how = status === 'passed' ? 'passed' : 'was skipped or never ran';
  return `${quote(label)} ${how}${others && `, and ${others} failed`}; aim the mutation at what it alone checks`;
}

export function whyUnnamed(label: string, baseline: Baseline, trial: Observation): string {
  const { gate } = baseline.reader;
  if (trial.unreadable) return `${trial.unreadable.why}, so it is no evidence`;
  const failures = baseline.newFailures(trial).filter(({ name }) => name !== label);
  const others = listed(unique(failures.map((check) => quote(baseline.knownName(check)))));
  const reports = baseline.reportsOf(label, trial);
  const own = reports.find(isResult) ?? reports[0];
  if (own) return whyNoFailure(label, own, others);

  const plain = gate.format === 'text' && !gate.patterns.failed;
  const format = plain ? trial.likelyFormat() : undefined;
  if (format && !others) return `the output looks like ${format}; set "format: ${format}" on the gate`;
  const line = plain ? lineHolding(label, baseline, trial)?.trim() : undefined;
  const keys = 'give the gate a "fail" pattern, or use "format: exit" and give the row "says"';
  if (line !== undefined) {
    const source = line.replace(/^[+-]/, '').trim();
    const isQuote = [...trial.broken.texts()].some(
      ({ before, after }) => after.includes(source) || before.includes(source),
    );
    const why = isQuote ? 'is a line of the broken file' : `does not say that ${quote(label)} failed`;
    const wayOut = isQuote ? 'break another file' : `have it print "FAIL ${label}", ${keys}`;
    return `${others && `${others} failed instead, and `}${quote(line)} ${why}; if the check did fail, ${wayOut}`;
  }
  const misspelt = unknownLabel(label, baseline, trial);
  if (misspelt) return misspelt;
  if (others) {
    return `${others} failed instead, and ${neverSeen(label)}; if the gate stops there, make the mutation pass that`;
  }
  if (gate.patterns.failed) return 'the gate\'s "fail" pattern matches no line of the output';
  if (!plain) return `the ${gate.format} report holds no failure; a TODO or a test that never ran is none`;
  return `${quote(label)} never appears in the output, so it was never seen to run; if the gate names no checks, ${keys}`;
}
