// Takes an inventory, in this order: every stage's baseline, the trials of each wave of stages, and the trials of whole gates.
import { groupBy, sumOf, unique } from '../../base/collections.js';
import { keepsEveryFailure } from '../../ci/judged.js';
import type { Campaign } from '../../engine/campaign.js';
import type { GateRunner } from '../../engine/gate-runner.js';
import type { Jobs } from '../../engine/jobs.js';
import { Conditions } from '../../prove/conditions.js';
import type { Strategy } from '../../strategies/strategy.js';
import type { ProbeName } from '../../table/schema.js';
import { reads } from '../../tools/index.js';
import { reportedChecks } from '../../verdict/coverage.js';
import { causesOf } from './ask.js';
import { excuseOf, type Inventory, type StageFacts, verdictOf } from '../inventory.js';
import { likelyCatches, otherFaults, ownFaults, type Plan, runsExpected, wavesOf } from './plan.js';
import type { Plant } from '../plants.js';
import { Progress } from './progress.js';
import { StageTrials } from './stage-trials.js';
import { type AuditGate, factsOf, onlyReads, roleOf, type Stage, toolsFor } from '../stages.js';
import { WholeGate } from './whole-gate.js';

export interface MeasureOptions extends Pick<Inventory, 'probes' | 'partial'> {
  /** The probes that the user asked for by name. No trial of these is spared. */
  named?: ProbeName[];
  /** Stages whose baseline is wanted even if they are shown no fault. */
  suspects?: Stage[];
  /** Do not ask the tools why they miss what they do. */
  withoutCauses?: boolean;
  timeout?: number;
  deadline?: number;
  /** Is given the inventory so far, with only those probes that no later stage will be shown. */
  onStageDone?(settled: Inventory): void;
}

class Measurement {
  private readonly facts = new Map<Stage, StageFacts>();
  private readonly trials = new Map<Stage, StageTrials>();
  private readonly unfinished = new Set<Stage>();
  /** The stages that are known to fail some gate. It does no harm if another gate then ignores their failure. */
  private readonly enforced = new Set<Stage>();
  private readonly jobs: Jobs;
  private readonly progress: Progress<Stage>;
  private readonly plan: Plan;
  private readonly deadline: number;
  private opened = 0;

  constructor(
    private readonly campaign: Campaign,
    private readonly gates: AuditGate[],
    plants: Plant[],
    private readonly options: MeasureOptions,
  ) {
    this.jobs = campaign.newJobs();
    this.progress = new Progress(campaign.emit);
    this.deadline = options.deadline ?? Infinity;
    const stages = unique(gates.flatMap((gate) => gate.stages)).filter(({ outsideGate }) => !outsideGate);
    this.plan = { plants, stages, named: options.named ?? [], trials: this.trials };
  }

  async take(): Promise<Inventory> {
    const outside = this.gates.filter(({ whole }) => whole.outsideGate);
    const inside = this.gates.filter((gate) => !outside.includes(gate));
    const stages = await this.openStages(inside);
    for (const gate of inside.filter((one) => this.needsWholeTrials(one))) {
      // Each trial runs the gate up to one stage, which is half of it on average.
      const durationMs = sumOf(gate.stages, (stage) => this.facts.get(stage)?.durationMs ?? 0);
      this.progress.expect(gate.whole, (gate.stages.length + 1) / 2, durationMs);
    }
    this.progress.start();
    for (const stage of outside.flatMap((gate) => gate.stages)) if (stage.outsideGate) this.unfinished.add(stage);
    for (const wave of wavesOf(stages)) await this.measureWave(wave);
    // A command that the gate does not run is only started if the gate has missed something.
    await this.measureWave(await this.openStages(outside));
    for (const gate of this.gates) await this.tryWholeGate(gate);
    return this.inventory();
  }

  private async measureWave(stages: Stage[]): Promise<void> {
    const green = stages.flatMap((stage) => this.trials.get(stage) ?? []);
    await this.forEach(green, (one) => this.follow(one, one.firstLook(ownFaults(one.stage, this.plan))));
    // This is worked out for all stages before any goes on, so that the result does not depend on which is quickest.
    const others = new Map(green.map((one) => [one, otherFaults(one.stage, this.plan)]));
    await this.forEach(green, (one) => this.finishStage(one, others.get(one) ?? []));
  }

  /**
   * Stages that share a copy take turns, so that only one of them holds a sweep in memory. So do stages that run the
   * project's code: side by side, it would take extra runs to show that they do not disturb each other.
   */
  private async forEach(all: StageTrials[], work: (trials: StageTrials) => Promise<void>): Promise<void> {
    const inTurn = async (some: StageTrials[]) => {
      for (const trials of some) await work(trials);
    };
    const readers = all.filter(({ stage }) => onlyReads(stage));
    await this.campaign.shell.together(
      Array.from(groupBy(readers, ({ runner }) => runner.workspaces[0]).values(), inTurn),
    );
    await inTurn(all.filter((trials) => !readers.includes(trials)));
  }

