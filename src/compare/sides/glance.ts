// A glance is one trial of one probe at one stage, with no baseline. It shows that the stage still catches what it did,
// and only by the very complaint that the fault is made for, on the lines where it was planted.
import { type Inventory, seenBy } from '../../audit/inventory.js';
import type { Plant } from '../../audit/plants.js';
import { isPlainlyAbout } from '../../audit/trials/probe-reading.js';
import { roleOf, type Stage } from '../../audit/stages.js';
import { groupBy } from '../../base/collections.js';
import type { Diagnostic } from '../../output/diagnostic.js';
import { cutShort } from '../../output/observation.js';
import { FileNames } from '../../strategies/named-files.js';
import type { ProbeName } from '../../table/schema.js';
import { reads } from '../../tools/index.js';
import type { Bearings } from '../change/scope.js';
import type { OpenSide } from './side.js';

export const isCaught = ({ facts }: Plant): boolean => facts.seen.some(({ verdict }) => verdict === 'caught');

const isOnItsLines = ({ lines: [first, last] }: Plant, { place }: Diagnostic): boolean =>
  place?.line !== undefined && place.line >= first && place.line <= last;

export class Glances {
  /** The stages that also failed for something that was not planted, so that they may be red with nothing broken. */
  readonly doubted = new Set<Stage>();
  private readonly known = new Map<string, Set<string>>();

  constructor(
    private readonly side: OpenSide,
    private readonly base: Inventory,
    private readonly bearings: Bearings,
  ) {}

  /** Each fault goes to the tools that are there for it. What is left goes to any other stage that caught it in the base. */
  async take(plants: Plant[]): Promise<void> {
    const isOwn = (stage: Stage, probe: ProbeName) => probe !== 'syntax' && roleOf(stage, probe) === 'own';
    await this.round(plants, (stage, probe, { facts }) => isOwn(stage, probe) && reads(stage.tools, facts.language));
    await this.round(plants, (stage, probe) => !isOwn(stage, probe) && this.checksAtBase(stage, probe).size > 0);
  }

  private async round(
    plants: Plant[],
    isFor: (stage: Stage, probe: ProbeName, plant: Plant) => boolean,
  ): Promise<void> {
    const { campaign, stages } = this.side;
    const byProbe = groupBy(
      plants.filter((plant) => !isCaught(plant)),
      ({ facts }) => facts.probe,
    );
    const looks = stages
      .filter((stage) => this.isEnough(stage))
      .flatMap((stage) =>
        [...byProbe].flatMap(([probe, all]) => {
          const own = all.filter((plant) => isFor(stage, probe, plant));
          return own.length > 0 ? this.look(stage, probe, own) : [];
        }),
      );
    await campaign.shell.together(looks);
  }

  /** A script or a task runner that has changed may lose a stage's failure, and only a trial of the whole gate tells that. */
  private isEnough(stage: Stage): boolean {
    const standsAlone = this.side.gates.some(
      ({ stages, chained }) => stages.includes(stage) && (chained || stages.length === 1),
    );
    return this.isUnchanged(stage) || (standsAlone && !stage.unknown);
  }

  private isUnchanged({ gate }: Stage): boolean {
    return this.bearings.get(gate.name) !== 'settings';
  }

  /** The checks with which this stage caught a probe in the base. */
  private checksAtBase({ gate }: Stage, probe: ProbeName): Set<string> {
    const key = `${gate.name}\n${probe}`;
    const caught = () =>
      this.base.plants
        .flatMap((plant) => (plant.probe === probe ? (seenBy(plant, gate) ?? []) : []))
        .filter(({ verdict }) => verdict === 'caught');
    const checks = this.known.get(key) ?? new Set(caught().map(({ labels: [first = ''] }) => first));
    this.known.set(key, checks);
    return checks;
  }

  private async look(stage: Stage, probe: ProbeName, plants: Plant[]): Promise<void> {
    const trial = await this.side.run(stage, plants);
    const isRed = !cutShort(trial) && trial.ending.exitCode !== 0;
    // Warnings that fail by their number may pass one at a time, if that number has changed.
    const counts = ({ status, warning }: Diagnostic) =>
      status === 'failed' && (this.isUnchanged(stage) || warning !== 'fatal');
    const failures = isRed ? [...trial.diagnostics()].filter(counts) : [];
    const byFile = new FileNames(plants.map(({ path }) => path)).namedBy(failures, trial.repoRoot);
    trial.discard();

    const usual = this.checksAtBase(stage, probe);
    const explained = new Set<Diagnostic>();
    for (const plant of plants) {
      const own = byFile.get(plant.path) ?? [];
      const isAsBefore = (one: Diagnostic) => one.check !== '' && usual.has(one.check) && isOnItsLines(plant, one);
      const proof = own.find((one) => isPlainlyAbout(plant, one, stage) || isAsBefore(one));
      if (proof) plant.facts.seen.push({ stage: stage.gate.name, verdict: 'caught', labels: [proof.check] });
      for (const one of own) if (one.place?.line === undefined || isOnItsLines(plant, one)) explained.add(one);
    }
    const isUnexplained = (one: Diagnostic) => one.kind === 'rule' && one.place !== undefined && !explained.has(one);
    if (probe !== 'syntax' && failures.some(isUnexplained)) this.doubted.add(stage);
  }
}
