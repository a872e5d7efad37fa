import { asList, unique } from '../base/collections.js';
import { isInside, type Place } from '../base/paths.js';
import { isEveryday, isInstall } from '../discover/purpose.js';
import { ownModules, STARTS_PROGRAMS, survey } from '../discover/survey.js';
import { includedIn, toolsOf } from '../tools/index.js';
import { cached } from '../base/cached.js';
import type { Barrier } from '../shell/barrier.js';
import { type Program, taskKey } from '../shell/follow.js';
import { programName } from '../base/arguments.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { showCommand, startShell } from '../shell/state.js';
import { isKnown } from '../shell/unknown.js';
import { textsOf } from './sighting.js';
import type { Overview } from './simulation.js';
import { hooksOf } from '../discover/hooks.js';
import { ownArguments, type Target } from './target.js';
import { kindOf } from './work.js';

interface Doubt {
  place?: Place;
  reason: string;
}

/** Programs that run commands from files that are not read here. Make and the others are, when their files can be. */
const RUNNERS =
  /^(just|task|mise|tox|nox|hatch|poe|invoke|pixi|gulp|grunt|wireit|nps|moon|rush|mage|rake|bazel|bazelisk|ninja|meson|ctest|gradlew?|mvnw?|lefthook|lint-staged|make|turbo|nx|lerna|npm (run|run-script|test)|(docker|podman|docker-compose|nix) (run|exec|compose|up|develop|flake)|\S+ xtask|\S+ make)( |$)/;

/** The package scripts that an install or a pack runs. */
const LIFECYCLE = /^((pre|post)?(install|pack)|prepare|prepublish(Only)?)$/;

/** `action-lint` names `lint`. A word as common as `test` names a script only after a program that runs one. */
const wordsOf = cached((text) => {
  const words = text.split(/[^\w:.-]+|-?\baction\b-?/).filter((word) => !word.startsWith('-'));
  const isRun = (at: number) => /^(run|npm|pnpm|yarn|bun|make)$/.test(words[at - 1] ?? '');
  return new Set(words.filter((word, at) => !/^(test|check|ci)$/.test(word) || isRun(at)));
});

const mentions = (text: string, { names }: Pick<Target, 'names'>): boolean =>
  names.some((name) => wordsOf(text).has(name));

/** The project's files from which a program takes commands that are not followed. */
function commandTextsOf(program: Program, files: RepoFiles): string[] {
  const { argv, cwd } = program;
  if (/^(npm|pnpm|yarn|bun)( (ci|i|install|pack|publish|-.*))?$/.test(argv.slice(0, 2).join(' '))) {
    const scripts = [...(files.packageAround(cwd)?.scripts ?? [])].filter(([name]) => LIFECYCLE.test(name));
    return scripts.flatMap(([, source]) => survey({ ...source, cwd, options: {} }, files).texts);
  }
  const modules = toolsOf(program).length > 0 ? [] : ownModules(program, files);
  return modules.map((file) => files.text(file)!).filter((text) => STARTS_PROGRAMS.test(text));
}

/** What a program might run besides its own work: anything, or what these texts name. */
const reachOf = cached((program: Program, files: RepoFiles): { runsAnything: boolean; texts: string[] } => {
  const { argv } = program;
  const [first = ''] = argv;
  const isRunner = RUNNERS.test([programName(first), ...argv.slice(1)].join(' ')) && !argv.includes('--version');
  const isUnread = !isKnown(programName(first)) || (startShell(argv)?.rest.length ?? 0) > 0;
  // As in `retry ./verify.sh`, or a script that is run in a folder that the repository does not hold.
  const mayPassOn =
    toolsOf(program).length === 0 &&
    (!isEveryday(program) || argv.includes('-exec')) &&
    !isInstall(program) &&
    !/^(git|npm)$/.test(first);
  const own = mayPassOn ? [argv.slice(first.includes('/') ? 0 : 1).join(' ')] : [];
  return {
    runsAnything: isRunner || isUnread,
    texts: [...own, ...(mayPassOn ? asList(program.input) : []), ...commandTextsOf(program, files)],
  };
});

/** Why a program that a pipeline runs might be running the target. */
function doubtOfProgram(program: Program, target: Target, files: RepoFiles): string | undefined {
  const { argv, cwd } = program;
  const command = () => `\`${showCommand((isKnown(argv[0]!) ? argv : program.written).join(' '))}\``;
  const overlaps = (own: Program) => isInside(cwd, own.cwd) || isInside(own.cwd, cwd) || !files.stat(cwd);
  const isAlike = (own: Program) => [kindOf(own), includedIn(kindOf(own))].includes(kindOf(program));
  if (target.programs.some((own) => isAlike(own) && overlaps(own))) {
    return `no job runs it as it is written, and ${command()} in ${files.relative(cwd)} may or may not cover it`;
  }
  if (target.isInTable && ownArguments(program)?.some((arg) => /^--(changed|staged)/.test(arg))) {
    return `no job runs it, but ${command()} does when a change selects one of its rows`;
  }
  const reach = reachOf(program, files);
  return reach.runsAnything || reach.texts.some((text) => mentions(text, target))
    ? `no job is seen to run it, but ${command()} may`
    : undefined;
}

/** Why a target that no pipeline is seen to run might be run all the same. */
export function doubtAbout(target: Target, overviews: Overview[], files: RepoFiles): Doubt | undefined {
  const isLive = ({ barrier }: { barrier?: Barrier }) => barrier?.status !== 'absent';
  const behind = ({ place, reason }: Barrier) => ({ place, reason: `no job is seen to run it, but ${reason}` });
  const service = target.programs.map((program) => hooksOf(program, files)?.service).find(Boolean);
  if (service) return { reason: `no job runs it, but ${service} may` };
  for (const { steps, outside } of overviews) {
    for (const { step, seen } of [...steps.values()].filter((one) => isLive(one.step))) {
      const barrier =
        [...seen.barriers].find(({ status }) => status === 'unknown') ??
        (mentions(step.text, target) ? step.barrier : undefined);
      if (barrier) return behind(barrier);
      const other = seen.tasks.find((task) => target.task && taskKey(task) === taskKey(target.task) && isLive(task));
      if (other) {
        return { place: step.place, reason: `a job runs \`${showCommand(other.command)}\`, with other arguments` };
      }
      const graph = unique(seen.tasks.flatMap((task) => task.files)).find(
        (file) =>
          /\/(turbo|nx)\.json$/.test(file) &&
          (String(files.text(file)!.match(/"dependsOn":\s*\[[^\]]*/g)).includes(`${target.task?.name}"`) ||
            // The plugins of nx add tasks that no script holds.
            /"plugins":\s*\[\s*["{]/.test(files.text(file)!)),
      );
      if (graph) {
        return {
          place: step.place,
          reason: `no job is seen to run it, but a task in ${files.relative(graph)} may depend on it`,
        };
      }
      const obstacle = seen.problem ?? (step.foreignShell && `it is for ${step.foreignShell}`);
      if (obstacle && textsOf(step, seen).some((text) => mentions(text, target))) {
        return { place: step.place, reason: `a step names it and cannot be followed: ${obstacle}` };
      }
      for (const program of seen.programs.filter(isLive)) {
        const reason = doubtOfProgram(program, target, files);
        if (reason) return { place: program.place, reason };
      }
    }
    const unread = outside.filter(isLive).find(({ text }) => text === undefined || mentions(text, target));
    if (unread?.barrier) return behind(unread.barrier);
    if (unread) return { place: unread.place, reason: `no job is seen to run it, but ${unread.what} may` };
  }
  return undefined;
}
