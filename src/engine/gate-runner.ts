import type { Mutation } from '../mutate/change.js';
import type { Strategy, Trial, TrialRequest } from '../strategies/strategy.js';
import { Baseline } from '../verdict/baseline.js';
import type { Workspace } from '../workspace/workspace.js';
import type { GateCommand } from './gate-command.js';

/** Generous, since a baseline that was served from a cache says little of how long a real run takes. */
const LEAST_TIMEOUT_MS = 120_000;

/** A gate whose baseline is green. It answers one question: with these mutations, what fails? */
export class GateRunner {
  readonly baseline: Baseline;
  readonly title: string;
  /** How long one run of the gate takes. */
  readonly baselineMs: number;
  readonly baselineTrial: Trial;
  /** The workspaces that have held a mutation, and have not been seen green since. */
  readonly unconfirmed = new Set<Workspace>();

  /** A campaign makes these, once the baselines are green. */
  constructor(
    readonly command: GateCommand,
    readonly workspaces: readonly Workspace[],
    baselines: Trial[],
  ) {
    const [first, ...spare] = baselines as [Trial, ...Trial[]];
    this.baseline = new Baseline(command.reader, first);
    this.title = command.title;
    this.baselineTrial = first;
    this.baselineMs = Math.max(...baselines.map(({ ending }) => ending.durationMs));
    for (const trial of spare) trial.discard();
  }

  /** About how long this many trials take. */
  timeFor(trials: number): number {
    return this.baselineMs * Math.ceil(trials / this.workspaces.length);
  }

  /** Runs one trial. The caller discards it. */
  async observe(request: TrialRequest): Promise<Trial> {
    const { command, title, baselineTrial: baseline } = this;
    const { campaign, jobs, spec } = command;
    const jobIn = (workspace: Workspace) => ({
      ...{ title, baseline, isolated: spec.isolated, isRed: (trial: Trial) => command.isRed(trial) },
      run: (mutations: Mutation[]) => this.runIn(workspace, { ...request, mutations }),
    });
    const shared = await campaign.turns.take(this.workspaces, (one) => jobs.run(jobIn(one), request.mutations));
    return jobs.ruleOutNeighbours(shared);
  }

  /** Runs the trials that a strategy asks for. `use` gets its answer while their logs still exist. */
  async follow<T, R>(strategy: Strategy<T>, use: (answer: T) => R): Promise<R> {
    const trials: Trial[] = [];
    let step = strategy.next();
    while (!step.done) {
      const observed = await this.command.campaign.shell.together(step.value.map((request) => this.observe(request)));
      trials.push(...observed);
      step = strategy.next(observed);
    }
    const result = use(step.value);
    for (const trial of trials) trial.discard();
    return result;
  }

  /** Works through items, enough of them at once to keep its workspaces busy. */
  async forEach<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
    const queue = items.values();
    const job = async () => {
      for (const item of queue) await work(item);
    };
    // A trial that has ended may wait for its neighbours, while its workspace is free again.
    await this.command.campaign.shell.together(Array.from({ length: 2 * this.workspaces.length - 1 }, job));
  }

  private async runIn(workspace: Workspace, request: TrialRequest): Promise<Trial> {
    const { command } = this;
    const isBroken = request.mutations.length > 0;
    if (isBroken) this.unconfirmed.add(workspace);
    const timeoutMs = isBroken ? Math.max(LEAST_TIMEOUT_MS, 5 * this.baselineMs) : undefined;
    const trial = await command.run(workspace, request, timeoutMs);
    if (command.spec.greenTrialCloses && !command.isRed(trial)) this.unconfirmed.delete(workspace);
    return trial;
  }
}