  /** Runs the baselines, and gives the stages that are to be measured. */
  private async openStages(gates: AuditGate[]): Promise<Stage[]> {
    const all = unique(gates.flatMap(({ stages }) => stages)).filter((stage) => !this.facts.has(stage));
    const stages = new Set(all);
    await this.campaign.shell.together(
      wavesOf(all)
        .flat()
        .map((stage) => this.open(stage)),
    );
    for (const { whole, stages: parts } of gates) {
      // A stage may need what an earlier one leaves behind. Then only the whole gate can stand for it.
      const redAlone = parts.filter((stage) => stage !== whole && this.facts.get(stage)?.baseline === 'red');
      if (redAlone.length === 0) continue;
      await this.open(whole);
      for (const stage of this.trials.has(whole) ? redAlone : [whole]) {
        stages.delete(stage);
        this.facts.delete(stage);
      }
      if (this.trials.has(whole)) stages.add(whole);
    }
    return [...stages];
  }

  private async open(stage: Stage): Promise<void> {
    const facts = factsOf(stage);
    this.facts.set(stage, facts);
    this.unfinished.delete(stage);
    const runs = runsExpected(stage, this.plan);
    const opened =
      runs > 0 || this.options.suspects?.includes(stage)
        ? await this.tryOpen(stage)
        : { reason: stage.outsideGate ?? 'none of the probes is for it' };
    if (!('baseline' in opened)) {
      Object.assign(facts, opened.red ? { baseline: 'red', reason: opened.red } : { reason: opened.reason });
      return;
    }
    Object.assign(facts, { baseline: 'green', durationMs: opened.baselineMs, checks: reportedChecks(opened.baseline) });
    const keepsFailures = stage.calls.length < 2 || this.keepsFailures(stage);
    this.trials.set(
      stage,
      new StageTrials(stage, opened, { deadline: this.deadline, named: this.plan.named, keepsFailures }),
    );
    this.unfinished.add(stage);
    this.progress.expect(stage, runs, opened.baselineMs);
  }

  /** A known tool's trials depend on one another, so it gets one copy. A lone script may need many trials, and gets all. */
  private async tryOpen(
    stage: Stage,
    mayTakeAll = stage.unknown,
  ): Promise<GateRunner | { red?: string; reason?: string }> {
    const { campaign, options } = this;
    const { gate } = stage;
    const { all } = campaign.workspaces;
    const workspaces = mayTakeAll && this.gates.length === 1 ? [...all] : [all[this.opened++ % all.length] ?? all[0]];
    if (campaign.inPlace && (stage.rewrites ?? stage.switchedOff)) {
      return { reason: 'it may rewrite files, so it is only tried in a copy; leave out --in-place' };
    }
    if (Date.now() >= this.deadline) return { reason: 'the budget had run out' };
    const reason = await campaign.turns.take(workspaces, async (workspace) => {
      const conditions = new Conditions(campaign.shell, workspace, gate, gate.columns[0]);
      const why = await conditions.whySkipped(gate.when);
      if (conditions.ranCommands) await workspace.restore();
      return why;
    });
    if (reason) return { reason };
    const spec = {
      gate,
      timeout: options.timeout,
      baselineRuns: 1,
      isolated: onlyReads(stage),
      greenTrialCloses: true,
    };
    const { runner, red } = await campaign.tryOpen(spec, workspaces, this.jobs);
    return runner ?? { red: red.message };
  }

  private follow<T>({ stage, runner }: StageTrials, strategy: Strategy<T>): Promise<T> {
    this.campaign.emit({ type: 'phase', text: `planting faults for ${stage.title}` });
    return runner.follow(this.progress.counting(stage, strategy), (answer) => answer);
  }

  /** The last trials of a stage, its closing baseline, and the questions to its tools. */
  private async finishStage(trials: StageTrials, others: Plant[]): Promise<void> {
    const { campaign, options } = this;
    const { stage, runner } = trials;
    const facts = this.facts.get(stage) as StageFacts;
    await this.follow(trials, trials.firstLook(likelyCatches(trials, others)));
    await this.follow(trials, trials.lastLook([...ownFaults(stage, this.plan), ...others]));
    const [site] = campaign.workspaces.all;
    if (options.probes.includes('tool')) {
      facts.toolTrials = await this.follow(trials, trials.hideTools(site.env.PATH, site.projectRoot));
    }
    const red = (await campaign.tryClose([runner])).get(runner);
    if (red) {
      Object.assign(facts, { baseline: 'red', reason: red.message, toolTrials: [] });
      this.trials.delete(stage);
    } else await this.keepVerdicts(trials);
    this.unfinished.delete(stage);
    this.progress.finish(stage);
    const isSettled = (probe: ProbeName) =>
      ![...this.unfinished].some((other) => probe === 'tool' || roleOf(other, probe));
    options.onStageDone?.({ ...this.inventory(), probes: options.probes.filter(isSettled) });
  }

