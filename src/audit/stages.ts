// The gates of an audit, split into stages, and what each stage is there to catch.
import path from 'node:path';
import { unique } from '../base/collections.js';
import { CannotMeasure, ignoreErrno, UsageError } from '../base/errors.js';
import { readText } from '../base/paths.js';
import { kebab } from '../base/words.js';
import {
  describeGate,
  discoverGates,
  type FoundGate,
  type LeftOut,
  type Stage as FoundStage,
} from '../discover/discover.js';
import { faultsOf, mayCatch, setsCoverageFloor } from '../tools/index.js';
import type { Project } from '../project/project.js';
import { toGate } from '../table/gate.js';
import type { Gate, Table } from '../table/model.js';
import type { GateDefinition, ProbeName } from '../table/schema.js';
import { namesIn } from '../workspace/files.js';

/** A command that is swept on its own. */
export interface Stage extends FoundStage {
  gate: Gate;
  /** The command for people, without the part that only sets the PATH. */
  shown: string;
  /** How a table would have it. Missing for a gate that the table has already. */
  definition?: GateDefinition;
  /** It runs something that we do not know, which may catch anything. */
  unknown: boolean;
  /** The text of its command and of its tools' settings. */
  settings: string;
}

export interface AuditGate {
  source: string;
  /** All of it, as one command. */
  whole: Stage;
  stages: Stage[];
}

/** `own`: a tool for this fault. `maybe`: it is for something else, and can catch this too. */
export type Role = 'own' | 'maybe';

export const toolsFor = ({ tools }: Stage, probe: ProbeName): string[] =>
  tools.filter((tool) => faultsOf([tool]).some((fault) => fault === probe));

export const onlyFormats = (stage: Stage): boolean =>
  !stage.unknown && toolsFor(stage, 'format').length === stage.tools.length && toolsFor(stage, 'lint').length === 0;

export function roleOf(stage: Stage, probe: ProbeName): Role | undefined {
  // Coverage with no threshold is measured, and was never meant to fail.
  if (probe === 'coverage' && !setsCoverageFloor(stage.settings)) return undefined;
  if (toolsFor(stage, probe).length > 0) return 'own';
  const may = probe !== 'tool' && stage.tools.some((tool) => mayCatch(tool, probe, stage.settings));
  return stage.unknown || may ? 'maybe' : undefined;
}

/** Quick tools first, so that the slow ones see only what those have missed. */
export function inSweepOrder(stages: Stage[]): Stage[] {
  const order: ProbeName[] = ['secret', 'format', 'type', 'lint', 'drift', 'test'];
  const rank = (stage: Stage) =>
    stage.unknown ? order.length - 1.5 : order.findLastIndex((probe) => toolsFor(stage, probe).length > 0);
  return stages.toSorted((a, b) => rank(a) - rank(b));
}

const SHARED_SETTINGS = /^(package\.json|pyproject\.toml|setup\.cfg|tox\.ini)$/;

export const readSettings = ({ projectRoot }: Project, file: string): string =>
  ignoreErrno(['EISDIR'], () => readText(path.resolve(projectRoot, file))) ?? '';

/** The files in a folder that are named for one of some tools, or that many tools share. */
export function settingsOf({ projectRoot }: Project, cwd: string, tools: string[]): string[] {
  const stems = tools.map((tool) => (tool.endsWith('tsc') ? 'tsconfig' : tool.split(' ')[0]!));
  const isSettings = (name: string) =>
    stems.some((stem) => name.replace(/^\./, '').startsWith(stem)) || SHARED_SETTINGS.test(name);
  return namesIn(path.resolve(projectRoot, cwd))
    .filter((name) => name.includes('.') && isSettings(name))
    .map((name) => path.join(cwd, name));
}

function settingsText(project: Project, { script, cwd, tools }: FoundStage): string {
  const files = settingsOf(project, cwd, [...tools, 'c8', 'nyc', 'coverage', 'vite']);
  return [script, ...files.map((file) => readSettings(project, file))].join('\n');
}

const isOwnProgram = (file: string): boolean =>
  !/(^|\/)(package\.json|pnpm-workspace\.yaml|turbo\.json|(GNU)?[mM]akefile)$/.test(file);

function nameFor({ name, run, tools, cwd }: FoundStage, siblings: FoundStage[]): string {
  const isItsOwn = name && siblings.filter((one) => one.name === name).length === 1;
  const own = isItsOwn ? name : (tools[0] ?? path.basename(run.split(' ')[0]!));
  return kebab(cwd === '.' ? own : `${own} ${path.basename(cwd)}`) || 'stage';
}

/** Turns found gates into stages. A command that several gates share is one stage, and each has a name of its own. */
class Stages {
  private readonly byCommand = new Map<string, Stage>();
  private readonly names: Set<string>;

