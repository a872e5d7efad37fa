// The strategy of an audit: a sweep in which a failure counts only if the probe's harmless twin does not cause it too.
import { pushTo, unique } from '../base/collections.js';
import { type Mutation, pathsOf } from '../mutate/change.js';
import type { Diagnostic } from '../output/diagnostic.js';
import { cutShort } from '../output/observation.js';
import { FileNames } from '../strategies/named-files.js';
import type { Strategy, Trial } from '../strategies/strategy.js';
import { sweepAll, type SweepLimits } from './sweep-all.js';
import type { Baseline } from '../verdict/baseline.js';
import type { Plant } from './plants.js';

/** What one stage made of one plant. */
export interface Sighting {
  /** `upset`: the stage failed on it, and on its twin alike. */
  verdict: 'caught' | 'missed' | 'unenforced' | 'undecided' | 'upset';
  /** The checks that named it, which a row can have as its label. The likeliest is first. */
  labels: string[];
  /** All checks that failed, if it was tried alone. */
  alone?: string[];
  /** For `upset`: other files were caught in the same trial, so the tool for this fault did run. */
  othersCaught?: boolean;
  /** For `drift`: an edit was caught, and the verdict is on the removal. */
  onlyRemoval?: boolean;
}

export type Sightings = Map<Plant, Sighting>;

const fileOf = ({ mutation }: Plant): string => pathsOf(mutation)[0]!;
const allAre = (group: Plant[], sighting: Sighting): Sightings => new Map(group.map((plant) => [plant, sighting]));
/** What two complaints share if they are the same complaint. */
const kindOf = ({ check, text }: Diagnostic): string => check || text.replace(/\d+/g, '');

/** What a trial says of a group of files. */
class Reading {
  readonly red: boolean;
  readonly complaints: Diagnostic[];
  readonly byFile: Map<string, Diagnostic[]>;

  constructor(
    readonly trial: Trial,
    private readonly baseline: Baseline,
    private readonly names: FileNames,
  ) {
    this.red = baseline.isRed(trial, false) || cutShort(trial) !== undefined;
    this.complaints = baseline.complaints(trial);
    this.byFile = names.namedBy(this.complaints, trial.repoRoot);
  }

  get isClean(): boolean {
    return !this.red && this.complaints.length === 0;
  }

  get failedChecks(): string[] {
    return unique(this.baseline.newFailures(this.trial).map(({ name }) => this.baseline.knownName(name)));
  }

  /** File → the lines that mention it and no other of the group. */
  linesByFile(trial = this.trial): Map<string, string[]> {
    const lines = new Map<string, string[]>();
    for (const line of trial.output.lines()) {
      const files = unique(this.names.inLine(line, trial.repoRoot).flat());
      if (files.length === 1 && (lines.get(files[0]!)?.length ?? 0) < 10) pushTo(lines, files[0]!, line.slice(0, 400));
    }
    return lines;
  }
}

/** For a tool that we cannot read: the files that it mentions only when they hold the fault. */
function mentioned(fault: Reading, harmless: Trial[]): string[] {
  const usual = harmless.map((trial) => fault.linesByFile(trial));
  return [...fault.linesByFile()]
    .filter(
      ([file, lines]) =>
        !usual.some((one) => one.has(file)) && !lines.some((line) => /\b(warn|note|skip|ignor)/i.test(line)),
    )
    .map(([file]) => file);
}

/** The files whose figures in a coverage table have changed. Such a table lists every file, so a mention says nothing. */
function lessCovered(fault: Reading, baseline: Trial): string[] {
  const figures = (lines: string[] = []) =>
    lines.flatMap((line) => line.match(/(?<=\s)[\d.]+(?=%| *\|)/g)?.slice(0, 3) ?? []).join();
  const usual = fault.linesByFile(baseline);
  return [...fault.linesByFile()]
    .filter(([file, lines]) => figures(lines) && figures(lines) !== figures(usual.get(file)))
    .map(([file]) => file);
}