  /** Adds a stage's verdicts to the inventory, and asks its tools why they let through what no stage has caught. */
  private async keepVerdicts(trials: StageTrials): Promise<void> {
    const { stage, seen, lintedFor } = trials;
    // A guard script is there for a few things of its own, so what it lets through says nothing about the gate.
    const answersFor = (probe: ProbeName) => !stage.unknown || roleOf(stage, probe) === 'own' || lintedFor.has(probe);
    const through: Plant[] = [];
    for (const [plant, one] of seen) {
      const { facts } = plant;
      // A push would reserve room for 16 more, which adds up in a large project.
      if (one.verdict !== 'missed' || one.onlyRemoval || answersFor(facts.probe)) facts.seen = facts.seen.concat(one);
      const isThrough = (one.verdict === 'missed' || one.verdict === 'unenforced') && facts.probe !== 'syntax';
      if (isThrough && !excuseOf(facts) && ![...this.trials.values()].some((other) => other.hasCaught(plant))) {
        through.push(plant);
      }
    }
    // A flag such as --write is the cause already.
    const isExplained = stage.switchedOff && trials.caught().length === 0;
    if (isExplained || stage.outsideGate || this.options.withoutCauses) return;
    for (const plants of groupBy(through, ({ facts }) => facts.probe).values()) {
      for (const [plant, cause] of await causesOf(this.campaign, trials, plants)) {
        Object.assign(seen.get(plant) ?? {}, { cause });
      }
    }
  }

  /** Shows that the failure of each stage gets through its gate. */
  private async tryWholeGate(gate: AuditGate): Promise<void> {
    const { whole, stages } = gate;
    if (whole.outsideGate) return;
    const all = stages.flatMap((stage) => this.trials.get(stage) ?? []);
    const open = all.filter((trials) => trials.caught().length > 0 && !this.enforced.has(trials.stage));
    if (!this.needsWholeTrials(gate)) {
      for (const { stage } of open) this.setLostBy(stage, undefined);
      return;
    }
    const isGreen = stages.every((stage) => this.facts.get(stage)?.baseline !== 'red');
    const trials = new WholeGate(this.campaign, whole, all, this.options.timeout, this.deadline);
    const openWhole = () => this.tryOpen(whole, false).then((opened) => ('baseline' in opened ? opened : undefined));
    const keepsFailures = this.keepsFailures(whole);
    const answers = isGreen ? await trials.whichGetThrough(open, keepsFailures, openWhole) : undefined;
    this.progress.finish(whole);
    for (const [stage, getsThrough] of answers ?? []) this.setLostBy(stage, getsThrough ? undefined : whole.title);
    const unshown = open.map(({ stage }) => stage).filter((stage) => !answers?.has(stage));
    if (unshown.length === 0) return;
    for (const stage of keepsFailures ? [] : unshown) {
      Object.assign(this.facts.get(stage) ?? {}, { mayBeLost: true });
    }
    const text = `It was not shown that ${whole.title} fails when these do: ${unshown.map(({ title }) => title).join('; ')}`;
    this.campaign.emit({ type: 'note', text });
  }

  /** Whether its scripts were all understood, and lose no failure. */
  private keepsFailures({ gate: { name, run, cwd } }: Stage): boolean {
    return keepsEveryFailure(this.campaign.project, { name, run, cwd });
  }

  /** A plain chain, `a && b`, cannot lose a failure, and a gate that was measured in one piece has shown that it keeps it. */
  private needsWholeTrials({ whole, stages, chained }: AuditGate): boolean {
    return !chained && stages.length > 1 && !this.trials.has(whole);
  }

  private setLostBy(stage: Stage, lostBy: string | undefined): void {
    if (lostBy === undefined) this.enforced.add(stage);
    Object.assign(this.facts.get(stage) ?? {}, { lostBy, mayBeLost: undefined });
  }

  private inventory(): Inventory {
    const { probes, partial } = this.options;
    const stages = [...this.facts.values()];
    const unmeasured = [...this.facts].filter(([stage, { baseline }]) => baseline !== 'green' && !stage.outsideGate);
    const plants = this.plan.plants.map(({ facts }) => {
      // What a red stage would have made of its own faults is not known.
      const { probe, language } = facts;
      const owners = unmeasured.filter(([stage]) => probe !== 'syntax' && reads(toolsFor(stage, probe), language));
      const undecided = owners.map(([, { name }]) => ({ stage: name, verdict: 'undecided' as const, labels: [] }));
      return undecided.length > 0 ? { ...facts, seen: [...facts.seen, ...undecided] } : facts;
    });
    return { probes, partial, stages, plants: plants.filter((plant) => verdictOf(plant, stages) !== undefined) };
  }
}

export const measure = (
  campaign: Campaign,
  gates: AuditGate[],
  plants: Plant[],
  options: MeasureOptions,
): Promise<Inventory> => new Measurement(campaign, gates, plants, options).take();
