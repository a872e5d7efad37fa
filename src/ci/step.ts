// What one step does when a target fails.
import path from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import type { Step, StepResult } from '../discover/pipelines/pipeline.js';
import { isEveryday, titleOf } from '../discover/purpose.js';
import { ownModules } from '../discover/survey.js';
import { type Barrier, type Excuse, firstOf, neverRun, notUnderstood } from '../shell/barrier.js';
import { matchesPattern } from '../shell/expand.js';
import { type Budget, follow, type Program, taskKey, type Watcher } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { showCommand, type ShellOptions, Unfollowable } from '../shell/state.js';
import type { Task } from '../shell/tasks/task.js';
import { type Attempt, type Decide, explore, SETTING, UNKNOWN } from '../shell/unknown.js';
import { unknownFlagIn } from '../tools/flags.js';
import { exitCodeOf, faultsOf, flagsOf, type NoCheck, toolFor, toolsOf, whyNoCheck } from '../tools/index.js';
import { hooksOf } from '../discover/hooks.js';
import { findTasks, hookTasks, isHook } from './hooks.js';
import { type Link, type Seen, type SeenProgram, wayOf } from './sighting.js';
import { isProgram, isTask, mayMend, ownArguments, squeezed, type Target } from './target.js';
import { kindOf } from './work.js';

/** How a step comes to run the target. */
export interface Reach {
  /** From the step's own command down to the target. */
  commands: Link[];
  /** Which of those was followed by success, though the target had failed. */
  lostAt?: number;
  /** The setting of a task runner that made the failure count as a success. */
  excuse?: Excuse;
  /** Set if the tool was told not to check. */
  noCheck?: NoCheck;
  /** It has rewritten the files, so that a later run finds no fault. */
  mends: boolean;
  /** The names of the files that the target's output went to. */
  outputs: string[];
}

/** One way in which a step can turn out. */
export interface Outcome extends StepResult {
  reach?: Reach;
  /** What leads to it rather than to another outcome. */
  question: string;
}

export interface Situation {
  files: RepoFiles;
  /** What fails. */
  target?: Target;
  /** The keys of the tasks that hold the target or are it. The others need not be entered. */
  holders?: Set<string>;
  /** Set if the target has failed before this step: the files that its output went to. */
  earlierOutputs?: string[];
  /** Its text or its variables are not what they are while all is green. */
  seesResults?: boolean;
  /** An earlier step of the job has had the tool mend the fault. */
  isMended?: boolean;
  options?: ShellOptions;
}

/** Programs that are run for their answer, and not for their work. */
export const ASKS = /^((e?grep|rg|diff|cmp|which|type|hash|command|jq) |git (diff|grep))/;

/** Output of which it is only known that it is not empty. */
const COMPLAINT = `something${UNKNOWN}`;

/** A program's words, with those that a variable gives it. */
function wordsOf({ argv, env }: Program): string[] {
  const variable = toolFor(kindOf({ argv }))?.argumentsVariable;
  return [...argv, ...(variable ? (env[variable]?.split(/\s+/) ?? []) : [])];
}

export function noCheckOf(program: SeenProgram): NoCheck | undefined {
  const why = whyNoCheck(wordsOf(program));
  // A hook of another repository brings its own flags.
  return program.trail.some(isHook) && (why?.how === 'rewrites' || why?.flag === kindOf(program)) ? undefined : why;
}

/** What leaves it open whether a call of a known tool fails for a fault. */
function doubtAboutStatus(program: Program, files: RepoFiles): string | undefined {
  const [tool, name] = [toolFor(kindOf(program)), kindOf(program)];
  const flag = tool && unknownFlagIn(wordsOf(program).slice(1), flagsOf(name), (word) => word === SETTING);
  if (flag === SETTING) return `the arguments of ${name}, which the files do not give`;
  if (flag !== undefined) return `the flag \`${showCommand(flag)}\` of ${name}, which is not understood`;
  return tool?.doubtAboutStatus?.(program.argv, (file) => files.text(path.resolve(program.cwd, file)) ?? '');
}

