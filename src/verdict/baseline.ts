import { pushTo, unique } from '../base/collections.js';
import { quote } from '../base/words.js';
import { type Check, identityOf, labelsOf, matches, stemsOf, wholeNamesOf } from '../output/checks.js';
import { type Diagnostic, isResult } from '../output/diagnostic.js';
import { cutShort, type Observation, type Reader } from '../output/observation.js';
import { countComplaints, type Counted, withoutOld } from './complaints.js';
import { candidatesOf, weigh, type Weighed } from './evidence.js';

const CANNOT_RUN = [126, 127];

/** Why a trial with nothing broken is not green, if it is not. */
export function whyRed({ gate, labels }: Reader, trial: Observation): string | undefined {
  const { exitCode } = trial.ending;
  const cut = cutShort(trial);
  if (cut) return cut.reason;
  if (exitCode !== 0 && (gate.red === 'exit' || CANNOT_RUN.includes(exitCode!))) return `it exited ${exitCode}`;
  const hasRow = (check: Check) => labelsOf(check).some((label) => labels.has(label));
  const failure = trial.checks.failed.find((check) =>
    check.listed ? gate.red === 'output' || hasRow(check) : isResult(check) && hasRow(check),
  );
  if (failure) return `${quote(failure.name)} already fails, though the gate exits ${exitCode}`;
  return trial.unreadable?.absent === false ? trial.unreadable.why : undefined;
}

/** The marks and tests that a label fits best: by all that tells them apart, or else by a whole name. */
function exactly(label: string, checks: Check[]): Check[] {
  const results = checks.filter(isResult);
  const identical = results.filter((check) => identityOf(check) === label || check.id === label);
  return identical.length > 0 ? identical : results.filter((check) => wholeNamesOf(check).includes(label));
}

/** A green trial, against which others are read. */
export class Baseline {
  private readonly weighed = new WeakMap<Observation, Map<string, Weighed>>();
  private ownComplaints: Counted[] | undefined;
  private readonly newComplaints = new WeakMap<Observation, { all: Diagnostic[]; of: Map<string, Diagnostic[]> }>();

  constructor(
    readonly reader: Reader,
    readonly trial: Observation,
  ) {}

  private resultsOf(label: string): Check[] {
    return this.trial.checks.matching(label).filter((check) => isResult(check) && check.status !== 'warned');
  }

  /** The checks here that a label could mean. One that runs in each package of a workspace is one check. */
  private meaningsOf(label: string): Check[] {
    const results = this.resultsOf(label);
    const exact = exactly(label, results);
    return exact.length > 0 ? exact : results.filter(({ scope, listed }) => listed || scope === results[0]!.scope);
  }

  /** The check that a label means. Of a test's runs on several parameters, one that was not skipped. */
  checkOf(label: string): Check | undefined {
    const meanings = this.meaningsOf(label);
    return meanings.find(({ status }) => status !== 'skipped') ?? meanings[0];
  }

  /** The verdict on a label whose check is skipped here. A planted file can wake one that only lacked files. */
  skipOf(label: string, plantsFile: boolean): { verdict: 'skipped'; reason: string } | undefined {
    const check = this.checkOf(label);
    if (check?.status !== 'skipped' || check.skip === 'unnamed' || (check.skip === 'no-files' && plantsFile)) {
      return undefined;
    }
    return { verdict: 'skipped', reason: `the baseline skips it: ${check.text.trim()}` };
  }

  /** The checks that a label could mean, if that is more than one, each by a name that tells it apart. */
  ambiguity(label: string): Check[] | undefined {
    const distinct = new Map(this.meaningsOf(label).map((check) => [identityOf(check), check]));
    return distinct.size > 1 ? Array.from(distinct, ([name, check]) => ({ ...check, name })) : undefined;
  }

