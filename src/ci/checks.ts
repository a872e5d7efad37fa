// The checks among all that some steps start: each known tool, and each script that guards something.
import path from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import { changesFiles, hazardOf, hazardOfName, isBuildName, isCheckName, isCleanName } from '../discover/purpose.js';
import { isEveryday, nameOfTask, titleOf } from '../discover/purpose.js';
import { ownModules } from '../discover/survey.js';
import { taskKey } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { showCommand } from '../shell/state.js';
import { isKnown } from '../shell/unknown.js';
import { faultsOf, reportsCoverage, toolsOf } from '../tools/index.js';
import type { Overview } from './simulation.js';
import type { Seen, SeenProgram, SeenTask, Way } from './sighting.js';
import { ASKS, noCheckOf } from './step.js';
import { overlap, ownArguments, type Target } from './target.js';
import { hasCoverageFloor, kindOf } from './work.js';

/** One tool in one folder, or one script, with each way in which it is called. */
export interface Check {
  /** The same for every spelling of it, and in every commit. */
  key: string;
  /** A tool's command, such as `ruff check`, or a script's path. */
  name: string;
  /** `guess` is a script whose text can fail and whose name says nothing. `other` is a program that is not known. */
  kind: 'tool' | 'guard' | 'guess' | 'other';
  cwd: string;
  runs: Target[];
  /** The project's own files that hold the commands on the way to it. */
  files: string[];
}

const GUARD_NAME = /\b(guards?|assert|ensure|forbid|enforce|audit|ban|no|lint|checks?|verify|validate|tests?)\b/i;
const HELPER_NAME =
  /\b(setup|prepare|init|wait|start|stop|teardown|download|fetch|notify|comment|label|report|bench\w*)\b/i;
