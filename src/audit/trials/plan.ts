// Which faults each stage is shown. A trial is spent only on what is not known yet.
import { unique } from '../../base/collections.js';
import { liesIn } from '../../base/paths.js';
import type { ProbeName } from '../../table/schema.js';
import { reads } from '../../tools/index.js';
import type { Plant } from '../plants.js';
import type { StageTrials } from './stage-trials.js';
import { onlyReads, roleOf, type Stage } from '../stages.js';

export interface Plan {
  plants: Plant[];
  /** Probes that every stage is shown. */
  forced: ProbeName[];
  allSyntax?: boolean;
  /** What the stages have shown so far. */
  trials: Map<Stage, StageTrials>;
}

/** Whether a stage's command starts by running another stage, as `tsd` does the `tsc` that builds its input. */
const startsWith = (stage: Stage, first: Stage): boolean => stage.cwd === first.cwd && stage.needs.includes(first.own);

/** Linters, compilers and formatters come first, and then those that need one of them. Tests and scripts are spared what all those caught. */
export function wavesOf(stages: Stage[]): Stage[][] {
  const readers = stages.filter(onlyReads);
  const later = readers.filter((stage) => readers.some((first) => startsWith(stage, first)));
  return [readers.filter((stage) => !later.includes(stage)), later, stages.filter((stage) => !onlyReads(stage))];
}

/** The plants that the gate has caught so far. */
const caughtSoFar = ({ trials }: Plan): Set<Plant> =>
  new Set([...trials.values()].flatMap((one) => (one.stage.outsideGate ? [] : one.caught())));

/** The faults that a stage's tools are there for. Syntax errors are left for later, since most files are then known to be parsed. */
export function ownFaults(stage: Stage, plan: Plan): Plant[] {
  const probes = new Set(
    unique(plan.plants.map(({ facts }) => facts.probe)).filter(
      (probe) => probe !== 'syntax' && roleOf(stage, probe) === 'own',
    ),
  );
  // A fault that stops the stage's build would never reach its own tool.
  const builds = [...plan.trials.values()].filter((one) => startsWith(stage, one.stage));
  const own = plan.plants.filter(
    (plant) => probes.has(plant.facts.probe) && !builds.some((one) => one.hasCaught(plant)),
  );
  if (!stage.outsideGate) return own;
  // Of a command that the gate does not run, it only matters whether it catches what the gate misses.
  const caught = caughtSoFar(plan);
  const open = own.filter((plant) => !caught.has(plant) && !plant.facts.excuse);
  return open.filter(({ facts }) => reads(stage.tools, facts.language) && liesIn(stage.cwd, facts.file));
}

/** The faults that nothing has caught yet and this stage might. For example, a linter may have rules for layout. */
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

/** Those of `others` that the stage will probably catch: untested code, and a syntax error in a file where it has caught something else. */
export function likelyCatches(trials: StageTrials, others: Plant[]): Plant[] {
  const read = new Set(trials.caught().map(({ facts }) => facts.file));
  const hasFloor = !trials.stage.unknown && roleOf(trials.stage, 'coverage');
  return others.filter(({ facts: { probe, file } }) =>
    probe === 'coverage' ? hasFloor : probe === 'syntax' && read.has(file),
  );
}

/** About how many runs a stage will take after its baseline. */
export function runsExpected(stage: Stage, plan: Plan): number {
  const countProbes = (plants: Plant[]) => unique(plants.map(({ facts }) => facts.probe)).length;
  const [own, others] = [countProbes(ownFaults(stage, plan)), countProbes(otherFaults(stage, plan))];
  if (own + others === 0) return 0;
  // A known tool takes two for each of its own probes, one for all other faults, and most often one for a twin or a question.
  return stage.unknown ? 4 * own + 2 * others + 1 : 2 * own + 2;
}
