// The trials of an audit, in order: the baselines, each stage's sweeps, the whole gates, and the closing baselines.
import { groupBy, sumOf, unique } from '../base/collections.js';
import { RedBaseline } from '../engine/gate-command.js';
import type { GateRunner } from '../engine/gate-runner.js';
import { arrange } from '../engine/schedule.js';
import type { Jobs } from '../engine/jobs.js';
import type { Campaign } from '../engine/campaign.js';
import { Conditions } from '../prove/conditions.js';
import type { ProbeName } from '../table/schema.js';
import { reportedChecks } from '../verdict/coverage.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Plant } from './plants.js';
import type { Sightings } from './probe-sweep.js';
import { Progress } from './progress.js';
import { firstCaughtBy, getsThrough, hideTools, plantsToShow, sweepProbe, type ToolTrial } from './stage-trials.js';
import { type AuditGate, inSweepOrder, roleOf, type Stage } from './stages.js';

export interface StageResult {
  stage: Stage;
  baseline: 'green' | 'red' | 'skipped';
  reason?: string;
  durationMs: number;
  /** The checks that its baseline reports. */
  checks: string[];
  seen: Sightings;
  toolTrials: ToolTrial[];
  /** The gate that stays green when this stage fails, if every gate that has it does. */
  lostBy?: string;
}

export interface MeasureOptions {
  /** Probes that the user asked for and no stage has a tool for. Every stage is shown these. */
  forced: ProbeName[];
  hidesTools: boolean;
  timeout?: number;
  deadline: number;
}

type Opened =
  | { stage: Stage; runner: GateRunner }
  | { stage: Stage; runner?: undefined; baseline: 'red' | 'skipped'; reason: string };

async function open(
  campaign: Campaign,
  stage: Stage,
  workspaces: Workspace[],
  timeout?: number,
  jobs?: Jobs,
): Promise<Opened> {
  const { gate } = stage;
  const conditions = new Conditions(campaign.shell, workspaces[0]!, gate, gate.columns[0]);
  const reason = await conditions.whySkipped(gate.when);
  if (conditions.ranCommands) await workspaces[0]!.restore();
  if (reason) return { stage, baseline: 'skipped', reason };
  const { runner, red } = await campaign.tryOpen({ gate, timeout, baselineRuns: 1 }, workspaces, jobs);
  return red ? { stage, baseline: 'red', reason: red.message } : { stage, runner };
}

class Measurement {
  private readonly byProbe: Plant[][];
  private readonly opened = new Map<Stage, Opened>();
  /** The stages of a group run at the same time. */
  private readonly groups: Stage[][] = [];
  private readonly seen = new Map<Stage, Sightings>();
  private readonly caught = new Set<Plant>();
  private readonly progress: Progress;

  constructor(
    private readonly campaign: Campaign,
    plants: Plant[],
    private readonly options: MeasureOptions,
  ) {
    this.byProbe = [...groupBy(plants, ({ probe }) => probe).values()];
    this.progress = new Progress(campaign, (stage) => this.runnerOf(stage)?.baselineMs ?? 0);
  }

  /** Runs the baselines, and gives the stages that are to be swept. */
  async openStages(gates: AuditGate[]): Promise<Stage[]> {
    const wanted = inSweepOrder(unique(gates.flatMap(({ stages }) => stages))).filter(
      (stage) => this.workOf(stage).length > 0,
    );
    // The few trials of a known tool follow one another, so it needs one copy, and another stage can have the rest.
    await this.open(wanted.map((stage) => ({ stage, trials: stage.unknown ? Infinity : 1 })));
    const stages = new Set(wanted);
    for (const { whole, stages: parts } of gates) {
      // A stage may need what an earlier one leaves behind. Then only the whole gate can stand for it.
      const needy = parts.filter(
        (stage) => stage !== whole && this.opened.get(stage)?.runner === undefined && stages.has(stage),
      );
      if (needy.length === 0) continue;
      await this.open([{ stage: whole, trials: Infinity }]);
      if (!this.runnerOf(whole)) continue;
      for (const stage of needy) stages.delete(stage);
      stages.add(whole);
    }
    return [...stages];
  }

