import path from 'node:path';
import { unique } from '../base/collections.js';
import { isInside, type Location } from '../base/paths.js';
import { kebab } from '../base/words.js';
import { RepoFiles } from '../shell/repo-files.js';
import { showUnknown } from '../shell/unknown.js';
import {
  type Candidate,
  givenCommand,
  hooks,
  makeTargets,
  packageScripts,
  pipelineSteps,
  verifyScripts,
  yieldsChecks,
} from './candidates.js';
import { ConfigError } from './config.js';
import { NOT_A_CHECK, type Piece } from './pieces.js';
import { readPipelines } from './pipelines/read.js';
import { isCheckName, isEveryday, nameOfTask, titleOf } from './purpose.js';
import { commandOf, type Stage, toStage } from './stage.js';
import { checksOf, TOOLS, toolsOf } from './tools.js';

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
  format?: 'make' | 'pre-commit';
  stages: Stage[];
}

export interface LeftOut {
  command: string;
  source: string;
  reason: string;
}

/** A candidate that holds checks and nothing that must not be run. */
interface Gate extends Candidate {
  checks: Piece[];
  /** Tell what it checks, whatever its spelling and flags. */
  keys: Set<string>;
}

const SAMPLES = /(^|\/)_*(examples?|playgrounds?|fixtures|templates?|demos?)_*(\/|$)/;

const REPORTING_FLAG =
  /^(-R|--(reporter|format|formatter|color|junit-?xml|cov-report|cov-config|features|target|timeout))$/;

const isCoverage = (tool: string): boolean => TOOLS[tool]!.checks.includes('coverage');

function keysOf({ survey, cwd, run }: Piece, countsCoverage: boolean): string[] {
  const keys = survey.programs
    .filter((one) => !isEveryday(one))
    .flatMap((program) => {
      const tools = toolsOf(program).filter((tool) => countsCoverage || !isCoverage(tool));
      const operands = program.argv
        .slice(1)
        .filter((arg, at) => !/^(-|(run|\.|\d+)$)/.test(arg) && !REPORTING_FLAG.test(program.argv[at]!));
      return (tools.length > 0 ? tools : [program.argv[0]]).map((name) => [program.cwd, name, ...operands].join(' '));
    });
  const scripts = survey.tasks.filter(({ kind }) => kind === 'file').map(({ name }) => name);
  return keys.length + scripts.length > 0 ? [...keys, ...scripts] : [`${cwd} ${survey.texts.at(-1) ?? run}`];
}

/** `git diff --exit-code` judges what the commands before it have changed. */
const judgesNothing = ({ survey, needs }: Piece): boolean =>
  needs.length === 0 && survey.programs.length === 1 && checksOf(survey.tools).includes('drift');

/** Outside the script that holds it, a command is known as a check only by its tools or its own name. */
const isCheckByItself = ({ survey: { tools, tasks, programs } }: Piece): boolean =>
  tools.length > 0 ||
  tasks.map(nameOfTask).some(isCheckName) ||
  programs.some((one) => /lint|check|test|coverage/.test(titleOf(one)));

/** The gates in a candidate: itself, or else the checks in it. */
function gatesIn(candidate: Candidate, isRunByCi: boolean): { gates: Gate[]; reason?: string } {
  const { whole, pieces } = candidate;
  const checks = pieces.filter(
    (piece) => piece.isCheck && !judgesNothing(piece) && !piece.needs.some(({ refusal }) => refusal),
  );
  const gateOf = (own: Piece, its: Piece[]): Gate => ({
    ...candidate,
    whole: own,
    checks: its,
    keys: new Set(its.flatMap((one) => keysOf(one, isRunByCi))),
  });
  const reason =
    whole.survey.hazard ??
    pieces.find(({ refusal }) => refusal)?.refusal ??
    (pieces.some(judgesNothing)
      ? 'it judges only what a step that is left out has changed'
      : checks.length === 0
        ? NOT_A_CHECK
        : undefined);
  if (!reason) return { gates: [gateOf(whole, checks)] };
  return {
    gates: yieldsChecks(candidate, isRunByCi)
      ? checks.filter(isCheckByItself).map((piece) => gateOf(piece, [piece]))
      : [],
    reason,
  };
}

