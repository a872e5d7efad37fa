// Measures the head with few runs. A glance shows that a stage still catches what it did, and only what that leaves in doubt gets an audit's trials.
import type { Inventory } from '../audit/inventory.js';
import type { Plant } from '../audit/plants.js';
import { matcher } from '../base/globs.js';
import { toRepoPath } from '../base/paths.js';
import { isAmongTests, isLockFile, isProse, mayBeSettings } from '../files/kind.js';
import { sourcesFor } from '../setup/sources.js';
import type { Change } from './change.js';
import { Glances, isCaught } from './glance.js';
import { Expectations } from './reach.js';
import { COMPARED_PROBES, type OpenSide, type Side } from './side.js';

type Answers = Pick<Side, 'rules' | 'tests'>;

/** A change, as the head needs to know it. */
export interface Scope {
  change: Change;
  /** All files of the head. */
  files: string[];
  /** The changed files that say what the gate does. With none, only source and prose have changed. */
  settings: string[];
}

/** The changed files that say what the gate does: settings, lock files, its table, its scripts and what those import. */
export async function changedSettings(side: OpenSide, change: Change, tableFiles: string[]): Promise<string[]> {
  const { project, stages, table } = side;
  const globs = [
    ...(await Promise.all(stages.map((stage) => sourcesFor(project, stage)))).flat(),
    ...[...(table?.gates.values() ?? [])].flatMap(({ sources = [] }) =>
      sources.filter((glob) => !glob.startsWith('!')),
    ),
  ];
  const isSource = matcher(project, globs);
  const ownScripts = new Set([...stages.flatMap(({ files }) => files), ...(table?.files ?? []), ...tableFiles]);
  const isPipeline = (file: string) => /(^|\/)\.(github\/(workflows|actions)\/|gitlab-ci\.yml$)/.test(file);
  return [...change.files.keys()].filter(
    (file) =>
      mayBeSettings(file) ||
      isLockFile(file) ||
      isPipeline(file) ||
      ownScripts.has(file) ||
      (isSource(toRepoPath(project, file)) && !isAmongTests(file)),
  );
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

/** The plants that could show a weakening. After a change to source alone, those are only in the files that it bears on. */
async function plantsToTry(
  side: OpenSide,
  base: Side,
  head: Answers,
  { change, files, settings }: Scope,
): Promise<Plant[]> {
  const isSourceOnly = settings.length === 0;
  const touched = new Set([...change.files.keys(), ...filesDropped(base, head, change)]);
  const expectations = new Expectations(base.inventory, change);
  const probes = COMPARED_PROBES.filter((probe) => expectations.hasAny(probe));
  const all = await side.plants(isSourceOnly ? files.filter((file) => touched.has(file)) : files, probes);
  const plants = all.filter(({ facts }) => expectations.of(facts));

  // The tests have just been run, so a file in which one passed is collected. Only new settings could lose its failure.
  const tests = isSourceOnly ? head.tests.flatMap(({ value }) => value?.tests ?? []) : [];
  const collected = new Set(tests.filter(({ outcome }) => outcome === 'passed').map(({ file }) => file));
  const withOtherProbe = new Set(plants.filter(({ facts }) => facts.probe !== 'syntax').map(({ facts }) => facts.file));
  const isSettled = ({ facts: { probe, file } }: Plant) =>
    (probe === 'test' && collected.has(file)) || (probe === 'syntax' && withOtherProbe.has(file));
  return plants.filter((plant) => !isSettled(plant));
}

async function answersOf(side: OpenSide, base: Side, { change, files, settings }: Scope): Promise<Answers> {
  // Prose changes neither a rule nor which tests run.
  if (settings.length === 0 && [...change.files.keys()].every(isProse)) return { rules: base.rules, tests: base.tests };
  const [rules, tests] = [side.rules(files), side.tests()];
  await side.campaign.shell.together<unknown>([rules, tests]);
  return { rules: await rules, tests: await tests };
}

/** Its inventory holds only the plants that were tried. */
export async function measureHead(side: OpenSide, base: Side, scope: Scope): Promise<Side> {
  const pipeline = await side.pipeline(scope.files);
  const answers = await answersOf(side, base, scope);
  const plants = await plantsToTry(side, base, answers, scope);
  const glances = new Glances(side, base.inventory, scope.settings.length === 0);
  await glances.take(plants);

  const failing = new Set(
    answers.tests.filter(({ value, error }) => value?.ok === false || error).map(({ stage }) => stage),
  );
  const suspects = side.stages.filter((stage) => glances.doubted.has(stage) || failing.has(stage.gate.name));
  const measured = await side.measure(
    plants.filter((plant) => !isCaught(plant)),
    { suspects },
  );
  // A plant that a red stage would have had is undecided, which only the audit's own record of it says.
  const records = new Map(measured.plants.map((one) => [`${one.probe}\n${one.file}`, one]));
  const inventory: Inventory = {
    ...measured,
    plants: plants.map(({ facts }) => records.get(`${facts.probe}\n${facts.file}`) ?? facts),
  };
  return { inventory, ...answers, pipeline, programs: side.programs };
}
