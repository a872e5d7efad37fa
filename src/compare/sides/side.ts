// One side of a comparison: its inventory, what its tools say that they demand, its tests, and what its pipeline enforces.
import { ask } from '../../audit/trials/ask.js';
import { gatesToCompare } from '../../audit/gates.js';
import type { Inventory, StageFacts } from '../../audit/inventory.js';
import { measure, type MeasureOptions } from '../../audit/trials/measure.js';
import { type Plant, plantsFor } from '../../audit/plants.js';
import { type AuditGate, onlyReads, roleOf, type Stage } from '../../audit/stages.js';
import { digest } from '../../base/bytes.js';
import { unique } from '../../base/collections.js';
import { liesIn } from '../../base/paths.js';
import { type PipelineCheck, pipelineChecks } from '../../ci/inventory.js';
import type { Branches } from '../../discover/pipelines/pipeline.js';
import type { Campaign } from '../../engine/campaign.js';
import { languageOf } from '../../files/language.js';
import { openRepository } from '../../git/repository.js';
import { type Project, readTableIfAny } from '../../project/project.js';
import type { Trial } from '../../strategies/strategy.js';
import type { Table } from '../../table/model.js';
import type { ProbeName } from '../../table/schema.js';
import { type Asking, type EffectiveRules, NoAnswer, type Questions, type TestsRun } from '../../tools/answers.js';
import { faultsOf, reads, type ToolCall } from '../../tools/index.js';
import { indirectStages } from './indirect.js';

/** A coverage floor is read from the settings, and a missing program is no matter of one commit. */
export const COMPARED_PROBES: ProbeName[] = ['syntax', 'type', 'lint', 'format', 'test', 'secret', 'drift'];

/** What one call of a tool answered. With neither key, its module cannot ask that. */
export interface Answer<T> {
  /** The stage's name. */
  stage: string;
  tool: string;
  cwd: string;
  value?: T;
  /** What it printed instead of an answer. */
  error?: string;
  /** The gate starts the tool through a runner, so the tool was asked and never run. */
  isIndirect?: boolean;
}

/** What is known of a stage without running it. */
export interface Outline {
  name: string;
  /** Equal on both sides if its command, its variables and the scripts around it are the same. */
  key: string;
  tools: string[];
  /** It runs something that we do not know. */
  unknown: boolean;
  /** The gates that hold it and could lose its failure. The stages of such a gate are measured together. */
  scripts: string[];
}

/** Plain data. Paths are relative to the project root. */
export interface Side {
  /** All its stages, whether they were measured or not. */
  outlines: Outline[];
  inventory: Inventory;
  rules: Answer<EffectiveRules>[];
  tests: Answer<TestsRun>[];
  /** Null without a CI configuration. */
  pipeline: PipelineCheck[] | null;
  /** The programs that its stages start. */
  programs: string[];
}

export interface SideOptions {
  /** Commands, in place of the gates that would be found. */
  gates: string[];
  timeout?: number;
  branches?: Branches;
}

interface StageCall {
  stage: Stage;
  call: ToolCall;
}

const callsOf = (stages: Stage[]): StageCall[] =>
  stages.flatMap((stage) => stage.calls.map((call) => ({ stage, call })));

export const among = (stages: Stage[], names: string[]): Stage[] =>
  stages.filter(({ gate }) => names.includes(gate.name));

export const redStagesOf = ({ inventory }: Side): StageFacts[] =>
  inventory.stages.filter(({ baseline }) => baseline === 'red');

/** A side whose copy is open. Everything is read from that copy, so each side has its own settings, scripts and pipeline. */
export class OpenSide {
  readonly stages: Stage[];
  /** These two are filled in by `readPipeline`. */
  pipeline: Side['pipeline'] = null;
  private indirect: Stage[] = [];

  private constructor(
    readonly campaign: Campaign,
    readonly project: Project,
    readonly table: Table | undefined,
    readonly gates: AuditGate[],
    readonly options: SideOptions,
  ) {
    this.stages = unique(gates.flatMap(({ stages }) => stages));
  }

  static async of(campaign: Campaign, options: SideOptions): Promise<OpenSide> {
    const { repoRoot, projectRoot } = campaign.workspaces.all[0];
    const project = { ...campaign.project, repoRoot, projectRoot, repository: await openRepository(repoRoot) };
    const table = await readTableIfAny(project);
    return new OpenSide(campaign, project, table, await gatesToCompare(project, table, options.gates), options);
  }

