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
const LEAST_MS = 20_000;
const SHOWN_LINES = 30;

export function titleOf({ gate, column }: GateSpec): string {
  const title = gate.name === 'gate' ? 'the gate' : `the gate "${gate.name}"`;
  return column?.name ? `${title} in column "${column.name}"` : title;
}

/** A gate that can be run, and is not yet known to be green. */
class GateCommand {
  readonly title: string;

  constructor(
    readonly session: Session,
    private readonly spec: GateSpec,
    readonly reader: Reader,
  ) {
    this.title = titleOf(spec);
  }

  run(workspace: Workspace, mutations: Mutation[], defaultTimeoutMs = BASELINE_MS, focus?: string): Promise<Trial> {
    const { gate, column = gate.columns[0]!, timeout = gate.timeout } = this.spec;
    const git = this.spec.git ?? gate.git ?? this.session.workspaces.defaultGit;
    return runTrial(this.session.shell, workspace, {
      reader: this.reader,
      command: focus === undefined ? gate.run : gate.focus!,
      env: { ...column.env, ...(focus !== undefined && { GATE_MUTATE_LABEL: focus }) },
      timeoutMs: timeout === undefined ? defaultTimeoutMs : timeout * 1000,
      mutations,
      git: git,
    });
  }

  /** Runs the baseline in all of these workspaces at once. */
  async runBaselines(workspaces: readonly Workspace[], times = 1): Promise<Trial[]> {
    const repeat = async (workspace: Workspace) => {
      const trials: Trial[] = [];
      while (trials.length < times) trials.push(await this.run(workspace, []));
      return trials;
    };
    return (await this.session.shell.together(workspaces.map(repeat))).flat();
  }

  firstRed(baselines: Trial[]): Trial | undefined {
    return baselines.find((trial) => whyRed(this.reader, trial) !== undefined);
  }

  redBaseline(headline: string, trial: Trial, advice: string[]): RedBaseline {
    const failures = trial.checks.failed.map(({ line }) => line);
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
    if (exitCode === 127) return [`A command was not found. Check "run" in ${this.reader.gate.place.file}, and PATH.`];
    if (output.includes(`${TABLE_FOLDER}/`)) {
      return [
        `The output names ${TABLE_FOLDER}/, so the table itself may trip the gate: format it, or reword the mutation.`,
      ];
    }
    return exitCode === 0
      ? ['Make the gate pass, then run gate-mutate again.']
      : this.session.workspaces.redBaselineAdvice;
  }
}

/** A gate whose baseline is green. It answers one question: with these mutations, what fails? */
export class GateRunner {
  readonly baseline: Baseline;
  readonly title: string;
  private readonly timeoutMs: number;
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
    this.timeoutMs = Math.max(LEAST_MS, ...baselines.map(({ ending }) => 5 * ending.durationMs));
    this.idle = [...workspaces];
    for (const spare of baselines.slice(1)) spare.discard();
  }

  /** Runs the baseline in each of the workspaces, by default the first one. Throws `RedBaseline` unless it is green. */
  static async open(
    session: Session,
    spec: GateSpec,
    workspaces = session.workspaces.all.slice(0, 1),
  ): Promise<GateRunner> {
    const { gate, baselineRuns = gate.trials } = spec;
    const reader = { gate, format: await FORMATS[gate.format](), labels: new Set(spec.labels) };
    const command = new GateCommand(session, spec, reader);
    session.emit({ type: 'phase', text: `running the baseline of ${command.title}` });
    const baselines = await command.runBaselines(workspaces, baselineRuns);
    const red = command.firstRed(baselines);
    if (!red) return new GateRunner(command, workspaces, baselines);
    if (workspaces.length === 1) {
      throw command.redBaseline(`The baseline of ${command.title} is red`, red, command.whatToTry(red));
    }
    const runner = await GateRunner.open(session, spec, workspaces.slice(0, 1));
    const text = `The baseline of ${command.title} fails when two copies run at once, so it gets one job. Set "jobs: 1" to save the try.`;
    session.emit({ type: 'note', text });
    return runner;
  }

  /** Runs the gate with these mutations, or with `focus` only that check. The caller discards the trial. */
  async observe(mutations: Mutation[], focus?: string): Promise<Trial> {
    const workspace = this.idle.shift() ?? (await new Promise<Workspace>((resolve) => this.waiting.push(resolve)));
    try {
      if (mutations.length > 0) this.used.add(workspace);
      return await this.command.run(workspace, mutations, mutations.length > 0 ? this.timeoutMs : undefined, focus);
    } finally {
      (this.waiting.shift() ?? ((free: Workspace) => this.idle.push(free)))(workspace);
    }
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

  /** Works through items, several at once so that all of its workspaces are busy, while `goOn` allows. */
  async forEach<T>(items: T[], work: (item: T) => Promise<void>, goOn = (): boolean => true): Promise<void> {
    let next = 0;
    const job = async () => {
      while (next < items.length && goOn()) await work(items[next++]!);
    };
    await this.command.session.shell.together(this.workspaces.map(job));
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
