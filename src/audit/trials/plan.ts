// Which faults each stage is shown. A trial is spent only on what is not known yet.
import { cached } from '../../base/cached.js';
import { unique } from '../../base/collections.js';
import { liesIn } from '../../base/paths.js';
import type { Language } from '../../files/language.js';
import type { ProbeName } from '../../table/schema.js';
import { reads } from '../../tools/index.js';
import type { Plant } from '../plants.js';
import type { StageTrials } from './stage-trials.js';
import { onlyReads, roleOf, type Stage, toolsFor } from '../stages.js';

export interface Plan {
  plants: Plant[];
  /** Those that the gate runs. */
  stages: Stage[];
  /** The probes that the user asked for by name. */
  named: ProbeName[];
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

const probesOf = (plants: Plant[]): ProbeName[] => unique(plants.map(({ facts }) => facts.probe));

const rolesOf = (stage: Stage) => cached((probe: ProbeName) => roleOf(stage, probe));

/** Whether a plant is what a stage's tools are there for, in the folder where they run. */
function ownTo(stage: Stage): (plant: Plant) => boolean {
  const role = rolesOf(stage);
  return ({ facts: { probe, file } }) => probe !== 'syntax' && role(probe) === 'own' && liesIn(stage.cwd, file);
}

/** The faults that a stage is shown first. */
export function ownFaults(stage: Stage, plan: Plan): Plant[] {
  // A fault that stops the stage's build would never reach its own tool.
  const builds = [...plan.trials.values()].filter((one) => startsWith(stage, one.stage));
  const own = plan.plants.filter(ownTo(stage)).filter((plant) => !builds.some((one) => one.hasCaught(plant)));
  if (!stage.outsideGate) return own;
  // Of a command that the gate does not run, it only matters whether it catches what the gate misses.
  const caught = caughtSoFar(plan);
  return own.filter((plant) => !caught.has(plant) && !plant.facts.excuse && reads(stage.tools, plant.facts.language));
}

/** To catch one of these, a tool must have parsed the file. */
const NEEDS_PARSING: ProbeName[] = ['type', 'lint', 'format', 'test'];

/**
 * Tells the syntax errors that are worth a stage's trials. Most are not: a file in which a linter, a compiler or a
 * formatter has a probe of its own is either seen to be parsed, or gets a finding for that probe.
 */
function syntaxWorthTrying(stage: Stage, plan: Plan, caught: Set<Plant>): (plant: Plant) => boolean {
  if (plan.named.includes('syntax')) return () => true;
  const filesOf = (plants: Plant[]) =>
    new Set(plants.filter(({ facts }) => NEEDS_PARSING.includes(facts.probe)).map(({ facts }) => facts.file));
  if (stage.unknown) {
    const parsed = filesOf([...caught]);
    return ({ facts }) => !parsed.has(facts.file);
  }
  const parsers = plan.stages.filter((one) => !one.unknown && roleOf(one, 'syntax') === 'own');
  const isRead = cached((probe: ProbeName) =>
    cached((language: Language) => parsers.some((one) => reads(toolsFor(one, probe), language))),
  );
  // A tool such as yamllint has no other probe by which to show that it can fail.
  const hasOther = ({ facts: { probe, language } }: Plant) =>
    probe !== 'syntax' && reads(toolsFor(stage, probe), language);
  if (parsers.includes(stage) && !plan.plants.some(hasOther)) return ({ facts }) => reads(stage.tools, facts.language);
  const answered = filesOf(
    plan.plants.filter(
      (plant) => caught.has(plant) || (!plant.facts.excuse && isRead(plant.facts.probe)(plant.facts.language)),
    ),
  );
  // Where no tool parses a language, a miss is no finding, so the tests are not asked.
  return ({ facts }) => !answered.has(facts.file) && isRead('syntax')(facts.language);
}

/** The faults that nothing has caught yet and this stage might. For example, a linter may have rules for layout. */
export function otherFaults(stage: Stage, plan: Plan): Plant[] {
  if (stage.outsideGate) return [];
  const caught = caughtSoFar(plan);
  const [role, isOwn, isWorthIt] = [rolesOf(stage), ownTo(stage), syntaxWorthTrying(stage, plan, caught)];
  const open = plan.plants.filter(
    (plant) => !isOwn(plant) && !caught.has(plant) && (plant.facts.probe !== 'syntax' || isWorthIt(plant)),
  );
  // Tests that compile TypeScript, as they may with ts-jest, do not check the types of JavaScript.
  const isUntyped = (probe: ProbeName, language: Language) =>
    probe === 'type' && language === 'javascript' && role(probe) === 'maybe';
  const mayCatch = ({ facts: { probe, language } }: Plant) =>
    role(probe) && (stage.unknown || (reads(stage.tools, language) && !isUntyped(probe, language)));
  // A probe that the user asks for and no stage has a tool for is shown to every stage.
  const forced = plan.named.filter((probe) => !plan.stages.some((one) => roleOf(one, probe)));
  const probes = [...probesOf(open.filter(mayCatch)), ...forced];
  return open.filter(({ facts }) => probes.includes(facts.probe));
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
  const [own, others] = [probesOf(ownFaults(stage, plan)).length, probesOf(otherFaults(stage, plan)).length];
  if (own + others === 0) return 0;
  // A known tool takes two for each of its own probes, one for all other faults, and most often one for a twin or a question.
  return stage.unknown ? 4 * own + 2 * others + 1 : 2 * own + 2;
}
