// Measures the head with few runs. One look shows that a stage still catches what it did, and only what that leaves in doubt gets an audit's trials.
import path from 'node:path';
import { type Inventory, type Planted, seenBy, type StageFacts } from '../audit/inventory.js';
import type { Plant } from '../audit/plants.js';
import { isPlainlyAbout } from '../audit/probe-reading.js';
import { factsOf, roleOf, type Stage } from '../audit/stages.js';
import { groupBy, unique } from '../base/collections.js';
import { matcher } from '../base/globs.js';
import { toRepoPath } from '../base/paths.js';
import { isAmongTests, isLockFile, isProse, mayBeSettings } from '../files/kind.js';
import { type Diagnostic, isComplaint } from '../output/diagnostic.js';
import { cutShort } from '../output/observation.js';
import { sourcesFor } from '../setup/sources.js';
import { FileNames } from '../strategies/named-files.js';
import { reads } from '../tools/index.js';
import type { Change } from './change.js';
import { Expectations } from './reach.js';
import { COMPARED_PROBES, type OpenSide, type Side } from './side.js';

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

/** The files that a tool took in the base and says that it no longer takes, such as a module that nothing imports any more. */
function filesLeft(before: Side['rules'] | Side['tests'], after: typeof before, change: Change): string[] {
  const filesOf = (answers: typeof before) =>
    answers.flatMap(({ tool, value }) => {
      const files = !value
        ? []
        : 'sets' in value
          ? value.sets.flatMap((set) => set.files)
          : value.tests.map(({ file }) => file);
      return files.map((file) => ({ tool, file }));
    });
  const now = new Set(filesOf(after).map(({ tool, file }) => `${tool}\n${file}`));
  return filesOf(before).flatMap(({ tool, file }) => {
    const moved = change.inHead(file);
    return moved === undefined || now.has(`${tool}\n${moved}`) ? [] : moved;
  });
}

class Glance {
  /** The stages that failed for something that was not planted, so that they may be red with nothing broken. */
  readonly doubted = new Set<Stage>();
  readonly looked = new Set<Stage>();

  constructor(
    private readonly side: OpenSide,
    private readonly base: Inventory,
    private readonly isSourceOnly: boolean,
  ) {}

  /** One trial of one probe, with no baseline. It settles a plant only by the very complaint that the fault is made for, on its lines. */
  async at(stage: Stage, plants: Plant[]): Promise<void> {
    const { name } = stage.gate;
    const probe = plants[0]?.facts.probe;
    const earlier = new Set(
      this.base.plants.flatMap((one) => (one.probe === probe ? (seenBy(one, { name })?.labels.slice(0, 1) ?? []) : [])),
    );
    const isOnItsLines = ({ lines: [first, last] }: Plant, { place }: Diagnostic) =>
      place?.line !== undefined && place.line >= first && place.line <= last;
    // Warnings that fail by their number may pass one at a time, if that number has changed.
    const counts = ({ status, warning }: Diagnostic) =>
      status === 'failed' && (this.isSourceOnly || warning !== 'fatal');

    const trial = await this.side.run(stage, plants);
    this.looked.add(stage);
    const isRed = !cutShort(trial) && trial.ending.exitCode !== 0;
    const failures = isRed ? [...trial.diagnostics()].filter((one) => isComplaint(one) && counts(one)) : [];
    const byFile = new FileNames(plants.map((plant) => plant.path)).namedBy(failures, trial.repoRoot);
    const explained = new Set<Diagnostic>();
    for (const plant of plants) {
      const own = byFile.get(plant.path) ?? [];
      const proof = own.find(
        (one) => isPlainlyAbout(plant, one, stage) || (earlier.has(one.check) && isOnItsLines(plant, one)),
      );
      if (proof) plant.facts.seen.push({ stage: name, verdict: 'caught', labels: [proof.check] });
      for (const one of own) if (one.place?.line === undefined || isOnItsLines(plant, one)) explained.add(one);
    }
    if (probe !== 'syntax' && failures.some((one) => one.kind === 'rule' && one.place && !explained.has(one)))
      this.doubted.add(stage);
    trial.discard();
  }
}

