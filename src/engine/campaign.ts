// Every command that runs a gate does so in a campaign. This file reads in the order in which things happen:
// open the workspaces, take each gate's baseline, run trials, take the closing baselines, and compare the tree.
import { isCI } from 'ci-info';
import { type ExpectedError, explain } from '../base/errors.js';
import type { Mutation } from '../mutate/change.js';
import type { Trial } from '../strategies/strategy.js';
import type { Project } from '../project/project.js';
import type { RunEvent } from '../results/report.js';
import { openWorkspaces } from '../workspace/open.js';
import type { Workspace, Workspaces, WorkspacesSpec } from '../workspace/workspace.js';
import { Shell } from './commands.js';
import { GateCommand, type GateSpec, type RedBaseline } from './gate-command.js';
import { GateRunner } from './gate-runner.js';
import { Jobs } from './jobs.js';
import { arrange, type Load, Turns } from './schedule.js';

export interface CampaignSpec extends Pick<
  WorkspacesSpec,
  'kind' | 'commit' | 'jobs' | 'exclude' | 'keep' | 'allowEdits' | 'cold'
> {
  project: Project;
  signal?: AbortSignal;
  emit?: (event: RunEvent) => void;
}

export interface CampaignResult<T> {
  /** Missing if the work threw. */
  value?: T;
  errors: ExpectedError[];
  /** The paths, relative to the project root, in which the working tree is not as it was found. */
  changes: string[];
}

/** A gate after its baseline, which was either green or red. */
export type Opened = { runner: GateRunner; red?: undefined } | { runner?: undefined; red: RedBaseline };

/** Opens workspaces, does some work in them, and compares the working tree with how it was found, come what may. */
export async function inCampaign<T>(
  spec: CampaignSpec,
  work: (campaign: Campaign) => Promise<T>,
): Promise<CampaignResult<T>> {
  const { project } = spec;
  const shell = new Shell(project.repoRoot, spec.signal);
  // Events, the result and errors are the ways out of a campaign, so secrets are masked here, after all is judged.
  const { secrets } = shell.scratch;
  const emit = (event: RunEvent) => spec.emit?.(secrets.maskIn(event));
  try {
    const workspaces = await openWorkspaces({
      ...project,
      ...spec,
      cold: spec.cold || isCI,
      scratch: shell.scratch,
      signal: shell.signal,
      emit,
    });
    const [done] = await Promise.allSettled([work(new Campaign(project, shell, workspaces, emit))]);
    const { changes, error } = await workspaces.close().catch((error: Error) => ({ changes: [], error }));
    const errors = [...(done.status === 'rejected' ? [done.reason as Error] : []), ...(error ? [error] : [])];
    return secrets.maskIn({
      value: done.status === 'fulfilled' ? done.value : undefined,
      errors: errors.map(explain),
      changes,
    });
  } finally {
    shell.close();
  }
}

/** For commands that write no report: one private copy, and any error is thrown. A changed tree outranks the rest. */
export async function inCopy<T>(
  spec: Omit<CampaignSpec, 'kind' | 'jobs'> & Partial<CampaignSpec>,
  work: (campaign: Campaign) => Promise<T>,
): Promise<T> {
  const { value, errors } = await inCampaign({ kind: 'copy', jobs: 1, ...spec }, work);
  const error = errors.at(-1);
  if (error) throw error;
  return value as T;
}

/** What a command has while its workspaces are open. */
export class Campaign {
  /** Sees to it that a workspace holds one trial at a time, whichever gate that is for. */
  readonly turns = new Turns<Workspace>();
  private readonly unclosed = new Set<GateRunner>();

  constructor(
    readonly project: Project,
    readonly shell: Shell,
    readonly workspaces: Workspaces,
    readonly emit: (event: RunEvent) => void,
  ) {}

  /** Whether trials run in the working tree itself. */
  get inPlace(): boolean {
    return this.workspaces.all[0].repoRoot === this.project.repoRoot;
  }

