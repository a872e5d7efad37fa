// Answers the question: if this fails on a pull request or a push, does the pipeline fail?
import { unique } from '../base/collections.js';
import type { Place } from '../base/paths.js';
import { listed } from '../base/words.js';
import { nameOfTask } from '../discover/purpose.js';
import type { GateStatus } from '../results/ci.js';
import type { Attempt } from '../shell/unknown.js';
import { doubtAbout } from './doubts.js';
import { explainLoss } from './loss.js';
import { isRed, type Overview, type Run, type Simulation } from './simulation.js';
import { difference } from './step.js';
import type { Target } from './target.js';

export type Status = GateStatus['status'];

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
  /** From the event down to the command. */
  chain?: string[];
  /** A barrier stands between a pipeline and the target. */
  isBarred?: boolean;
  /** It is `unknown` since its failure may be lost, and not since it may not run. */
  mayBeLost?: boolean;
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

type Reached = Pick<Run['reaches'][number], 'step' | 'commands'>;

const linksOf = ({ pipeline }: Overview, { step, commands }: Reached): string[] =>
  [pipeline.event, ...step.chain, ...commands.map(({ text }) => text)].filter(Boolean);

export const chainOf = ({ overview }: Pick<Route, 'overview'>, reach: Reached): string =>
  linksOf(overview, reach).join(' → ');

type Judged = Omit<Judgement, 'routes'> & Route;

