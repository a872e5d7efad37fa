// Which of a stage's complaints are about a probe. One counts if it is the very complaint that the fault is made for,
// or if the probe's harmless twin does not draw it too.
import { cached } from '../../base/cached.js';
import { unique } from '../../base/collections.js';
import { labelsOf } from '../../output/checks.js';
import { type Diagnostic, PARSE_ERROR } from '../../output/diagnostic.js';
import { cutShort } from '../../output/observation.js';
import type { Strategy, Trial } from '../../strategies/strategy.js';
import type { Reading, Sighting } from '../../strategies/sweep.js';
import type { ProbeName } from '../../table/schema.js';
import { failsWith } from '../../tools/index.js';
import type { Baseline } from '../../verdict/baseline.js';
import type { Seen } from '../inventory.js';
import { complaintsByFile, lessCovered, mentioned, namesOf } from './mentions.js';
import type { Plant } from '../plants.js';
import { onlyFormats, roleOf, type Stage } from '../stages.js';

/** The name that the output readers give to a missed coverage floor, whichever runner reports it. */
const COVERAGE = 'coverage';
const SYNTAX_ERROR = /^SyntaxError: /m;

/** The check that a stage's own tool fails with when it catches this plant. */
export function expectedCheck({ facts: { probe, language, label } }: Plant, { tools }: Stage): string | undefined {
  if (probe === 'coverage') return COVERAGE;
  return probe === 'test' || probe === 'tool' ? label : failsWith(probe, language, tools);
}

/** Whether a complaint about a plant's file needs no twin: a harmless edit could not have drawn it. */
export function isPlainlyAbout(plant: Plant, complaint: Diagnostic, stage: Stage): boolean {
  const { probe } = plant.facts;
  // Whatever a formatter says of a file is about its layout, even if it would say the same of the twin.
  if (probe === 'format' && onlyFormats(stage)) return true;
  const line = complaint.place?.line;
  if (probe === 'syntax') return complaint.check === PARSE_ERROR || plant.takesUp(line);
  const expected = expectedCheck(plant, stage);
  const isOnItsLines = probe === 'test' || probe === 'format' || line === undefined || plant.takesUp(line);
  return expected !== undefined && isOnItsLines && labelsOf(complaint).includes(expected);
}

/** What two complaints share if they are the same complaint. */
const kindOf = ({ check, text }: Diagnostic): string => check || text.replace(/\d+/g, '');

/** What a trial complained of that the baseline did not. */
interface Complaints {
  trial: Trial;
  red: boolean;
  all: Diagnostic[];
  byFile: Map<string, Diagnostic[]>;
  /** The names of the checks that failed. */
  checks: string[];
}

/** Whether a trial failed in a way that names no line, and that the probe's twin, a comment, could not have caused. */
function failsOnlyFor(probe: ProbeName | undefined, { trial, all, checks }: Complaints, baseline: Trial): boolean {
  if (probe === 'coverage') return checks.join() === COVERAGE;
  return probe === 'syntax' && all.length === 0 && trial.output.has(SYNTAX_ERROR) && !baseline.output.has(SYNTAX_ERROR);
}

/** Reads the trials of one probe at one stage. */
export class ProbeReader {
  /** The plants whose twins have been seen to draw no complaint at all. */
  private readonly cleanTwins = new Set<Plant>();
  /** For each trial, the gate's own checks that failed on the fault and not on its twin. */
  private readonly newChecks = new WeakMap<Trial, string[]>();

  /** Most files are caught by the same checks, so they share one list of those. */
  private readonly sharedLabels = cached((joined) => (joined ? joined.split('\0') : []));

  constructor(
    private readonly stage: Stage,
    private readonly baseline: Baseline,
    private readonly baselineTrial: Trial,
  ) {}

