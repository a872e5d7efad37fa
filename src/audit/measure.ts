// The trials of an audit, in order: each stage's baseline, its sweeps, its missing tools, the whole gates, the closing baselines.
import { groupBy, unique } from '../base/collections.js';
import { GateRunner, RedBaseline } from '../engine/gate-runner.js';
import type { Session } from '../engine/session.js';
import { cutShort } from '../output/observation.js';
import { isOnPath } from '../process/hide.js';
import { Conditions } from '../prove/conditions.js';
import type { Strategy, Trial } from '../strategies/strategy.js';
import type { ProbeName } from '../table/schema.js';
import { reportedChecks } from '../verdict/coverage.js';
import type { Plant } from './plants.js';
import { probeSweep, type Sighting, type Sightings } from './probe-sweep.js';
import { type AuditGate, inSweepOrder, reads, type Role, roleOf, type Stage } from './stages.js';

/** A fault that a stage catches, shown to it again with one of its programs off the PATH. */
export interface ToolTrial {
  plant: Plant;
  program: string;
  failsOpen: boolean;
}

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
  /** The probes that the user named, which every stage is shown. */
  named: ProbeName[];
  hidesTools: boolean;
  timeout?: number;
  deadline: number;
}

/** How long one sweep may spend on a stage that names no files, unless there is a budget. */
const SWEEP_MS: Record<Role, number> = { own: 60_000, maybe: 20_000 };
const LEAST_TRIALS = 4;
const MOST_TOOL_TRIALS = 24;
/** Every system has these, so nothing is learnt by hiding one. */
const ALWAYS_THERE =
  /^(\[|awk|basename|bash|cat|chmod|cmp|cp|cut|date|diff|dirname|echo|env|expr|false|find|git|[ef]?grep|head|ln|ls|make|mkdir|mktemp|mv|node|np[mx]|printf|pwd|rm|sed|seq|sh|sleep|sort|tail|tee|test|touch|tr|true|uniq|wc|which|xargs)$/;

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
function plantsToShow(stage: Stage, plants: Plant[], caught: Set<Plant>, { named }: MeasureOptions): Plant[] {
  const { probe } = plants[0]!;
  const role = roleOf(stage, probe);
  // Nearly every tool parses, and none is there for that alone.
  if (role === 'own' && probe !== 'syntax') return plants;
  const open = plants.filter((plant) => !caught.has(plant));
  const mayRead = ({ language }: Plant) =>
    stage.unknown || (reads(stage.tools, language) && !(probe === 'type' && language === 'javascript'));
  const isWorthATrial =
    role === undefined ? named.includes(probe) && open.length === plants.length : open.some(mayRead);
  return isWorthATrial ? open : [];
}

/** A generated file is guarded only if its removal is caught as well as an edit. */
function* sweepProbe(
  stage: Stage,
  runner: GateRunner,
  plants: Plant[],
  { deadline }: MeasureOptions,
): Strategy<Sightings> {
  const role = stage.unknown ? 'own' : (roleOf(stage, plants[0]!.probe) ?? 'maybe');
  const goOn = (tried: number) =>
    deadline === Infinity
      ? tried < LEAST_TRIALS || runner.timeFor(tried) + tried * 50 < SWEEP_MS[role]
      : Date.now() + runner.timeFor(tried === 0 ? 2 : 1) < deadline;
  const sweep = (some: Plant[]) =>
    probeSweep(some, runner.baseline, runner.baselineTrial, { smallest: 1, goOn }, stage.unknown);
  const seen = yield* sweep(plants);
  const edited = plants.filter((plant) => plant.removal && seen.get(plant)?.verdict === 'caught');
  const removals = edited.map((plant) => ({ ...plant, mutation: plant.removal! }));
  const removed: Sightings = removals.length > 0 ? yield* sweep(removals) : new Map();
  const undecided: Sighting = { verdict: 'undecided', labels: [] };
  for (const [index, plant] of edited.entries()) {
    const removal = removed.get(removals[index]!) ?? undecided;
    if (removal.verdict !== 'caught') seen.set(plant, { ...removal, onlyRemoval: true });
  }
  return new Map(plants.map((plant) => [plant, seen.get(plant) ?? undecided]));
}

/** Plants that a stage was seen to catch alone, one for each way in which it failed. */
function samplesOf(seen: Sightings): [Plant, Sighting][] {
  const alone = [...seen].filter(([, { verdict, alone }]) => verdict === 'caught' && alone);
  const order: ProbeName[] = ['test', 'type', 'lint', 'format'];
  const rank = ({ probe }: Plant) => (order.includes(probe) ? order.indexOf(probe) : order.length);
  const distinct = groupBy(alone, ([plant, { alone }]) => alone!.join('\n') || plant.probe);
  return [...distinct.values()].map(([first]) => first!).sort(([a], [b]) => rank(a) - rank(b));
}

function* hideTools(
  stage: Stage,
  runner: GateRunner,
  seen: Sightings,
  searchPath: string | undefined,
  cwd: string,
): Strategy<ToolTrial[]> {
  // A plain command fails by itself when its program is missing.
  if (!/\|\||\bif\b|\||;|\n|\bcommand -v\b|\bwhich\b/.test(stage.script.replace(stage.run, '').trim() + stage.run)) {
    return [];
  }
  const programs = stage.programs.filter(
    (program) => !ALWAYS_THERE.test(program) && !program.includes('/') && isOnPath(program, searchPath, cwd),
  );
  const pairs = samplesOf(seen)
    .flatMap(([plant]) => programs.map((program) => ({ plant, program })))
    .slice(0, MOST_TOOL_TRIALS);
  const trials = yield pairs.map(({ plant, program }) => ({ mutations: [{ ...plant.mutation, hide: [program] }] }));
  const saysSo = ({ output }: Trial, program: string) => {
    for (const line of output.lines()) {
      const isWord = line.includes(program) || /\bskip|not (found|installed)|missing/i.test(line);
      if (isWord && !runner.baselineTrial.output.includes(line)) return true;
    }
    return false;
  };
  return pairs.map((pair, index) => {
    const trial = trials[index]!;
    return {
      ...pair,
      failsOpen: !cutShort(trial) && !runner.baseline.isRed(trial, false) && !saysSo(trial, pair.program),
    };
  });
}

/** Whether a stage's failure gets through its whole gate. Nothing if each try failed for some other reason. */
function* getsThrough({ baseline }: GateRunner, seen: Sightings): Strategy<boolean | undefined> {
  for (const [plant, { alone }] of samplesOf(seen).slice(0, 2)) {
    const [trial] = yield [{ mutations: [plant.mutation] }];
    if (cutShort(trial!)) continue;
    if (!baseline.isRed(trial!, false)) return false;
    const failed = baseline.newFailures(trial!).map(({ name }) => baseline.knownName(name));
    if (failed.some((check) => alone!.includes(check)) || failed.length + alone!.length === 0) return true;
  }
  return undefined;
}

/** Counts work in milliseconds of the stages' own runs. */
function progressOf(session: Session, total: number): (ms: number) => void {
  let done = 0;
  return (ms) =>
    session.emit({ type: 'progress', done: Math.round(Math.min(total, (done += ms))), total: Math.round(total) });
}

export async function measure(
  session: Session,
  gates: AuditGate[],
  plants: Plant[],
  options: MeasureOptions,
): Promise<StageResult[]> {
  const note = (text: string) => session.emit({ type: 'note', text });
  const byProbe = [...groupBy(plants, ({ probe }) => probe).values()];
  const caught = new Set<Plant>();
  const workOf = (stage: Stage) =>
    byProbe.map((own) => plantsToShow(stage, own, caught, options)).filter((own) => own.length > 0);
  const inTime = () => Date.now() < options.deadline;

  const opened = new Map<Stage, Opened>();
  const openOnce = async (stage: Stage) => {
    const late = { stage, baseline: 'skipped', reason: 'the budget had run out' } as const;
    if (!opened.has(stage)) opened.set(stage, inTime() ? await open(session, stage, options) : late);
    return opened.get(stage)!;
  };
  const stages = new Set<Stage>();
  for (const { whole, stages: parts } of gates) {
    const wanted = parts.filter((stage) => workOf(stage).length > 0);
    for (const stage of wanted) await openOnce(stage);
    // A stage may need what an earlier one leaves behind. Then only the whole gate can stand for it.
    const needy = wanted.filter((stage) => stage !== whole && !opened.get(stage)!.runner);
    const viaWhole = needy.length > 0 && (await openOnce(whole)).runner;
    for (const stage of viaWhole ? [...wanted.filter((one) => !needy.includes(one)), whole] : wanted) stages.add(stage);
  }

  const costOf = (stage: Stage, own: Plant[]) =>
    (opened.get(stage)!.runner?.baselineMs ?? 0) * (roleOf(stage, own[0]!.probe) === 'own' ? 2 : 1);
  const closingMs = [...stages].reduce((sum, stage) => sum + (opened.get(stage)!.runner?.baselineMs ?? 0), 0);
  const sweepsMs = [...stages].reduce(
    (sum, stage) => sum + workOf(stage).reduce((all, own) => all + costOf(stage, own), 0),
    0,
  );
  const split = gates.filter((gate) => gate.stages.length > 1 && !stages.has(gate.whole));
  const advance = progressOf(session, sweepsMs + closingMs * (split.length > 0 ? 4 : 1));

  const results = new Map<Stage, StageResult>();
  for (const stage of inSweepOrder([...stages])) {
    const one = opened.get(stage)!;
    const { runner } = one;
    if (!runner) {
      results.set(stage, {
        stage,
        baseline: one.baseline,
        reason: one.reason,
        durationMs: 0,
        checks: [],
        seen: new Map(),
        toolTrials: [],
      });
      continue;
    }
    const work = workOf(stage);
    session.emit({
      type: 'phase',
      text: `${work.map(([first]) => first!.probe).join(', ') || 'nothing left'}: ${stage.run}`,
    });
    advance(0);
    const sweeps = work.map((own) =>
      runner.follow(sweepProbe(stage, runner, own, options), (found) => (advance(costOf(stage, own)), [...found])),
    );
    const seen: Sightings = new Map((await session.shell.together(sweeps)).flat());
    for (const [plant, { verdict }] of seen) if (verdict === 'caught') caught.add(plant);
    const [site] = session.workspaces.all;
    const hiding = options.hidesTools && inTime() && hideTools(stage, runner, seen, site.env.PATH, site.projectRoot);
    const toolTrials = hiding ? await runner.follow(hiding, (found) => found) : [];
    results.set(stage, {
      stage,
      baseline: 'green',
      durationMs: runner.baselineMs,
      checks: reportedChecks(runner.baseline),
      seen,
      toolTrials,
    });
  }

  const lostBy = new Map<Stage, AuditGate[]>();
  for (const gate of split) {
    const catching = gate.stages.filter((stage) => samplesOf(results.get(stage)?.seen ?? new Map()).length > 0);
    const anyRed = gate.stages.some((stage) => results.get(stage)?.baseline === 'red');
    const runner = catching.length > 0 && !anyRed ? (await openOnce(gate.whole)).runner : undefined;
    if (runner) session.emit({ type: 'phase', text: `the whole gate: ${gate.whole.run}` });
    const answers = await session.shell.together(
      catching.map(async (stage) => runner?.follow(getsThrough(runner, results.get(stage)!.seen), (answer) => answer)),
    );
    const unshown = catching.filter((_, index) => answers[index] === undefined).map(({ run }) => run);
    if (unshown.length > 0) note(`It was not shown that ${gate.whole.run} fails when this does: ${unshown.join('; ')}`);
    for (const stage of catching.filter((_, index) => answers[index] === false)) {
      lostBy.set(stage, [...(lostBy.get(stage) ?? []), gate]);
    }
    advance((2 * closingMs) / split.length);
  }

  const confirmed: StageResult[] = [];
  const voided = new Map<Stage, string>();
  for (const { stage, runner } of opened.values()) {
    await runner
      ?.confirm()
      .catch((error: Error) =>
        error instanceof RedBaseline ? voided.set(stage, error.message) : Promise.reject(error),
      );
    advance(runner?.baselineMs ?? 0);
  }
  for (const stage of unique(stages)) {
    const result = results.get(stage)!;
    const losing = lostBy.get(stage) ?? [];
    const isLost = losing.length > 0 && losing.length === gates.filter((gate) => gate.stages.includes(stage)).length;
    confirmed.push(
      voided.has(stage)
        ? { ...result, baseline: 'red', reason: voided.get(stage), seen: new Map(), toolTrials: [] }
        : { ...result, lostBy: isLost ? losing[0]!.whole.run : undefined },
    );
  }
  return confirmed;
}
