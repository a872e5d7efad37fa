import path from 'node:path';
import { parse } from 'jsonc-parser';
import { asList } from '../base/collections.js';
import type { Program } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { programName, readArguments, valuesOf } from '../base/arguments.js';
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
import { toolsOf } from '../tools/index.js';

/** The part that a command plays among the others of its script. */
export interface Role {
  isCheck: boolean;
  /** Why it must not be run unasked. */
  refusal?: string;
  /** What it leaves for the commands after it. Linters and formatters do not need a build. */
  leaves?: 'variables' | 'files' | 'build';
}

export const NOT_A_CHECK = 'it is not known to be a check';

/** Whether `tsc` writes files, by its flags and its configuration. */
function emits({ argv, cwd }: Program, files: RepoFiles): boolean {
  if (programName(argv[0]!) !== 'tsc' || argv.includes('--noEmit')) return false;
  const noEmitIn = (file: string, depth: number): unknown => {
    const text = [file, `${file}.json`, `${file}/tsconfig.json`].map(files.text).find(Boolean);
    const config = parse(text ?? '{}') as { compilerOptions?: { noEmit?: boolean }; extends?: string } | undefined;
    const bases =
      depth < 5 ? asList(config?.extends).map((base) => path.resolve(path.dirname(file), String(base))) : [];
    return config?.compilerOptions?.noEmit ?? bases.some((base) => noEmitIn(base, depth + 1));
  };
  const [project = 'tsconfig.json'] = valuesOf(readArguments(argv, '-p --project'), '-p --project');
  return !noEmitIn(path.resolve(cwd, project), 0);
}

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
  if (/no test specified/.test(found.texts.join())) {
    return { isCheck: false, refusal: "it is npm's placeholder for a test" };
  }
  const onlyReports =
    programs.length > 0 && programs.every(({ argv }) => /^(c8|nyc) report(?!.*check-coverage)/.test(argv.join(' ')));
  if (onlyReports || (isCleanName(title) && tools.length === 0)) return { isCheck: false };
  if (isBuildName(title) && !isTitledCheck) {
    return { isCheck: tools.length > 0, leaves: isGenerateName(title) ? 'files' : 'build' };
  }
  const builds = !isTitledCheck && programs.some((one) => emits(one, files)) ? 'build' : undefined;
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
