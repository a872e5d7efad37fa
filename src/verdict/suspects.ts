import { unique } from '../base/collections.js';
import { stemsOf } from '../output/checks.js';
import type { Observation } from '../output/observation.js';
import { detach } from '../output/output.js';
import type { Baseline } from './baseline.js';

/** Where linters and compilers put the name of a rule: tsc, shellcheck, ESLint, and the likes of ruff. */
const RULE =
  /\berror (TS\d+):|\b(SC\d{4})\b|^ *\d+:\d+ +(?:error|warning) .* {2}([\w@/-]+)$|^(?:\S+:\d+:\d+: )?([A-Z]{1,4}\d{3,4}) /gm;
const MOST = 20;

/** The labels that a trial names as failed. */
export function failedLabels(baseline: Baseline, trial: Observation): string[] {
  const failures = baseline.newFailures(trial);
  const suites = new Set(failures.flatMap(({ within }) => within ?? []));
  const marked = failures
    .filter(({ name }) => !suites.has(name))
    .map(({ name }) => {
      // Details such as "(3 files)" change, so the label is the shortest stem that means this check alone.
      const known = baseline.knownName(name);
      const alone = (stem: string) =>
        baseline.trial.checks.matching(stem).length <= 1 &&
        trial.checks.matching(stem).every(({ status }) => status === 'failed');
      const isDetail = (stem: string) => !baseline.trial.checks.named(name) || /^ \(.*\d/.test(name.slice(stem.length));
      return baseline.reader.labels.has(known)
        ? known
        : (stemsOf(name).findLast((stem) => alone(stem) && isDetail(stem)) ?? known);
    });
  if (marked.length > 0) return unique(marked).slice(0, MOST);
  const rules = new Set<string>();
  for (const match of trial.output.matches(RULE)) if (rules.size < MOST) rules.add(match.slice(1).find(Boolean)!);
  return unique([...rules, ...baseline.reader.labels]).filter((label) => baseline.evidence(label, trial));
}

const CHANGES_BETWEEN_RUNS = /\S*\d\S*|(?<!\S)\/\S+/;
const NOISE = /^\s*(npm |>|\$|ELIFECYCLE|at |error Command failed)/;

/** Text that a failure prints and the baseline does not, for the `says` of a gate that names no checks. */
export function distinctText(baseline: Baseline, trial: Observation): string | undefined {
  let [seen, fallback] = [0, ''];
  for (const line of trial.output.lines()) {
    if (++seen > 2000) break;
    const pieces = NOISE.test(line)
      ? []
      : line.split(CHANGES_BETWEEN_RUNS).map((piece) => piece.trim().slice(0, 80).toWellFormed());
    const [longest = ''] = pieces.sort((a, b) => b.length - a.length);
    const whole = NOISE.test(line) || /(?<!\S)\//.test(line) ? '' : line.trim().slice(0, 80);
    if (longest.length >= 8 && !baseline.trial.output.includes(longest)) return detach(longest);
    if (!fallback && whole && !baseline.trial.output.includes(whole)) fallback = detach(whole);
  }
  return fallback || undefined;
}
