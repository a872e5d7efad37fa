// Finds the gates of an audit or a comparison, and splits them into stages.
import fs from 'node:fs';
import path from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import { CannotMeasure, ignoreErrno, UsageError } from '../base/errors.js';
import { liesIn, readText } from '../base/paths.js';
import { kebab, shellWord } from '../base/words.js';
import {
  describeGate,
  discoverGates,
  type FoundGate,
  type LeftOut,
  type Stage as FoundStage,
} from '../discover/discover.js';
import type { Project } from '../project/project.js';
import { toGate } from '../table/gate.js';
import type { Gate, Table } from '../table/model.js';
import type { GateDefinition } from '../table/schema.js';
import type { Cause } from '../tools/answers.js';
import { allTools, isSettingsOf, toolFor, whyNoCheck } from '../tools/index.js';
import { namesIn } from '../workspace/files.js';
import type { AuditGate, Stage } from './stages.js';

const EFFECTS = {
  rewrites: 'rewrite the files instead of checking them',
  disables: 'skip its checks',
  'exits 0': 'exit 0 whatever it finds',
};

function switchedOffIn({ calls, rewrites, place }: FoundStage): Cause | undefined {
  for (const { tool, argv } of calls) {
    const why = whyNoCheck(argv);
    if (!why || why.partly) continue;
    const hint = why.flag === tool ? `as it is called here, ${tool} will` : `${why.flag} makes ${tool}`;
    return { hint: `${hint} ${EFFECTS[why.how]}`, place };
  }
  return rewrites === undefined ? undefined : { hint: `${rewrites} mends the files before they are checked`, place };
}

/** Some tools stop at their first failure or print only a few, and a sweep would then take a trial for each few files. */
function showingAll(gate: Gate, { calls, command }: FoundStage, settings: string): Gate {
  const [call, ...others] = calls;
  const { run } = gate;
  if (!call || others.length > 0 || typeof run !== 'string') return gate;
  const flags = toolFor(call.tool)?.showAll?.(call.argv, settings).join(' ');
  const written = call.argv.join(' ');
  if (!flags || !command.endsWith(written)) return gate;
  if (run.endsWith(written) || /^(pnpm|yarn|bun)( run)? [\w:.-]+$/.test(run)) {
    return { ...gate, run: `${run} ${flags}` };
  }
  return /^npm (run [\w:.-]+|test)$/.test(run) ? { ...gate, run: `${run} -- ${flags}` } : gate;
}

/** The text of a stage's command, and of the settings in its folder of its own tools and of those that measure coverage. */
function settingsText({ projectRoot }: Project, { script, cwd, tools }: FoundStage): string {
  const modules = [
    ...tools.flatMap((tool) => toolFor(tool) ?? []),
    ...allTools().filter(({ coverageFloor }) => coverageFloor),
  ];
  const folder = path.resolve(projectRoot, cwd);
  const files = namesIn(folder).filter((name) => modules.some((tool) => isSettingsOf(tool, name)));
  return [script, ...files.map((name) => ignoreErrno(['EISDIR'], () => readText(path.join(folder, name))) ?? '')].join(
    '\n',
  );
}

const isOwnProgram = (file: string): boolean =>
  !/(^|\/)(package\.json|pnpm-workspace\.yaml|turbo\.json|(GNU)?[mM]akefile)$/.test(file);

function nameFor({ name, run, itself: { tools }, cwd }: FoundStage, siblings: FoundStage[]): string {
  const isItsOwn = name && siblings.filter((one) => one.name === name).length === 1;
  const own = isItsOwn ? name : (tools[0] ?? path.basename(run.split(' ')[0]!));
  return kebab(cwd === '.' ? own : `${own} ${path.basename(cwd)}`) || 'stage';
}

/** Turns found gates into stages. A command that several gates share is one stage, and each has a name of its own. */
class Stages {
  private readonly byCommand = new Map<string, Stage>();
  private readonly met = new Set<Stage>();
  private readonly names: Set<string>;

  constructor(
    private readonly project: Project,
    private readonly table?: Table,
    taken: string[] = [],
  ) {
    this.names = new Set([...(table?.gates.keys() ?? []), ...taken]);
  }