function barrierOf(program: Program, files: RepoFiles): Barrier | undefined {
  const { barrier, place } = program;
  const hooks = barrier ? undefined : hooksOf(program, files);
  return firstOf(
    barrier,
    hooks?.unknown !== undefined && notUnderstood(hooks.unknown, place),
    hooks?.isIdle && neverRun('it looks only at staged files, and there are none', place, 'add `--all-files`'),
  );
}

const SWAPS_FILES =
  /^(git (checkout|switch) (?!-[bBc] \S+$|-- |\.$)|git (reset --hard \S|restore .*--source)|gh pr checkout|(npm|pnpm|yarn) (config set \S*script|pkg (set|delete) scripts))/;

/** A barrier for a command that changes which files or scripts the rest of its job works on. */
function swapBy({ argv, cwd, place }: Program, files: RepoFiles): Barrier | undefined {
  const command = argv.join(' ');
  // In a folder that the repository lacks, it works on a clone of something else.
  const swaps = SWAPS_FILES.test(command) && files.stat(cwd);
  return swaps ? notUnderstood(`what \`${showCommand(command)}\` does to its job`, place) : undefined;
}

/** One pass through a step, with one set of answers to its open questions. */
class Pass implements Watcher {
  readonly written = new Map<string, string>();
  readonly options?: ShellOptions;
  readonly statusOf?: Watcher['statusOf'];
  reach?: Reach;
  swap?: Barrier;
  private readonly commands: Link[] = [];
  private readonly outputs: string[];
  private redirected: string[] = [];
  private isMended: boolean;
  private isStaged = false;
  private printed?: string;

  constructor(
    private readonly step: Step,
    private readonly situation: Situation,
    readonly decide: Decide,
    private readonly seen: Seen,
  ) {
    const { target, earlierOutputs = [], options, isMended = false } = situation;
    [this.outputs, this.options, this.isMended] = [[...earlierOutputs], options, isMended];
    if (target?.text === undefined) return;
    this.statusOf = (text, cwd, place, trail, barrier) => {
      if (barrier || this.swap || cwd !== target.cwd || squeezed(text) !== target.text) return undefined;
      this.commands[trail.length] = { text: showCommand(text), place: place() };
      return this.fail(trail, [], cwd);
    };
  }

  write(file: string, text: string): void {
    this.written.set(file, (this.written.get(file) ?? '') + text);
    const { place } = this.commands[0] ?? this.step;
    if (/\.(npm|yarn)rc$/.test(file) && text.includes('script')) {
      this.swap ??= notUnderstood(`the change of ${file}`, place);
    }
    if (this.reach && !/^(GITHUB_|\/dev\/)/.test(file)) this.outputs.push(path.basename(file));
  }

  sourced = (file: string): void => void this.seen.sourced.add(this.situation.files.text(file) ?? '');
  barrier = (barrier: Barrier): void => void this.seen.barriers.add(barrier);
  hooksOf = (program: Program) => findTasks(program) ?? hookTasks(program, this.situation.files);

  forgiven(excuse: Excuse): void {
    if (this.reach && this.reach.lostAt === undefined) this.reach.excuse ??= excuse;
  }

  output(): string | undefined {
    const { printed } = this;
    this.printed = undefined;
    return printed;
  }

  call: Watcher['call'] = ({ argv, written, place, redirected }, trail) => {
    this.commands[trail.length] = { text: showCommand(written.join(' ')), place };
    this.redirected = [...(trail.length > 0 ? this.redirected : []), ...redirected];
    if (argv[0] !== 'tee' && argv[0] !== 'touch') return;
    for (const file of argv.slice(1)) if (!file.startsWith('-')) this.write(file, `${UNKNOWN}\n`);
  };

  task: Watcher['task'] = (task, enter, trail, { barrier, tested }) => {
    const { target, files, holders, earlierOutputs } = this.situation;
    const before = this.reach;
    const cannotTell = !earlierOutputs && (!before || (this.outputs.length === 0 && !this.isMended));
    const isAsked = tested && tested !== 'chain' && task.kind !== 'script';
    if (cannotTell && !isAsked && holders?.has(taskKey(task)) === false) return 0;
    const seen = { ...task, ...wayOf(this.commands, trail, barrier ?? this.swap) };
    this.seen.tasks.push(seen);
    if (target && !seen.barrier && isTask(target, seen, files)) return this.fail(trail, task.args, task.cwd);
    const status = enter();
    if (this.reach && !before && status === 0) this.reach.lostAt ??= trail.length + 1;
    return status;
  };

