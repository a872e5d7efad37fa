import { unique } from '../base/collections.js';
import { isInside } from '../base/paths.js';
import { faultsOf, toolsOf, whyNoCheck } from '../tools/index.js';
import type { Candidate, Piece } from './pieces.js';
import { hazardOfName, isCheckName, isDemoName, isEveryday, nameOfTask, titleOf } from './purpose.js';
import { NOT_A_CHECK } from './role.js';

/** A candidate that holds checks and nothing that must not be run. */
export interface Gate extends Candidate {
  checks: Piece[];
  /** Tell what it checks, whatever its spelling and flags. */
  keys: Set<string>;
  /** It is a step of a pipeline. */
  isStep: boolean;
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
      const own = (tools.length > 0 ? tools : [program.argv[0]]).map((name) =>
        [program.cwd, name, ...operands].join(' '),
      );
      // A call that checks stands in for one that is told not to, and never the other way round.
      return whyNoCheck(program.argv) ? own : [...own, ...own.map((key) => `${key}\0checks`)];
    });
  const scripts = survey.tasks.filter(({ kind }) => kind === 'file').map(({ name }) => name);
  return keys.length + scripts.length > 0 ? [...keys, ...scripts] : [`${cwd} ${survey.texts.at(-1) ?? run}`];
}

const looksForDrift = ({ survey }: Piece): boolean => faultsOf(survey.tools).includes('drift');

/** `git diff --exit-code` judges what the commands before it have changed. */
const judgesNothing = (piece: Piece): boolean =>
  piece.needs.length === 0 && piece.survey.programs.length === 1 && looksForDrift(piece);

/** Outside the script that holds it, a command is known as a check only by its tools or its own name. */
const isCheckByItself = ({ survey: { tools, tasks, programs } }: Piece): boolean =>
  tools.length > 0 ||
  tasks.map(nameOfTask).some(isCheckName) ||
  programs.some((one) => /(lint|check|test)\b/.test(titleOf(one)));

function whyNoGate({ whole, pieces }: Candidate, checks: Piece[]): string | undefined {
  const refusal = whole.survey.hazard ?? pieces.find((piece) => piece.refusal)?.refusal;
  if (refusal) return refusal;
  if (pieces.some(judgesNothing)) return 'it judges only what a step that is left out has changed';
  return checks.length === 0 || isDemoName(whole.name ?? '') ? NOT_A_CHECK : undefined;
}

/** Not worth a word: `cat log`, `node --version`. */
const isTrivial = ({ name, survey: { hazard, programs } }: Piece): boolean =>
  !name && !hazard && programs.every((one) => isEveryday(one) || /^--(version|help)$/.test(one.argv.at(-1)!));

const isCovered = (keys: Iterable<string>, by: Gate[]): boolean =>
  [...keys].every((key) => by.some((gate) => gate.keys.has(key)));

const isSameCommand = (a: Piece, b: Piece): boolean => a.run === b.run && a.cwd === b.cwd;

/** The variables of a gate and of the tools in it, in one spelling. */
const variablesOf = ({ env, whole }: Gate): string =>
  JSON.stringify(
    unique([env, ...whole.survey.toolCalls.map((call) => call.env ?? {})].flatMap(Object.entries).map(String)).sort(),
  );

/** A check as it runs in its place: after the commands that rewrite what it looks at. */
const afterRewrites = (piece: Piece): Piece =>
  piece.rewrittenBy.length === 0 || looksForDrift(piece)
    ? piece
    : { ...piece, needs: [...piece.rewrittenBy, ...piece.needs] };

/**
 * Chooses gates among candidates so that none repeats another. Of two that are alike, the first stays.
 * An audit measures the gate as CI runs it, and works in a copy, so it takes commands that rewrite files too.
 */
export class Choice {
  gates: Gate[] = [];
  private readonly refused: [Piece, reason: string][] = [];
  private readonly offered: Piece[] = [];
  private readonly steps: Gate[] = [];
  /** Every candidate, and whether it is a step of a pipeline. */
  private readonly seen = new Map<Candidate, boolean>();

  constructor(private readonly isForAudit = false) {}

  consider(given: Candidate, isStep = false): void {
    this.seen.set(given, isStep);
    const candidate = this.isForAudit
      ? { ...given, whole: afterRewrites(given.whole), pieces: given.pieces.map(afterRewrites) }
      : given;
    const { whole, pieces } = candidate;
    const checks = pieces.filter(
      (piece) =>
        piece.isCheck &&
        !judgesNothing(piece) &&
        piece.needs.every(({ refusal, survey }) => !refusal || survey.rewrites),
    );
    const addEach = (some: Piece[]) =>
      some.filter(isCheckByItself).forEach((piece) => this.add(this.gateOf(candidate, piece, [piece], isStep)));
    const isMeantToCheck = isStep || isCheckName(whole.name ?? '');
    const reason = whyNoGate(candidate, checks);
    if (reason) {
      if (!isTrivial(whole)) this.refused.push([whole, reason]);
      // The steps of a release are no gates.
      if (isMeantToCheck && !hazardOfName(whole.name ?? '')) addEach(checks);
      return;
    }
    const gate = this.gateOf(candidate, whole, checks, isStep);
    const beyondCi = this.isForAudit && !isStep ? checks.filter((check) => this.addsToCi(check)) : checks;
    if (beyondCi.length < checks.length) addEach(beyondCi);
    // Only what is meant as a check takes the place of the gates that it holds.
    else if (isMeantToCheck || !this.gates.some(({ keys }) => isCovered(keys, [gate]))) this.add(gate);
    else if (checks.length > 1) addEach(checks);
  }

