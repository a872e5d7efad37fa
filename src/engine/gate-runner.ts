import type { GitMode } from '../base/edit.js';
import { CannotMeasure } from '../base/errors.js';
import { indent, kebab } from '../base/words.js';
import type { Mutation } from '../mutate/change.js';
import { FORMATS } from '../output/formats/index.js';
import type { Reader } from '../output/observation.js';
import { excerpt } from '../output/output.js';
import type { Strategy, Trial } from '../strategies/strategy.js';
import { TABLE_FOLDER } from '../table/find.js';
import type { Column, Gate } from '../table/model.js';
import { Baseline, whyRed } from '../verdict/baseline.js';
import type { Workspace } from '../workspace/workspace.js';
import { Jobs } from './jobs.js';
import type { Session } from './session.js';
import { runTrial } from './trial.js';

/** A gate, and how it is to be run. */
export interface GateSpec {
  gate: Gate;
  /** Default: its first. */
  column?: Column;
  /** Default: the gate's own, or else that of the workspaces. */
  git?: GitMode;
  /** The checks that will be asked about. */
  labels?: Iterable<string>;
  /** Seconds, in place of the gate's own. */
  timeout?: number;
  /** How many times the baseline runs in each workspace. Default: the gate's `trials`. */
  baselineRuns?: number;
}

export class RedBaseline extends CannotMeasure {}

const BASELINE_MS = 60 * 60 * 1000;
/** Generous, since a baseline that was served from a cache says little of how long a real run takes. */
const LEAST_MS = 120_000;
const SHOWN_LINES = 30;

export function titleOf({ gate, column }: GateSpec): string {
  const title = gate.name === 'gate' ? 'the gate' : `the gate "${gate.name}"`;
  return column?.name ? `${title} in column "${column.name}"` : title;
}

export const newJobs = (session: Session): Jobs => new Jobs((text) => session.emit({ type: 'note', text }));

/** A gate that can be run, and is not yet known to be green. */
class GateCommand {
  readonly title: string;
  private readonly git: GitMode;

  constructor(
    readonly session: Session,
    readonly jobs: Jobs,
    private readonly spec: GateSpec,
    readonly reader: Reader,
  ) {
    this.title = titleOf(spec);
    this.git = spec.git ?? spec.gate.git ?? session.workspaces.defaultGit;
  }

  run(workspace: Workspace, mutations: Mutation[], defaultTimeoutMs = BASELINE_MS, focus?: string): Promise<Trial> {
    const { gate, column = gate.columns[0]!, timeout = gate.timeout } = this.spec;
    return runTrial(this.session.shell, workspace, {
      reader: this.reader,
      command: focus === undefined ? gate.run : gate.focus!,
      env: { ...column.env, ...(focus !== undefined && { GATE_MUTATE_LABEL: focus }) },
      timeoutMs: timeout === undefined ? defaultTimeoutMs : timeout * 1000,
      mutations,
      git: this.git,
    });
  }

  /** Runs the baseline in all of these workspaces at once. */
  async runBaselines(workspaces: readonly Workspace[], times = 1): Promise<Trial[]> {
    const repeat = async (workspace: Workspace) => {
      const trials: Trial[] = [];
      while (trials.length < times) trials.push(await this.jobs.shared(() => this.run(workspace, [])));
      return trials;
    };
    return (await this.session.shell.together(workspaces.map(repeat))).flat();
  }

  firstRed(baselines: Trial[]): Trial | undefined {
    return baselines.find((trial) => whyRed(this.reader, trial) !== undefined);
  }

  redBaseline(headline: string, trial: Trial, advice: string[]): RedBaseline {
    const failures = trial.checks.failed.map(({ text }) => text);
    const log = this.session.shell.scratch.keep(trial.log, kebab(`baseline ${this.reader.gate.name}`));
    const output = indent(excerpt(trial.output, failures, SHOWN_LINES) || '(no output)', '  │ ');
    return new RedBaseline(
      [`${headline}: ${whyRed(this.reader, trial)}.`, output, `  log: ${log}`, ...advice].join('\n'),
    );
  }

  whatToTry({ ending, output }: Trial): string[] {
    const { how, exitCode } = ending;
    if (how === 'timeout') return ['Raise "timeout" or --timeout, or remove it.'];
    if (exitCode === 126) return ['The command is not executable: try chmod +x.'];
    if (exitCode === 127) return ['A command was not found. Install it, or mend the command or PATH.'];
    if (output.includes(`${TABLE_FOLDER}/`)) {
      return [
        `The output names ${TABLE_FOLDER}/, so the table itself may trip the gate: format it, or reword the mutation.`,
      ];
    }
    if (exitCode === 0) return ['Make the gate pass, then run gate-mutate again.'];
    const { project, workspaces } = this.session;
    const commit =
      '  - Like each trial, the baseline has one more commit on HEAD. If the gate minds that, set "git: index".';
    return [...workspaces.redBaselineAdvice, ...(this.git === 'commit' && project.repository ? [commit] : [])];
  }
}