  program(called: Program, trail: Task[], ask: Decide): number {
    const { target, files } = this.situation;
    const program = { ...called, ...wayOf(this.commands, trail, barrierOf(called, files) ?? this.swap) };
    this.seen.programs.push(program);
    if (program.barrier?.status !== 'absent') this.swap ??= swapBy(program, files);
    if (!target || program.barrier) return this.statusOfOther(program, ask);
    if (!isProgram(target, program, files)) {
      const mends = mayMend(target, program) && ask(`${showCommand(program.argv.join(' '))} rewrites the same files`);
      return mends
        ? this.fail(trail, [], program.cwd, { how: 'rewrites', flag: '' })
        : this.statusOfOther(program, ask);
    }
    const { argv, cwd } = program;
    const status = this.fail(trail, argv.slice(1), cwd, noCheckOf(program));
    // A hook that rewrites files fails, and has mended them all the same.
    if (whyNoCheck(argv)?.how === 'rewrites') this.isMended = this.reach!.mends = true;
    // A formatter names what is wrong, whatever its status.
    if (faultsOf(toolsOf({ argv })).includes('format') && !this.isMended) this.printed = COMPLAINT;
    const doubt = status && doubtAboutStatus(program, files);
    return status && (!doubt || ask(doubt)) ? exitCodeOf(kindOf(program)) : 0;
  }

  /** Gives the exit status of the target, which has a fault to find. */
  private fail(trail: Task[], args: string[], cwd: string, noCheck?: NoCheck): number {
    const { outputs, isMended } = this;
    const reach = {
      commands: this.commands.slice(0, trail.length + 1),
      outputs,
      noCheck,
      mends: noCheck?.how === 'rewrites',
    };
    // A run that checks is the one to speak of, unless the fault was mended before it.
    if (!this.reach || (this.reach.noCheck && !noCheck && !isMended)) this.reach = reach;
    const made = args
      .map((arg) => arg.replace(/^-.*=/, ''))
      .filter((arg) => /^[^-].*\.\w+$/.test(arg) && !this.situation.files.stat(path.resolve(cwd, arg)));
    const named = [...this.redirected, ...made].filter((file) => !file.startsWith('/dev/'));
    outputs.push(...named.map((file) => path.basename(file)));
    if (noCheck?.how === 'rewrites') this.isMended = true;
    if (noCheck?.how === 'exits 0') this.printed = isMended ? '' : COMPLAINT;
    return noCheck || isMended ? 0 : 1;
  }

  private statusOfOther(program: Program, ask: Decide): number {
    const { files, seesResults } = this.situation;
    const { argv, tested } = program;
    const title = titleOf(program);
    this.isStaged ||= this.isMended && title === 'git add' && !argv.some((arg) => /^(-A?N|--intent)/.test(arg));
    if (this.isMended && /^git (diff|status)/.test(title)) {
      const isLimited = argv.slice(2).some((arg) => !/^(-.*|\.|HEAD|diff|status)$/.test(arg));
      const isEmpty = this.isStaged && !argv.some((arg) => /^(--cached|--staged|HEAD|status)$/.test(arg));
      if (isEmpty) return 0;
      if (isLimited && !ask(`the files that \`${showCommand(argv.join(' '))}\` looks at`)) return 0;
      this.printed = COMPLAINT;
      return faultsOf(toolsOf(program)).includes('drift') || argv.includes('--quiet') ? 1 : 0;
    }
    if (title.startsWith('git diff') && !argv.some((arg) => /^--(exit-code|quiet|check)$/.test(arg))) return 0;
    const code = ownModules(program, files).map(files.text).join();
    if (/GITHUB_OUTPUT|setOutput/.test(code)) this.write('GITHUB_OUTPUT', `${UNKNOWN}\n`);
    const inputs = [...argv.slice(1), ...program.redirected].map((arg) => path.basename(arg));
    const isRead = (file: string) =>
      (!file.startsWith('|') && code.includes(file)) || inputs.some((input) => matchesPattern(file, input));
    const readsOutput = seesResults || this.outputs.some(isRead) || (this.isMended && code.includes('git'));
    if (readsOutput && ownArguments(program)?.[0] === 'report') return 1;
    // What is asked after the target has failed may well be about its output.
    const isAfter = (readsOutput || this.reach !== undefined) && !argv.includes('-v');
    const isQuestion = ASKS.test(title) && (Boolean(tested) || isAfter);
    const isOpen = tested === 'condition' || isQuestion || (readsOutput && (argv[0] === 'awk' || !isEveryday(program)));
    return isOpen && !ask(showCommand(argv.join(' '))) ? 1 : 0;
  }
}