  /** Adds the work that is to come to the progress: the sweeps, the trials of split gates, and the closing baselines. */
  expect(stages: Stage[], split: AuditGate[]): void {
    const { progress } = this;
    progress.expect(sumOf(stages, (stage) => progress.msOf(stage) + progress.costOf(stage, this.workOf(stage))));
    progress.expect(sumOf(split, (gate) => progress.wholeCostOf(gate)));
  }

  /** First each tool is shown its own faults. What none of them caught is then shown to each stage that might, in turn. */
  async sweep(stages: Stage[]): Promise<void> {
    const { progress } = this;
    const parser = stages.find((stage) => !stage.unknown && roleOf(stage, 'syntax') === 'own');
    const comesFirst = (stage: Stage, { probe }: Plant) =>
      probe === 'syntax' ? stage === parser : !stage.unknown && roleOf(stage, probe) === 'own';
    const planned = new Map(stages.map((stage) => [stage, this.workOf(stage)]));
    const inTurn = stages.map((stage) => [stage]);
    for (const first of [true, false]) {
      for (const group of (first ? this.groups : inTurn).map((all) =>
        all.filter((stage) => planned.has(stage) && this.runnerOf(stage)),
      )) {
        const inPass = (stage: Stage, work: Plant[][]) => work.filter(([plant]) => comesFirst(stage, plant!) === first);
        const work = group.map((stage) => ({ stage, own: inPass(stage, this.workOf(stage)) }));
        const phases = work.flatMap(({ stage, own }) =>
          own.length > 0 ? `${own.map(([plant]) => plant!.probe).join(', ')}: ${stage.shown}` : [],
        );
        if (phases.length > 0) this.campaign.emit({ type: 'phase', text: phases.join(' · ') });
        // What earlier stages have caught is work saved.
        progress.advance(
          sumOf(
            work,
            ({ stage, own }) =>
              progress.costOf(stage, inPass(stage, planned.get(stage)!)) - progress.costOf(stage, own),
          ),
        );
        await this.campaign.shell.together(
          work.flatMap(({ stage, own }) => own.map((plants) => this.sweepOne(stage, plants))),
        );
      }
    }
  }

  /** What a stage has shown, once it has also been tried without its programs. */
  async resultOf(stage: Stage): Promise<StageResult> {
    const opened = this.opened.get(stage)!;
    const { runner } = opened;
    const seen = this.seen.get(stage) ?? new Map();
    if (!runner) {
      return {
        stage,
        baseline: opened.baseline,
        reason: opened.reason,
        durationMs: 0,
        checks: [],
        seen,
        toolTrials: [],
      };
    }
    const [site] = this.campaign.workspaces.all;
    const hiding =
      this.options.hidesTools && this.inTime && hideTools(stage, runner, seen, site.env.PATH, site.projectRoot);
    const toolTrials = hiding ? await runner.follow(hiding, (found) => found) : [];
    return {
      stage,
      baseline: 'green',
      durationMs: runner.baselineMs,
      checks: reportedChecks(runner.baseline),
      seen,
      toolTrials,
    };
  }

  /** Gives the stages whose failure leaves this gate green. */
  async stagesLostBy(gate: AuditGate, results: StageResult[]): Promise<Stage[]> {
    const { campaign } = this;
    const own = results.filter(({ stage }) => gate.stages.includes(stage));
    const seenBefore = (stage: Stage) =>
      gate.stages.slice(0, gate.stages.indexOf(stage)).flatMap((one) => this.seen.get(one) ?? []);
    const catching = own
      .map(({ stage, seen }) => ({ stage, samples: firstCaughtBy(seen, seenBefore(stage)) }))
      .filter(({ samples }) => samples.length > 0);
    if (catching.length > 0 && own.every(({ baseline }) => baseline === 'green')) {
      await this.open([{ stage: gate.whole, trials: catching.length >> 1 }]);
    }
    const runner = this.runnerOf(gate.whole);
    if (runner) campaign.emit({ type: 'phase', text: `the whole gate: ${gate.whole.shown}` });
    this.progress.advance(0);
    const asking = catching.map(async ({ samples }) =>
      runner?.follow(getsThrough(runner, samples), (answer) => answer),
    );
    const answers = await campaign.shell.together(asking);
    this.progress.advance(this.progress.wholeCostOf(gate));
    const answered = (answer?: boolean) =>
      catching.filter((_, index) => answers[index] === answer).map(({ stage }) => stage);
    const unshown = answered(undefined)
      .map(({ shown }) => shown)
      .join('; ');
    if (unshown) {
      campaign.emit({
        type: 'note',
        text: `It was not shown that ${gate.whole.shown} fails when these do: ${unshown}`,
      });
    }
    return answered(false);
  }