  constructor(
    private readonly project: Project,
    private readonly table?: Table,
  ) {
    this.names = new Set(table?.gates.keys());
  }

  of(found: FoundGate, inTable?: Gate): AuditGate {
    const { name, source, stages, format } = found;
    const all = (key: 'tools' | 'programs' | 'files') => unique(stages.flatMap((stage) => stage[key]));
    const joined: FoundStage = {
      ...{ run: found.run, cwd: found.cwd, env: found.env, script: stages.map(({ script }) => script).join('\n') },
      ...{ own: found.run, needs: [], command: found.run, place: stages[0]!.place },
      calls: stages.flatMap(({ calls }) => calls),
      ...{ tools: all('tools'), programs: all('programs'), files: all('files') },
    };
    // Such a gate is read in a way that its parts would not answer to.
    const isBespoke = inTable && (inTable.reportFile ?? inTable.patterns.failed ?? inTable.red === 'output');
    // The stages are named first, as they are what --write saves.
    const parts =
      stages.length > 1 && !isBespoke
        ? stages.map((stage) => this.stage(stage, nameFor(stage, stages), format, undefined, inTable))
        : [];
    const whole = this.stage(joined, name, format, inTable);
    return { source, whole, stages: parts.length > 0 ? parts : [whole] };
  }

  private stage(found: FoundStage, name: string, format: FoundGate['format'], inTable?: Gate, parent?: Gate): Stage {
    const { run, cwd, tools } = found;
    const key = JSON.stringify([run, cwd, inTable?.name]);
    const unknown = tools.length === 0 || tools.includes('pre-commit run') || found.files.some(isOwnProgram);
    const same =
      inTable ?? [...(this.table?.gates.values() ?? [])].find((gate) => gate.run === run && gate.cwd === cwd);
    if (this.byCommand.has(key)) return this.byCommand.get(key)!;
    const env = { ...parent?.env, ...found.env };
    const definition: GateDefinition = {
      run,
      ...(cwd !== '.' && { cwd }),
      ...(Object.keys(env).length > 0 && { env }),
      // Known tools name their files themselves, which a list of make's targets or of hooks does not.
      ...(format && tools.length === 0 && { format }),
      ...(parent?.when && { when: parent.when }),
      ...(parent?.git && { git: parent.git }),
    };
    const shown = run.replace(/(export )?PATH="[^"]*"( &&)? /g, '') + (cwd === '.' ? '' : ` (in ${cwd})`);
    const described = { ...found, shown, unknown, settings: settingsText(this.project, found) };
    const stage = same
      ? { ...described, gate: same }
      : { ...described, definition, gate: this.toGate(name, definition) };
    this.byCommand.set(key, stage);
    return stage;
  }

  private toGate(wanted: string, definition: GateDefinition): Gate {
    let name = wanted;
    for (let suffix = 2; this.names.has(name); suffix++) name = `${wanted}-${suffix}`;
    this.names.add(name);
    const complain = (_at: unknown, message: string) => {
      throw new UsageError(`${String(definition.run)}: ${message}`);
    };
    return toGate(name, definition, { location: this.project, place: { file: 'the audit', line: null }, complain });
  }
}

/** Those of `--gate`, else the table's, else the checks that the project is seen to have. */
export async function gatesToAudit(
  project: Project,
  table: Table | undefined,
  commands: string[],
): Promise<{ gates: AuditGate[]; leftOut: LeftOut[] }> {
  const stages = new Stages(project, table);
  if (commands.length > 0) {
    const found = await Promise.all(commands.map((run) => describeGate(project, { name: 'gate', run })));
    const named = found.map((one) => ({
      ...one,
      source: '--gate',
      name: commands.length > 1 ? nameFor(one.stages[0]!, []) : 'gate',
    }));
    return { gates: named.map((one) => stages.of(one)), leftOut: [] };
  }
  if (table) {
    const own = [...table.gates.values()];
    const described = async (gate: Gate) => ({ ...(await describeGate(project, gate)), source: gate.place.file });
    const gates: AuditGate[] = [];
    for (const gate of own.filter(({ advisory }) => !advisory)) gates.push(stages.of(await described(gate), gate));
    const advisory = own.filter((gate) => gate.advisory);
    return {
      gates,
      leftOut: advisory.map(({ name, place }) => ({ command: name, source: place.file, reason: 'it is advisory' })),
    };
  }
  const { gates, leftOut } = await discoverGates(project);
  if (gates.length > 0) return { gates: gates.map((one) => stages.of(one)), leftOut };
  const seen = leftOut.slice(0, 10).map(({ command, reason }) => `\n  Left out ${command}: ${reason}`);
  throw new CannotMeasure(
    `Found no check in ${project.projectRoot}: not in CI workflows, package scripts, a Makefile, hooks or a verify script.${seen.join('')}\n` +
      "Name yours: gate-mutate audit --gate 'COMMAND'",
  );
}