/** The plants that could show a weakening, given what has changed. */
async function plantsToTry(
  side: OpenSide,
  base: Side,
  head: Pick<Side, 'rules' | 'tests'>,
  change: Change,
  files: string[],
  isSourceOnly: boolean,
) {
  const touched = new Set([
    ...change.files.keys(),
    ...filesLeft(base.rules, head.rules, change),
    ...filesLeft(base.tests, head.tests, change),
  ]);
  const expectations = new Expectations(base.inventory, change);
  const probes = COMPARED_PROBES.filter((probe) => expectations.hasAny(probe));
  const plants = (await side.plants(isSourceOnly ? files.filter((file) => touched.has(file)) : files, probes)).filter(
    ({ facts }) => expectations.of(facts),
  );
  // The tests have just been run, so a file in which one passed is collected. Only new settings could lose its failure.
  const ran = new Set(
    head.tests.flatMap(
      ({ value }) => value?.tests.flatMap(({ file, outcome }) => (outcome === 'passed' ? file : [])) ?? [],
    ),
  );
  const hasOtherProbe = new Set(plants.flatMap(({ facts }) => (facts.probe === 'syntax' ? [] : facts.file)));
  return plants.filter(({ facts: { probe, file } }) =>
    probe === 'syntax' ? !hasOtherProbe.has(file) : !(isSourceOnly && probe === 'test' && ran.has(file)),
  );
}

export async function measureHead(
  side: OpenSide,
  base: Side,
  change: Change,
  files: string[],
  settings: string[],
): Promise<Side> {
  const { campaign, gates, stages } = side;
  const commandsOf = (all: Pick<StageFacts, 'command' | 'cwd'>[]) =>
    unique(all.map(({ command, cwd }) => path.join(cwd, command)))
      .sort()
      .join('\n');
  const isSourceOnly =
    settings.length === 0 &&
    (base.inventory.stages.length > stages.length || commandsOf(base.inventory.stages) === commandsOf(stages));
  const isProseOnly = isSourceOnly && [...change.files.keys()].every(isProse);
  const pipeline = await side.pipeline(files);
  const [rules, tests] = isProseOnly
    ? [[], []]
    : ((await campaign.shell.together<unknown>([side.rules(files), side.tests()])) as [Side['rules'], Side['tests']]);
  const answers = { rules, tests };
  const plants = await plantsToTry(side, base, isProseOnly ? base : answers, change, files, isSourceOnly);

  const glance = new Glance(side, base.inventory, isSourceOnly);
  const isCaught = ({ facts }: Plant) => facts.seen.some(({ verdict }) => verdict === 'caught');
  // A script or a task runner that has changed may lose a stage's failure, and only a trial of the whole gate tells.
  const isSimple = (stage: Stage) =>
    !stage.unknown && gates.some((gate) => gate.stages.includes(stage) && (gate.chained || gate.stages.length === 1));
  const caughtAtBase = (stage: Stage, { probe }: Planted) =>
    base.inventory.plants.some(
      (one) => one.probe === probe && seenBy(one, { name: stage.gate.name })?.verdict === 'caught',
    );
  const byProbe = [...groupBy(plants, ({ facts }) => facts.probe).values()] as [Plant, ...Plant[]][];
  for (const isOwnTurn of [true, false]) {
    const looks = stages
      .filter((stage) => isSourceOnly || isSimple(stage))
      .flatMap((stage) =>
        byProbe.flatMap((all) => {
          const { facts } = all[0];
          const isOwn = facts.probe !== 'syntax' && roleOf(stage, facts.probe) === 'own';
          const open = all.filter((plant) => !isCaught(plant) && (!isOwn || reads(stage.tools, plant.facts.language)));
          const isWorthIt = isOwnTurn ? isOwn : !isOwn && caughtAtBase(stage, facts);
          return isWorthIt && open.length > 0 ? [{ stage, open }] : [];
        }),
      );
    await campaign.shell.together(looks.map(({ stage, open }) => glance.at(stage, open)));
  }

  const failing = new Set(tests.flatMap(({ stage, value }) => (value?.ok === false ? stage : [])));
  const suspects = stages.filter((stage) => glance.doubted.has(stage) || failing.has(stage.gate.name));
  const measured = await side.measure(
    plants.filter((plant) => !isCaught(plant)),
    { suspects },
  );
  const facts = (one: StageFacts): StageFacts => {
    const stage = stages.find(({ gate }) => gate.name === one.name);
    return stage && one.baseline === 'skipped' && glance.looked.has(stage)
      ? { ...factsOf(stage), baseline: 'green' }
      : one;
  };
  const inventory = { ...measured, stages: measured.stages.map(facts) };
  const inDoubt = new Map(measured.plants.map((one) => [`${one.probe}\n${one.file}`, one]));
  const all = plants.map(({ facts: one }) => inDoubt.get(`${one.probe}\n${one.file}`) ?? one);
  return {
    inventory: { ...inventory, plants: all },
    ...(isProseOnly ? { rules: base.rules, tests: base.tests } : answers),
    pipeline,
    programs: side.programs,
  };
}
