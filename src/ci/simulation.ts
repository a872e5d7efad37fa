import path from 'node:path';
import { cached } from '../base/cached.js';
import { groupBy, pushTo, unique } from '../base/collections.js';
import type { Place } from '../base/paths.js';
import {
  type JobRun,
  type Outside,
  type PathFilter,
  type Pipeline,
  type Position,
  runEveryStep,
  type Step,
  type World,
} from '../discover/pipelines/pipeline.js';
import { ownModules } from '../discover/survey.js';
import { matchesPattern } from '../shell/expand.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { type Attempt, explore } from '../shell/unknown.js';
import { type Link, type Seen, textsOf, type Way } from './sighting.js';
import { type Outcome, outcomesOf, type Reach } from './step.js';
import type { Barrier } from '../shell/barrier.js';
import { taskKey } from '../shell/follow.js';
import { kindOf } from './work.js';
import { allTools, faultsOf, toolsOf } from '../tools/index.js';
import { isProgram, isTask, mayMend, squeezed, type Target } from './target.js';

/** One way in which a pipeline can turn out. */
export interface Run {
  jobs: JobRun[];
  /** The steps that ran the target. */
  reaches: (Reach & { step: Step })[];
  /** The settings that made a failure count as a success. */
  forgiven: { job: string; setting: string; place: Place }[];
}

/** The steps of a job that do the same, with the legs of the matrix that hold one. */
interface Entry {
  step: Step;
  seen: Seen;
  /** With each open question answered yes. */
  outcome: Outcome;
  legs: Set<string | undefined>;
}

/** All that a pipeline may do while nothing fails. */
export interface Overview {
  pipeline: Pipeline;
  /** With each open question answered yes. */
  jobs: JobRun[];
  steps: Map<string, Entry>;
  bySeen: Map<Seen, Entry[]>;
  /** By each kind of program that they start. */
  byKind: Map<string, Entry[]>;
  legs: Set<string | undefined>;
  outside: Outside[];
  filters: PathFilter[];
}

export const isRed = ({ jobs }: Run): boolean => jobs.some(({ result }) => result === 'failure');

interface Reading {
  outcomes: Outcome[];
  seen: Seen;
}

const placeKey = (job: string, place: Place | string): string =>
  typeof place === 'string' ? `${job} ${place}` : `${job} ${place.file}:${place.line}`;

const stepKey = ({ job, barrier }: Step, reading: string): string => `${job} ${barrier?.reason} ${reading}`;

/** Programs and task runners read these variables, though no script names them. */
const READ_BY_PROGRAMS = /RESULT|OUTCOME|STATUS|NEEDS|^TOX|MAKE|^p?npm_config_|^SKIP$/i;

const isReadByPrograms = (name: string): boolean =>
  READ_BY_PROGRAMS.test(name) || allTools().some(({ argumentsVariable }) => argumentsVariable === name);

const readByPrograms = cached(isReadByPrograms);

const bearsOnLater = ({ written, swap }: Outcome): boolean => written.has('GITHUB_ENV') || swap !== undefined;

/** The innermost job that a step is in, which has a workspace of its own. */
const workspaceOf = ({ chain }: Step): string => chain.filter((link) => link.startsWith('job ')).join();

/** Works out what pipelines do when one command fails. A step is read again only where it could turn out otherwise. */
export class Simulation {
  /** For each step as it is written, the variables that it refers to. The others cannot change what it does. */
  private readonly variables = new Map<string, string[]>();
  private readonly green = new Map<string, Reading>();
  private readonly red = new WeakMap<Target, Map<string, Outcome[]>>();

  private readonly ways = new WeakMap<Target, Map<Overview, Map<Seen, Way[]>>>();

  constructor(readonly files: RepoFiles) {}

  /** The steps that may come to run the target, each with the ways in which it does. */
  private stepsTo(overview: Overview, target: Target): Map<Seen, Way[]> {
    const known = this.ways.get(target) ?? this.ways.set(target, new Map()).get(target)!;
    const found = known.get(overview) ?? new Map<Seen, Way[]>();
    if (known.has(overview)) return found;
    const { text, program, task, isInTable } = target;
    const isOneTool =
      program &&
      toolsOf(program).length > 0 &&
      !faultsOf(toolsOf(program)).includes('format') &&
      !task &&
      text === undefined &&
      !isInTable;
    for (const { step, seen } of isOneTool ? (overview.byKind.get(kindOf(program)) ?? []) : overview.steps.values()) {
      const ways: Way[] = [
        ...(task ? seen.tasks.filter((one) => isTask(target, one, this.files)) : []),
        ...seen.programs.filter((one) => isProgram(target, one, this.files) || (!one.barrier && mayMend(target, one))),
      ];
      if (text !== undefined && textsOf(step, seen).some((one) => squeezed(one).includes(text))) {
        const [barrier] = seen.barriers;
        ways.push({ commands: [{ text: target.label, place: step.place }], trail: seen.tasks, site: '', barrier });
      }
      if (ways.length > 0) found.set(seen, ways);
    }
    known.set(overview, found);
    return found;
  }

