// The trials of an audit, in order: the baselines, each stage's sweeps, the whole gates, and the closing baselines.
import { groupBy, unique } from '../base/collections.js';
import { GateRunner, RedBaseline } from '../engine/gate-runner.js';
import type { Session } from '../engine/session.js';
import { Conditions } from '../prove/conditions.js';
import type { ProbeName } from '../table/schema.js';
import { reportedChecks } from '../verdict/coverage.js';
import type { Plant } from './plants.js';
import type { Sightings } from './probe-sweep.js';
import { getsThrough, hideTools, samplesOf, sweepProbe, type ToolTrial } from './stage-trials.js';
import { type AuditGate, inSweepOrder, reads, roleOf, type Stage } from './stages.js';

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

async function open(session: Session, stage: Stage, { timeout }: MeasureOptions): Promise<Opened> {
  const { gate } = stage;
  const [site] = session.workspaces.all;
  const conditions = new Conditions(session.shell, site, gate, gate.columns[0]);
  const reason = await conditions.whySkipped(gate.when);
  if (conditions.ranCommands) await site.restore();
  if (reason) return { stage, baseline: 'skipped', reason };
  try {
    return {
      stage,
      runner: await GateRunner.open(session, { gate, timeout, baselineRuns: 1 }, [...session.workspaces.all]),
    };
  } catch (error) {
    if (error instanceof RedBaseline) return { stage, baseline: 'red', reason: error.message };
    throw error;
  }
}