function toFoundGate({ whole, checks, env }: Omit<Gate, 'keys'>, name: string, files: RepoFiles): FoundGate {
  const run = commandOf(whole, files);
  const format = /^g?make /.test(run)
    ? 'make'
    : whole.survey.programs.length === 1 && whole.survey.tools[0] === 'pre-commit run'
      ? 'pre-commit'
      : undefined;
  const stages = checks.map((piece) => toStage(piece, env, files));
  return {
    name,
    run,
    cwd: files.relative(whole.cwd),
    env,
    source: files.show(whole.place),
    ...(format && { format }),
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
export async function discoverGates(location: Location): Promise<{ gates: FoundGate[]; leftOut: LeftOut[] }> {
  const files = new RepoFiles(location);
  const { projectRoot } = location;
  const leftOut = new Map<string, LeftOut>();
  const seen: Gate[] = [];
  let gates: Gate[] = [];

  function leaveOut({ run, place, cwd }: Pick<Piece, 'run' | 'place' | 'cwd'>, reason: string): void {
    const key = `${cwd} ${run}`;
    if (!leftOut.has(key)) leftOut.set(key, { command: showUnknown(run), source: files.show(place), reason });
  }

  function consider(candidate: Candidate, isRunByCi = false): void {
    const { whole } = candidate;
    if (!isInside(projectRoot, whole.cwd)) return;
    const found = gatesIn(candidate, isRunByCi);
    const isTrivial = whole.survey.programs.every(
      (one) => isEveryday(one) || /^--(version|help)$/.test(one.argv.at(-1)!),
    );
    if (found.reason && (whole.survey.hazard || whole.name || !isTrivial)) leaveOut(whole, found.reason);
    seen.push(...found.gates);
    for (const gate of found.gates) {
      const isIn = (others: Gate[]) => (key: string) => others.some(({ keys }) => keys.has(key));
      // What CI runs is kept unless one gate holds all of it, since each is a way for a pipeline to fail.
      const groups = isRunByCi ? gates.map((one) => [one]) : [gates];
      const isSame = (other: Gate) => other.whole.run === gate.whole.run && other.whole.cwd === gate.whole.cwd;
      if (gates.some(isSame) || groups.some((others) => [...gate.keys].every(isIn(others)))) continue;
      gates = [...gates.filter(({ keys }) => ![...keys].every(isIn([gate]))), gate];
    }
  }

  /** A package's own script adds nothing where a gate runs the same tool from a folder above it. */
  function isRunFromAbove({ whole }: Candidate): boolean {
    const above = gates
      .flatMap(({ checks }) => checks)
      .flatMap(({ survey }) => survey.programs)
      .filter(({ cwd }) => cwd !== whole.cwd && isInside(cwd, whole.cwd));
    const tools = unique(above.flatMap(toolsOf));
    return (
      whole.survey.tools.length > 0 && whole.survey.tools.every((tool) => tools.includes(tool) || isCoverage(tool))
    );
  }

  const { pipelines, errors } = readPipelines(files);
  for (const candidate of pipelineSteps(pipelines, files)) consider(candidate, true);
  const root = files.packageIn(projectRoot);
  for (const candidate of [
    ...verifyScripts(files),
    ...(root ? packageScripts(root, files) : []),
    ...makeTargets(files),
  ]) {
    consider(candidate);
  }
  const packages = files.workspacesOf(projectRoot).filter(({ folder }) => !SAMPLES.test(files.relative(folder)));
  for (const candidate of packages.flatMap((one) => packageScripts(one, files))) {
    if (!candidate.whole.isCheck && !isCheckName(candidate.whole.name ?? '')) continue;
    if (isRunFromAbove(candidate)) leaveOut(candidate.whole, 'a gate runs the same tool from a folder above');
    else consider(candidate);
  }
  const unread = [...errors()];
  try {
    for (const candidate of hooks(files)) consider(candidate);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    unread.push(error);
  }
  for (const { place, message } of unread) leaveOut({ run: files.relative(place.file), place, cwd: '' }, message);
  const run = new Set(gates.flatMap(({ whole }) => whole.survey.tasks.map(({ cwd, name }) => `${cwd} ${name}`)));
  for (const { whole } of seen) {
    const isRun =
      run.has(`${whole.cwd} ${whole.name}`) || gates.some(({ checks }) => checks.some((one) => one.run === whole.run));
    if (!isRun) leaveOut(whole, 'other gates run the same tools on the same files');
  }
  const names = namesFor(gates, files);
  return { gates: gates.map((gate, index) => toFoundGate(gate, names[index]!, files)), leftOut: [...leftOut.values()] };
}

/** Splits a gate that the user has named into its stages. Nothing is left out of it. */
export async function describeGate(
  location: Location,
  gate: { name: string; run: string | string[]; cwd?: string },
): Promise<FoundGate> {
  const files = new RepoFiles(location);
  const { whole, pieces, env } = givenCommand(gate, files);
  const checks = pieces.filter(({ isCheck }) => isCheck);
  const isSplit = checks.length > 1 && !pieces.some(({ refusal }) => refusal);
  return {
    ...toFoundGate({ whole, pieces, env, checks: isSplit ? checks : [whole] }, gate.name, files),
    source: 'given',
  };
}
