// The trials that one stage gets. Each kind is a strategy, and writes what it shows into `seen`.
import { groupBy } from '../../base/collections.js';
import { liesIn } from '../../base/paths.js';
import type { GateRunner } from '../../engine/gate-runner.js';
import { Combination, type Mutation } from '../../mutate/change.js';
import { cutShort } from '../../output/observation.js';
import { isOnPath } from '../../process/hide.js';
import type { Strategy, Trial } from '../../strategies/strategy.js';
import { type Sighting, type Sweeper, sweepGroups, tryGroup } from '../../strategies/sweep.js';
import type { ProbeName } from '../../table/schema.js';
import type { Seen, ToolTrial } from '../inventory.js';
import { byProbe, type Plant } from '../plants.js';
import { complaintsByFile } from './mentions.js';
import { isPlainlyAbout, ProbeReader } from './probe-reading.js';
import { onlyReads, roleOf, type Stage } from '../stages.js';

/** How long one sweep may spend on a stage that names no files, unless there is a budget. */
const SWEEP_MS = { own: 60_000, maybe: 20_000 };
const LEAST_TRIALS = 4;
/** Tests stop at the first broken file that they load, so they could take a run for each syntax or type error. */
const MOST_LOADING_TRIALS = 2;
const MOST_TOOL_TRIALS = 24;

