import { cached } from '../../base/cached.js';
import type { Place } from '../../base/paths.js';
import { type Barrier, firstUnknown, notUnderstood } from '../../shell/barrier.js';
import type { Script } from '../../shell/state.js';
import { type Decide, explore } from '../../shell/unknown.js';
import type { Config } from '../config.js';

/** Where in a pipeline something happens. */
export interface Position {
  job: string;
  /** The job itself, and all that it waits for. */
  upstream: string[];
  /** The jobs and local actions on the way to it, for people. */
  chain: string[];
  /** Tells apart the jobs of a matrix, and of the workflows that it calls. */
  leg?: string;
  /** The first barrier on the way to it. */
  barrier?: Barrier;
  /** A setting on the way, such as `continue-on-error`, may make its failure count as a success. */
  mayBeForgiven?: boolean;
}

export interface Step extends Script, Position {
  /** It is for a shell other than sh or bash, and is read as if it were for one of them. */
  foreignShell?: string;
}

export const WINDOWS_SHELL = /^(pwsh|powershell|cmd)$/;

export interface StepResult {
  failed: boolean;
  /** What it wrote, by the name of the file. */
  written: Map<string, string>;
  /** Set if it has changed which files or scripts the rest of its job works on. */
  swap?: Barrier;
}

/** Something that a job does and the repository does not hold, such as another project's action. */
export interface Outside extends Position {
  place: Place;
  what: string;
  /** Its name and settings. Without them, it could run anything. */
  text?: string;
  /** It is given an earlier result or report, and may fail because of it. */
  judges: boolean;
}

/** Limits a pipeline or a job to changes of some files, which are relative to the repository's root. */
export interface PathFilter {
  place: Place;
  /** Tells apart the filters of one place. */
  name?: string;
  matches(file: string): boolean;
}

/** All that a pipeline's run depends on. Whoever follows the pipeline says how each step turns out. */
export interface World {
  decide: Decide;
  /** If only these jobs can fail of their own accord, the jobs that are not tied to them need not be followed. */
  bearsOn?: string[];
  /** Whether a step can be passed over, as it bears on nothing. It is named by its place, or a local action by its path. */
  isIdle?(position: Position, step: Place | string): boolean;
  /** The same for a whole job of a matrix. */
  isIdleLeg?(position: Position): boolean;
  /** Whether a job neither leads to the failure nor comes after it, so that its open questions need only one answer. */
  isAside?(position: Position): boolean;
  touches(filter: PathFilter): boolean;
  step(step: Step): StepResult;
  /** Gives whether it fails. */
  outside(outside: Outside): boolean;
  /** A setting has made a failure count as a success. */
  forgiven(position: Position, setting: string, place: Place): void;
}

export interface JobRun {
  id: string;
  place: Place;
  needs: string[];
  result: 'success' | 'failure' | 'skipped';
  /** By its settings it could be a job that only gathers the results of others. */
  mayGather: boolean;
}

/** What one configuration file does on one event. */
export interface Pipeline {
  file: string;
  /** For people: "pull_request", "push to main". */
  event: string;
  /** A pull request or a merge request, a push to the branch that one is made from, or a push to a named branch. */
  occasion: 'request' | 'its branch' | 'named branch';
  /** If this event has jobs, they alone decide a merge, whatever a push of the same commit runs. */
  decidesAlone?: boolean;
  /** A job may run only when an open question is answered no, as after GitLab's `when: never`. */
  hasExclusions?: boolean;
  run(world: World): JobRun[];
}

/** What git says of a repository's branches. */
export interface Branches {
  /** The default branch, if that can be told. */
  main?: string;
  all: string[];
}

/** A barrier for the first key of a map that is not `known`. `owner` is what the map is, such as "a job". */
export const unknownKey = (config: Config | undefined, known: string, owner: string): Barrier | undefined =>
  config && firstUnknownKey(config, known, owner);

const firstUnknownKey = cached((config: Config, known: string, owner: string) => {
  const key = firstUnknown(new Map(config.entries).keys(), known);
  return key === undefined ? undefined : notUnderstood(`the key \`${key}\` of ${owner}`, config.get(key)!.place);
});

/** Takes a green pipeline through every step that it may run, and gives its jobs as they are when each answer is yes. */
export function runEveryStep(pipeline: Pipeline, world: Omit<World, 'decide'>): JobRun[] {
  const attempt = (decide: Decide) => pipeline.run({ ...world, decide });
  return pipeline.hasExclusions ? explore(attempt, 0)[0]!.result : attempt(() => true);
}

/** Jobs in an order in which each follows those that it needs. One in a cycle never starts, and is left out. */
export function inOrder<Job extends { id: string; needs: string[] }>(jobs: Job[]): (Job & { upstream: string[] })[] {
  const ordered = new Map<string, Job & { upstream: string[] }>();
  for (let before = -1; ordered.size > before;) {
    before = ordered.size;
    for (const job of jobs) {
      if (ordered.has(job.id) || !job.needs.every((id) => ordered.has(id))) continue;
      const upstream = new Set([job.id, ...job.needs.flatMap((id) => ordered.get(id)!.upstream)]);
      ordered.set(job.id, { ...job, upstream: [...upstream] });
    }
  }
  return [...ordered.values()];
}

/** Whether a job is one that the world's run bears on, comes after such a job, or is needed by one of those. */
export function tiedJobs(jobs: { id: string; upstream: string[] }[], { bearsOn }: World): (id: string) => boolean {
  const later = jobs.filter(({ upstream }) => !bearsOn || upstream.some((id) => bearsOn.includes(id)));
  const tied = new Set(later.flatMap(({ upstream }) => upstream));
  return (id) => tied.has(id);
}
