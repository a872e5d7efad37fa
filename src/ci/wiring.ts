import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../base/collections.js';
import { type Place, toRepoPath } from '../base/paths.js';
import { listed } from '../base/words.js';
import type { JobRun, PathFilter } from '../discover/pipelines/pipeline.js';
import { isEveryday } from '../discover/purpose.js';
import type { Overview, Simulation } from './simulation.js';
import { chainOf, type Route } from './status.js';

// What can be wrong around a gate whose own job does fail.

export interface Fault {
  kind: 'untriggered' | 'aggregator';
  files: string[];
  /** Its file is absolute. */
  place: Place;
  reason: string;
  hint: string;
}

/** The watched files, relative to the project root, whose change starts no job that runs the gate. */
export function untriggered(routes: Route[], watched: string[], simulation: Simulation): Fault[] {
  const { location } = simulation.files;
  const filters = [...new Set(routes.flatMap(({ overview }) => overview.filters))];
  if (filters.length === 0) return [];
  // Files that every filter treats alike share their fate.
  const alike = groupBy(watched, (file) =>
    filters.map(({ matches }) => Number(matches(toRepoPath(location, file)))).join(''),
  );
  const starts = (file: string, lifted?: PathFilter) => {
    const touches = (filter: PathFilter) =>
      filter.matches(toRepoPath(location, file)) ||
      isDeepStrictEqual([filter.place, filter.name], [lifted?.place, lifted?.name]);
    return routes.some(({ overview, target }) =>
      simulation.failing(overview, target, touches).some(({ result }) => result.reaches.length > 0),
    );
  };
  const files = [...alike.values()]
    .filter(([file]) => !starts(file!))
    .flat()
    .sort();
  if (files.length === 0) return [];
  const closed = filters.filter(({ matches }) => !matches(toRepoPath(location, files[0]!)));
  const filter = closed.find((one) => starts(files[0]!, one)) ?? closed[0]!;
  const chain = chainOf(routes[0]!, routes[0]!.runs[0]!.reaches[0]!);
  const reason = `${chain}: a change to ${listed(files)} starts no job that runs it`;
  return [
    {
      kind: 'untriggered',
      files,
      place: filter.place,
      reason,
      hint: `let the filter match ${files.length > 1 ? 'these files' : 'this file'}, or remove it`,
    },
  ];
}

/** The jobs that pass while all is green, do no work of their own, and that no job waits for. */
function aggregatorsOf({ jobs, steps, outside }: Overview): JobRun[] {
  const works = ({ id }: JobRun) =>
    [...steps.values()].some(
      ({ step, seen, outcome }) => step.job === id && (outcome.written.size > 0 || !seen.programs.every(isEveryday)),
    ) || outside.some(({ job, judges }) => job === id && !judges);
  return jobs.filter(
    (job) =>
      job.mayGather && job.result === 'success' && !works(job) && !jobs.some(({ needs }) => needs.includes(job.id)),
  );
}

function aggregatorFault(route: Route): Fault | undefined {
  const own = route.runs[0]!.jobs.find(({ result }) => result === 'failure')!.id;
  const waits = (id: string) => route.runs[0]!.jobs.some((job) => job.id === id);
  // One that is named after a part of the work, as `tests-passed` is, does not speak for the other jobs.
  const isForAll = ({ id, needs }: JobRun) => !/test|build|lint/.test(id) && !needs.some((one) => id.includes(one));
  const aggregators = aggregatorsOf(route.overview).filter((job) => waits(job.id) || isForAll(job));
  const isReported = route.runs.some(({ jobs }) =>
    jobs.some(({ mayGather, result }) => mayGather && result === 'failure'),
  );
  if (aggregators.length === 0 || isReported) return undefined;
  const [{ jobs, reaches }] = route.runs as [Route['runs'][number]];
  const { id, place, needs } = aggregators.find((job) => job.needs.includes(own)) ?? aggregators[0]!;
  const isSkipped = jobs.find((job) => job.id === id)?.result === 'skipped';
  const judging = "give it `if: always()` and a step that fails when `contains(needs.*.result, 'failure')`";
  return {
    kind: 'aggregator',
    files: [],
    place,
    reason: `${chainOf(route, reaches.find(({ step }) => step.job === own) ?? reaches[0]!)}: when the job ${own} fails, the job ${id} ${isSkipped ? 'is skipped, which satisfies a required check' : 'passes'}`,
    hint: needs.includes(own)
      ? judging
      : isSkipped
        ? `add ${own} to its needs, and ${judging}`
        : `add ${own} to its needs`,
  };
}

/** A job that gathers results and stays green, unless another workflow holds the gate soundly. */
export function aggregator(routes: Route[]): Fault[] {
  const enforcing = routes.filter(({ status }) => status === 'enforced');
  for (const ofTarget of groupBy(enforcing, ({ target }) => target).values()) {
    const onRequests = ofTarget.filter(({ overview }) => !overview.pipeline.event.startsWith('push'));
    const faults = (onRequests.length > 0 ? onRequests : ofTarget).map(aggregatorFault);
    if (!faults.includes(undefined)) return [faults[0]!];
  }
  return [];
}