  private entriesTo(overview: Overview, target: Target): Entry[] {
    return [...this.stepsTo(overview, target).keys()].flatMap((seen) => overview.bySeen.get(seen) ?? []);
  }

  /** Each way to the target that has a barrier on it. */
  barred(overview: Overview, target: Target): { step: Step; commands: Link[]; barrier: Barrier }[] {
    return this.entriesTo(overview, target).flatMap(({ step, seen }) =>
      (this.stepsTo(overview, target).get(seen) ?? []).flatMap(({ commands, barrier: inner }) => {
        const barrier = step.barrier ?? inner;
        return barrier ? { step, commands, barrier } : [];
      }),
    );
  }

  /** Whether a failure of the target could be lost at all. It is far cheaper than following the pipelines. */
  mayLose(overviews: Overview[], target: Target): boolean {
    return overviews.some((overview) =>
      this.entriesTo(overview, target).some(
        ({ step }) =>
          step.mayBeForgiven || this.outcomes(step, overview, target).some(({ reach, failed }) => reach && !failed),
      ),
    );
  }

  /** The same for every step of one pipeline that runs it. */
  mayAlwaysLose(overview: Overview, target: Target): boolean {
    const entries = this.entriesTo(overview, target);
    const isKept = ({ step }: Entry) =>
      !step.mayBeForgiven && this.outcomes(step, overview, target).some(({ reach, failed }) => reach && failed);
    return entries.length > 0 && !entries.some(isKept);
  }

  /** What a step does while nothing fails, and a key that it shares with the steps that do the same. */
  private read(step: Step): Reading & { key: string } {
    const { text, more = [], place, cwd, env = {}, options, foreignShell } = step;
    const written = [
      text,
      ...more.map((one) => one.text),
      place.file,
      place.line,
      cwd,
      options.errexit,
      options.pipefail,
      foreignShell,
    ].join('\0');
    const always = Object.keys(env)
      .filter(readByPrograms)
      .map((name) => `${name}=${env[name]}`);
    const keyOf = (names: string[]) => [written, ...always, ...names.map((name) => env[name])].join('\0');
    const names = this.variables.get(written);
    const known = names && this.green.get(keyOf(names));
    if (known) return { ...known, key: keyOf(names) };
    const reading = outcomesOf(step, { files: this.files });
    const makefiles = unique(reading.seen.tasks.flatMap((task) => (task.kind === 'target' ? task.files : [])));
    const all = [...textsOf(step, reading.seen), ...reading.seen.sourced, ...makefiles.map(this.files.text)].join(' ');
    // `${!name}` may be any variable, and one that is not set here may be set in another job.
    const words = new Set([...(all.match(/\w+/g) ?? []), ...(all.includes('${!') ? Object.keys(env) : [])]);
    const referred = [...words].filter((word) => Object.hasOwn(env, word) || /^[A-Z][A-Z\d_]+$/.test(word));
    this.variables.set(written, unique([...(names ?? []), ...referred]));
    const key = keyOf(this.variables.get(written)!);
    this.green.set(key, reading);
    return { ...reading, key };
  }

  /** `earlierOutputs` is set if the target has failed before the step. */
  private outcomes(
    step: Step,
    overview: Overview,
    target: Target,
    earlierOutputs?: string[],
    isMended = false,
  ): Outcome[] {
    const known = this.red.get(target) ?? this.red.set(target, new Map()).get(target)!;
    const green = this.read(step);
    if (step.barrier && !earlierOutputs) return green.outcomes;
    const key = green.key + JSON.stringify([earlierOutputs, isMended, step.barrier?.status]);
    if (!known.has(key)) {
      const seesResults = earlierOutputs && !overview.steps.has(stepKey(step, green.key));
      const inputs = [
        ...textsOf(step, green.seen),
        ...green.seen.programs.flatMap((one) => [...one.argv, ...ownModules(one, this.files).map(this.files.text)]),
      ];
      // A step that cannot tell that the target has failed does not fail because of it.
      const canTell =
        seesResults ||
        isMended ||
        earlierOutputs?.some((file) =>
          inputs.some((text) => text!.includes(file) || matchesPattern(file, path.basename(text!.slice(0, 200)))),
        );
      // A step whose text depends on an open question may be one that the overview has not seen.
      const isNew = !overview.bySeen.has(green.seen);
      const ways = step.barrier ? [] : (this.stepsTo(overview, target).get(green.seen) ?? []);
      const tasks = [...ways.flatMap(({ trail }) => trail), ...(target.task ? [target.task] : [])];
      // A task that is passed over would not write what later steps read.
      const holders = isNew || bearsOnLater(green.outcomes[0]!) ? undefined : new Set(tasks.map(taskKey));
      const situation = {
        files: this.files,
        holders,
        ...(!step.barrier && { target }),
        ...(canTell && { earlierOutputs, seesResults, isMended }),
      };
      const isRead = step.barrier?.status !== 'absent' && (canTell || isNew || ways.length > 0);
      known.set(key, (isRead ? outcomesOf(step, situation) : green).outcomes);
    }
    return known.get(key)!;
  }

