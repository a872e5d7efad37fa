import type { Program } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { programName } from '../base/arguments.js';
import {
  changesFiles,
  isBuildName,
  isCheckName,
  isCleanName,
  isEveryday,
  isGenerateName,
  nameOfTask,
  titleOf,
} from './purpose.js';
import type { Survey } from './survey.js';
import { reportsCoverage, setsCoverageFloor, toolOfProgram, toolsOf, whyNoCheck } from '../tools/index.js';
import { settingsIn } from '../tools/settings.js';

/** The part that a command plays among the others of its script. */
export interface Role {
  isCheck: boolean;
  /** Why it must not be run unasked. */
  refusal?: string;
  /** What it leaves for the commands after it. Linters and formatters do not need a build. */
  leaves?: 'variables' | 'files' | 'build';
}

export const NOT_A_CHECK = 'it is not known to be a check';

const writesBuild = ({ argv, cwd }: Program, files: RepoFiles): boolean =>
  toolOfProgram(argv)?.builds?.(argv, settingsIn(cwd, files.text)) === true;

/** As `c8 report` does. It fails for no floor unless it is told to. */
const onlyReports = ({ argv }: Program): boolean =>
  reportsCoverage(argv) &&
  toolOfProgram(argv)?.commands[programName(argv[0] ?? '')] !== undefined &&
  !setsCoverageFloor(argv.join(' '));

/** With `isNamedCheck`, the script around it has a check's name, so a program that is not known counts as a check. */
export function roleOf(found: Survey, isNamedCheck: boolean, files: RepoFiles): Role {
  const { programs, tools, tasks, hazard } = found;
  const others = programs.filter((one) => toolsOf(one).length === 0 && !isEveryday(one));
  const title = tasks.map(nameOfTask).find(Boolean) ?? others.map(titleOf).join(' ');
  const isTitledCheck = isCheckName(title) && (isNamedCheck || tasks.some(nameOfTask));
  if (hazard) return { isCheck: false, refusal: hazard };
  if (
    programs.length > 0 &&
    programs.every(({ argv }) => argv.slice(0, 2).some((word) => word.includes('gate-mutate')))
  ) {
    return { isCheck: false, refusal: 'it is gate-mutate itself' };
  }
  const sets = ({ argv }: Program) => argv[0] === 'git' && argv[1] === 'config' && !argv.join(' ').includes(' --get');
  if (programs.some(sets) && programs.every((one) => sets(one) || isEveryday(one))) {
    return { isCheck: false, refusal: "it only sets git's configuration" };
  }
  if (/no test specified/.test(found.texts.join())) {
    return { isCheck: false, refusal: "it is npm's placeholder for a test" };
  }
  if ((programs.length > 0 && programs.every(onlyReports)) || (isCleanName(title) && tools.length === 0)) {
    return { isCheck: false };
  }
  if (isBuildName(title) && !isTitledCheck) {
    // A compiler that is told not to check is just a build.
    const isOnlyBuild = found.toolCalls.length > 0 && found.toolCalls.every(({ argv }) => whyNoCheck(argv));
    return { isCheck: tools.length > 0 && !isOnlyBuild, leaves: isGenerateName(title) ? 'files' : 'build' };
  }
  const builds = !isTitledCheck && programs.some((one) => writesBuild(one, files)) ? 'build' : undefined;
  if (isTitledCheck || (tools.length > 0 && (isNamedCheck || others.length === 0))) {
    return { isCheck: true, leaves: builds };
  }
  if (others.length === 0 && programs.some(({ argv }) => changesFiles(argv))) {
    return { isCheck: false, leaves: 'files' };
  }
  if (!isNamedCheck) return { isCheck: false, refusal: NOT_A_CHECK };
  // An unknown program may well make something that the next one uses.
  return { isCheck: true, leaves: others.length > 0 && !/lint|check/.test(title) ? 'files' : undefined };
}
