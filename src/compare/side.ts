// One side of a comparison: its inventory, what its tools say that they demand, its tests, and what its pipeline enforces.
import { ask } from '../audit/ask.js';
import { gatesToCompare } from '../audit/gates.js';
import type { Inventory } from '../audit/inventory.js';
import { measure, type MeasureOptions } from '../audit/measure.js';
import { type Plant, plantsFor } from '../audit/plants.js';
import { type AuditGate, onlyReads, roleOf, type Stage } from '../audit/stages.js';
import { unique } from '../base/collections.js';
import { liesIn } from '../base/paths.js';
import { type PipelineCheck, pipelineChecks } from '../ci/inventory.js';
import type { Branches } from '../discover/pipelines/pipeline.js';
import type { Campaign } from '../engine/campaign.js';
import { languageOf } from '../files/language.js';
import { openRepository } from '../git/repository.js';
import { type Project, readTableIfAny } from '../project/project.js';
import type { Trial } from '../strategies/strategy.js';
import type { Table } from '../table/model.js';
import type { ProbeName } from '../table/schema.js';
import { type EffectiveRules, NoAnswer, type TestRun } from '../tools/answers.js';
import { faultsOf, reads, type ToolCall } from '../tools/index.js';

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
}

/** Plain data. Paths are relative to the project root. */
export interface Side {
  inventory: Inventory;
  rules: Answer<EffectiveRules>[];
  tests: Answer<{ ok: boolean; tests: TestRun[] }>[];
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

/** A side whose copy is open. Everything is read from that copy, so each side has its own settings, scripts and pipeline. */
export class OpenSide {
  readonly stages: Stage[];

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

  measure(plants: Plant[], more: Pick<MeasureOptions, 'suspects' | 'withoutCauses'>): Promise<Inventory> {
    const options = { probes: COMPARED_PROBES, partial: false, timeout: this.options.timeout, ...more };
    return measure(this.campaign, this.gates, plants, options);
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

  async pipeline(files: string[]): Promise<Side['pipeline']> {
    if (this.options.gates.length > 0) return null;
    return (await pipelineChecks(this.project, { branches: this.options.branches, files })) ?? null;
  }

  /** Asks each tool for the rules that hold in these files. */
  rules(files: string[]): Promise<Side['rules']> {
    const isRead = ({ tool, cwd }: ToolCall, file: string) => {
      const language = languageOf(file, '');
      return language !== undefined && liesIn(cwd, file) && reads([tool], language);
    };
    return this.askEach(
      () => true,
      (call) =>
        ({ rules }, asking) =>
          rules?.(
            asking,
            files.filter((file) => isRead(call, file)),
          ),
    );
  }

  /** Runs the tests. A stage that needs a build gets it first. */
  tests(): Promise<Side['tests']> {
    return this.askEach(
      ({ tool }) => faultsOf([tool]).includes('test'),
      (_call, { needs }) =>
        ({ tests }, asking) => {
          const build = async () => needs.length > 0 && asking.run(needs.map((one) => `(${one})`).join(' && '));
          return tests && build().then(() => tests(asking));
        },
    );
  }

  get programs(): string[] {
    return unique(this.stages.flatMap(({ programs }) => programs));
  }

  private askEach<T>(
    isWanted: (call: ToolCall) => boolean,
    questionFor: (call: ToolCall, stage: Stage) => Parameters<typeof ask<T>>[4],
  ): Promise<Answer<T>[]> {
    const { campaign } = this;
    const calls = this.stages.flatMap((stage) => stage.calls.filter(isWanted).map((call) => ({ stage, call })));
    // Two test runs at once might want the same port, so they all queue for one copy.
    const workspacesFor = (stage: Stage) => campaign.workspaces.all.slice(0, roleOf(stage, 'test') ? 1 : undefined);
    return campaign.shell.together(
      calls.map(async ({ stage, call }): Promise<Answer<T>> => {
        const answer = await ask(campaign, workspacesFor(stage), stage, call, questionFor(call, stage));
        const about = { stage: stage.gate.name, tool: call.tool, cwd: call.cwd };
        return answer instanceof NoAnswer ? { ...about, error: answer.message } : { ...about, value: answer };
      }),
    );
  }
}

/** The base is measured whole, so that one measurement serves every change that starts from it. */
export async function measureBase(side: OpenSide, files: string[]): Promise<Side> {
  const probes = COMPARED_PROBES.filter((probe) => side.stages.some((stage) => roleOf(stage, probe)));
  const plants = await side.plants(files, probes);
  const pipeline = await side.pipeline(files);
  const inventory = await side.measure(plants, { withoutCauses: true, suspects: side.stages });
  return { inventory, rules: await side.rules(files), tests: await side.tests(), pipeline, programs: side.programs };
}
