import { unique } from '../base/collections.js';
import { allDone } from '../base/promises.js';
import { Combination, type Mutation, pathsOf } from '../mutate/change.js';
import { FileNames } from '../strategies/named-files.js';
import type { Trial } from '../strategies/strategy.js';

/** A gate in one workspace. */
export interface Job {
  /** Equal for the jobs of one gate. */
  title: string;
  /** The trial that showed the gate to be green. */
  baseline: Trial;
  /** It shares nothing with other jobs. */
  isolated?: boolean;
  run(mutations: Mutation[]): Promise<Trial>;
  isRed(trial: Trial): boolean;
}

/** A trial that shared the machine. It keeps only what is needed once its output has been discarded. */
export interface SharedTrial {
  job: Job;
  mutations: Mutation[];
  beside: SharedTrial[];
  ended: Promise<{ trial: Trial; red: boolean; mentioned: Set<string> }>;
}

/**
 * Lets trials run at the same time for as long as they do not disturb one another. Copies share all that lies outside
 * them, such as ports and scratch files, so one job's failure could pass for proof of another's mutation.
 */
export class Jobs {
  private oneAtATime = false;
  private exclusive?: Promise<void>;
  private readonly busy = new Set<Promise<unknown>>();
  private readonly running = new Set<SharedTrial>();
  /** Pairs of gates → the control that shows whether they can disturb each other. */
  private readonly controls = new Map<string, Promise<void>>();
  /** The gates that print the names of unbroken files even when they run alone, so that such a name shows no leak. */
  private readonly namingOtherFiles = new Set<string>();

  constructor(private readonly note: (text: string) => void) {}

  /** From now on, nothing runs beside anything else. */
  slowDown(why: string): void {
    if (!this.oneAtATime) {
      this.note(`${why}, so it gets one job. Set "jobs: 1", and later runs will not have to find that out.`);
    }
    this.oneAtATime = true;
  }

  async shared<T>(work: () => Promise<T>): Promise<T> {
    while (this.exclusive) await this.exclusive;
    if (this.oneAtATime) return this.alone(work);
    const working = work();
    this.busy.add(working);
    return working.finally(() => this.busy.delete(working));
  }

  async alone<T>(work: () => Promise<T>): Promise<T> {
    while (this.exclusive) await this.exclusive;
    let release!: () => void;
    this.exclusive = new Promise((resolve) => (release = resolve));
    try {
      await Promise.allSettled(this.busy);
      return await work();
    } finally {
      this.exclusive = undefined;
      release();
    }
  }

  /** Runs a trial beside whatever else is running. */
  run(job: Job, mutations: Mutation[]): Promise<SharedTrial> {
    return this.shared(async () => {
      const started = this.start(job, mutations);
      await started.ended;
      return started;
    });
  }

  /** Gives a trial as it is, or runs it again alone if another job may have had a hand in it. */
  async ruleOutNeighbours(own: SharedTrial): Promise<Trial> {
    const { job, mutations } = own;
    const { trial, mentioned } = await own.ended;
    const neighbours = own.beside.splice(0);
    if (neighbours.length === 0) return trial;

    const broken = new Set(mutations.flatMap(pathsOf));
    const foreign = [...mentioned].filter((file) => !broken.has(file));
    const runAlone = () => (trial.discard(), this.alone(() => job.run(mutations)));
    if (foreign.length > 0 && !this.namingOtherFiles.has(job.title) && !this.oneAtATime) {
      const again = await runAlone();
      const stillMentioned = new FileNames(foreign).mentionedIn(again.output, again.repoRoot);
      if (foreign.every((file) => stillMentioned.has(file))) this.namingOtherFiles.add(job.title);
      else this.slowDown(`The output of ${job.title} named ${foreign[0]}, which another job had broken`);
      return again;
    }
    for (const other of neighbours) {
      if ((await couldBeBorrowed(own, other)) || (await couldBeBorrowed(other, own))) await this.control(own, other);
    }
    return this.oneAtATime ? runAlone() : trial;
  }

  private start(job: Job, mutations: Mutation[]): SharedTrial {
    const beside = job.isolated ? [] : [...this.running];
    const finish = (trial: Trial) => {
      const red = job.isRed(trial);
      const files = red && beside.length > 0 ? [own, ...beside].flatMap((one) => one.mutations.flatMap(pathsOf)) : [];
      const mentioned = new FileNames(files).mentionedIn(trial.output, trial.repoRoot);
      const { baseline } = job;
      for (const usual of new FileNames(mentioned).mentionedIn(baseline.output, baseline.repoRoot)) {
        mentioned.delete(usual);
      }
      return { trial, red, mentioned };
    };
    const ended = job
      .run(mutations)
      .finally(() => this.running.delete(own))
      .then(finish);
    const own: SharedTrial = { job, mutations, beside, ended };
    for (const other of beside) other.beside.push(own);
    if (!job.isolated) this.running.add(own);
    return own;
  }

  /** Runs each gate with nothing broken beside the other's broken copy, once for a pair of gates. */
  private control(one: SharedTrial, other: SharedTrial): Promise<void> {
    const key = [one.job.title, other.job.title].sort().join('\n');
    const combination = new Combination();
    const all = unique([...one.mutations, ...other.mutations]);
    const both = all.filter((each) => Combination.isOnlyEdits(each) && combination.tryAdd(each));
    // Either may be the one that really fails. With one gate, a copy that holds the mutations of both stands for each.
    // Of two pools, which break many things each, it need not hold the few that overlap.
    const arePools = one.mutations.length > 1 && other.mutations.length > 1;
    const oneRound = one.job.title === other.job.title && (arePools || both.length === all.length);
    const rounds: [Job, Job, Mutation[]][] = oneRound
      ? [[one.job, other.job, both]]
      : [
          [one.job, other.job, other.mutations],
          [other.job, one.job, one.mutations],
        ];
    const run = async () => {
      for (const [clean, broken, mutations] of rounds) {
        const trials = await allDone([clean.run([]), broken.run(mutations)]);
        if (clean.isRed(trials[0]!)) this.slowDown(`With nothing broken, ${clean.title} fails beside a broken copy`);
        for (const trial of trials) trial.discard();
      }
    };
    if (!this.controls.has(key) && !this.oneAtATime) this.controls.set(key, this.alone(run));
    return this.controls.get(key) ?? Promise.resolve();
  }
}

/** Whether a trial's failure could be another's: it names no file of its own, and the other has no different failure. */
async function couldBeBorrowed(one: SharedTrial, other: SharedTrial): Promise<boolean> {
  const [mine, theirs] = await Promise.all([one.ended, other.ended]);
  const [ownFiles, otherFiles] = [one, other].map(({ mutations }) => new Set(mutations.flatMap(pathsOf)));
  if (!mine.red || [...mine.mentioned].some((file) => ownFiles!.has(file) && !otherFiles!.has(file))) return false;
  if (!theirs.red) return other.mutations.length > 0;
  const [ownFailures, otherFailures] = [mine, theirs].map(
    ({ trial }) => new Set(trial.checks.failed.map(({ name }) => name)),
  );
  return ownFailures!.size === 0 || [...ownFailures!].some((name) => otherFailures!.has(name));
}
