import { quote } from '../base/words.js';
import { matches, stemsOf } from '../output/checks.js';
import type { Check } from '../output/format.js';
import { cutShort, type Observation, type Reader } from '../output/observation.js';
import { holdsWord, mention } from './mention.js';

const CANNOT_RUN = [126, 127];

/** Why a trial with nothing broken is not green, if it is not. */
export function whyRed({ gate, labels }: Reader, trial: Observation): string | undefined {
  const { exitCode } = trial.ending;
  const cut = cutShort(trial);
  if (cut) return cut.reason;
  if (exitCode !== 0 && (gate.red === 'exit' || CANNOT_RUN.includes(exitCode!))) return `it exited ${exitCode}`;
  const failure = trial.checks.failed.find(
    ({ name }) => gate.red === 'output' || stemsOf(name).some((stem) => labels.has(stem)),
  );
  if (failure) return `${quote(failure.name)} already fails, though the gate exits ${exitCode}`;
  return trial.unreadable?.absent === false ? trial.unreadable.why : undefined;
}

/** A green trial, against which others are read. */
export class Baseline {
  private readonly held = new Map<string, boolean>();

  constructor(
    readonly reader: Reader,
    readonly trial: Observation,
  ) {}

  /** The check that a label means. */
  checkOf(label: string): Check | undefined {
    const { checks } = this.trial;
    return checks.named(label) ?? checks.matching(label)[0];
  }

  /** The verdict on a label whose check is skipped here. A planted file can wake one that only lacked files. */
  skipOf(label: string, plantsFile: boolean): { verdict: 'skipped'; reason: string } | undefined {
    const check = this.checkOf(label);
    if (check?.status !== 'skipped' || (check.idle && plantsFile)) return undefined;
    return { verdict: 'skipped', reason: `the baseline skips it: ${check.line.trim()}` };
  }

  /** The checks that a label could mean, if that is more than one. */
  ambiguity(label: string): Check[] | undefined {
    const { checks } = this.trial;
    return !checks.named(label) && checks.matching(label).length > 1 ? checks.matching(label) : undefined;
  }

  /** Whether its output holds a label, so that an unmarked line cannot name it. */
  holds(label: string): boolean {
    if (this.checkOf(label)) return true;
    if (!this.held.has(label)) this.held.set(label, holdsWord(this.trial.report ?? this.trial.output, label));
    return this.held.get(label)!;
  }

  /** The reports of a label's own check in a trial. With checks `lint` and `lint: css`, the second is not the first's. */
  reportsOf(label: string, trial: Observation): Check[] {
    const own = this.checkOf(label);
    const others = this.trial.checks.matching(label).filter((check) => check !== own);
    const exact = trial.checks.named(label);
    if (exact && (others.length > 0 || exact.status !== 'failed')) return [exact];
    // Their details may have changed, so they are told by all up to their second detail.
    const heads = others.map(({ name }) => stemsOf(name).findLast((stem) => stem.length > label.length)!);
    return trial.checks.matching(label).filter(({ name }) => !heads.some((head) => matches(name, head)));
  }

  /** The line by which a trial names a label as failed. */
  evidence(label: string, trial: Observation): string | undefined {
    const { gate } = this.reader;
    const failure = this.reportsOf(label, trial).find((check) => check.status === 'failed');
    if (failure || gate.format !== 'text' || gate.patterns.failed || trial.unreadable) return failure?.line;
    if (trial.checks.matching(label).length > 0 || this.holds(label)) return undefined;
    return mention(trial.report ?? trial.output, label, trial.broken, trial.ending.exitCode !== 0);
  }

  isRed(trial: Observation, named: boolean): boolean {
    const { exitCode } = trial.ending;
    if (this.reader.gate.red === 'exit') return exitCode !== 0;
    // A hook that starts to crash has not stayed green, though it names nothing.
    return named || trial.checks.failed.length > 0 || (exitCode !== 0 && exitCode !== this.trial.ending.exitCode);
  }

  /** The checks that fail in a trial and did not here. */
  newFailures(trial: Observation): Check[] {
    return trial.checks.failed.filter(({ name }) => this.trial.checks.named(name)?.status !== 'failed');
  }

  /** The name by which the table, or else the baseline, knows a reported check. */
  knownName(name: string): string {
    const stems = stemsOf(name);
    const { checks } = this.trial;
    const exact = stems.find((stem) => checks.named(stem));
    const label = stems.find((stem) => this.reader.labels.has(stem) && (!exact || this.checkOf(stem)?.name === exact));
    return label ?? exact ?? stems.find((stem) => checks.matching(stem).length === 1) ?? name;
  }
}
