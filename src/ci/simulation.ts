import path from 'node:path';
import { cached } from '../base/cached.js';
import { unique } from '../base/collections.js';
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
import type { Link, Seen, Way } from './sighting.js';
import { type Outcome, outcomesOf, type Reach } from './step.js';
import type { Barrier } from '../shell/barrier.js';
import { taskKey } from '../shell/follow.js';
import { allTools } from '../tools/index.js';
import { isProgram, isTask, squeezed, type Target } from './target.js';

/** One way in which a pipeline can turn out. */
export interface Run {
  jobs: JobRun[];
  /** The steps that ran the target. */
  reaches: (Reach & { step: Step })[];
  /** The settings that made a failure count as a success. */
  forgiven: { job: string; setting: string; place: Place }[];
}

/** All that a pipeline may do while nothing fails. */
export interface Overview {
  pipeline: Pipeline;
  /** With each open question answered yes. */
  jobs: JobRun[];
  steps: Map<string, { step: Step; seen: Seen; written: string[] }>;
  outside: Outside[];
  filters: PathFilter[];
}

export const isRed = ({ jobs }: Run): boolean => jobs.some(({ result }) => result === 'failure');

interface Reading {
  outcomes: Outcome[];
  seen: Seen;
}

const placeKey = (job: string, { file, line }: Place): string => `${job} ${file}:${line}`;

const stepKey = ({ job, barrier }: Step, reading: string): string => `${job} ${barrier?.reason} ${reading}`;

const textsOf = (step: Step, { tasks }: Seen): string[] =>
  [step, ...(step.more ?? []), ...tasks.flatMap((task) => task.scripts)].map(({ text }) => text);

/** Programs and task runners read these variables, though no script names them. */
const READ_BY_PROGRAMS = /RESULT|OUTCOME|STATUS|NEEDS|^TOX|MAKE|^p?npm_config_|^SKIP$/i;

const isReadByPrograms = (name: string): boolean =>
  READ_BY_PROGRAMS.test(name) || allTools().some(({ argumentsVariable }) => argumentsVariable === name);

const readByPrograms = cached(isReadByPrograms);

/** The innermost job that a step is in, which has a workspace of its own. */
const workspaceOf = ({ chain }: Step): string => chain.filter((link) => link.startsWith('job ')).join();

/** Works out what pipelines do when one command fails. A step is read again only where it could turn out otherwise. */
export class Simulation {
  /** For each step as it is written, the variables that it refers to. The others cannot change what it does. */
  private readonly variables = new Map<string, string[]>();
  private readonly green = new Map<string, Reading>();
  private readonly red = new WeakMap<Target, Map<string, Outcome[]>>();

  private readonly ways = new WeakMap<Target, Map<Seen, Way[]>>();

  constructor(readonly files: RepoFiles) {}

  /** The ways in which a step may come to run the target. */
  private waysTo(target: Target, step: Step, seen: Seen): Way[] {
    const known = this.ways.get(target) ?? this.ways.set(target, new Map()).get(target)!;
    const { text } = target;
    const isWritten = () => text !== undefined && textsOf(step, seen).some((one) => squeezed(one).includes(text));
    const ways = known.get(seen) ?? [
      ...seen.tasks.filter((task) => isTask(target, task, this.files)),
      ...seen.programs.filter((program) => isProgram(target, program, this.files)),
      ...(isWritten()
        ? [
            {
              commands: [{ text: target.label, place: step.place }],
              trail: seen.tasks,
              site: '',
              barrier: [...seen.barriers][0],
            },
          ]
        : []),
    ];
    known.set(seen, ways);
    return ways;
  }

  /** Each way to the target that has a barrier on it. */
  barred({ steps }: Overview, target: Target): { step: Step; commands: Link[]; barrier: Barrier }[] {
    return [...steps.values()].flatMap(({ step, seen }) =>
      this.waysTo(target, step, seen).flatMap(({ commands, barrier: inner }) => {
        const barrier = step.barrier ?? inner;
        return barrier ? { step, commands, barrier } : [];
      }),
    );
  }

  /** Whether a failure of the target could be lost at all. It is far cheaper than following the pipelines. */
  mayLose(overviews: Overview[], target: Target): boolean {
    return overviews.some((overview) =>
      [...overview.steps.values()].some(
        ({ step, seen }) =>
          this.waysTo(target, step, seen).length > 0 &&
          (step.mayBeForgiven || this.outcomes(step, overview, target).some(({ reach, failed }) => reach && !failed)),
      ),
    );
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
    { steps }: Overview,
    target: Target,
    earlierOutputs?: string[],
    isMended = false,
  ): Outcome[] {
    const known = this.red.get(target) ?? this.red.set(target, new Map()).get(target)!;
    const green = this.read(step);
    if (step.barrier && !earlierOutputs) return green.outcomes;
    const key = green.key + JSON.stringify([earlierOutputs, isMended, step.barrier?.status]);
    if (!known.has(key)) {
      const seesResults = earlierOutputs && !steps.has(stepKey(step, green.key));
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
      const ways = step.barrier ? [] : this.waysTo(target, step, green.seen);
      const holders = new Set(ways.flatMap(({ trail }) => trail.map(taskKey)));
      const situation = {
        files: this.files,
        holders,
        ...(!step.barrier && { target }),
        ...(canTell && { earlierOutputs, seesResults, isMended }),
      };
      const isRead = step.barrier?.status !== 'absent' && (canTell || ways.length > 0);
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
        steps.set(stepKey(step, key), { step, seen, written: [...outcomes[0]!.written.keys()] });
        return outcomes[0]!;
      },
    });

    return { pipeline, jobs, steps, outside: [...outside.values()], filters: [...filters.values()] };
  }

  /** Each way in which the pipeline can turn out when the target fails. Without `touches`, every file has changed. */
  failing(overview: Overview, target: Target, touches: World['touches'] = () => true): Attempt<Run>[] {
    const steps = [...overview.steps.values()];
    const reaching = steps.filter(({ step, seen }) => !step.barrier && this.waysTo(target, step, seen).length > 0);
    if (reaching.length === 0) return [];
    const setting = steps.filter(({ written }) => written.includes('GITHUB_ENV'));
    const bearing = new Set([...reaching, ...setting].map(({ step }) => placeKey(step.job, step.place)));
    return explore((decide) => {
      const [reaches, forgiven]: [Run['reaches'], Run['forgiven']] = [[], []];
      const before = ({ upstream }: Position) => reaches.filter(({ step }) => upstream.includes(step.job));
      const world: World = {
        decide,
        bearsOn: reaching.map(({ step }) => step.job),
        isIdle: (position, place) => !bearing.has(placeKey(position.job, place)) && before(position).length === 0,
        touches,
        forgiven: ({ job }, setting, place) => forgiven.push({ job, setting, place }),
        outside: (one) =>
          (one.judges || (/diff|chang|dirty|clean/.test(one.what) && before(one).some(({ noCheck }) => noCheck))) &&
          before(one).length > 0 &&
          decide(`${one.what} fails the job`),
        step: (step) => {
          const earlier = before(step);
          const earlierOutputs =
            earlier.length > 0
              ? unique(earlier.flatMap(({ outputs }) => outputs)).filter((file) => !file.startsWith('|'))
              : undefined;
          const isMended = earlier.some(
            (one) => one.noCheck?.how === 'rewrites' && workspaceOf(one.step) === workspaceOf(step),
          );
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