  of(found: FoundGate, inTable?: Gate, outsideGate?: string): AuditGate {
    const { name, source, stages, format } = found;
    const all = (key: 'tools' | 'programs' | 'files') => unique(stages.flatMap((stage) => stage[key]));
    const joined: FoundStage = {
      ...{ run: found.run, cwd: found.cwd, env: found.env, script: stages.map(({ script }) => script).join('\n') },
      ...{ own: found.run, needs: [], command: stages.map(({ command }) => command).join(' && ') },
      ...{ place: stages[0]!.place, rewrites: stages.map(({ rewrites }) => rewrites).find(Boolean) },
      itself: {
        tools: unique(stages.flatMap(({ itself }) => itself.tools)),
        files: stages.length > 1 ? all('files') : unique(stages.flatMap(({ itself }) => itself.files)),
      },
      calls: stages.flatMap(({ calls }) => calls),
      ...{ tools: all('tools'), programs: all('programs'), files: all('files') },
    };
    // The table says how to read this gate's output as a whole, and that would not work for its parts.
    const isReadAsWhole = inTable && (inTable.reportFile ?? inTable.patterns.failed ?? inTable.red === 'output');
    // The stages are named first, as they are what --write saves.
    const parts =
      stages.length > 1 && !isReadAsWhole
        ? stages.map((stage) => this.stage(stage, nameFor(stage, stages), format, undefined, inTable))
        : [];
    const whole = this.stage(joined, name, format, inTable);
    for (const stage of [...parts, whole]) {
      // A stage that two commands share is outside the gate only if both are.
      stage.outsideGate = this.met.has(stage) ? stage.outsideGate && outsideGate : outsideGate;
      // A command from --gate is not written in any file.
      if (!fs.existsSync(path.resolve(this.project.projectRoot, `${stage.place?.file}`)) || !stage.place?.line) {
        stage.place = inTable?.place;
      }
      this.met.add(stage);
    }
    return { source, whole, stages: parts.length > 0 ? parts : [whole], chained: found.chained };
  }

