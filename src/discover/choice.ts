import { unique } from '../base/collections.js';
import { isInside } from '../base/paths.js';
import type { Candidate, Piece } from './pieces.js';
import { hazardOfName, isCheckName, isEveryday, nameOfTask, titleOf } from './purpose.js';
import { NOT_A_CHECK } from './role.js';
import { faultsOf, toolsOf } from '../tools/index.js';

/** A candidate that holds checks and nothing that must not be run. */
export interface Gate extends Candidate {
  checks: Piece[];
  /** Tell what it checks, whatever its spelling and flags. */
  keys: Set<string>;
}

const REPORTING_FLAG =
  /^(-R|--(reporter|format|formatter|color|junit-?xml|cov-report|cov-config|features|target|timeout))$/;

const isCoverage = (tool: string): boolean => faultsOf([tool]).includes('coverage');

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
  needs.length === 0 && survey.programs.length === 1 && faultsOf(survey.tools).includes('drift');

/** Outside the script that holds it, a command is known as a check only by its tools or its own name. */
const isCheckByItself = ({ survey: { tools, tasks, programs } }: Piece): boolean =>
  tools.length > 0 ||
  tasks.map(nameOfTask).some(isCheckName) ||
  programs.some((one) => /(lint|check|test)\b|^coverage /.test(titleOf(one)));

function whyNoGate({ whole, pieces }: Candidate, checks: Piece[]): string | undefined {
  const refusal = whole.survey.hazard ?? pieces.find((piece) => piece.refusal)?.refusal;
  if (refusal) return refusal;
  if (pieces.some(judgesNothing)) return 'it judges only what a step that is left out has changed';
  return checks.length === 0 ? NOT_A_CHECK : undefined;
}

/** Not worth a word: `cat log`, `node --version`. */
const isTrivial = ({ name, survey: { hazard, programs } }: Piece): boolean =>
  !name && !hazard && programs.every((one) => isEveryday(one) || /^--(version|help)$/.test(one.argv.at(-1)!));

const isCovered = (keys: Set<string>, by: Gate[]): boolean =>
  [...keys].every((key) => by.some((gate) => gate.keys.has(key)));

/** Chooses gates among candidates so that none repeats another. Of two that are alike, the first stays. */
export class Choice {
  gates: Gate[] = [];
  private readonly refused: [Piece, reason: string][] = [];
  private readonly offered: Piece[] = [];

  consider(candidate: Candidate, isRunByCi = false): void {
    const { whole, pieces } = candidate;
    const checks = pieces.filter(
      (piece) => piece.isCheck && !judgesNothing(piece) && !piece.needs.some(({ refusal }) => refusal),
    );
    const gateOf = (own: Piece, its: Piece[]): Gate => {
      this.offered.push(own);
      return { ...candidate, whole: own, checks: its, keys: new Set(its.flatMap((one) => keysOf(one, isRunByCi))) };
    };
    const addEach = () =>
      checks.filter(isCheckByItself).forEach((piece) => this.add(gateOf(piece, [piece]), isRunByCi));
    const isMeantToCheck = isRunByCi || isCheckName(whole.name ?? '');
    const reason = whyNoGate(candidate, checks);
    if (reason) {
      if (!isTrivial(whole)) this.refused.push([whole, reason]);
      // The steps of a release are no gates.
      if (isMeantToCheck && !hazardOfName(whole.name ?? '')) addEach();
      return;
    }
    const gate = gateOf(whole, checks);
    // Only what is meant as a check takes the place of the gates that it holds.
    if (isMeantToCheck || !this.gates.some(({ keys }) => isCovered(keys, [gate]))) this.add(gate, isRunByCi);
    else if (checks.length > 1) addEach();
  }

  /** Takes nothing where a gate runs the same tool in its folder or above. */
  considerIfNewTool(candidate: Candidate): void {
    const { whole } = candidate;
    const programs = this.gates.flatMap(({ checks }) => checks).flatMap(({ survey }) => survey.programs);
    const above = unique(programs.filter(({ cwd }) => isInside(cwd, whole.cwd)).flatMap(toolsOf));
    const { tools } = whole.survey;
    if (tools.length > 0 && !this.runs(whole) && tools.every((tool) => above.includes(tool) || isCoverage(tool))) {
      this.refused.push([whole, 'a gate already runs the same tool there']);
    } else if (isCheckName(whole.name ?? '') || (whole.isCheck && (!whole.leaves || whole.name === 'build'))) {
      this.consider(candidate);
    }
  }

  private add(gate: Gate, isRunByCi: boolean): void {
    const isSame = ({ whole }: Gate) => whole.run === gate.whole.run && whole.cwd === gate.whole.cwd;
    // What CI runs stays unless one gate holds all of it, since each is a way for a pipeline to fail.
    const groups = isRunByCi ? this.gates.map((one) => [one]) : [this.gates];
    if (this.gates.some(isSame) || groups.some((others) => isCovered(gate.keys, others))) return;
    this.gates = [...this.gates.filter(({ keys }) => !isCovered(keys, [gate])), gate];
  }

  private runs({ name, cwd, run }: Piece): boolean {
    return this.gates.some(
      ({ whole, checks }) =>
        whole.survey.tasks.some((task) => task.name === name && task.cwd === cwd) ||
        checks.some((one) => one.run === run && one.cwd === cwd),
    );
  }

  /** The commands that no gate runs, each with the reason. */
  leftOut(): [Piece, reason: string][] {
    const repeats = this.offered.filter((piece) => !this.runs(piece));
    return [...this.refused, ...repeats.map((piece): [Piece, string] => [piece, 'other gates run the same tools'])];
  }
}