const CAN_FAIL = /\bexit ("?\$|[1-9])|^\s*(! *)?(git )?grep\b|process\.exit(Code\b|\([^0)])|sys\.exit\(|SystemExit/m;
const HAS_EFFECTS = /GITHUB_(OUTPUT|ENV)|writeFile|write_text|\bfetch\(|octokit|\brequests\./;
/** These look after the machine, and their failure is often dropped on purpose. */
const HOUSEKEEPING =
  /^(git|gh|kill|pkill|killall|ps|df|du|free|lsof|docker|tar|g?(un)?zip|service|systemctl|sysctl|chown)$/;

export const keyOf = (name: string, cwd: string, files: RepoFiles): string => `${name} in ${files.relative(cwd)}`;

const namesOn = ({ trail }: Way): string[] => trail.map(nameOfTask).filter(Boolean);

/** Whether one of the project's scripts is a guard. `isPlain` is whether its text alone could make it one. */
function kindOfScript(file: string, way: Way, isPlain: boolean, files: RepoFiles): Check['kind'] | undefined {
  const name = files.relative(file);
  const words = path
    .basename(name)
    .replace(/\.\w+$/, '')
    .replaceAll('_', '-');
  const isNamed =
    isCheckName(words) || GUARD_NAME.test(words) || /(^|\/)(guards|checks|gates?|tests?)\/[^/]+$/.test(name);
  const isHelper = HELPER_NAME.test(words) || isBuildName(words) || isCleanName(words) || hazardOfName(words);
  if (isHelper && !/^(check|verify|validate|lint|no)\b/.test(words)) return undefined;
  const text = files.text(file) ?? '';
  if (isNamed) return 'guard';
  if (!isPlain || !CAN_FAIL.test(text) || HAS_EFFECTS.test(text)) return undefined;
  return namesOn(way).some(isCheckName) ? 'guard' : 'guess';
}

function ofProgram(program: SeenProgram, files: RepoFiles): Omit<Check, 'runs' | 'files' | 'cwd'> | undefined {
  const { argv, cwd, tested, isCaptured } = program;
  const name = kindOf(program);
  if (toolsOf({ argv }).length > 0) {
    // Such a call is often only a question, as in `git diff --quiet || git commit`.
    const onlyAsks =
      ASKS.test(titleOf(program)) && tested && !/\bexit [1-9]/.test(files.text(program.place.file) ?? '');
    const onlyReports = reportsCoverage(argv) && !hasCoverageFloor(program, files);
    return onlyAsks || onlyReports ? undefined : { key: keyOf(name, cwd, files), name, kind: 'tool' };
  }
  if (isEveryday(program) || ownArguments(program) || !isKnown(argv[0] ?? '')) return undefined;
  const file = ownModules(program, files)
    .slice(0, 1)
    .find((one) => /\.([cm]?[jt]s|py|rb|pl)$|\/[^.]+$/.test(one));
  const kind = file === undefined ? undefined : kindOfScript(file, program, true, files);
  if (file !== undefined && kind) return { key: files.relative(file), name: files.relative(file), kind };
  const hazard = hazardOf(program, files.location.repoRoot);
  const isChore =
    HOUSEKEEPING.test(argv[0] ?? '') || /^(-v|--version)$/.test(argv[1] ?? '') || (hazard && argv[1] !== 'audit');
  const isInChore = namesOn(program).some((one) => hazardOfName(one) ?? HELPER_NAME.test(one));
  if (isChore || isInChore || isCaptured || tested === 'condition') return undefined;
  return { key: keyOf(name, cwd, files), name, kind: 'other' };
}

/** A shell script that only calls other checks is no check itself. */
function ofTask(task: SeenTask, seen: Seen, files: RepoFiles): ReturnType<typeof ofProgram> {
  const holds = ({ trail }: Way) => trail.some((one) => taskKey(one) === taskKey(task));
  const inside = seen.programs.filter(holds);
  const callsChecks =
    seen.tasks.some((one) => holds(one) && one.kind !== 'inline') ||
    inside.some((one) => /^(tool|guard)$/.test(ofProgram(one, files)?.kind ?? ''));
  const asksItself = inside.some(
    (one) =>
      one.place.file === task.place.file && /^(git )?(e?grep|rg|diff|cmp)\b/.test(titleOf(one)) && !toolsOf(one)[0],
  );
  if (callsChecks && !asksItself) return undefined;
  const isPlain = inside.every((one) => isEveryday(one) && !changesFiles(one.argv));
  const kind = kindOfScript(task.place.file, task, isPlain, files);
  return kind && { key: task.name, name: task.name, kind };
}

/** Whether a tool that is told not to check is there for another job: to build, or to mend files for a commit. */
function isNotMeantToCheck(program: SeenProgram, all: SeenProgram[], commits: boolean): boolean {
  const why = noCheckOf(program);
  if (!why || why.how === 'exits 0') return false;
  const checksToo = all.some(
    (one) => kindOf(one) === kindOf(program) && overlap(one.cwd, program.cwd) && !noCheckOf(one),
  );
  const isMaking = namesOn(program).some((name) => isBuildName(name) || /release|version|publish/.test(name));
  return checksToo || namesOn(program).some(isCleanName) || (why.how === 'rewrites' && (commits || isMaking));
}

const COMMITS = /auto-?commit|add-and-commit|autofix|create-pull-request|changesets|suggester|^git (commit|push)/;

export function checksIn(overviews: Overview[], files: RepoFiles): Check[] {
  const readings = overviews.flatMap(({ steps }) => [...steps.values()]);
  const programs = unique(readings.map(({ seen }) => seen)).flatMap((seen) => seen.programs);
  const tools = programs.filter(({ argv }) => toolsOf({ argv }).length > 0);
  const found = new Map<string, Check>();
  const [done, calls] = [new Set<Seen>(), new Set<string>()];

  function add(check: ReturnType<typeof ofProgram>, way: SeenProgram | SeenTask, run: Partial<Target>): void {
    if (!check) return;
    const { cwd, trail } = way;
    const known = found.get(check.key) ?? { ...check, cwd, runs: [], files: [] };
    found.set(check.key, known);
    known.files = unique([...known.files, ...trail.flatMap((task) => task.files), ...(run.task?.files ?? [])]);
    const call = JSON.stringify([check.key, cwd, 'argv' in way ? way.argv : way.args]);
    if (calls.has(call)) return;
    calls.add(call);
    const names = [path.basename(check.name).split(' ')[0] ?? ''];
    known.runs.push({ label: '', cwd, programs: [], names, stages: [], ...run });
  }

  for (const { steps, outside } of overviews) {
    for (const [job, ofJob] of groupBy(steps.values(), ({ step }) => step.job)) {
      const commits =
        outside.some((one) => one.job === job && COMMITS.test(one.what)) ||
        ofJob.some(({ seen }) => seen.programs.some((one) => COMMITS.test(titleOf(one))));
      for (const { seen } of ofJob.filter((one) => !done.has(one.seen))) {
        done.add(seen);
        for (const program of seen.programs) {
          const isDrift = faultsOf(toolsOf(program)).includes('drift');
          if ((isDrift && commits) || isNotMeantToCheck(program, tools, commits)) continue;
          const label = showCommand(program.argv.join(' '));
          add(ofProgram(program, files), program, { label, program, programs: [program] });
        }
        for (const task of seen.tasks.filter(({ kind }) => kind === 'file')) {
          add(ofTask(task, seen, files), task, { label: showCommand(task.command), task });
        }
      }
    }
  }
  return [...found.values()];
}