/** What becomes of the target where one pipeline runs it with no barrier in the way. */
function judgeRuns(overview: Overview, target: Target, simulation: Simulation): Judged | undefined {
  const attempts = simulation.failing(overview, target);
  const runs = attempts.map(({ result }) => result).filter(({ reaches }) => reaches.length > 0);
  const [enforcing, failing] = [attempts.find(isEnforcing), attempts.find((one) => !isEnforcing(one))];
  const run = enforcing?.result ?? runs[0];
  if (!run) return undefined;
  const isInRedJob = ({ step }: Reached) => run.jobs.some(({ id, result }) => id === step.job && result === 'failure');
  const reach = run.reaches.find((one) => one.lostAt === undefined && isInRedJob(one)) ?? run.reaches[0]!;
  const chain = linksOf(overview, reach);
  const [route, shown] = [{ overview, target, runs, chain, place: reach.commands[0]!.place }, chain.join(' → ')];
  if (!failing) return { ...route, status: 'enforced', reason: shown };
  if (!enforcing) return { ...route, status: 'unenforced', ...explainLoss(run, shown, target, simulation.files) };
  const mayBeLost = failing.result.reaches.length > 0;
  const doubt = mayBeLost ? 'its failure fails the pipeline' : 'it runs';
  // A question is a command or a condition, unless it is put in words.
  const question = difference(enforcing, failing).trim();
  const reason = `${shown}: whether ${doubt} depends on ${question.startsWith('the ') ? question : `\`${question}\``}`;
  return { ...route, status: 'unknown', mayBeLost, reason };
}

function judgeRoute(overview: Overview, target: Target, simulation: Simulation): Judged | undefined {
  const free = judgeRuns(overview, target, simulation);
  if (free?.status === 'enforced') return free;
  const barred = simulation.barred(overview, target).map(({ barrier, ...reach }): Judged => {
    const chain = linksOf(overview, reach);
    const reason = `${chain.join(' → ')}: ${barrier.reason}`;
    return { ...barrier, overview, target, runs: [], chain, reason, isBarred: true };
  });
  return [...(free ? [free] : []), ...barred].sort(byStatus)[0];
}

/** The route that decides. What pull requests do counts for more than what a push does. */
function decisive(routes: Judged[], overviews: Overview[]): Judged | undefined {
  const on = (occasion: string) => routes.find(({ overview }) => overview.pipeline.occasion === occasion);
  const [request, ownBranch] = [on('request'), on('its branch')];
  if ((request?.status === 'unknown' || request?.isBarred) && ownBranch?.status === 'enforced') return ownBranch;
  if (request && (request.status !== 'absent' || request.isBarred)) return request;
  const decider = overviews.find(({ pipeline, jobs }) => pipeline.decidesAlone && jobs.length > 0);
  if (!decider || ownBranch?.status !== 'enforced' || ownBranch.overview.pipeline.file !== decider.pipeline.file) {
    return routes[0];
  }
  const barriers = [...decider.steps.values()].map(({ step }) => step.barrier);
  const [barrier] = barriers;
  if (barrier && barriers.every(Boolean)) {
    const reason = `${ownBranch.reason}: a ${decider.pipeline.event} pipeline may leave it out, and ${barrier.reason}`;
    return { ...ownBranch, status: 'unknown', place: barrier.place, reason };
  }
  const reason = `${ownBranch.reason}: its job is left out of the ${decider.pipeline.event} pipeline, which decides a merge`;
  return { ...ownBranch, status: 'absent', reason, hint: 'give the job `rules` that take merge requests' };
}

/** What becomes of the target's failure where a pipeline runs it as a whole. */
export function judgeWhole(target: Target, { simulation, overviews }: Pipelines): Judgement | undefined {
  const judged = overviews.flatMap((overview) => judgeRoute(overview, target, simulation) ?? []).sort(byStatus);
  const best = decisive(judged, overviews);
  if (!best) return undefined;
  const { status, place, hint, chain, isBarred, mayBeLost } = best;
  const routes = judged.filter(({ runs }) => runs.length > 0);
  const eventsOf = (wanted: Status) =>
    unique(routes.filter((one) => one.status === wanted).map(({ overview }) => overview.pipeline.event));
  const kept = eventsOf('enforced');
  const lost = eventsOf('unenforced').filter((event) => !kept.includes(event));
  const reason =
    status === 'enforced'
      ? `it fails the pipeline on ${listed(kept)}${lost.length > 0 ? `, but not on ${listed(lost)}` : ''}: ${best.reason}`
      : best.reason + (status === 'unenforced' && kept.length > 0 ? `. It is kept only on ${listed(kept)}` : '');
  return { status, place, hint, chain, isBarred, mayBeLost, routes, reason };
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
  if (absent.length === 0 || first.isBarred) {
    return { ...first, routes, reason: `for its stage \`${first.stage.label}\`, ${first.reason}` };
  }
  return {
    ...first,
    routes,
    reason: `no job runs ${listed(absent)} on a pull request or a push, though its other stages are run`,
  };
}

export function judge(target: Target, pipelines: Pipelines): Judgement {
  const whole = judgeWhole(target, pipelines);
  if (whole?.status === 'enforced') return whole;
  const stages = target.stages.length > 0 ? judgeStages(target.stages, pipelines) : undefined;
  // Its stages are reached inside it too, so they count only where they fare better.
  if (whole && whole.status !== 'absent') return stages?.status === 'enforced' ? stages : whole;
  if (stages && stages.status !== 'absent') return stages;
  // Each stage has had its own doubts, so only those about the whole are left.
  const own = stages ? { ...target, programs: [], names: target.task ? [nameOfTask(target.task)] : [] } : target;
  const doubt = whole?.routes.length ? undefined : doubtAbout(own, pipelines.overviews, pipelines.simulation.files);
  const reason = pipelines.doubt ?? doubt?.reason;
  if (reason) return { status: 'unknown', place: doubt?.place, reason, routes: [] };
  if (whole) return whole;
  if (stages?.routes.length || stages?.isBarred) return stages;
  const folder = pipelines.simulation.files.relative(target.cwd);
  return {
    status: 'absent',
    reason: 'no job runs it on a pull request or a push',
    hint: `add a step${folder === '.' ? '' : ` in ${folder}`} that runs: ${target.label}`,
    routes: [],
  };
}