  /** Gates that run at the same time must share one of these. */
  newJobs(): Jobs {
    return new Jobs((text) => this.emit({ type: 'note', text }));
  }

  /** Step 1. Takes a gate's baseline in each of the workspaces, by default the first. `jobs` is for a gate that shares the machine. */
  async tryOpen(spec: GateSpec, workspaces = this.workspaces.all.slice(0, 1), jobs?: Jobs): Promise<Opened> {
    const command = await GateCommand.of(this, spec, jobs ?? this.newJobs());
    const { baselineRuns = spec.gate.trials } = spec;
    this.emit({ type: 'phase', text: `running the baseline of ${command.title}` });
    let baselines = await command.runBaselines(workspaces, baselineRuns);
    let usable = workspaces;

    // It may be red only because two copies want the same port or file, so it gets a second chance with the machine to itself.
    if (command.firstRed(baselines) && (workspaces.length > 1 || (jobs && !spec.isolated))) {
      usable = workspaces.slice(0, 1);
      baselines = await command.runBaselines(usable, baselineRuns, 'alone');
      if (!command.firstRed(baselines)) {
        command.jobs.slowDown(`The baseline of ${command.title} fails when two copies run at once`);
      }
    }
    const red = command.firstRed(baselines);
    if (red) return { red: command.redOpening(red) };
    const runner = new GateRunner(command, usable, baselines);
    this.unclosed.add(runner);
    return { runner };
  }

  /** As `tryOpen`, but a red baseline is thrown. */
  async open(spec: GateSpec, workspaces?: Workspace[]): Promise<GateRunner> {
    const { runner, red } = await this.tryOpen(spec, workspaces);
    if (red) throw red;
    return runner;
  }

  /** Opens several gates, a group at a time. The gates of a group share the machine, so their trials belong together too. */
  async *openInGroups<P extends Load & { spec: GateSpec }>(plans: P[]): AsyncGenerator<(P & Opened)[]> {
    for (const group of arrange(plans, this.workspaces.all)) {
      const jobs = group.length > 1 ? this.newJobs() : undefined;
      const opening = group.map(async ([plan, own]) => ({ ...plan, ...(await this.tryOpen(plan.spec, own, jobs)) }));
      yield await this.shell.together(opening);
    }
  }

  // Step 2, the trials: give a strategy to `follow` of the gate's runner.

  /**
   * Runs a gate once with no baseline. That shows only what needs none: that it passes, or that it prints the very complaint
   * that a fault is made for. Gates that are not isolated all queue for the first workspace, so that they never overlap.
   */
  async runUnopened(spec: GateSpec, mutations: Mutation[]): Promise<Trial> {
    const command = await GateCommand.of(this, spec, this.newJobs());
    const among = this.workspaces.all.slice(0, spec.isolated ? undefined : 1);
    return this.turns.take(among, (workspace) => command.run(workspace, { mutations }));
  }

  /**
   * Step 3. Takes the closing baselines of these gates at the same time. Gives those that now fail with nothing broken,
   * which voids all their trials.
   */
  async tryClose(runners: GateRunner[]): Promise<Map<GateRunner, RedBaseline>> {
    const voided = new Map<GateRunner, RedBaseline>();
    const close = async (runner: GateRunner) => {
      const { command, unconfirmed } = runner;
      if (!this.unclosed.delete(runner) || unconfirmed.size === 0) return;
      this.emit({ type: 'phase', text: `running the closing baseline of ${command.title}` });
      const baselines = await command.runBaselines([...unconfirmed]);
      const red = command.firstRed(baselines);
      if (red) voided.set(runner, command.redClosing(red));
      else for (const trial of baselines) trial.discard();
    };
    await this.shell.together(runners.map(close));
    return voided;
  }

  /** Closes these gates in turn, by default all that are still open. A red closing baseline is thrown. */
  async close(runners = [...this.unclosed]): Promise<void> {
    for (const runner of runners) {
      const red = (await this.tryClose([runner])).get(runner);
      if (red) throw red;
    }
  }
}
