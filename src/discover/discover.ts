import path from 'node:path';
import { groupBy } from '../base/collections.js';
import { isInside, type Location, type Place } from '../base/paths.js';
import { kebab } from '../base/words.js';
import { RepoFiles } from '../shell/repo-files.js';
import { showUnknown } from '../shell/unknown.js';
import { toolFor } from '../tools/index.js';
import { configuredTools, givenCommand, hooks, makeTargets, packageScripts, verifyScripts } from './candidates.js';
import { Choice, type Gate } from './choice.js';
import { Configs } from './config.js';
import type { Piece } from './pieces.js';
import { readPipelines } from './pipelines/read.js';
import { mayRunAnyCheck, nameOfTask } from './purpose.js';
import { commandOf, placeIn, type Stage, toStage } from './stage.js';
import { pipelineSteps } from './steps.js';

export type { Stage };

/** A command whose failure the project cares about. */
export interface FoundGate {
  name: string;
  run: string;
  /** Relative to the project root. */
  cwd: string;
  env: Record<string, string>;
  /** Where it was found, as in ".github/workflows/ci.yml:23". */
  source: string;
  /** The same, relative to the project root. A gate that was given has none. */
  place?: Place;
  /** Whether a pipeline runs all its checks. Nothing is said of a gate that was given, or where a part of CI that we cannot read may run it. */
  inCi?: boolean;
  /** The job of the pipeline that runs it. */
  job?: string;
  format?: string;
  stages: Stage[];
  /** Its commands are joined by `&&` alone, also inside the package scripts that it calls, so the first failure ends it. */
  chained: boolean;
}

export interface LeftOut {
  command: string;
  source: string;
  reason: string;
}

export interface DiscoverOptions {
  /** Keep to the gate as CI runs it, and take commands that rewrite files too. See `rewrites` of a stage. */
  forAudit?: boolean;
  /** For a caller that goes on to read the same files. */
  files?: RepoFiles;
}

const SAMPLES = /(^|\/)_*(examples?|playgrounds?|fixtures|templates?|demos?)_*(\/|$)/;

