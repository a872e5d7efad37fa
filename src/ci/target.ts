import { unique } from '../base/collections.js';
import { isInside } from '../base/paths.js';
import { givenCommand } from '../discover/candidates.js';
import type { Piece } from '../discover/pieces.js';
import { changesFiles, isBuildName, isEveryday, nameOfTask, titleOf } from '../discover/purpose.js';
import { isHook } from './hooks.js';
import { faultsOf, toolFor, toolOfProgram, toolsOf, whyNoCheck } from '../tools/index.js';
import { type Program, taskKey, withoutLaunchers } from '../shell/follow.js';
import { programName } from '../base/arguments.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { sequenceOf } from '../shell/sequence.js';
import { showCommand } from '../shell/state.js';
import type { Task } from '../shell/tasks/task.js';
import type { SeenProgram, SeenTask, Way } from './sighting.js';
import { covers, coversArguments, kindOf } from './work.js';
import { tasksOf } from '../shell/tasks/resolve.js';

/** A gate or one of its stages, in each form that a pipeline may run it in. */
export interface Target {
  label: string;
  cwd: string;
  /** The command as it is written, if it is more than the call of one program. */
  text?: string;
  task?: Task & Partial<Way>;
  program?: Program & Partial<Way>;
  /** For a stage: the last lines on the way to it. A call that is written there is this one, whatever it is given. */
  site?: string;
  /** It is a gate of the table, so gate-mutate runs it and fails if it is red. */
  isInTable?: boolean;
  /** All the programs that it runs. A pipeline that runs one in another way may or may not cover it. */
  programs: Program[];
  /** The words by which a program or an action that is not read would refer to it. */
  names: string[];
  /** To run all of these is to run it. */
  stages: Target[];
}

const DEEPEST_STAGES = 3;

export const squeezed = (text: string): string => text.replace(/\\\n/g, ' ').trim().replace(/\s+/g, ' ');

const isAtSite = (target: Target, { site }: Way): boolean => target.site !== undefined && site.endsWith(target.site);

export const isTask = (target: Target, task: SeenTask, files: RepoFiles): boolean =>
  target.task !== undefined &&
  taskKey(target.task) === taskKey(task) &&
  (isAtSite(target, task) || coversArguments(task.args, target.task.args, task.cwd, files));

/** The arguments of a call of gate-mutate, if it is one. */
export function ownArguments({ argv }: Program): string[] | undefined {
  const at = argv.slice(0, 2).findIndex((word) => /^gate-mutate(\.cjs)?$/.test(programName(word)));
  return at < 0 ? undefined : argv.slice(at + 1);
}

/** Whether gate-mutate runs every gate, as it does when nothing selects rows. */
function runsWholeTable(program: Program): boolean {
  const args = ownArguments(program);
  const isFlag = (word: string, at: number) =>
    word === 'run' || word.startsWith('-') || args?.[at - 1]?.startsWith('-');
  return (
    args?.every((arg, at) => isFlag(arg, at) && !/^--(changed|staged|failed|gate|table|help|version)/.test(arg)) ===
    true
  );
}

export function isProgram(target: Target, program: SeenProgram, files: RepoFiles): boolean {
  const { program: own, isInTable } = target;
  if (isInTable && runsWholeTable(program)) return true;
  if (own?.cwd !== program.cwd) return false;
  return (kindOf(own) === kindOf(program) && isAtSite(target, program)) || covers(program, own, files);
}

export const overlap = (one: string, other: string): boolean => isInside(one, other) || isInside(other, one);

/** Whether a program may mend some of the files that the target checks: the same tool, or another formatter. */
export function mayMend({ program: own }: Target, program: SeenProgram): boolean {
  const rewrites = ({ argv }: Program) =>
    whyNoCheck(argv)?.how === 'rewrites' || toolOfProgram(argv)?.otherCommands?.[kindOf({ argv })] === 'rewrites';
  if (!own || !rewrites(program) || rewrites(own) || !overlap(own.cwd, program.cwd)) return false;
  const formats = (one: Program) => !toolFor(kindOf(one)) || faultsOf([kindOf(one)]).includes('format');
  const isAlike = toolOfProgram(program.argv)?.languages.some((one) => toolFor(kindOf(own))?.languages.includes(one));
  const isRival = isAlike === true && formats(own) && formats(program);
  return (isRival || kindOf(own) === kindOf(program)) && !program.trail.some(isHook);
}

function targetOf(
  { run, cwd, place, survey }: Pick<Piece, 'run' | 'cwd' | 'place' | 'survey'>,
  files: RepoFiles,
  depth: number,
): Target {
  const [item, ...more] = sequenceOf({ text: run, place }) ?? [];
  const call =
    item?.name && more.length === 0
      ? survey.calls.find(
          ({ written }) =>
            written[0] === item.name || (survey.calls.length === 1 && item.name !== 'test' && item.name !== '['),
        )
      : undefined;
  const tasks = (call && tasksOf(withoutLaunchers(call), files)?.tasks) ?? [];
  const working = survey.programs.filter(
    (one) => !changesFiles(one.argv) && (toolsOf(one).length > 0 || !isBuildName(titleOf(one))),
  );
  const programs = working.filter((one) => !isEveryday(one));
  // A shell script with logic of its own checks more than its one program does.
  const hasLogic = survey.tasks.some(({ kind, scripts }) => kind === 'file' && !sequenceOf(scripts[0]!));
  const isOnly = !hasLogic && working.length === 1 && (programs.length === 1 || (call && tasks.length === 0));
  const names = [
    ...survey.tasks.map(nameOfTask),
    ...programs.map(
      (one) =>
        kindOf(one)
          .replace(/^(node|tsx|ts-node|python|bun|deno) /, '')
          .split(' ')[0]!,
    ),
  ];
  const common = { programs, names: unique(names).filter((name) => !/^(|--.*)$/.test(name)) };
  // A script's call under a launcher or with a redirection is one stage, and the script's own stages are inside it.
  const isWrapped =
    tasks[0]?.kind === 'script' &&
    (!item!.isBare || withoutLaunchers(call!).launchers.length > 0) &&
    depth < DEEPEST_STAGES;
  const ofTask = (task: Task): Target => ({
    ...common,
    label: `${task.command} in ${files.relative(task.cwd)}`,
    cwd: task.cwd,
    task,
    stages: [],
  });
  return {
    ...common,
    label: showCommand(run.replace(/^PATH=\S+ /, '')),
    cwd,
    text: call ? undefined : squeezed(run),
    task: tasks.length === 1 ? tasks[0] : undefined,
    program: isOnly ? working[0] : undefined,
    stages:
      tasks.length > 1
        ? tasks.map(ofTask)
        : isWrapped
          ? [targetOfGate({ run: tasks[0]!.command, cwd: tasks[0]!.cwd }, files, depth + 1)]
          : [],
  };
}

export function targetOfGate(
  gate: { run: string | string[]; cwd?: string; isInTable?: boolean },
  files: RepoFiles,
  depth = 0,
): Target {
  const { whole, pieces } = givenCommand(gate, files);
  const target = { ...targetOf(whole, files, depth), isInTable: gate.isInTable };
  const checks = pieces.filter(({ isCheck }) => isCheck).map((piece) => targetOf(piece, files, depth));
  const isItself =
    checks.length === 1 &&
    (checks[0]!.label === target.label ||
      (target.task && checks[0]!.task && taskKey(target.task) === taskKey(checks[0]!.task)));
  return isItself || checks.length === 0 ? target : { ...target, stages: checks };
}
