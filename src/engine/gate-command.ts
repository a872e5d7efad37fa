// How one gate is run, and what to tell the user when it fails with nothing broken.
import type { GitMode } from '../base/edit.js';
import { CannotMeasure } from '../base/errors.js';
import { indent, kebab } from '../base/words.js';
import { loadFormat } from '../output/formats/index.js';
import type { Reader } from '../output/observation.js';
import { excerpt } from '../output/output.js';
import type { Trial, TrialRequest } from '../strategies/strategy.js';
import { TABLE_FOLDER } from '../table/find.js';
import type { Column, Gate } from '../table/model.js';
import { allTools } from '../tools/index.js';
import { whyRed } from '../verdict/baseline.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Campaign } from './campaign.js';
import type { Jobs } from './jobs.js';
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
  /** It only reads the files of its copy, as a linter does, so it neither disturbs another job nor is disturbed. */
  isolated?: boolean;
  /** A workspace whose last trial was green needs no closing baseline. */
  greenTrialCloses?: boolean;
}

export class RedBaseline extends CannotMeasure {}

const BASELINE_MS = 60 * 60 * 1000;
const SHOWN_LINES = 30;

function titleOf({ gate, column }: GateSpec): string {
  const title = gate.name === 'gate' ? 'the gate' : `the gate "${gate.name}"`;
  return column?.name ? `${title} in column "${column.name}"` : title;
}

/** A gate that can be run, and is not yet known to be green. */
export class GateCommand {
  readonly title: string;
  private readonly git: GitMode;

  private constructor(
    readonly campaign: Campaign,
    readonly spec: GateSpec,
    readonly jobs: Jobs,
    readonly reader: Reader,
  ) {
    this.title = titleOf(spec);
    this.git = spec.git ?? spec.gate.git ?? campaign.workspaces.defaultGit;
  }

  static async of(campaign: Campaign, spec: GateSpec, jobs: Jobs): Promise<GateCommand> {
    const { gate } = spec;
    const reader = { gate, format: await loadFormat(gate.format, allTools()), labels: new Set(spec.labels) };
    return new GateCommand(campaign, spec, jobs, reader);
  }

  /** Runs one trial. The caller must have its turn in that workspace. */
  run(workspace: Workspace, { focus, ...request }: TrialRequest, defaultTimeoutMs = BASELINE_MS): Promise<Trial> {
    const { gate, column = gate.columns[0], timeout = gate.timeout } = this.spec;
    return runTrial(this.campaign.shell, workspace, {
      ...request,
      reader: this.reader,
      command: (focus !== undefined && gate.focus) || gate.run,
      env: { ...column?.env, ...(focus !== undefined && { GATE_MUTATE_LABEL: focus }) },
      timeoutMs: timeout === undefined ? defaultTimeoutMs : timeout * 1000,
      git: this.git,
    });
  }

  /** Runs the baseline in all of these workspaces at once. */
  async runBaselines(
    workspaces: readonly Workspace[],
    times = 1,
    sharing: 'shared' | 'alone' = 'shared',
  ): Promise<Trial[]> {
    const repeat = async (workspace: Workspace) => {
      const trials: Trial[] = [];
      const run = () => this.jobs[sharing](() => this.run(workspace, { mutations: [] }));
      while (trials.length < times) trials.push(await this.campaign.turns.take([workspace], run));
      return trials;
    };
    return (await this.campaign.shell.together(workspaces.map(repeat))).flat();
  }

  isRed(trial: Trial): boolean {
    return whyRed(this.reader, trial) !== undefined;
  }

  firstRed(baselines: Trial[]): Trial | undefined {
    return baselines.find((trial) => this.isRed(trial));
  }

  redOpening(trial: Trial): RedBaseline {
    return this.redBaseline(`The baseline of ${this.title} is red`, trial, this.whatToTry(trial));
  }

  redClosing(trial: Trial): RedBaseline {
    return this.redBaseline(`The results are void, as the closing baseline of ${this.title} is red`, trial, [
      'The gate is flaky, or keeps state that a restore does not reach: outside the tree, or in a kept folder.',
    ]);
  }

  private redBaseline(headline: string, trial: Trial, advice: string[]): RedBaseline {
    const failures = trial.checks.failed.map(({ text }) => text);
    const log = this.campaign.shell.scratch.keep(trial.log, kebab(`baseline ${this.reader.gate.name}`));
    const output = indent(excerpt(trial.output, failures, SHOWN_LINES) || '(no output)', '  │ ');
    return new RedBaseline(
      [`${headline}: ${whyRed(this.reader, trial)}.`, output, `  log: ${log}`, ...advice].join('\n'),
    );
  }

  private whatToTry({ ending, output }: Trial): string[] {
    const { how, exitCode } = ending;
    if (how === 'timeout') return ['Raise "timeout" or --timeout, or remove it.'];
    if (exitCode === 126) return ['The command is not executable: try chmod +x.'];
    if (exitCode === 127) return ['A command was not found. Install it, or mend the command or PATH.'];
    if (output.includes(`${TABLE_FOLDER}/`)) {
      return [
        `The output names ${TABLE_FOLDER}/, so the table itself may trip the gate. Have that check allow the folder. Or format the table, or reword the mutation that the check sees.`,
      ];
    }
    if (exitCode === 0) return ['Make the gate pass, then run gate-mutate again.'];
    const { project, workspaces } = this.campaign;
    const commit =
      '  - Like each trial, the baseline has one more commit on HEAD. If the gate minds that, set "git: index".';
    return [...workspaces.redBaselineAdvice, ...(this.git === 'commit' && project.repository ? [commit] : [])];
  }
}