/** Any other operator, a word that changes what a status means, or a flag or a program that runs scripts in its own way. */
const NOT_A_CHAIN =
  /[;|&\n`()]|^(!|exit|exec|trap|eval|\.|source|sh|bash)(\s|$)|\b(npm|pnpm|yarn|bun)( run)? -|\b(turbo|nx|lerna|concurrently)\b/;

function isChained({ run, survey: { tasks } }: Piece): boolean {
  const texts = [run, ...tasks.flatMap(({ scripts }) => scripts.map(({ text }) => text))];
  return (
    tasks.every(({ kind }) => kind === 'script') &&
    !texts.flatMap((text) => text.split('&&')).some((part) => NOT_A_CHAIN.test(part.trim()))
  );
}

function toFoundGate(
  { whole, checks, env }: Pick<Gate, 'whole' | 'checks' | 'env'>,
  name: string,
  files: RepoFiles,
): FoundGate {
  const run = commandOf(whole, files);
  const { programs, tools } = whole.survey;
  // A runner of hooks lists them in a format of its own.
  const runner = programs.length === 1 ? toolFor(tools[0] ?? '') : undefined;
  const format = /^g?make /.test(run) ? 'make' : runner?.hooksOf && Object.keys(runner.formats ?? {})[0];
  const stages = checks.map((piece) => toStage(piece, env, files));
  return {
    name,
    run,
    cwd: files.relative(whole.cwd),
    env,
    source: files.show(whole.place),
    ...(format && { format }),
    chained: isChained(whole),
    stages: stages.filter(
      (stage, index) => stages.findIndex((one) => one.run === stage.run && one.cwd === stage.cwd) === index,
    ),
  };
}

function namesFor(gates: Gate[], files: RepoFiles): string[] {
  const names = new Set<string>();
  for (const { whole } of gates) {
    const { tasks, tools, started } = whole.survey;
    const own = (tasks.some(nameOfTask) ? whole.name : (tools[0] ?? started[0]))?.replace(/\.sh$| run$/, '');
    const base = kebab(`${own ?? ''} ${files.relative(whole.cwd) === '.' ? '' : path.basename(whole.cwd)}`) || 'gate';
    let name = base;
    for (let number = 2; names.has(name); number++) name = `${base}-${number}`;
    names.add(name);
  }
  return [...names];
}

/** Finds the checks that a project runs in CI or offers, and says what else it saw. It runs nothing. */
export async function discoverGates(
  location: Location,
  { forAudit, files = new RepoFiles(location) }: DiscoverOptions = {},
): Promise<{ gates: FoundGate[]; leftOut: LeftOut[] }> {
  const { projectRoot } = location;
  const choice = new Choice(forAudit);
  const configs = new Configs(files);
  const { pipelines } = readPipelines(files, configs);
  let isAllRead = configs.errors.length === 0;
  const steps = pipelineSteps(pipelines, files, () => (isAllRead = false)).filter(({ whole }) =>
    isInside(projectRoot, whole.cwd),
  );
  const notInCi = isAllRead && !steps.some(({ whole }) => mayRunAnyCheck(whole.survey)) ? false : undefined;
  for (const candidate of steps) choice.consider(candidate, true);
  const root = files.packageIn(projectRoot);
  const offered = [...verifyScripts(files), ...(root ? packageScripts(root, files) : []), ...makeTargets(files)];
  for (const candidate of offered) choice.consider(candidate);
  const packages = files.workspacesOf(projectRoot).filter(({ folder }) => !SAMPLES.test(files.relative(folder)));
  for (const candidate of packages.flatMap((one) => packageScripts(one, files))) choice.considerIfNewTool(candidate);
  for (const candidate of hooks(files, configs)) choice.consider(candidate);
  for (const candidate of configuredTools(files)) choice.considerIfNewTool(candidate);
  if (forAudit) choice.considerRewrites();

  const firsts = [...groupBy(choice.leftOut(), ([{ cwd, run }]) => `${cwd} ${run}`).values()].map(([first]) => first!);
  const names = namesFor(choice.gates, files);
  return {
    gates: choice.gates.map((gate, index) => ({
      ...toFoundGate(gate, names[index]!, files),
      place: placeIn(files, gate.whole.place),
      inCi: gate.isStep || choice.isInCi(gate.checks) || notInCi,
      job: choice.stepOf(gate)?.job,
    })),
    leftOut: [
      ...configs.errors.map(({ place, message }) => ({
        command: files.relative(place.file),
        source: files.show(place),
        reason: message,
      })),
      ...firsts.map(([{ run, cwd, place }, reason]) => ({
        // A package's script often has the name of one that the root runs.
        command: showUnknown(run) + (forAudit && cwd !== projectRoot ? ` (in ${files.relative(cwd)})` : ''),
        source: files.show(place),
        reason,
      })),
    ],
  };
}

/** Splits a gate that the user has named into its stages. Nothing is left out of it. */
export async function describeGate(
  location: Location,
  gate: { name: string; run: string | string[]; cwd?: string },
  { forAudit }: DiscoverOptions = {},
): Promise<FoundGate> {
  const files = new RepoFiles(location);
  const { whole, pieces, env } = givenCommand(gate, files);
  const isRewrite = ({ survey }: Piece) => forAudit === true && survey.rewrites !== undefined;
  const needed = pieces.flatMap((piece) => (piece.isCheck ? piece.rewrittenBy : []));
  const checks = pieces
    .filter((piece) => piece.isCheck || (isRewrite(piece) && !needed.some(({ run }) => run === piece.run)))
    .map((piece) => ({ ...piece, needs: [...piece.rewrittenBy, ...piece.needs] }));
  const isSplit = checks.length > 1 && pieces.every((piece) => !piece.refusal || isRewrite(piece));
  return {
    ...toFoundGate({ whole, env, checks: isSplit ? checks : [whole] }, gate.name, files),
    source: 'given',
  };
}
