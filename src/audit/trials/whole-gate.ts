// A stage is measured alone. These trials show that its failure also fails the gate that it is a part of.
import type { Campaign } from '../../engine/campaign.js';
import type { GateRunner } from '../../engine/gate-runner.js';
import { cutShort } from '../../output/observation.js';
import type { Strategy, Trial } from '../../strategies/strategy.js';
import type { Baseline } from '../../verdict/baseline.js';
import { byProbe, type Plant } from '../plants.js';
import type { StageTrials } from './stage-trials.js';
import type { Stage } from '../stages.js';

/** How many faults are tried for one stage, if the gate fails on the first for some other reason. */
const MOST_TRIES = 2;

/** Whether two stages are the same script in two packages. One command runs it in all, so one package stands for the rest. */
const isSameScript = (a: Stage, b: Stage): boolean =>
  a.name !== undefined && a.name === b.name && a.cwd !== b.cwd && a.tools.join() === b.tools.join();

export class WholeGate {
  constructor(
    private readonly campaign: Campaign,
    private readonly whole: Stage,
    /** In the order in which the gate runs them. */
    private readonly stages: StageTrials[],
    private readonly timeout: number | undefined,
    private readonly deadline: number,
  ) {}

  /** Stage → whether its failure fails the gate. A stage is missing if the trials did not tell. `open` takes the gate's baseline. */
  async whichGetThrough(
    wanted: StageTrials[],
    keepsFailures: boolean,
    open: () => Promise<GateRunner | undefined>,
  ): Promise<Map<Stage, boolean>> {
    const answers = new Map<Stage, boolean>();
    if (wanted.length === 0) return answers;
    this.campaign.emit({ type: 'phase', text: `planting faults for ${this.whole.title}` });
    // The gate's two baselines only rule out that it loses a stage's failure and then fails for some other reason.
    // They are spared where its scripts were all understood, and lose no failure.
    for (const trials of keepsFailures && !this.campaign.inPlace ? wanted : []) {
      const isShown = [...answers.keys()].some((other) => isSameScript(trials.stage, other));
      if (isShown || (await this.failsAsRead(trials))) answers.set(trials.stage, true);
    }
    const rest = wanted.filter(({ stage }) => !answers.has(stage));
    const runner = rest.length > 0 ? await open() : undefined;
    if (!runner) return answers;
    const measured = new Map<Stage, boolean>();
    for (const trials of rest) {
      const getsThrough = await runner.follow(this.getsThrough(trials, runner.baseline), (answer) => answer);
      if (getsThrough !== undefined) measured.set(trials.stage, getsThrough);
    }
    const isVoid = (await this.campaign.tryClose([runner])).size > 0;
    return isVoid ? answers : new Map([...answers, ...measured]);
  }

  /** Whether the gate fails on a fault, with the very check with which the stage failed alone. */
  private async failsAsRead(trials: StageTrials): Promise<boolean> {
    const [plant] = this.faultsFor(trials);
    if (!plant || Date.now() >= this.deadline) return false;
    // The output is read as the stage's own is, so that its checks have the same names.
    const gate = { ...this.whole.gate, format: trials.stage.gate.format };
    const trial = await this.campaign.runUnopened({ gate, timeout: this.timeout }, [plant.mutation]);
    const fails =
      !cutShort(trial) && trial.ending.exitCode !== 0 && namesCheck(trials, plant, trials.runner.baseline, trial);
    trial.discard();
    return fails;
  }

  private *getsThrough(trials: StageTrials, baseline: Baseline): Strategy<boolean | undefined> {
    for (const plant of this.faultsFor(trials)) {
      const [trial] = (yield [{ mutations: [plant.mutation] }]) as [Trial];
      if (cutShort(trial)) continue;
      if (!baseline.isRed(trial, false)) return false;
      const { alone = [], labels = [] } = trials.seen.get(plant) ?? {};
      const hasNoNames = baseline.newFailures(trial).length + alone.length + labels.length === 0;
      if (hasNoNames || namesCheck(trials, plant, baseline, trial)) return true;
    }
    return undefined;
  }

  /** Faults that the stage catches. One that an earlier stage catches too would stop the gate before this stage had run. */
  private faultsFor(trials: StageTrials): Plant[] {
    const earlier = this.stages.slice(0, this.stages.indexOf(trials));
    const own = [...trials.samples(), ...trials.caught()].filter(
      (plant) => !earlier.some((one) => one.hasCaught(plant)),
    );
    return byProbe(own)
      .flatMap((some) => some.slice(0, 1))
      .slice(0, MOST_TRIES);
  }
}

/** Whether a trial of the whole gate names a check that failed when the stage alone was shown this plant. */
function namesCheck({ seen }: StageTrials, plant: Plant, baseline: Baseline, trial: Trial): boolean {
  const { alone = [], labels = [] } = seen.get(plant) ?? {};
  return (
    labels.some((label) => baseline.evidence(label, trial)) ||
    baseline.newFailures(trial).some(({ name }) => alone.includes(baseline.knownName(name)))
  );
}