  /** Runs the closing baselines, and gives the stages that they void, with the reason. */
  async confirm(): Promise<Map<Stage, string>> {
    const voided = new Map<Stage, string>();
    const close = async (stage: Stage) => {
      await this.campaign
        .close([this.runnerOf(stage) ?? []].flat())
        .catch((error: Error) =>
          error instanceof RedBaseline ? voided.set(stage, error.message) : Promise.reject(error),
        );
      this.progress.advance(this.progress.msOf(stage));
    };
    for (const group of this.groups) await this.campaign.shell.together(group.map(close));
    return voided;
  }

  private get inTime(): boolean {
    return Date.now() < this.options.deadline;
  }

  private async open(loads: { stage: Stage; trials: number }[]): Promise<void> {
    const { campaign, options } = this;
    const fresh = loads
      .filter(({ stage }) => !this.opened.has(stage))
      .map((load) => ({ ...load, parallel: Math.min(load.trials, 2 * campaign.workspaces.all.length) }));
    for (const group of arrange(fresh, campaign.workspaces.all)) {
      const jobs = group.length > 1 ? campaign.newJobs() : undefined;
      const opening = group.map(async ([{ stage }, workspaces]): Promise<Opened> =>
        this.inTime
          ? open(campaign, stage, workspaces, options.timeout, jobs)
          : { stage, baseline: 'skipped', reason: 'the budget had run out' },
      );
      for (const opened of await campaign.shell.together(opening)) this.opened.set(opened.stage, opened);
      this.groups.push(group.map(([{ stage }]) => stage));
    }
  }

  private async sweepOne(stage: Stage, plants: Plant[]): Promise<void> {
    const runner = this.runnerOf(stage)!;
    const found = await runner.follow(
      sweepProbe(stage, runner, plants, this.options.deadline),
      (sightings) => sightings,
    );
    this.seen.set(stage, new Map([...(this.seen.get(stage) ?? []), ...found]));
    for (const [plant, { verdict }] of found) if (verdict === 'caught') this.caught.add(plant);
    this.progress.advance(this.progress.costOf(stage, [plants]));
  }

  /** The plants that a stage is to see, by probe. */
  private workOf(stage: Stage): Plant[][] {
    return this.byProbe
      .map((own) => plantsToShow(stage, own, this.caught, this.options.forced))
      .filter((own) => own.length > 0);
  }

  private runnerOf(stage: Stage): GateRunner | undefined {
    return this.opened.get(stage)?.runner;
  }
}

export async function measure(
  campaign: Campaign,
  gates: AuditGate[],
  plants: Plant[],
  options: MeasureOptions,
): Promise<StageResult[]> {
  const measurement = new Measurement(campaign, plants, options);
  const stages = await measurement.openStages(gates);
  const split = gates.filter((gate) => gate.stages.length > 1 && !stages.includes(gate.whole));
  measurement.expect(stages, split);
  await measurement.sweep(stages);

  const results: StageResult[] = [];
  for (const stage of stages) results.push(await measurement.resultOf(stage));
  const lost = new Map<AuditGate, Stage[]>();
  for (const gate of split) {
    // A stage that one gate enforces need not be shown again with the next.
    const unsettled = results.filter(({ stage }) =>
      [...lost].every(([other, its]) => !other.stages.includes(stage) || its.includes(stage)),
    );
    lost.set(gate, await measurement.stagesLostBy(gate, unsettled));
  }
  const voided = await measurement.confirm();

  return results.map((result): StageResult => {
    const { stage } = result;
    if (voided.has(stage)) {
      return { ...result, baseline: 'red', reason: voided.get(stage), seen: new Map(), toolTrials: [] };
    }
    const holders = gates.filter((gate) => gate.stages.includes(stage));
    const isLost = holders.length > 0 && holders.every((gate) => lost.get(gate)?.includes(stage));
    return { ...result, lostBy: isLost ? holders[0]!.whole.shown : undefined };
  });
}
