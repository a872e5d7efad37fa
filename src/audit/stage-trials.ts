// What is asked of one stage: which files it catches, whether it needs its tools, and whether its failure gets through.
import { groupBy } from '../base/collections.js';
import { GateRunner } from '../engine/gate-runner.js';
import { cutShort } from '../output/observation.js';
import { isOnPath } from '../process/hide.js';
import type { Strategy, Trial } from '../strategies/strategy.js';
import type { ProbeName } from '../table/schema.js';
import type { Plant } from './plants.js';
import { probeSweep, type Sighting, type Sightings } from './probe-sweep.js';
import { reads } from '../tools/index.js';
import { onlyFormats, type Role, roleOf, type Stage } from './stages.js';

/** A fault that a stage catches, shown to it again with one of its programs off the PATH. */
export interface ToolTrial {
  plant: Plant;
  program: string;
  failsOpen: boolean;
}

/** How long one sweep may spend on a stage that names no files, unless there is a budget. */
const SWEEP_MS: Record<Role, number> = { own: 60_000, maybe: 20_000 };
const LEAST_TRIALS = 4;
const MOST_TOOL_TRIALS = 24;
/** Every system has these, so nothing is learnt by hiding one. */
const ALWAYS_THERE =
  /^(\[|awk|basename|bash|cat|chmod|cmp|cp|cut|date|diff|dirname|echo|env|expr|false|find|git|[ef]?grep|head|ln|ls|make|mkdir|mktemp|mv|node|np[mx]|printf|pwd|rm|sed|seq|sh|sleep|sort|tail|tee|test|touch|tr|true|uniq|wc|which|xargs)$/;

/** The plants of one probe that a stage is to see: all for its own fault, else those that no stage has caught yet. */
export function plantsToShow(stage: Stage, plants: Plant[], caught: Set<Plant>, forced: ProbeName[]): Plant[] {
  const { probe } = plants[0]!;
  const role = roleOf(stage, probe);
  // Nearly every tool parses, and none is there for that alone.
  if (role === 'own' && probe !== 'syntax') return plants;
  const open = plants.filter((plant) => !caught.has(plant));
  const mayRead = ({ language }: Plant) =>
    stage.unknown || (reads(stage.tools, language) && !(probe === 'type' && language === 'javascript'));
  const isWorthATrial = role === undefined ? forced.includes(probe) : open.some(mayRead);
  return isWorthATrial ? open : [];
}

/** A generated file is guarded only if its removal is caught as well as an edit. */
export function* sweepProbe(stage: Stage, runner: GateRunner, plants: Plant[], deadline: number): Strategy<Sightings> {
  const role = stage.unknown ? 'own' : (roleOf(stage, plants[0]!.probe) ?? 'maybe');
  const goOn = (tried: number) =>
    deadline === Infinity
      ? tried < LEAST_TRIALS || runner.timeFor(tried) + tried * 50 < SWEEP_MS[role]
      : Date.now() + runner.timeFor(tried === 0 ? 2 : 1) < deadline;
  // Whatever a plain formatter says of a file is about its layout, even if it would say the same of the twin.
  const needsTwin = plants[0]!.probe !== 'format' || !onlyFormats(stage);
  const sweep = (some: Plant[]) =>
    probeSweep(some, runner, { smallest: 1, goOn }, { unknown: stage.unknown, needsTwin });
  const seen = yield* sweep(plants);
  const edited = plants.filter((plant) => plant.removal && seen.get(plant)?.verdict === 'caught');
  const removals = edited.map((plant) => ({ ...plant, mutation: plant.removal! }));
  const removed: Sightings = removals.length > 0 ? yield* sweep(removals) : new Map();
  const undecided: Sighting = { verdict: 'undecided', labels: [] };
  for (const [index, plant] of edited.entries()) {
    const removal = removed.get(removals[index]!) ?? undecided;
    if (removal.verdict !== 'caught') seen.set(plant, { ...removal, onlyRemoval: true });
  }
  return new Map(plants.map((plant) => [plant, seen.get(plant) ?? undecided]));
}

/** Plants that a stage was seen to catch alone, one for each way in which it failed. */
function samplesOf(seen: Sightings): [Plant, Sighting][] {
  const alone = [...seen].filter(([, { verdict, alone }]) => verdict === 'caught' && alone);
  const order: ProbeName[] = ['test', 'type', 'lint', 'format'];
  const rank = ({ probe }: Plant) => (order.includes(probe) ? order.indexOf(probe) : order.length);
  const distinct = groupBy(alone, ([plant, { alone }]) => alone!.join('\n') || plant.probe);
  return [...distinct.values()].map(([first]) => first!).sort(([a], [b]) => rank(a) - rank(b));
}

/** Shows a stage what it catches again, with each of its programs off the PATH in turn. */
export function* hideTools(
  stage: Stage,
  runner: GateRunner,
  seen: Sightings,
  searchPath: string | undefined,
  cwd: string,
): Strategy<ToolTrial[]> {
  // Only a script with logic of its own can go on without a program.
  if (!/[|;!]|\bif\b/.test(stage.script) && !stage.unknown) return [];
  const programs = stage.programs.filter(
    (program) => !ALWAYS_THERE.test(program) && !program.includes('/') && isOnPath(program, searchPath, cwd),
  );
  const pairs = samplesOf(seen)
    .flatMap(([plant]) => programs.map((program) => ({ plant, program })))
    .slice(0, MOST_TOOL_TRIALS);
  const trials = yield pairs.map(({ plant, program }) => ({ mutations: [{ ...plant.mutation, hide: [program] }] }));
  const saysSo = ({ output }: Trial, program: string) => {
    for (const line of output.lines()) {
      const isWord = line.includes(program) || /\bskip|not (found|installed)|missing/i.test(line);
      if (isWord && !runner.baselineTrial.output.includes(line)) return true;
    }
    return false;
  };
  return pairs.map((pair, index) => {
    const trial = trials[index]!;
    return {
      ...pair,
      failsOpen: !cutShort(trial) && !runner.baseline.isRed(trial, false) && !saysSo(trial, pair.program),
    };
  });
}

/** Whether a stage's failure on one of these plants gets through its whole gate. Nothing if each try failed otherwise. */
export function* getsThrough({ baseline }: GateRunner, samples: [Plant, Sighting][]): Strategy<boolean | undefined> {
  for (const [plant, { alone = [], labels }] of samples) {
    const [trial] = yield [{ mutations: [plant.mutation] }];
    if (cutShort(trial!)) continue;
    if (!baseline.isRed(trial!, false)) return false;
    const failed = baseline.newFailures(trial!).map(({ name }) => baseline.knownName(name));
    const isNamed = labels.some((label) => baseline.evidence(label, trial!) !== undefined);
    if (
      isNamed ||
      failed.some((check) => alone.includes(check)) ||
      failed.length + alone.length + labels.length === 0
    ) {
      return true;
    }
  }
  return undefined;
}

/** One plant for each of two probes that this stage catches, and no stage before it, which would stop the gate first. */
export function firstCaughtBy(seen: Sightings, before: Sightings[]): [Plant, Sighting][] {
  const caught = [...samplesOf(seen), ...[...seen].filter(([, { verdict }]) => verdict === 'caught')];
  const own = caught.filter(([plant]) => !before.some((other) => other.get(plant)?.verdict === 'caught'));
  return [...groupBy(own, ([{ probe }]) => probe).values()].slice(0, 2).map(([first]) => first!);
}