  overview(pipeline: Pipeline): Overview {
    const steps: Overview['steps'] = new Map();
    const [outside, filters] = [new Map<string, Outside>(), new Map<string, PathFilter>()];
    const jobs = runEveryStep(pipeline, {
      forgiven() {},
      touches(filter) {
        filters.set(placeKey(filter.name ?? '', filter.place), filter);
        return true;
      },
      outside(one) {
        outside.set(placeKey(one.job + one.text, one.place), one);
        return false;
      },
      step: (step) => {
        const { outcomes, seen, key } = this.read(step);
        const legs = (steps.get(stepKey(step, key))?.legs ?? new Set()).add(step.leg);
        steps.set(stepKey(step, key), { step, seen, legs, outcome: outcomes[0]! });
        return outcomes[0]!;
      },
    });

    const legs = new Set([...steps.values()].flatMap((one) => [...one.legs]));
    const byKind = new Map<string, Entry[]>();
    for (const entry of steps.values()) {
      for (const kind of unique(entry.seen.programs.map(kindOf))) pushTo(byKind, kind, entry);
    }
    const bySeen = groupBy(steps.values(), ({ seen }) => seen);
    return {
      pipeline,
      jobs,
      steps,
      legs,
      byKind,
      bySeen,
      outside: [...outside.values()],
      filters: [...filters.values()],
    };
  }

  /** Each way in which the pipeline can turn out when the target fails. Without `touches`, every file has changed. */
  failing(overview: Overview, target: Target, touches: World['touches'] = () => true): Attempt<Run>[] {
    const reaching = this.entriesTo(overview, target).filter(({ step }) => !step.barrier);
    if (reaching.length === 0) return [];
    const setting = [...overview.steps.values()].filter(({ outcome }) => bearsOnLater(outcome));
    const keysOf = ({ job, place, chain }: Step) => [placeKey(job, place), ...chain.map((link) => placeKey(job, link))];
    const bearing = new Set([...reaching, ...setting].flatMap(({ step }) => keysOf(step)));
    const bearsOn = reaching.map(({ step }) => step.job);
    const leading = new Set(reaching.flatMap(({ step }) => step.upstream));
    const bearingLegs = new Set(reaching.flatMap(({ legs }) => [...legs]));
    return explore((decide) => {
      const [reaches, forgiven]: [Run['reaches'], Run['forgiven']] = [[], []];
      const before = ({ upstream }: Position) => reaches.filter(({ step }) => upstream.includes(step.job));
      const world: World = {
        decide,
        bearsOn,
        isAside: (position) => !leading.has(position.job) && before(position).length === 0,
        isIdleLeg: (position) =>
          !bearingLegs.has(position.leg) &&
          before(position).length === 0 &&
          (!bearsOn.includes(position.job) || overview.legs.has(position.leg)),
        isIdle: (position, place) => !bearing.has(placeKey(position.job, place)) && before(position).length === 0,
        touches,
        forgiven: ({ job }, setting, place) => forgiven.push({ job, setting, place }),
        outside: (one) =>
          (one.judges ||
            (/diff|chang|dirty|clean|autofix/.test(one.what) && before(one).some(({ noCheck }) => noCheck))) &&
          before(one).length > 0 &&
          decide(`${one.what} fails the job`),
        step: (step) => {
          const earlier = before(step);
          const earlierOutputs =
            earlier.length > 0
              ? unique(earlier.flatMap(({ outputs }) => outputs)).filter((file) => !file.startsWith('|'))
              : undefined;
          const isMended = earlier.some((one) => one.mends && workspaceOf(one.step) === workspaceOf(step));
          const outcomes = this.outcomes(step, overview, target, earlierOutputs, isMended);
          // Spaces keep apart the choices of one step that turn on the same question.
          const chosen = outcomes.slice(0, -1).find(({ question }, index) => decide(question + ' '.repeat(index)));
          const outcome = chosen ?? outcomes.at(-1)!;
          if (outcome.reach) reaches.push({ ...outcome.reach, step });
          return outcome;
        },
      };
      return { jobs: overview.pipeline.run(world), reaches, forgiven };
    }, 8);
  }
}