/** The plants of one probe that a stage is to see: all for its own fault, else those that no stage has caught yet. */
function plantsToShow(stage: Stage, plants: Plant[], caught: Set<Plant>, { forced }: MeasureOptions): Plant[] {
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

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

class Measurement {
  private readonly byProbe: Plant[][];
  private readonly caught = new Set<Plant>();
  private readonly opened = new Map<Stage, Opened>();
  /** In milliseconds of the stages' own runs. */
  private readonly progress = { done: 0, total: 0 };

  constructor(
    private readonly session: Session,
    plants: Plant[],
    private readonly options: MeasureOptions,
  ) {
    this.byProbe = [...groupBy(plants, ({ probe }) => probe).values()];
  }

  /** Runs the baselines of a gate's stages, and gives those that are to be swept. */
  async openStages({ whole, stages }: AuditGate): Promise<Stage[]> {
    const wanted = stages.filter((stage) => this.workOf(stage).length > 0);
    const needy: Stage[] = [];
    for (const stage of wanted) if (!(await this.open(stage)).runner && stage !== whole) needy.push(stage);
    // A stage may need what an earlier one leaves behind. Then only the whole gate can stand for it.
    const viaWhole = needy.length > 0 && (await this.open(whole)).runner;
    return viaWhole ? [...wanted.filter((stage) => !needy.includes(stage)), whole] : wanted;
  }

  /** Adds the work that is to come to the progress: sweeps and a closing baseline, and three runs of each split gate. */
  expect(stages: Stage[], split: AuditGate[]): void {
    const ofStages = stages.map(
      (stage) => this.msOf(stage) + sum(this.workOf(stage).map((own) => this.costOf(stage, own))),
    );
    this.progress.total += sum(ofStages) + sum(split.map((gate) => this.wholeCostOf(gate)));
  }

  async sweep(stage: Stage): Promise<StageResult> {
    const { session, options } = this;
    const opened = await this.open(stage);
    const { runner } = opened;
    if (!runner)
      return {
        stage,
        baseline: opened.baseline,
        reason: opened.reason,
        durationMs: 0,
        checks: [],
        seen: new Map(),
        toolTrials: [],
      };
    const work = this.workOf(stage);
    session.emit({ type: 'phase', text: `${work.map(([first]) => first!.probe).join(', ')}: ${stage.shown}` });
    this.advance(0);
    const sweeps = work.map(async (own) => {
      const found = await runner.follow(sweepProbe(stage, runner, own, options.deadline), (sightings) => [
        ...sightings,
      ]);
      this.advance(this.costOf(stage, own));
      return found;
    });
    const seen: Sightings = new Map((await session.shell.together(sweeps)).flat());
    for (const [plant, { verdict }] of seen) if (verdict === 'caught') this.caught.add(plant);
    const [site] = session.workspaces.all;
    const hiding = options.hidesTools && this.inTime && hideTools(stage, runner, seen, site.env.PATH, site.projectRoot);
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
    const { session } = this;
    const own = results.filter(({ stage }) => gate.stages.includes(stage));
    const catching = own.filter(({ seen }) => samplesOf(seen).length > 0);
    const canRun = catching.length > 0 && own.every(({ baseline }) => baseline === 'green');
    const runner = canRun ? (await this.open(gate.whole)).runner : undefined;
    if (runner) session.emit({ type: 'phase', text: `the whole gate: ${gate.whole.shown}` });
    this.advance(0);
    const asking = catching.map(async ({ seen }) => runner?.follow(getsThrough(runner, seen), (answer) => answer));
    const answers = await session.shell.together(asking);
    this.advance(this.wholeCostOf(gate));
    const answered = (answer?: boolean) =>
      catching.filter((_, index) => answers[index] === answer).map(({ stage }) => stage);
    const unshown = answered(undefined)
      .map(({ shown }) => shown)
      .join('; ');
    if (unshown)
      session.emit({ type: 'note', text: `It was not shown that ${gate.whole.shown} fails when these do: ${unshown}` });
    return answered(false);
  }

  /** Runs the closing baselines, and gives the stages that they void, with the reason. */
  async confirm(): Promise<Map<Stage, string>> {
    const voided = new Map<Stage, string>();
    for (const { stage, runner } of this.opened.values()) {
      await runner
        ?.confirm()
        .catch((error: Error) =>
          error instanceof RedBaseline ? voided.set(stage, error.message) : Promise.reject(error),
        );
      this.advance(this.msOf(stage));
    }
    return voided;
  }

  private get inTime(): boolean {
    return Date.now() < this.options.deadline;
  }

  private async open(stage: Stage): Promise<Opened> {
    const late = { stage, baseline: 'skipped', reason: 'the budget had run out' } as const;
    if (!this.opened.has(stage))
      this.opened.set(stage, this.inTime ? await open(this.session, stage, this.options) : late);
    return this.opened.get(stage)!;
  }

  /** The plants that a stage is still to see, by probe. */
  private workOf(stage: Stage): Plant[][] {
    return this.byProbe
      .map((own) => plantsToShow(stage, own, this.caught, this.options))
      .filter((own) => own.length > 0);
  }

  private msOf(stage: Stage): number {
    return this.opened.get(stage)?.runner?.baselineMs ?? 0;
  }

  private costOf(stage: Stage, plants: Plant[]): number {
    return this.msOf(stage) * (roleOf(stage, plants[0]!.probe) === 'own' ? 2 : 1);
  }

  private wholeCostOf({ stages }: AuditGate): number {
    return 3 * sum(stages.map((stage) => this.msOf(stage)));
  }

  private advance(ms: number): void {
    const { progress } = this;
    progress.done = Math.min(progress.total, progress.done + ms);
    this.session.emit({ type: 'progress', ...progress });
  }
}

export async function measure(
  session: Session,
  gates: AuditGate[],
  plants: Plant[],
  options: MeasureOptions,
): Promise<StageResult[]> {
  const measurement = new Measurement(session, plants, options);
  const opened: Stage[] = [];
  for (const gate of gates) opened.push(...(await measurement.openStages(gate)));
  const stages = inSweepOrder(unique(opened));
  const split = gates.filter((gate) => gate.stages.length > 1 && !stages.includes(gate.whole));
  measurement.expect(stages, split);

  const results: StageResult[] = [];
  for (const stage of stages) results.push(await measurement.sweep(stage));
  const lost = new Map<AuditGate, Stage[]>();
  for (const gate of split) lost.set(gate, await measurement.stagesLostBy(gate, results));
  const voided = await measurement.confirm();

  return results.map((result): StageResult => {
    const { stage } = result;
    if (voided.has(stage))
      return { ...result, baseline: 'red', reason: voided.get(stage), seen: new Map(), toolTrials: [] };
    const holders = gates.filter((gate) => gate.stages.includes(stage));
    const isLost = holders.length > 0 && holders.every((gate) => lost.get(gate)?.includes(stage));
    return { ...result, lostBy: isLost ? holders[0]!.whole.shown : undefined };
  });
}