  /** The reports of a label's own check in a trial. With checks `lint` and `lint: css`, the second is not the first's. */
  reportsOf(label: string, trial: Observation): Check[] {
    const own = this.meaningsOf(label);
    const isOwn = new Set(own);
    const others = this.resultsOf(label).filter(
      (check) => !isOwn.has(check) && (check.listed || check.scope === own[0]!.scope),
    );
    const isOther = new Set<Check | undefined>(others);
    const reports = trial.checks.matching(label).filter((check) => !isOther.has(this.trial.checks.of(check)));
    const exact = exactly(label, reports);
    if (exact.length > 0 && (others.length > 0 || exact.every(({ status }) => status !== 'failed'))) return exact;
    // Their details may have changed, so they are told by all up to their second detail.
    const heads = others.flatMap(({ name }) =>
      name.startsWith(label) ? (stemsOf(name).findLast((stem) => stem.length > label.length) ?? []) : [],
    );
    return reports.filter(({ name }) => !heads.some((head) => matches(name, head)));
  }

  /** The evidence that a label's check failed in a trial, or why its complaint is none. */
  weigh(label: string, trial: Observation): Weighed {
    const known = this.weighed.get(trial) ?? new Map<string, Weighed>();
    if (!known.has(label)) this.weighed.set(trial, known.set(label, weigh(label, this, trial)));
    return known.get(label)!;
  }

  /** The line by which a trial names a label as failed. */
  evidence(label: string, trial: Observation): string | undefined {
    return this.weigh(label, trial).evidence?.text;
  }

  isRed(trial: Observation, named: boolean): boolean {
    const { exitCode } = trial.ending;
    if (this.reader.gate.red === 'exit') return exitCode !== 0;
    if (named || trial.checks.failed.some(({ listed }) => listed)) return true;
    // A hook that starts to crash has not stayed green, though it names nothing.
    return exitCode !== 0 && exitCode !== this.trial.ending.exitCode;
  }

  /** The checks that fail in a trial and did not here. */
  newFailures(trial: Observation): Check[] {
    return trial.checks.failed.filter((check) => {
      const before = this.trial.checks.of(check);
      // A check that makes remarks when all is well does not complain by making one.
      return check.kind === 'remark' ? !before : before?.status !== 'failed';
    });
  }

  /**
   * A trial's failed and warned diagnostics that are not here too, one for each check, status and file. With a label,
   * only those of its check. The first call reads the trial's output again.
   */
  complaints(trial: Observation, label?: string): Diagnostic[] {
    const { gate, labels } = this.reader;
    if (!this.newComplaints.has(trial)) {
      const all = withoutOld(countComplaints(trial), (this.ownComplaints ??= countComplaints(this.trial))).filter(
        ({ kind, status, check }) => kind !== 'remark' || status === 'failed' || labels.has(check),
      );
      const of = new Map<string, Diagnostic[]>();
      for (const one of all) for (const name of labelsOf(one)) pushTo(of, name, one);
      this.newComplaints.set(trial, { all, of });
    }
    const { all, of } = this.newComplaints.get(trial)!;
    if (label === undefined || gate.format === 'exit') return all;
    const own = new Set<Check | undefined>(candidatesOf(label, this, trial));
    return (of.get(label) ?? []).filter((one) => own.has(trial.checks.of(one)));
  }

  /** The name by which the table, or else the baseline, knows a reported check. */
  knownName(reported: string | Check): string {
    const name = typeof reported === 'string' ? reported : reported.name;
    const stems = stemsOf(name);
    const exact = stems.find((stem) => exactly(stem, this.resultsOf(stem)).length > 0);
    const names = typeof reported === 'string' ? stems : unique([...stems, ...labelsOf(reported)]);
    const label = names.find(
      (one) =>
        this.reader.labels.has(one) && (!exact || !stems.includes(one) || this.checkOf(one) === this.checkOf(exact)),
    );
    return label ?? exact ?? stems.find((stem) => this.resultsOf(stem).length === 1) ?? name;
  }
}