  /** Call it while no trial is running. */
  plants(files: string[], probes = COMPARED_PROBES): Promise<Plant[]> {
    const ownScripts = new Set(this.gates.flatMap(({ whole }) => whole.files));
    return plantsFor(this.project, this.project, files, probes, ownScripts);
  }

  /** An audit's trials, at the stages with these names or else at all. */
  measure(
    plants: Plant[],
    more: Pick<MeasureOptions, 'suspects' | 'withoutCauses'>,
    names?: string[],
  ): Promise<Inventory> {
    const options = { probes: COMPARED_PROBES, partial: false, timeout: this.options.timeout, ...more };
    const gates = this.gates
      .map((gate) => ({ ...gate, stages: names ? among(gate.stages, names) : gate.stages }))
      .filter(({ stages }) => stages.length > 0);
    return measure(this.campaign, gates, plants, options);
  }

  /** Runs one stage once, with no baseline. */
  run(stage: Stage, plants: Plant[]): Promise<Trial> {
    const spec = { gate: stage.gate, timeout: this.options.timeout, isolated: onlyReads(stage) };
    this.campaign.emit({ type: 'phase', text: `planting faults for ${stage.title}` });
    return this.campaign.runUnopened(
      spec,
      plants.map(({ mutation }) => mutation),
    );
  }

  /** Reads what CI enforces, and which tools it starts through a runner. Gates that the user has named stand in place of CI. */
  async readPipeline(files: string[]): Promise<void> {
    const { gates, branches } = this.options;
    const checks = gates.length > 0 ? undefined : ((await pipelineChecks(this.project, { branches, files })) ?? null);
    this.pipeline = checks ?? null;
    this.indirect = await indirectStages(this.project, this.stages, checks === null ? [] : checks);
  }

  get outlines(): Outline[] {
    return [...this.stages, ...this.indirect].map((stage) => {
      const around = this.gates.filter(
        ({ stages, chained }) => stages.includes(stage) && stages.length > 1 && !chained,
      );
      const wholes = around.map(({ whole }) => whole);
      const texts = [stage, ...wholes].map(({ gate, script }) => [
        gate.definition,
        gate.run,
        gate.cwd,
        gate.env,
        script,
      ]);
      const { gate, tools, unknown } = stage;
      const scripts = wholes.map((whole) => whole.gate.name);
      return { name: gate.name, key: digest(JSON.stringify(texts)), tools, unknown, scripts };
    });
  }

  /** Asks the tools of these stages for the rules that hold in these files. */
  rules(names: string[], files: string[]): Promise<Side['rules']> {
    const isRead = ({ tool, cwd }: ToolCall, file: string) => {
      const language = languageOf(file, '');
      return language !== undefined && liesIn(cwd, file) && reads([tool], language);
    };
    const calls = callsOf(among([...this.stages, ...this.indirect], names));
    return this.askEach(calls, ({ call }, { rules }, asking) => {
      const own = files.filter((file) => isRead(call, file));
      return rules?.(asking, own);
    });
  }

  /** Runs the tests of these stages. A stage that needs a build gets it first. */
  tests(names: string[]): Promise<Side['tests']> {
    const calls = callsOf(among(this.stages, names)).filter(({ call }) => faultsOf([call.tool]).includes('test'));
    return this.askEach(calls, ({ stage: { needs } }, { tests }, asking) => {
      const build = async () => needs.length > 0 && asking.run(needs.map((one) => `(${one})`).join(' && '));
      return tests && build().then(() => tests(asking));
    });
  }

  get programs(): string[] {
    return unique([...this.stages, ...this.indirect].flatMap(({ programs }) => programs));
  }

  private askEach<T>(
    calls: StageCall[],
    question: (one: StageCall, questions: Questions, asking: Asking) => Promise<T> | undefined,
  ): Promise<Answer<T>[]> {
    const { campaign } = this;
    const answerOf = async ({ stage, call }: StageCall): Promise<Answer<T>> => {
      // Two test runs at once might want the same port, so they all queue for one copy.
      const workspaces = campaign.workspaces.all.slice(0, roleOf(stage, 'test') ? 1 : undefined);
      const answer = await ask(campaign, workspaces, stage, call, (...how) => question({ stage, call }, ...how));
      const about = {
        stage: stage.gate.name,
        tool: call.tool,
        cwd: call.cwd,
        isIndirect: this.indirect.includes(stage),
      };
      return answer instanceof NoAnswer ? { ...about, error: answer.message } : { ...about, value: answer };
    };
    return campaign.shell.together(calls.map(answerOf));
  }
}