  /** Takes nothing where a gate runs the same tool in its folder or above. */
  considerIfNewTool(candidate: Candidate): void {
    const { whole } = candidate;
    const { tools } = whole.survey;
    const programs = this.gates.flatMap(({ checks }) => checks).flatMap(({ survey }) => survey.programs);
    const running = programs.filter(({ cwd }) => isInside(cwd, whole.cwd)).flatMap(toolsOf);
    if (tools.length > 0 && !this.runs(whole) && tools.every((tool) => running.includes(tool) || isCoverage(tool))) {
      this.refused.push([whole, 'a gate already runs the same tool there']);
    } else if (isCheckName(whole.name ?? '') || (whole.isCheck && (!whole.leaves || whole.name === 'build'))) {
      this.consider(candidate);
    }
  }

  /**
   * Takes the commands that rewrite files where a check is expected: in CI, in a script with a check's name, or in a
   * project that has no other gate. One that a later `git diff` judges is a check of another kind, and stays out.
   */
  considerRewrites(): void {
    const all = [...this.seen.keys()].flatMap(({ pieces }) => pieces);
    const judged = all.filter(looksForDrift).flatMap(({ rewrittenBy }) => rewrittenBy);
    const hasNoGate = this.gates.length === 0;
    for (const [candidate, isStep] of this.seen) {
      const name = candidate.whole.name ?? '';
      if (!isStep && !hasNoGate && (!isCheckName(name) || hazardOfName(name))) continue;
      for (const piece of candidate.pieces.filter(({ survey }) => survey.rewrites)) {
        const rivals = this.gates.filter(({ checks }) => !isStep || this.isInCi(checks));
        const checked = rivals.flatMap(({ checks }) => checks).flatMap(({ survey }) => survey.tools);
        const isJudged = judged.some((one) => one.survey.texts.at(-1) === piece.survey.texts.at(-1));
        if (isJudged || piece.survey.tools.every((tool) => checked.includes(tool))) continue;
        this.add(this.gateOf(candidate, piece, [piece], isStep));
      }
    }
  }

  /** Whether a pipeline runs these checks. A step that is left out, such as a shard, counts for all its tools. */
  isInCi(checks: Piece[]): boolean {
    const leftOut = [...this.seen].flatMap(([{ whole }, isStep]) =>
      isStep && !this.steps.some((step) => isSameCommand(step.whole, whole)) ? whole.survey.toolCalls : [],
    );
    const running = leftOut.filter(({ argv }) => !whyNoCheck(argv)).map(({ tool }) => tool);
    return checks.every((check) => {
      const { toolCalls } = check.survey;
      return (
        isCovered(keysOf(check, false), this.steps) ||
        (toolCalls.length > 0 && toolCalls.every(({ tool }) => running.includes(tool)))
      );
    });
  }

  /** The step of a pipeline that runs a gate, or the first part of it. */
  stepOf(gate: Gate): Gate | undefined {
    return gate.isStep ? gate : this.steps.find(({ keys }) => [...keys].some((key) => gate.keys.has(key)));
  }

  /** A build counts only for the tools in it. */
  private addsToCi(check: Piece): boolean {
    const { survey, leaves } = check;
    const programs = survey.programs.filter((one) => !leaves || survey.tools.length === 0 || toolsOf(one).length > 0);
    return !isCovered(keysOf({ ...check, survey: { ...survey, programs } }, false), this.steps);
  }

  private gateOf(candidate: Candidate, whole: Piece, checks: Piece[], isStep: boolean): Gate {
    this.offered.push(whole);
    return { ...candidate, whole, checks, isStep, keys: new Set(checks.flatMap((one) => keysOf(one, isStep))) };
  }

  private add(gate: Gate): void {
    if (gate.isStep) this.steps.push(gate);
    // An audit tries a step under each set of variables that CI gives it.
    const alike = this.gates.filter(
      (one) => !(this.isForAudit && gate.isStep) || variablesOf(one) === variablesOf(gate),
    );
    // What CI runs stays unless one gate holds all of it, since each is a way for a pipeline to fail.
    const groups = gate.isStep ? alike.map((one) => [one]) : [alike];
    if (
      alike.some(({ whole }) => isSameCommand(whole, gate.whole)) ||
      groups.some((others) => isCovered(gate.keys, others))
    ) {
      return;
    }
    const isReplaced = (one: Gate) =>
      alike.includes(one) && isCovered(one.keys, [gate]) && !(this.isForAudit && one.isStep && !gate.isStep);
    this.gates = [...this.gates.filter((one) => !isReplaced(one)), gate];
  }

  private runsAsItIs(piece: Piece): boolean {
    return this.gates.some(({ whole, checks }) =>
      [whole, ...checks, ...checks.flatMap(({ needs }) => needs)].some((one) => isSameCommand(one, piece)),
    );
  }

  private runs(piece: Piece): boolean {
    const isTask = ({ whole }: Gate) =>
      whole.survey.tasks.some(({ name, cwd }) => name === piece.name && cwd === piece.cwd);
    return this.gates.some(isTask) || this.runsAsItIs(piece);
  }

  /** The commands that no gate runs, each with the reason. */
  leftOut(): [Piece, reason: string][] {
    const repeats = this.offered.filter((piece) => !this.runs(piece));
    return [
      ...this.refused.filter(([piece]) => !this.runsAsItIs(piece)),
      ...repeats.map((piece): [Piece, string] => [piece, 'other gates run the same tools']),
    ];
  }
}
