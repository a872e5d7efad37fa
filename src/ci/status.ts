import { unique } from '../base/collections.js';
import type { Place } from '../base/paths.js';
import { listed } from '../base/words.js';
import { nameOfTask } from '../discover/purpose.js';
import type { Attempt } from '../shell/unknown.js';
import { doubtAbout } from './doubts.js';
import { explainLoss } from './loss.js';
import { isRed, type Overview, type Run, type Simulation } from './simulation.js';
import { difference } from './step.js';
import type { Target } from './target.js';

export type Status = 'enforced' | 'unenforced' | 'absent' | 'unknown';

/** A pipeline that runs a gate or one of its stages. */
export interface Route {
  overview: Overview;
  target: Target;
  status: Status;
  /** The ways in which the pipeline turns out when the target is run and fails. */
  runs: Run[];
}

export interface Judgement {
  status: Status;
  /** Its file is absolute. */
  place?: Place;
  reason: string;
  hint?: string;
  routes: Route[];
}

export interface Pipelines {
  simulation: Simulation;
  overviews: Overview[];
  /** Why any gate might be run in a way that is not seen. */
  doubt?: string;
}

const BEST_FIRST: Status[] = ['enforced', 'unknown', 'unenforced', 'absent'];

const byStatus = (one: { status: Status }, other: { status: Status }): number =>
  BEST_FIRST.indexOf(one.status) - BEST_FIRST.indexOf(other.status);

const isEnforcing = ({ result }: Attempt<Run>): boolean => result.reaches.length > 0 && isRed(result);

/** From the event down to the command. */
export function chainOf(
  { overview: { pipeline } }: Pick<Route, 'overview'>,
  { step, commands }: Run['reaches'][number],
): string {
  return [pipeline.event, ...step.chain, ...commands.map(({ text }) => text)].join(' → ');
}

function judgeRoute(overview: Overview, target: Target, simulation: Simulation): (Judgement & Route) | undefined {
  const attempts = simulation.failing(overview, target);
  const reaching = attempts.filter(({ result }) => result.reaches.length > 0);
  if (reaching.length === 0) return undefined;
  const [enforcing, failing] = [attempts.find(isEnforcing), attempts.find((one) => !isEnforcing(one))];
  const status = !failing ? 'enforced' : enforcing ? 'unknown' : 'unenforced';
  const route: Route = { overview, target, status, runs: reaching.map(({ result }) => result) };
  const { reaches, jobs } = (enforcing ?? reaching[0]!).result;
  const isInRedJob = ({ step }: Run['reaches'][number]) =>
    jobs.some(({ id, result }) => id === step.job && result === 'failure');
  const reach = reaches.find((one) => one.lostAt === undefined && isInRedJob(one)) ?? reaches[0]!;
  const [place, chain] = [reach.commands[0]!.place, chainOf(route, reach)];
  if (!failing) return { ...route, routes: [], place, reason: chain };
  if (!enforcing) return { ...route, routes: [], ...explainLoss(route.runs[0]!, chain, target, simulation.files) };
  const doubt = failing.result.reaches.length > 0 ? 'its failure fails the pipeline' : 'it runs';
  return {
    ...route,
    routes: [],
    place,
    reason: `${chain}: whether ${doubt} depends on \`${difference(enforcing, failing).trim()}\``,
  };
}

/** What becomes of the target's failure where a pipeline runs it as a whole. */
function judgeWhole(target: Target, { simulation, overviews }: Pipelines): Judgement | undefined {
  const routes = overviews.flatMap((overview) => judgeRoute(overview, target, simulation) ?? []).sort(byStatus);
  const [best] = routes;
  if (!best) return undefined;
  const { status, place, hint } = best;
  const eventsOf = (wanted: Status) =>
    unique(routes.filter((one) => one.status === wanted).map(({ overview }) => overview.pipeline.event));
  const lost = eventsOf('unenforced').filter((event) => !eventsOf('enforced').includes(event));
  const events = `it fails the pipeline on ${listed(eventsOf('enforced'))}${lost.length > 0 ? `, but not on ${listed(lost)}` : ''}`;
  return { status, place, hint, routes, reason: status === 'enforced' ? `${events}: ${best.reason}` : best.reason };
}

function judgeStages(stages: Target[], pipelines: Pipelines): Judgement {
  const judged = stages.map((stage) => ({ stage, ...judge(stage, pipelines) }));
  const routes = judged.flatMap((one) => one.routes);
  const worst = judged.toSorted(byStatus).at(-1)!;
  const first = judged.find(({ status }) => status === worst.status)!;
  if (stages.length === 1) return first;
  if (first.status === 'enforced') {
    return { ...first, routes, reason: `each of its stages is run, and ${first.reason}` };
  }
  const absent = judged.filter(({ status }) => status === 'absent').map(({ stage }) => `\`${stage.label}\``);
  if (absent.length === stages.length) return first;
  if (absent.length === 0) {
    return { ...first, routes, reason: `for its stage \`${first.stage.label}\`, ${first.reason}` };
  }
  return {
    ...first,
    routes,
    reason: `no job runs ${listed(absent)} on a pull request or a push, though its other stages are run`,
  };
}

/** Answers: if the target fails on a pull request or a push, does the pipeline fail? */
export function judge(target: Target, pipelines: Pipelines): Judgement {
  const whole = judgeWhole(target, pipelines);
  if (whole?.status === 'enforced') return whole;
  const stages = target.stages.length > 0 ? judgeStages(target.stages, pipelines) : undefined;
  // Its stages are reached inside it too, so they count only where they fare better.
  if (whole) return stages?.status === 'enforced' ? stages : whole;
  if (stages && stages.status !== 'absent') return stages;
  // Each stage has had its own doubts, so only those about the whole are left.
  const own = stages ? { ...target, programs: [], names: target.task ? [nameOfTask(target.task)] : [] } : target;
  const doubt = doubtAbout(own, pipelines.overviews, pipelines.simulation.files);
  const reason = doubt?.reason ?? pipelines.doubt;
  if (reason) return { status: 'unknown', place: doubt?.place, reason, routes: [] };
  if (stages?.routes.length) return stages;
  return {
    status: 'absent',
    reason: 'no job runs it on a pull request or a push',
    hint: `add a step that runs: ${target.label}`,
    routes: [],
  };
}