/** A gate whose baseline is green. It answers one question: with these mutations, what fails? */
export class GateRunner {
  readonly baseline: Baseline;
  readonly title: string;
  /** How long one run of the gate takes. */
  readonly baselineMs: number;
  readonly baselineTrial: Trial;
  private readonly idle: Workspace[];
  private readonly waiting: ((workspace: Workspace) => void)[] = [];
  /** The workspaces that have held a mutation. */
  private readonly used = new Set<Workspace>();

  private constructor(
    private readonly command: GateCommand,
    readonly workspaces: readonly Workspace[],
    baselines: Trial[],
  ) {
    this.baseline = new Baseline(command.reader, baselines[0]!);
    this.title = command.title;
    this.baselineTrial = baselines[0]!;
    this.baselineMs = Math.max(...baselines.map(({ ending }) => ending.durationMs));
    this.idle = [...workspaces];
    for (const spare of baselines.slice(1)) spare.discard();
  }

  /**
   * Runs the baseline in each of the workspaces, by default the first one. Throws `RedBaseline` unless it is green.
   * Gates that are to run beside one another are opened at the same time, with the same `jobs`.
   */
  static async open(
    session: Session,
    spec: GateSpec,
    workspaces = session.workspaces.all.slice(0, 1),
    jobs?: Jobs,
  ): Promise<GateRunner> {
    const { gate, baselineRuns = gate.trials } = spec;
    const reader = { gate, format: await FORMATS[gate.format](), labels: new Set(spec.labels) };
    const command = new GateCommand(session, jobs ?? newJobs(session), spec, reader);
    session.emit({ type: 'phase', text: `running the baseline of ${command.title}` });
    const baselines = await command.runBaselines(workspaces, baselineRuns);
    let red = command.firstRed(baselines);
    if (!red) return new GateRunner(command, workspaces, baselines);
    if (workspaces.length > 1 || jobs) {
      const alone: Trial[] = [];
      while (alone.length < baselineRuns) alone.push(await command.jobs.alone(() => command.run(workspaces[0]!, [])));
      red = command.firstRed(alone);
      if (!red) {
        command.jobs.slowDown(`The baseline of ${command.title} fails when two copies run at once`);
        return new GateRunner(command, workspaces.slice(0, 1), alone);
      }
    }
    throw command.redBaseline(`The baseline of ${command.title} is red`, red, command.whatToTry(red));
  }

  /** About how long this many trials take. */
  timeFor(trials: number): number {
    return this.baselineMs * Math.ceil(trials / this.workspaces.length);
  }

  /** Runs the gate with these mutations, or with `focus` only that check. The caller discards the trial. */
  async observe(mutations: Mutation[], focus?: string): Promise<Trial> {
    const workspace = this.idle.shift() ?? (await new Promise<Workspace>((resolve) => this.waiting.push(resolve)));
    const free = () => (this.waiting.shift() ?? ((spare: Workspace) => this.idle.push(spare)))(workspace);
    const { command, title, baselineTrial: baseline } = this;
    const timeoutMs = Math.max(LEAST_MS, 5 * this.baselineMs);
    const run = (some: Mutation[]) => command.run(workspace, some, some.length > 0 ? timeoutMs : undefined, focus);
    const isRed = (trial: Trial) => whyRed(command.reader, trial) !== undefined;
    if (mutations.length > 0) this.used.add(workspace);
    return command.jobs.observe({ title, baseline, run, isRed }, mutations, free);
  }

  /** Runs the trials that a strategy asks for. `use` gets its answer while their logs still exist. */
  async follow<T, R>(strategy: Strategy<T>, use: (answer: T) => R): Promise<R> {
    const trials: Trial[] = [];
    let step = strategy.next();
    while (!step.done) {
      const observing = step.value.map(({ mutations, focus }) => this.observe(mutations, focus));
      const observed = await this.command.session.shell.together(observing);
      trials.push(...observed);
      step = strategy.next(observed);
    }
    const result = use(step.value);
    for (const trial of trials) trial.discard();
    return result;
  }

  /** Works through items, enough of them at once to keep its workspaces busy. */
  async forEach<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
    let next = 0;
    const job = async () => {
      while (next < items.length) await work(items[next++]!);
    };
    // A trial that has ended may wait for its neighbours, while its workspace is free again.
    await this.command.session.shell.together(Array.from({ length: 2 * this.workspaces.length - 1 }, job));
  }

  /** The closing baseline. Throws `RedBaseline` if the gate now fails with nothing broken, which voids its trials. */
  async confirm(): Promise<void> {
    const { command } = this;
    if (this.used.size === 0) return;
    command.session.emit({ type: 'phase', text: `running the closing baseline of ${this.title}` });
    const baselines = await command.runBaselines([...this.used]);
    const red = command.firstRed(baselines);
    if (!red) return baselines.forEach((trial) => trial.discard());
    throw command.redBaseline(`The results are void, as the closing baseline of ${this.title} is red`, red, [
      'The gate is flaky, or keeps state that a restore does not reach: outside the tree, or in a kept folder.',
    ]);
  }
}