/** Every system has these, so nothing is learnt by hiding one. */
const ALWAYS_THERE =
  /^(\[|awk|basename|bash|cat|chmod|cmp|cp|cut|date|diff|dirname|echo|env|expr|false|find|git|[ef]?grep|head|ln|ls|make|mkdir|mktemp|mv|node|np[mx]|printf|pwd|rm|sed|seq|sh|sleep|sort|tail|tee|test|touch|tr|true|uniq|wc|which|xargs)$/;

interface Settings {
  deadline: number;
  /** The probes that the user asked for by name. */
  named: ProbeName[];
  /** The stage fails whenever one of its calls of a tool does, as far as reading its scripts tells. */
  keepsFailures: boolean;
}

/** Warnings may fail only by their number, so few of them are the weakest evidence, and an error is the strongest. */
function weightOf({ complaints }: Sighting): number {
  const areWarnings = complaints.every(({ status, warning }) => status === 'warned' || warning === 'fatal');
  return (areWarnings && complaints.length) || Number.MAX_SAFE_INTEGER;
}

export class StageTrials {
  readonly seen = new Map<Plant, Seen>();
  /** The probes that the stage reported with a rule and a line. An unknown program that does so is a linter, and no narrow guard. */
  readonly lintedFor = new Set<ProbeName>();
  private readonly reader: ProbeReader;

  constructor(
    readonly stage: Stage,
    readonly runner: GateRunner,
    private readonly settings: Settings,
  ) {
    this.reader = new ProbeReader(stage, runner.baseline, runner.baselineTrial);
  }

  /** Shows the stage faults that it should catch, a probe at a time. What it does not name at once is left for `lastLook`. */
  *firstLook(plants: Plant[]): Strategy<void> {
    for (const own of byProbe(plants)) yield* this.sweep(own, 'leave the rest');
  }

  /** Shows the stage all at once the faults that it will probably miss. Only if it reacts does each probe get trials of its own. */
  *lastLook(all: Plant[]): Strategy<void> {
    const open = () => all.filter((plant) => !this.seen.has(plant));
    for (let tries = 0; tries < 2 && byProbe(open()).length > 1 && this.hasTimeFor(1); tries++) {
      if ((yield* this.tryTogether(open())) !== 'try the rest again') break;
    }
    for (const own of byProbe(open())) yield* this.sweep(own);
    for (const plant of open()) this.record(plant, 'undecided');
    yield* this.tryRemovals();
  }

  /** Shows the stage what it catches again, with each of its programs off the PATH in turn. */
  *hideTools(searchPath: string | undefined, cwd: string): Strategy<ToolTrial[]> {
    const { stage, runner } = this;
    // Only a script with logic of its own can go on without a program.
    if ((!/[|;!]|(^|\s)if\s/.test(stage.script) && !stage.unknown) || !this.hasTimeFor(1)) return [];
    const programs = stage.programs.filter(
      (program) => !ALWAYS_THERE.test(program) && !program.includes('/') && isOnPath(program, searchPath, cwd),
    );
    const pairs = this.samples()
      .flatMap((plant) => programs.map((program) => ({ plant, program })))
      .slice(0, MOST_TOOL_TRIALS);
    const trials = yield pairs.map(({ plant, program }) => ({ mutations: [{ ...plant.mutation, hide: [program] }] }));
    const saysSo = ({ output }: Trial, program: string) => {
      for (const line of output.lines()) {
        const isAboutIt = line.includes(program) || /\bskip|not (found|installed)|missing/i.test(line);
        if (isAboutIt && !runner.baselineTrial.output.includes(line)) return true;
      }
      return false;
    };
    return pairs.map(({ plant: { facts }, program }, index) => {
      const trial = trials[index] as Trial;
      const failsOpen = !cutShort(trial) && !runner.baseline.isRed(trial, false) && !saysSo(trial, program);
      return { probe: facts.probe, file: facts.file, program, failsOpen };
    });
  }

  hasCaught(plant: Plant): boolean {
    return this.seen.get(plant)?.verdict === 'caught';
  }

  caught(): Plant[] {
    return [...this.seen.keys()].filter((plant) => this.hasCaught(plant));
  }

  /** Plants that the stage was seen to catch alone, one for each way in which it failed. */
  samples(): Plant[] {
    const order: ProbeName[] = ['format', 'lint', 'type', 'test'];
    const alone = [...this.seen].filter(([, { verdict, alone }]) => verdict === 'caught' && alone);
    const distinct = groupBy(alone, ([{ facts }, { alone }]) => alone?.join('\n') || facts.probe);
    return [...distinct.values()]
      .flatMap((alike) => alike.slice(0, 1).map(([plant]) => plant))
      .sort((a, b) => order.indexOf(b.facts.probe) - order.indexOf(a.facts.probe));
  }

  private hasTimeFor(trials: number): boolean {
    return Date.now() + this.runner.timeFor(trials) < this.settings.deadline;
  }

  private record(plant: Plant, verdict: Seen['verdict']): void {
    this.seen.set(plant, { stage: this.stage.gate.name, verdict, labels: [] });
  }

  private sweeperFor(probe: ProbeName, leavesRest = false): Sweeper<Plant> {
    const { stage, runner, settings } = this;
    const role = stage.unknown ? 'own' : (roleOf(stage, probe) ?? 'maybe');
    const isLoading = role === 'maybe' && !onlyReads(stage) && ['syntax', 'type'].includes(probe);
    const isInTime = (tried: number) => {
      if (settings.deadline !== Infinity) return this.hasTimeFor(tried === 0 ? 2 : 1);
      if (isLoading && !settings.named.includes(probe)) return tried < MOST_LOADING_TRIALS;
      return tried < LEAST_TRIALS || runner.timeFor(tried) + tried * 50 < SWEEP_MS[role];
    };
    return {
      read: (group, trial) => this.reader.read(group, trial),
      smallest: 1,
      goOn: (tried, wasted) => isInTime(tried) && !(leavesRest && tried > 0 && wasted === 0),
    };
  }

  /** Sweeps the plants of one probe. */
  private *sightingsOf(plants: Plant[], leavesRest: boolean): Strategy<Map<Plant, Sighting>> {
    const probe = plants[0]?.facts.probe;
    return probe ? yield* this.confirmed(yield* sweepGroups([plants], this.sweeperFor(probe, leavesRest))) : new Map();
  }

  /**
   * Files that fail together might each pass alone: they may only have drawn warnings, or their tool's exit code may be
   * lost while another's fails the stage. So for each tool, the file with the weakest evidence is tried alone.
   */
  private *confirmed(seen: Map<Plant, Sighting>): Strategy<Map<Plant, Sighting>> {
    const { calls } = this.stage;
    const folders = this.settings.keepsFailures ? [] : calls.map(({ cwd }) => cwd).sort((a, b) => b.length - a.length);
    const together = [...seen].filter(([, { verdict, among }]) => verdict === 'caught' && among > 1);
    const bySource = groupBy(together, ([{ facts }, { complaints }]) =>
      folders.length === 0 && !this.stage.unknown
        ? ''
        : `${complaints[0]?.tool} ${folders.find((folder) => liesIn(folder, facts.file))}`,
    );
    for (const own of bySource.values()) {
      const byWeight = [...groupBy(own, ([, sighting]) => weightOf(sighting))].sort(([a], [b]) => a - b);
      for (const [, alike] of byWeight) if (yield* this.sampleIsCaught(alike, seen)) break;
    }
    return seen;
  }

  /** Tries one of these files alone, and if it gets through, corrects the verdicts of all. */
  private *sampleIsCaught(alike: [Plant, Sighting][], seen: Map<Plant, Sighting>): Strategy<boolean> {
    const [sample] = alike.at(-1) as [Plant, Sighting];
    const sweeper = this.sweeperFor(sample.facts.probe);
    const alone = (yield* tryGroup([sample], sweeper)).seen.get(sample);
    if (alone?.verdict === 'caught') return Boolean(seen.set(sample, alone));

    // A known tool has said the same of each, so they fare as the sample did. Otherwise each must be tried alone.
    const verdict = alone?.verdict === 'unenforced' && !this.stage.unknown ? 'unenforced' : 'undecided';
    for (const [plant, sighting] of alike) seen.set(plant, { ...sighting, verdict });
    if (alone) seen.set(sample, alone);
    // A coverage floor allows for some untested code in any one file, so more single trials would tell nothing.
    const singles = verdict === 'undecided' && sample.facts.probe !== 'coverage' ? alike.slice(0, -1) : [];
    const sightings = yield* sweepGroups(
      singles.map(([plant]) => [plant]),
      sweeper,
    );
    for (const [plant, sighting] of sightings) seen.set(plant, sighting);
    return false;
  }

  private *sweep(plants: Plant[], rest?: 'leave the rest'): Strategy<void> {
    this.keep(yield* this.sightingsOf(plants, rest !== undefined));
  }

  private keep(sightings: Map<Plant, Sighting>): void {
    for (const [plant, sighting] of sightings) {
      this.seen.set(plant, this.reader.toSeen(plant, sighting));
      const isLint = sighting.complaints.some(({ kind, check, place }) => kind === 'rule' && check && place);
      if (isLint && plant.facts.probe !== 'syntax') this.lintedFor.add(plant.facts.probe).add('syntax');
    }
  }

  /** One trial with the faults of several probes. If the stage stays green, it has missed those in each file that it does not name. */
  private *tryTogether(plants: Plant[]): Strategy<'try the rest again' | undefined> {
    const { baseline } = this.runner;
    const combination = new Combination();
    const mutations: Mutation[] = [];
    const planted = plants.filter(({ mutation }) => combination.tryAdd(mutation) && mutations.push(mutation));
    const [trial] = (yield [{ mutations }]) as [Trial];
    if (cutShort(trial)) return undefined;
    const named = complaintsByFile(baseline.complaints(trial), planted, trial, this.stage);
    const inNamedFiles = groupBy(
      planted.filter(({ path }) => named.has(path)),
      ({ path }) => path,
    );
    const among = planted.length;
    if (baseline.isRed(trial, false)) {
      // In a file with two faults, it is not known which one a complaint is about.
      const single = [...inNamedFiles.values()].filter(({ length }) => length === 1).flat();
      const before = this.seen.size;
      for (const own of byProbe(single)) yield* this.keepCatches(own, trial, among);
      return this.seen.size > before ? 'try the rest again' : undefined;
    }
    if (baseline.newFailures(trial).some(({ place }) => !place)) return undefined;
    for (const plant of planted) if (!named.has(plant.path)) this.record(plant, 'missed');
    for (const [file, [first, ...others]] of this.stage.unknown ? [] : inNamedFiles) {
      // Only the first fault in a file is on the lines that were planned for it.
      const complaints = named.get(file) ?? [];
      const plain = complaints.filter((one) => first && isPlainlyAbout(first, one, this.stage));
      if (!first || plain.length === 0 || !complaints.every(({ place }) => first.takesUp(place?.line))) continue;
      this.keep(new Map([[first, { verdict: 'unenforced', complaints: plain, trial, among }]]));
      for (const plant of others) this.record(plant, 'missed');
    }
    return undefined;
  }

  /** Takes one probe's catches from a red trial that held other faults too. Only a failure on a fault's own lines counts there. */
  private *keepCatches(plants: Plant[], trial: Trial, among: number): Strategy<void> {
    const seen = new Map<Plant, Sighting>();
    for (const [plant, all] of (yield* this.reader.read(plants, trial)).named) {
      const complaints = all.filter(({ status, place }) => status === 'failed' && plant.takesUp(place?.line));
      if (complaints.length > 0) seen.set(plant, { verdict: 'caught', complaints, trial, among });
    }
    this.keep(yield* this.confirmed(seen));
  }

  /** A generated file is guarded only if its removal is caught as well as an edit. */
  private *tryRemovals(): Strategy<void> {
    const edited = this.caught().filter(({ facts }) => facts.probe === 'drift');
    const removals = new Map(edited.map((plant) => [plant.asRemoval(), plant]));
    const sightings = yield* this.sightingsOf([...removals.keys()], false);
    for (const [removal, plant] of removals) {
      const verdict = sightings.get(removal)?.verdict ?? 'undecided';
      if (verdict !== 'caught') {
        this.seen.set(plant, { stage: this.stage.gate.name, verdict, labels: [], onlyRemoval: true });
      }
    }
  }
}