  private stage(found: FoundStage, name: string, format: FoundGate['format'], inTable?: Gate, parent?: Gate): Stage {
    const { run, cwd } = found;
    // The tools of a build that runs first are left out, as such a build is a stage of its own.
    const { tools, files } = found.itself;
    const key = JSON.stringify([run, cwd, found.env, inTable?.name]);
    const unknown = tools.length === 0 || tools.some((tool) => toolFor(tool)?.runsOthers) || files.some(isOwnProgram);
    const same =
      inTable ?? [...(this.table?.gates.values() ?? [])].find((gate) => gate.run === run && gate.cwd === cwd);
    if (this.byCommand.has(key)) return this.byCommand.get(key)!;
    const env = { ...parent?.env, ...found.env };
    const definition: GateDefinition = {
      run,
      ...(cwd !== '.' && { cwd }),
      ...(Object.keys(env).length > 0 && { env }),
      // A known tool's own output names the files, so it is of more use than make's or pre-commit's list of what failed.
      ...(format && tools.length === 0 && { format }),
      ...(parent?.when && { when: parent.when }),
      ...(parent?.git && { git: parent.git }),
    };
    const title = found.own.replace(/(export )?PATH="[^"]*"( &&)? /g, '') + (cwd === '.' ? '' : ` (in ${cwd})`);
    const settings = settingsText(this.project, found);
    const described = {
      ...found,
      tools,
      title,
      unknown,
      switchedOff: switchedOffIn(found),
      settings,
    };
    const stage = same
      ? { ...described, gate: showingAll(same, found, settings) }
      : { ...described, definition, gate: showingAll(this.toGate(name, definition), found, settings) };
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

const FOR_AUDIT = { forAudit: true };

/** Why a check that the project has is no part of its gate, if it is none. */
function whyOutside(gate: FoundGate, all: FoundGate[]): string | undefined {
  if (gate.inCi) return undefined;
  if (gate.inCi === false && all.some(({ inCi }) => inCi)) return 'CI never runs it';
  // A script that runs a tool package by package is meant to reach them all, so a package's own script does not fill a gap in it.
  const tools = gate.stages.flatMap((stage) => stage.tools);
  const runsInPackages = ({ cwd, stages }: FoundGate) =>
    cwd !== gate.cwd &&
    liesIn(cwd, gate.cwd) &&
    stages.some(({ calls }) => calls.some((call) => call.cwd !== cwd && tools.includes(call.tool)));
  const root = all.find(runsInPackages);
  return root && `${root.run} never runs it`;
}

/** Stages that differ only in their variables get those in front of their commands, as in `MODE=strict npm test`. */
function tellingApart(gates: AuditGate[]): AuditGate[] {
  const stages = unique(gates.flatMap(({ whole, stages: parts }) => [whole, ...parts]));
  for (const alike of groupBy(stages, ({ title }) => title).values()) {
    for (const stage of alike) {
      const differing = Object.entries(stage.env).filter(([name, value]) =>
        alike.some(({ env }) => env[name] !== value),
      );
      const prefix = differing.map(([name, value]) => `${name}=${shellWord(value)} `).join('');
      Object.assign(stage, { title: prefix + stage.title, command: prefix + stage.command });
    }
  }
  return gates;
}

/** Those of `--gate`, else the table's, else the checks that the project is seen to have. */
export async function gatesToAudit(
  project: Project,
  table: Table | undefined,
  commands: string[],
): Promise<{ gates: AuditGate[]; leftOut: LeftOut[] }> {
  const stages = new Stages(project, table);
  if (commands.length > 0) {
    const found = await Promise.all(commands.map((run) => describeGate(project, { name: 'gate', run }, FOR_AUDIT)));
    const named = found.map((one) => ({
      ...one,
      source: '--gate',
      name: commands.length > 1 ? nameFor(one.stages[0]!, []) : 'gate',
    }));
    return { gates: named.map((one) => stages.of(one)), leftOut: [] };
  }
  if (table) {
    const own = [...table.gates.values()];
    const described = async (gate: Gate) => ({
      ...(await describeGate(project, gate, FOR_AUDIT)),
      source: gate.place.file,
    });
    const gates: AuditGate[] = [];
    for (const gate of own.filter(({ advisory }) => !advisory)) gates.push(stages.of(await described(gate), gate));
    const advisory = own.filter((gate) => gate.advisory);
    return {
      gates,
      leftOut: advisory.map(({ name, place }) => ({ command: name, source: place.file, reason: 'it is advisory' })),
    };
  }
  const { gates, leftOut } = await discoverGates(project, FOR_AUDIT);
  if (gates.length > 0) {
    return { gates: tellingApart(gates.map((one) => stages.of(one, undefined, whyOutside(one, gates)))), leftOut };
  }
  const seen = leftOut.slice(0, 10).map(({ command, reason }) => `\n  Left out ${command}: ${reason}`);
  throw new CannotMeasure(
    `Found no check in ${project.projectRoot}: not in CI workflows, package scripts, a Makefile, hooks or a verify script.${seen.join('')}\n` +
      "Name yours: npx gate-mutate audit --gate 'COMMAND'",
  );
}

/** For a comparison: those of `--gate`, else both the table's and those that CI runs, since a change can weaken either. */
export async function gatesToCompare(
  project: Project,
  table: Table | undefined,
  commands: string[],
): Promise<AuditGate[]> {
  if (commands.length > 0) return (await gatesToAudit(project, undefined, commands)).gates;
  const ofTable = table ? (await gatesToAudit(project, table, [])).gates : [];
  const known = new Set(ofTable.flatMap((gate) => gate.stages.map(({ cwd, command }) => `${cwd}\n${command}`)));
  const { gates } = await discoverGates(project, FOR_AUDIT);
  const stages = new Stages(
    project,
    table,
    ofTable.flatMap((gate) => gate.stages.map((stage) => stage.gate.name)),
  );
  const isNew = (gate: FoundGate) => !gate.stages.every(({ cwd, command }) => known.has(`${cwd}\n${command}`));
  return [
    ...ofTable,
    ...gates.filter((gate) => isNew(gate) && !whyOutside(gate, gates)).map((gate) => stages.of(gate)),
  ];
}