/** `unknown` says that the stage may run any tool, so that nothing but a twin tells what a failure is about. */
export function* probeSweep(
  plants: Plant[],
  { baseline, baselineTrial }: { baseline: Baseline; baselineTrial: Trial },
  limits: SweepLimits,
  { unknown, needsTwin }: { unknown: boolean; needsTwin: boolean },
): Strategy<Sightings> {
  const isCoverage = plants[0]!.probe === 'coverage';
  /** Every later group is part of the first, so a clean twin need not be tried again. */
  let twinIsClean = false;

  function* read(mutations: Mutation[], names: FileNames): Strategy<Reading> {
    const [trial] = yield [{ mutations }];
    return new Reading(trial!, baseline, names);
  }

  function* tryGroup(group: Plant[]): Strategy<Sightings> {
    const names = new FileNames(group.map(fileOf));
    const single = group.length === 1;
    const fault = yield* read(
      group.map(({ mutation }) => mutation),
      names,
    );
    if (cutShort(fault.trial)) return single ? allAre(group, { verdict: 'undecided', labels: [] }) : new Map();
    if (fault.isClean) return allAre(group, { verdict: 'missed', labels: [] });

    const usualLabels = new Map(
      unique(group.flatMap(({ label }) => label ?? [])).map((label) => [
        label,
        names.namedBy(baseline.complaints(fault.trial, label), fault.trial.repoRoot),
      ]),
    );
    const hasUsualLabel = (plant: Plant) =>
      usualLabels
        .get(plant.label!)
        ?.get(fileOf(plant))
        ?.some(({ status }) => status === 'failed');
    const complainedOf = group.filter((plant) => fault.byFile.has(fileOf(plant)));
    // A known tool that fails with the very check that the fault is made for leaves nothing for a twin to tell.
    const isPlain = !unknown && fault.red && complainedOf.length > 0 && complainedOf.every(hasUsualLabel);
    const twins = twinIsClean || isPlain || !needsTwin ? [] : group.flatMap(({ twin }) => twin ?? []);
    const twin = twins.length > 0 ? yield* read(twins, names) : undefined;
    twinIsClean ||= group.length === plants.length && twin?.isClean === true;
    const newChecks = fault.failedChecks.filter((check) => !twin?.failedChecks.includes(check));
    const anyFailed = fault.complaints.some(({ status }) => status === 'failed');
    /** The complaints about a file that its twin did not draw. Beside a failure, a warning fails nothing. */
    const ownOf = (plant: Plant) => {
      const harmless = new Set(twin?.byFile.get(fileOf(plant))?.map(kindOf));
      const all = isCoverage ? [] : (fault.byFile.get(fileOf(plant)) ?? []);
      return all.filter(
        (one) => !harmless.has(kindOf(one)) && (!fault.red || one.status === 'failed' || !(anyFailed || twin?.red)),
      );
    };
    const sighting = (plant: Plant, verdict: Sighting['verdict']): [Plant, Sighting] => {
      const own = ownOf(plant);
      const isUsual = usualLabels
        .get(plant.label!)
        ?.get(fileOf(plant))
        ?.some(({ text }) => own.some((one) => one.text === text));
      const checks = plant.probe === 'test' || isPlain ? [] : own.map(({ check }) => check);
      // A gate's own names for its checks come without a file, so they count only where there is no doubt whose they are.
      const named =
        single || newChecks.length === 1
          ? newChecks.filter((check) => baseline.checkOf(check) || own.length === 0)
          : [];
      const labels = unique([...(isUsual ? [plant.label!] : []), ...checks, ...named]).filter(Boolean);
      return [plant, { verdict, labels, ...(single && { alone: fault.failedChecks }) }];
    };

    const named = group.filter((plant) => ownOf(plant).length > 0);
    if (!fault.red) {
      // A complaint that names no file may be about any of them.
      if (named.length === 0 && newChecks.length > 0) {
        return single ? new Map([sighting(group[0]!, 'unenforced')]) : new Map();
      }
      return new Map([
        ...allAre(group, { verdict: 'missed', labels: [] }),
        ...named.map((plant) => sighting(plant, 'unenforced')),
      ]);
    }

    const isAboutFault = isCoverage
      ? fault.trial.output.has(/cover.*(threshold|less than|not reached|does not meet)/i)
      : true;
    const twinFailsAlike = (twin?.red === true && newChecks.length === 0) || !isAboutFault;
    const upset = group.filter(
      (plant) =>
        ownOf(plant).length === 0 && twin?.red && twin.byFile.has(fileOf(plant)) && fault.byFile.has(fileOf(plant)),
    );
    let caught = named;
    if (named.length === 0 && !twinFailsAlike) {
      const files = new Set(
        isCoverage
          ? lessCovered(fault, baselineTrial)
          : mentioned(fault, [baselineTrial, ...(twin ? [twin.trial] : [])]),
      );
      caught = single ? group : group.filter((plant) => files.has(fileOf(plant)) && !fault.byFile.has(fileOf(plant)));
    }
    if (caught.length + upset.length === 0 && twinFailsAlike && (single || !unknown)) {
      return allAre(group, { verdict: 'upset', labels: [] });
    }
    return new Map([
      ...allAre(upset, { verdict: 'upset', labels: [], othersCaught: caught.length > 0 }),
      ...caught.map((plant) => sighting(plant, 'caught')),
    ]);
  }

  const seen = yield* sweepAll([plants], tryGroup, limits);
  const caught = [...seen].filter(([, { verdict, alone }]) => verdict === 'caught' && !alone).map(([plant]) => plant);
  // The last to be caught had the weakest evidence.
  const sample = caught.at(-1);
  if (!sample) return seen;
  const alone = (yield* tryGroup([sample])).get(sample);
  if (alone?.verdict === 'caught') return seen.set(sample, alone);
  // They fail only together, so each must show it alone. A coverage threshold allows for some code in any one file.
  for (const plant of caught) seen.delete(plant);
  const singles = isCoverage ? [] : caught.map((plant) => [plant]);
  return new Map([...seen, ...(yield* sweepAll(singles, tryGroup, limits))]);
}
