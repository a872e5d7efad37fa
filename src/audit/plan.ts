// Which faults each stage is shown. A trial is spent only on what is not known yet.
import { unique } from '../base/collections.js';
import type { ProbeName } from '../table/schema.js';
import { reads } from '../tools/index.js';
import type { Plant } from './plants.js';
import type { StageTrials } from './stage-trials.js';
import { onlyReads, roleOf, type Stage } from './stages.js';

export interface Plan {
  plants: Plant[];
  /** Probes that every stage is shown. */
  forced: ProbeName[];
  allSyntax?: boolean;
  /** What the stages have shown so far. */
  trials: Map<Stage, StageTrials>;
}

/** Linters, compilers and formatters come first, side by side. Tests and scripts are then spared what those caught. */
export const wavesOf = (stages: Stage[]): Stage[][] => [
  stages.filter(onlyReads),
  stages.filter((stage) => !onlyReads(stage)),
];

/** The plants that the gate has caught so far. */
const caughtSoFar = ({ trials }: Plan): Set<Plant> =>
  new Set(
    [...trials.values()].flatMap((one) =>
      one.stage.outsideGate ? [] : [...one.seen.keys()].filter((plant) => one.hasCaught(plant)),
    ),
  );

/** The faults that a stage's tools are there for. Nearly every tool parses, and none is there for that alone. */
export function ownFaults(stage: Stage, plan: Plan): Plant[] {
  const probes = new Set(
    unique(plan.plants.map(({ facts }) => facts.probe)).filter(
      (probe) => probe !== 'syntax' && roleOf(stage, probe) === 'own',
    ),
  );
  const own = plan.plants.filter(({ facts }) => probes.has(facts.probe));
  if (!stage.outsideGate) return own;
  // Of a command that the gate does not run, it only matters whether it catches what the gate misses.
  const caught = caughtSoFar(plan);
  const open = own.filter((plant) => !caught.has(plant) && !plant.facts.excuse);
  return open.filter(({ facts }) => reads(stage.tools, facts.language));
}

/** The faults that nothing has caught yet, and that this stage might, as a linter may have rules for layout. */
export function otherFaults(stage: Stage, plan: Plan): Plant[] {
  if (stage.outsideGate) return [];
  const caught = caughtSoFar(plan);
  // A tool that finds a type error or a lint violation in a file has parsed it.
  const parsers = plan.allSyntax
    ? []
    : [...plan.trials.values()].filter(({ stage }) => !stage.outsideGate && roleOf(stage, 'syntax') === 'own');
  const showsParsing = (plant: Plant) =>
    ['type', 'lint'].includes(plant.facts.probe) && parsers.some((one) => one.hasCaught(plant));
  const parsed = new Set([...caught].filter(showsParsing).map(({ facts }) => facts.file));
  const roles = new Map(
    unique(plan.plants.map(({ facts }) => facts.probe)).map((probe) => [probe, roleOf(stage, probe)]),
  );
  const open = plan.plants.filter((plant) => {
    const { probe, file } = plant.facts;
    const isOwn = probe !== 'syntax' && roles.get(probe) === 'own';
    return !isOwn && !caught.has(plant) && !(probe === 'syntax' && parsed.has(file));
  });
  const mayRead = ({ facts: { probe, language } }: Plant) =>
    stage.unknown || (reads(stage.tools, language) && !(probe === 'type' && language === 'javascript'));
  const worthATrial = new Set(
    open.filter((plant) => roles.get(plant.facts.probe) && mayRead(plant)).map(({ facts }) => facts.probe),
  );
  return open.filter(({ facts: { probe } }) => worthATrial.has(probe) || plan.forced.includes(probe));
}

/** Of those, the ones that it will probably catch: a syntax error in a file in which it has caught something else. */
export function likelyCatches(trials: StageTrials, others: Plant[]): Plant[] {
  const read = new Set([...trials.seen.keys()].flatMap((plant) => (trials.hasCaught(plant) ? plant.facts.file : [])));
  return others.filter(({ facts }) => facts.probe === 'syntax' && read.has(facts.file));
}

/** About how many runs a stage will take after its baseline: two for each of its own probes, and one for all the rest. */
export function runsExpected(stage: Stage, plan: Plan): number {
  const countProbes = (plants: Plant[]) => unique(plants.map(({ facts }) => facts.probe)).length;
  const [own, others] = [countProbes(ownFaults(stage, plan)), countProbes(otherFaults(stage, plan))];
  return own + others === 0 ? 0 : 2 * own + 1 + (stage.unknown ? 2 * others : 0);
}
