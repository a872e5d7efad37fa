import path from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import type { Place } from '../base/paths.js';
import type { Step, StepResult } from '../discover/pipelines/pipeline.js';
import { isEveryday, titleOf } from '../discover/purpose.js';
import { ownModules } from '../discover/survey.js';
import { matchesPattern } from '../shell/expand.js';
import { type Budget, follow, type Program, type Watcher } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { showCommand, type ShellOptions, Unfollowable } from '../shell/state.js';
import type { Task } from '../shell/tasks/task.js';
import { type Attempt, type Decide, explore, UNKNOWN } from '../shell/unknown.js';
import { isProgram, isTask, ownArguments, squeezed, type Target } from './target.js';

/** How a step comes to run the target. */
export interface Reach {
  /** From the step's own command down to the target. */
  commands: { text: string; place: Place }[];
  /** Which of those was followed by success, though the target had failed. */
  lostAt?: number;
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
  /** Set if the target has failed before this step: the files that its output went to. */
  earlierOutputs?: string[];
  /** Its text or its variables are not what they are while all is green. */
  seesResults?: boolean;
  options?: ShellOptions;
}

/** All that a step may start. */
export interface Seen {
  programs: Program[];
  tasks: Task[];
  /** The texts of the files that it sources. */
  sourced: Set<string>;
  /** Why it could not be followed to its end. */
  problem?: string;
}

/** Programs that are run for their answer, and not for their work. */
const ASKS = /^((e?grep|rg|diff|cmp|which|type|hash|command|jq) |git (diff|grep))/;
const NEVER_FAILS = /^--(exit-zero|(issues-)?exit-code=0)$/;

function attempt(
  step: Step,
  { files, target, earlierOutputs, seesResults, options }: Situation,
  decide: Decide,
  seen: Seen,
  budget: Budget,
) {
  const written = new Map<string, string>();
  const commands: Reach['commands'] = [];
  let reach: Reach | undefined;
  let redirected: string[] = [];
  const outputs = [...(earlierOutputs ?? [])];

  function write(file: string, text: string): void {
    written.set(file, (written.get(file) ?? '') + text);
    if (reach && !/^(GITHUB_|\/dev\/)/.test(file)) outputs.push(path.basename(file));
  }

  function fail(depth: number, args: string[], cwd: string): number {
    reach ??= { commands: commands.slice(0, depth + 1), outputs };
    const made = args
      .map((arg) => arg.replace(/^-.*=/, ''))
      .filter((arg) => /^[^-].*\.\w+$/.test(arg) && !files.stat(path.resolve(cwd, arg)));
    outputs.push(
      ...[...redirected, ...made].filter((file) => !file.startsWith('/dev/')).map((file) => path.basename(file)),
    );
    return args.some((arg) => NEVER_FAILS.test(arg)) ? 0 : 1;
  }

  function statusOf(program: Program, ask: Decide): number {
    const { argv, tested } = program;
    const code = ownModules(program, files).map(files.text).join();
    if (/GITHUB_OUTPUT|setOutput/.test(code)) write('GITHUB_OUTPUT', `${UNKNOWN}\n`);

    const inputs = [...argv.slice(1), ...program.redirected].map((arg) => path.basename(arg));

    const readsOutput =
      seesResults ||
      outputs.some(
        (file) => (!file.startsWith('|') && code.includes(file)) || inputs.some((input) => matchesPattern(file, input)),
      );
    if (readsOutput && ownArguments(program)?.[0] === 'report') return 1;
    const asks = ASKS.test(titleOf(program));
    // What is asked after the target has failed may well be about its output.
    const isQuestion = asks && (Boolean(tested) || ((readsOutput || reach !== undefined) && !argv.includes('-v')));
    const isOpen = tested === 'condition' || isQuestion || (readsOutput && (argv[0] === 'awk' || !isEveryday(program)));
    return isOpen && !ask(showCommand(argv.join(' '))) ? 1 : 0;
  }

  const watcher: Watcher = {
    decide,
    options,
    write,
    sourced: (file) => seen.sourced.add(files.text(file) ?? ''),
    call(call, trail) {
      commands[trail.length] = { text: showCommand(call.written.join(' ')), place: call.place };
      redirected = [...(trail.length > 0 ? redirected : []), ...call.redirected];
      if (/^(tee|touch)$/.test(call.argv[0]!)) {
        call.argv
          .slice(1)
          .filter((arg) => !arg.startsWith('-'))
          .forEach((file) => write(file, `${UNKNOWN}\n`));
      }
    },
    statusOf:
      target?.text === undefined
        ? undefined
        : (text, cwd, place, trail) => {
            if (cwd !== target.cwd || squeezed(text) !== target.text) return undefined;
            commands[trail.length] = { text: showCommand(text), place: place() };
            return fail(trail.length, [], cwd);
          },
    task(task, enter, trail) {
      seen.tasks.push(task);
      if (target && isTask(target, task)) return fail(trail.length, task.args, task.cwd);
      const before = reach;
      const status = enter();
      if (reach && !before && status === 0) reach.lostAt ??= trail.length + 1;
      return status;
    },
    program(program, trail, ask) {
      seen.programs.push(program);
      if (target && isProgram(target, program)) return fail(trail.length, program.argv.slice(1), program.cwd);

      return statusOf(program, ask);
    },
  };
  let failed: boolean;
  try {
    failed = follow(step, files, watcher, budget) !== 0;
    if (reach && !failed && step.foreignShell) failed = decide(`${step.foreignShell} fails the step`);
  } catch (error) {
    if (!(error instanceof Unfollowable)) throw error;
    seen.problem = error.message;
    write('GITHUB_OUTPUT', `${UNKNOWN}\n`);
    failed = (reach ?? earlierOutputs) !== undefined && decide(error.message);
  }
  if (reach && !failed) reach.lostAt ??= 0;
  return { failed, reach, written };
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
  const seen: Seen = { programs: [], tasks: [], sourced: new Set() };
  const budget = { left: 100_000 };
  const all = explore((decide) => attempt(step, situation, decide, seen, budget));
  const likely = all.filter(({ result }) => !result.failed || result.reach || situation.earlierOutputs);
  const groups = [...groupBy(likely, ({ result }) => `${result.failed} ${Boolean(result.reach)}`).values()];
  const outcomes = groups.map((group, index) => ({
    ...group[0]!.result,
    written: mergeWritten(group.map(({ result }) => result)),
    question: seen.problem ?? difference(group[0]!, groups[index + 1]?.[0] ?? group[0]!),
  }));
  const distinct = <T>(items: T[], keyOf: (item: T) => string) => [
    ...new Map(items.map((item) => [keyOf(item), item])).values(),
  ];
  return {
    outcomes: outcomes.length > 0 ? outcomes : [{ failed: false, written: new Map(), question: '' }],
    seen: {
      ...seen,
      programs: distinct(seen.programs, ({ cwd, argv }) => `${cwd} ${argv.join(' ')}`),
      tasks: distinct(seen.tasks, ({ cwd, command }) => `${cwd} ${command}`),
    },
  };
}