function attempt(step: Step, situation: Situation, decide: Decide, seen: Seen, budget: Budget) {
  const pass = new Pass(step, situation, decide, seen);
  let failed: boolean;
  try {
    // The step's own barrier is for the simulation to apply, since other steps share this reading.
    failed = follow({ ...step, barrier: undefined }, situation.files, pass, budget) !== 0;
    if (pass.reach && !pass.reach.noCheck && !failed && step.foreignShell) {
      failed = decide(`${step.foreignShell} fails the step`);
    }
  } catch (error) {
    if (!(error instanceof Unfollowable)) throw error;
    seen.problem = error.message;
    pass.write('GITHUB_OUTPUT', `${UNKNOWN}\n`);
    failed = (pass.reach ?? situation.earlierOutputs) !== undefined && decide(error.message);
  }
  const { reach, written, swap } = pass;
  if (reach && !failed) reach.lostAt ??= 0;
  return { failed, reach, written, swap };
}

type Result = ReturnType<typeof attempt>;

/** What several attempts wrote, with each line that only some of them wrote made unknown. */
function mergeWritten(results: Result[]): Map<string, string> {
  const names = unique(results.flatMap(({ written }) => [...written.keys()]));
  return new Map(
    names.map((name) => {
      const texts = results.map(({ written }) => (written.get(name) ?? '').split('\n'));
      const lines = unique(texts.flat()).map((line) =>
        texts.every((one) => one.includes(line)) ? line : line.replace(/=.*/s, `=${UNKNOWN}`),
      );
      return [name, lines.join('\n')];
    }),
  );
}

/** A question that two attempts answered differently. */
export const difference = (one: Attempt<unknown>, other: Attempt<unknown>): string =>
  [...one.answers].findLast(([question, answer]) => other.answers.get(question) === !answer)?.[0] ?? '';

/** The ways in which a step can turn out. Until the target has failed, the pipeline is taken to be green. */
export function outcomesOf(step: Step, situation: Situation): { outcomes: Outcome[]; seen: Seen } {
  const seen: Seen = { programs: [], tasks: [], sourced: new Set(), barriers: new Set() };
  const budget = { left: 100_000 };
  const all = explore((decide) => attempt(step, situation, decide, seen, budget));
  const likely = all.filter(({ result }) => !result.failed || result.reach || situation.earlierOutputs);
  const groups = [
    ...groupBy(
      likely,
      ({ result }) => `${result.failed} ${Boolean(result.reach)} ${result.reach?.noCheck?.how}`,
    ).values(),
  ];
  const outcomes = groups.map((group, index) => ({
    ...group[0]!.result,
    written: mergeWritten(group.map(({ result }) => result)),
    swap: firstOf(...group.map(({ result }) => result.swap)),
    question: seen.problem ?? difference(group[0]!, groups[index + 1]?.[0] ?? group[0]!),
  }));
  const distinct = <T>(items: T[], keyOf: (item: T) => string) => [
    ...new Map(items.map((item) => [keyOf(item), item])).values(),
  ];
  return {
    outcomes: outcomes.length > 0 ? outcomes : [{ failed: false, written: new Map(), question: '' }],
    seen: {
      ...seen,
      programs: distinct(
        seen.programs,
        ({ cwd, argv, site, barrier }) => `${cwd} ${argv.join(' ')} ${site} ${barrier?.reason}`,
      ),
      tasks: distinct(seen.tasks, ({ cwd, command, site, barrier }) => `${cwd} ${command} ${site} ${barrier?.reason}`),
    },
  };
}
