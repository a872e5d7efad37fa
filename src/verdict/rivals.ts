// What else in a trial could have turned the gate red. A check that prints `FAIL` and forgets to set the exit code
// looks just like a sound one, so only a failure with no rival is `proven`.
import { unique } from '../base/collections.js';
import type { Check } from '../output/checks.js';
import type { Observation } from '../output/observation.js';
import { type Fault, faultsOf, toolOfProgram } from '../tools/index.js';
import type { Baseline } from './baseline.js';
import { failedBeside } from './collateral.js';

const MOST = 1000;

/** A tool fails for all that it reports, so two failures of one run cannot hide a forgotten exit code. A script may forget. */
function areOfOneRun(one: Check, other: Check, { reader: { gate } }: Baseline): boolean {
  if (one.scope !== other.scope) return false;
  if (gate.format !== 'text' && !gate.patterns.failed) return true;
  // Findings in the common form, of no tool that we know, may well be a script's.
  const isTool = one.kind === 'test' || (one.kind === 'rule' && one.tool !== undefined);
  return isTool && one.kind === other.kind && one.tool === other.tool;
}

const isOfScript = ({ kind }: Check): boolean => kind === 'mark' || kind === 'statement';

const keyOf = (line: string): string => line.trim().slice(0, 200);

/** Tells whether a line stands right above a check's own line or right below it, with no other check of the script between. */
function sidesOf(own: Check, lines: string[], baseline: Baseline, trial: Observation) {
  const isScriptsCheck = (one: Check) =>
    one.kind === 'mark' || (isOfScript(one) && baseline.reader.labels.has(one.name));
  const marks = new Set(trial.checks.where(isScriptsCheck).map(({ text }) => keyOf(text)));
  const wanted = new Set(lines.map(keyOf));
  const sides = new Map<string, 'above' | 'below'>();
  let sinceMark: string[] = [];
  let isBelow = false;
  for (const { text } of wanted.size > 0 ? trial.lines() : []) {
    const key = keyOf(text);
    const isOwn = key === keyOf(own.text);
    if (isOwn || marks.has(key)) {
      for (const line of isOwn ? sinceMark : []) sides.set(line, 'above');
      [sinceMark, isBelow] = [[], isOwn];
    } else if (wanted.delete(key)) {
      sinceMark.push(key);
      if (isBelow) sides.set(key, 'below');
    }
  }
  return (line: string) => sides.get(keyOf(line));
}

const JOBS: Fault[] = ['lint', 'type', 'format', 'test', 'coverage'];

/** Whether a check's name is that of a tool or of its job, as `types` is for a type checker. Nothing if it names no job. */
function isNamedFor(label: string, { tool = '', kind }: Check): boolean | undefined {
  const words = label.toLowerCase().split(/[^a-z]+/);
  if (words.includes(tool)) return true;
  const jobs = JOBS.filter((job) => words.some((word) => word.startsWith(job)));
  const own = kind === 'test' ? ['test', 'coverage'] : faultsOf(Object.keys(toolOfProgram([tool])?.commands ?? {}));
  return jobs.length > 0 && own.length > 0 ? jobs.some((job) => own.includes(job)) : undefined;
}

/**
 * The tools, located complaints and exception beside a script's `FAIL lint` that are not the detail of that failure.
 * Detail stands next to the check's own line. A tool that comes below it may be the script's next command, so it is
 * detail only if the check is named for it.
 */
function besideScript(label: string, own: Check, baseline: Baseline, trial: Observation): string[] {
  const failures = baseline
    .newFailures(trial)
    .filter(({ kind, tool }) => kind === 'rule' || (kind === 'test' && tool))
    .slice(0, MOST);
  const { exception } = trial;
  const sideOf = sidesOf(
    own,
    [...failures.map(({ text }) => text), ...(exception ? [exception] : [])],
    baseline,
    trial,
  );
  const isDetail = (one: Check) =>
    one.tool ? (isNamedFor(label, one) ?? sideOf(one.text) === 'above') : sideOf(one.text) !== undefined;
  const tools = unique(failures.flatMap(({ tool }) => tool ?? []));
  // Of two tools, only one can be the check.
  const rivals = failures.filter((one) => !isDetail(one) || (one.tool && tools.length > 1));
  return [
    ...rivals.map((one) => (one.kind === 'rule' && one.tool) || one.name),
    ...(exception && !sideOf(exception) ? [exception] : []),
  ];
}

/** The names of what else could have turned the gate red: another of a script's checks, another tool, or a crash. */
export function rivalsOf(label: string, evidence: Check, baseline: Baseline, trial: Observation): string[] {
  const { format, patterns } = baseline.reader.gate;
  const isScript = isOfScript(evidence) && format === 'text' && !patterns.failed;
  const checks = failedBeside([label], baseline, trial)
    .filter((other) => !areOfOneRun(evidence, other, baseline) && !(isScript && other.kind === 'test' && other.tool))
    .slice(0, MOST)
    .map((check) => baseline.knownName(check));
  return unique(checks.length === 0 && isScript ? besideScript(label, evidence, baseline, trial) : checks);
}