  *read(group: Plant[], trial: Trial): Strategy<Reading<Plant>> {
    const { stage } = this;
    const fault = this.complaintsIn(trial, group);
    const { red } = fault;
    if (!red && fault.all.length === 0) return { red, named: new Map(), unplaced: false };
    const probe = group[0]?.facts.probe;
    const about = ({ path }: Plant) => (probe === 'coverage' ? [] : (fault.byFile.get(path) ?? []));

    const mayCount = (one: Diagnostic) => !red || one.status === 'failed';
    // A script may lose one tool's exit code and fail for another's, so there only the twin tells.
    const isPlain = (plant: Plant) => (one: Diagnostic) => mayCount(one) && isPlainlyAbout(plant, one, stage);
    const named = new Map<Plant, Diagnostic[]>();
    for (const plant of stage.unknown ? [] : group) {
      const plain = about(plant).find(isPlain(plant));
      // How many warnings a file draws may decide whether it fails alone.
      if (plain) named.set(plant, plain.status === 'warned' || plain.warning ? about(plant) : [plain]);
    }
    // Where other files have failed, a file with only warnings is left for the next trial.
    const doubtful = group.filter((plant) => !named.has(plant) && (named.size === 0 || about(plant).some(mayCount)));
    const twin =
      !stage.unknown && failsOnlyFor(probe, fault, this.baselineTrial) ? undefined : yield* this.tryTwins(doubtful);

    const anyFailed = fault.all.some(({ status }) => status === 'failed');
    for (const plant of doubtful) {
      const harmless = new Set(twin?.byFile.get(plant.path)?.map(kindOf));
      // If something else failed, a warning is not what turned the stage red.
      const counts = (one: Diagnostic) => !red || one.status === 'failed' || !(anyFailed || twin?.red);
      const own = about(plant).filter((one) => !harmless.has(kindOf(one)) && counts(one));
      if (own.length > 0) named.set(plant, own);
    }
    const newChecks = fault.checks.filter((check) => !twin?.checks.includes(check));
    this.newChecks.set(trial, newChecks);
    const [only] = group.length === 1 ? group : [];
    if (!red) {
      const unplaced = named.size === 0 && newChecks.length > 0;
      return unplaced && only ? { red, named: new Map([[only, []]]), unplaced: false } : { red, named, unplaced };
    }

    const twinFailsAlike =
      (twin?.red === true && newChecks.length === 0) || (probe === 'coverage' && !newChecks.includes(COVERAGE));
    if (named.size === 0 && !twinFailsAlike) {
      const harmless = [this.baselineTrial, ...(twin ? [twin.trial] : [])];
      const files = new Set(
        probe === 'coverage'
          ? lessCovered(
              trial,
              this.baselineTrial,
              group.map(({ path }) => path),
            )
          : mentioned(trial, harmless, namesOf(group)),
      );
      for (const plant of group) if (only || (files.has(plant.path) && about(plant).length === 0)) named.set(plant, []);
    }
    const drownsAll = named.size === 0 && twinFailsAlike && (only || !stage.unknown);
    const isDrowned = (plant: Plant) =>
      !named.has(plant) && twin?.red && twin.byFile.has(plant.path) && about(plant).length > 0;
    const some = group.filter(isDrowned);
    // The twin's failure may have stopped the stage before it came to the tool for this fault, unless that caught other files.
    const toolHadItsTurn = named.size > 0 || (!stage.unknown && probe !== undefined && roleOf(stage, probe) !== 'own');
    const drowned = (some.length === 0 && drownsAll ? group : some).map(
      (plant) => [plant, toolHadItsTurn ? 'missed' : 'undecided'] as const,
    );
    return { red, named, unplaced: false, drowned: new Map(drowned) };
  }

  /** A sighting as the inventory keeps it. */
  toSeen(plant: Plant, { verdict, complaints, trial, among }: Sighting): Seen {
    const { stage, baseline } = this;
    const seen: Seen = { stage: stage.gate.name, verdict, labels: [] };
    if (verdict !== 'caught' && verdict !== 'unenforced') return seen;
    const expected = expectedCheck(plant, stage) ?? plant.facts.label;
    const isExpected = expected !== undefined && complaints.some((one) => labelsOf(one).includes(expected));
    // The name of a planted test holds its file, so it is no label for a row of many files.
    const printed = plant.facts.probe === 'test' ? [] : complaints.map(({ check }) => check);
    // A gate's own names for its checks come without a file, so they count only where there is no doubt whose they are.
    const newChecks = this.newChecks.get(trial) ?? [];
    const own =
      among === 1 || newChecks.length === 1
        ? newChecks.filter((check) => baseline.checkOf(check) || complaints.length === 0)
        : [];
    seen.labels = this.sharedLabels(
      unique([...(isExpected ? [expected] : []), ...printed, ...own])
        .filter(Boolean)
        .join('\0'),
    );
    if (among === 1) seen.alone = this.failedChecks(trial);
    const warning = complaints.find(({ status, warning }) => status === 'warned' || warning === 'fatal');
    if (verdict === 'unenforced' && warning?.check) {
      seen.cause = { hint: `${seen.labels[0]} only warns there; make it an error` };
    }
    return seen;
  }

  private *tryTwins(plants: Plant[]): Strategy<Complaints | undefined> {
    const twins = plants.flatMap((plant) => plant.twin ?? []);
    if (twins.length === 0 || plants.every((plant) => this.cleanTwins.has(plant))) return undefined;
    const [trial] = (yield [{ mutations: twins }]) as [Trial];
    const twin = this.complaintsIn(trial, plants);
    if (!twin.red && twin.all.length === 0) for (const plant of plants) this.cleanTwins.add(plant);
    return twin;
  }

  private failedChecks(trial: Trial): string[] {
    return unique(this.baseline.newFailures(trial).map(({ name }) => this.baseline.knownName(name)));
  }

  private complaintsIn(trial: Trial, plants: Plant[]): Complaints {
    const all = this.baseline.complaints(trial);
    const red = this.baseline.isRed(trial, false) || cutShort(trial) !== undefined;
    return {
      trial,
      red,
      all,
      byFile: complaintsByFile(all, plants, trial, this.stage),
      checks: this.failedChecks(trial),
    };
  }
}
