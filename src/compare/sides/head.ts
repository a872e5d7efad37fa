// Measures the head with few runs. A glance shows that a stage still catches what it did, and only what that leaves in doubt gets an audit's trials.
import type { Inventory, Planted } from '../../audit/inventory.js';
import type { Plant } from '../../audit/plants.js';
import { isProse } from '../../files/kind.js';
import type { Change } from '../change/change.js';
import { Glances, isCaught } from './glance.js';
import { Expectations } from '../losses/reach.js';
import { type Bearings, type Scope, stagesToMeasure } from '../change/scope.js';
import { COMPARED_PROBES, type OpenSide, type Side } from './side.js';

type Answers = Pick<Side, 'rules' | 'tests'>;

export interface HeadScope extends Scope {
  /** How the change bears on the stages of each side. */
  bearings: { base: Bearings; head: Bearings };
}

/** Each file that a tool says it takes, with that tool. */
const filesTaken = ({ rules, tests }: Answers): [tool: string, file: string][] => [
  ...rules.flatMap(({ tool, value }) =>
    (value?.sets ?? []).flatMap(({ files }) => files.map((file): [string, string] => [tool, file])),
  ),
  ...tests.flatMap(({ tool, value }) => (value?.tests ?? []).map(({ file }): [string, string] => [tool, file])),
];

/** The files that a tool took in the base and no longer takes, such as a module that nothing imports any more. */
function filesDropped(base: Answers, head: Answers, change: Change): string[] {
  const taken = new Set(filesTaken(head).map((pair) => pair.join('\n')));
  return filesTaken(base).flatMap(([tool, old]) => {
    const file = change.inHead(old);
    return file === undefined || taken.has(`${tool}\n${file}`) ? [] : file;
  });
}

/** The plants that could show a weakening: those in changed files, and those that only changed stages caught in the base. */
async function plantsToTry(side: OpenSide, base: Side, head: Answers, scope: HeadScope): Promise<Plant[]> {
  const { change, files, bearings } = scope;
  const touched = new Set([...change.files.keys(), ...filesDropped(base, head, change)]);
  const expectations = new Expectations(base.inventory, change);
  const probes = COMPARED_PROBES.filter((probe) => expectations.hasAny(probe));
  const hasChangedStage = [...bearings.base.values()].includes('settings');
  const all = await side.plants(hasChangedStage ? files : files.filter((file) => touched.has(file)), probes);
  const stillCatches = ({ seen }: Planted) =>
    seen.some(({ stage, verdict }) => verdict === 'caught' && bearings.base.get(stage) === 'source');
  const plants = all.filter(({ facts }) => {
    const before = expectations.of(facts);
    return before && (touched.has(facts.file) || !stillCatches(before));
  });

  // The tests have just been run, so a file in which one passed is collected. Only new settings could lose its failure.
  const tests = head.tests.flatMap(({ stage, value }) => (bearings.head.get(stage) === 'source' && value?.tests) || []);
  const collected = new Set(tests.filter(({ outcome }) => outcome === 'passed').map(({ file }) => file));
  const withOtherProbe = new Set(plants.filter(({ facts }) => facts.probe !== 'syntax').map(({ facts }) => facts.file));
  const isSettled = ({ facts: { probe, file } }: Plant) =>
    (probe === 'test' && collected.has(file)) || (probe === 'syntax' && withOtherProbe.has(file));
  return plants.filter((plant) => !isSettled(plant));
}

async function answersOf(side: OpenSide, base: Side, { change, files, bearings }: HeadScope): Promise<Answers> {
  // Prose changes neither a rule nor which tests run.
  const isOnlyProse = [...change.files.keys()].every(isProse) && ![...bearings.head.values()].includes('settings');
  if (isOnlyProse) return { rules: base.rules, tests: base.tests };
  const names = stagesToMeasure(bearings.head);
  const [rules, tests] = [side.rules(names, files), side.tests(names)];
  await side.campaign.shell.together<unknown>([rules, tests]);
  return { rules: await rules, tests: await tests };
}

/** Its inventory holds only the plants that were tried. */
export async function measureHead(side: OpenSide, base: Side, scope: HeadScope): Promise<Side> {
  const answers = await answersOf(side, base, scope);
  const plants = await plantsToTry(side, base, answers, scope);
  const glances = new Glances(side, base.inventory, scope.bearings.head);
  await glances.take(plants);

  const failing = new Set(
    answers.tests.filter(({ value, error }) => value?.ok === false || error).map(({ stage }) => stage),
  );
  const suspects = side.stages.filter((stage) => glances.doubted.has(stage) || failing.has(stage.gate.name));
  const inDoubt = plants.filter((plant) => !isCaught(plant));
  const measured = await side.measure(inDoubt, { suspects });
  // A plant that a red stage would have had is undecided, which only the audit's own record of it says.
  const records = new Map(measured.plants.map((one) => [`${one.probe}\n${one.file}`, one]));
  const inventory: Inventory = {
    ...measured,
    plants: plants.map(({ facts }) => records.get(`${facts.probe}\n${facts.file}`) ?? facts),
  };
  return { outlines: side.outlines, inventory, ...answers, pipeline: side.pipeline, programs: side.programs };
}
