import { programName } from '../base/arguments.js';
import type { Place } from '../base/paths.js';
import { shellWord } from '../base/words.js';
import { withoutLaunchers } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { type Item, sequenceOf } from '../shell/sequence.js';
import type { Call, Script } from '../shell/state.js';
import { launchedBy } from '../shell/tasks/launchers.js';
import { tasksOf } from '../shell/tasks/resolve.js';
import type { Task } from '../shell/tasks/task.js';
import { isKnown } from '../shell/unknown.js';
import { mayReadBuild } from './builds.js';
import { isBuildName, isGenerateName, isCheckName, isEveryday, nameOfTask, titleOf } from './purpose.js';
import { NOT_A_CHECK, type Role, roleOf } from './role.js';
import { survey, type Survey } from './survey.js';
import { faultsOf, reportsCoverage, toolsOf } from '../tools/index.js';

/** A command that can run alone, once those that it needs have run. */
export interface Piece extends Role {
  run: string;
  cwd: string;
  place: Place;
  /** The name of the script or target that it is, or is a part of. */
  name?: string;
  /** It finds its programs in node_modules/.bin. */
  usesBin: boolean;
  /** It is one simple command, or a list that needs braces to be joined to others. */
  shape?: 'command' | 'list';
  needs: Piece[];
  /** The earlier commands of its script or job that rewrite what it looks at. */
  rewrittenBy: Piece[];
  /** It takes a search of the sources, so it is worked out only where a build comes first. */
  mayReadBuild(): boolean;
  survey: Survey;
  /** The script files that it was taken out of. It does not run the rest of them. */
  takenFrom?: string[];
}

/** A command that a project runs or offers, which may or may not be a gate. */
export interface Candidate {
  whole: Piece;
  pieces: Piece[];
  env: Record<string, string>;
  /** The job of a pipeline that runs it. */
  job?: string;
}

interface Context {
  files: RepoFiles;
  /** A name has said that this is a check, so programs that are not known count as checks. */
  isNamedCheck: boolean;
  name?: string;
  usesBin?: boolean;
  /** The commands of the tasks that this is inside. */
  trail?: string[];
}

const DOWNLOADERS = /^(npx|pnpx|bunx|bun x|npm exec|pnpm dlx|yarn dlx|uvx|uv tool run|pipx run)$/;

/** A command as one piece. */
function wholePiece(script: Script, context: Context, shape?: Piece['shape']): Piece {
  const { text: run, cwd, place } = script;
  const found = survey(script, context.files);
  const name = context.name ?? found.tasks.map(nameOfTask).find(Boolean);
  let readsBuild: boolean | undefined;
  return {
    run,
    cwd,
    place,
    name,
    shape,
    usesBin: context.usesBin ?? false,
    needs: [],
    rewrittenBy: [],
    mayReadBuild: () => (readsBuild ??= mayReadBuild(found, context.files)),
    survey: found,
    ...roleOf(found, context.isNamedCheck, context.files),
  };
}

/** A build that generates sources is needed by whatever reads types. */
const generates = ({ survey: { tasks, programs } }: Piece): boolean =>
  [...tasks.map(nameOfTask), ...programs.map(titleOf)].some(isGenerateName);

/** Gives a piece those of the earlier ones that it may depend on. */
export function after(earlier: Piece[], piece: Piece): Piece {
  const { tools, programs } = piece.survey;
  const faults = faultsOf(tools);
  const onlyReads = faults.length > 0 && !faults.includes('drift');
  // Nothing is known of what the project's own program reads, or a tool that it starts.
  const isOpaque = faults.includes('type') && programs.some((one) => toolsOf(one).length === 0 && !isEveryday(one));
  const isRepeat = (one: Piece) => [piece, ...piece.needs].some(({ run, cwd }) => run === one.run && cwd === one.cwd);
  const isReport = programs.some(({ argv }) => reportsCoverage(argv)) && !faults.includes('test');
  const isNeeded = (one: Piece) => {
    if (one.leaves !== 'build') {
      return one.leaves !== undefined || (isReport && faultsOf(one.survey.tools).includes('test'));
    }
    return !onlyReads || isOpaque || (faults.includes('type') && generates(one)) || piece.mayReadBuild();
  };
  const rewrites = ({ survey }: Piece) =>
    survey.rewrites !== undefined && (faults.includes('drift') || survey.tools.some((tool) => tools.includes(tool)));
  return {
    ...piece,
    needs: [...earlier.filter((one) => isNeeded(one) && !isRepeat(one)), ...piece.needs],
    rewrittenBy: [...earlier.filter((one) => rewrites(one) && !isRepeat(one)), ...piece.rewrittenBy],
  };
}

const inSequence = (groups: Piece[][], context: Context): Piece[] =>
  groups.flatMap((group, index) => {
    // Variables end with the shell that set them.
    const earlier = groups
      .slice(0, index)
      .flat()
      .filter((one) => one.leaves !== 'variables' || one.name === context.name);
    return group.map((piece) => after(earlier, piece));
  });

/** It changes files after the last check. Only a script with a check's name may, and only files that it spells out. */
const isSideEffect = (piece: Piece, rest: Piece[], { isNamedCheck }: Context): boolean =>
  piece.leaves === 'files' &&
  piece.survey.programs.every(isEveryday) &&
  !rest.some(({ isCheck }) => isCheck) &&
  (!isNamedCheck || piece.run.includes('$'));

/** The pieces of a task. One that holds a single check stands for it. */
function piecesOfTask(task: Task, outer: Context): Piece[] {
  const { command, cwd, place, scripts } = task;
  const name = nameOfTask(task) || outer.name;
  const trail = [...(outer.trail ?? []), `${cwd} ${command}`];
  const usesBin = task.kind === 'script' || outer.usesBin;
  const context = { ...outer, name, trail, usesBin, isNamedCheck: outer.isNamedCheck || isCheckName(name ?? '') };
  const isCall = task.kind === 'script' || task.kind === 'target';
  const whole = wholePiece(
    { text: command, cwd, place, options: {} },
    { ...context, usesBin: !isCall && outer.usesBin },
    'command',
  );
  const isOneThing = nameOfTask(task) && isBuildName(name!) && !isCheckName(name!);
  if (isOneThing || !task.isPlain || outer.trail?.includes(trail.at(-1)!)) return [whole];
  const groups = scripts.map((script) => (script.mayFail ? undefined : piecesOf(script, context)));
  // A task that is left out anyway gives up the checks that can be told apart.
  if (groups.includes(undefined) && !whole.survey.hazard) return [whole];
  const pieces = inSequence(
    groups.map((group) => group ?? [whole]),
    context,
  ).map((piece, index, all) => ({
    ...piece,
    refusal: piece.refusal ?? (isSideEffect(piece, all.slice(index), context) ? NOT_A_CHECK : undefined),
    // What a check leaves behind is for its own later steps.
    leaves: piece.isCheck && piece.name === name && isCheckName(name ?? '') ? undefined : piece.leaves,
    survey: { ...piece.survey, files: [...task.files, ...piece.survey.files] },
    takenFrom: [...task.files, ...(piece.takenFrom ?? [])],
  }));
  const checks = pieces.filter(({ isCheck }) => isCheck);
  const onlyCalls = pieces.length === 1 && pieces[0]!.leaves && pieces[0]!.name !== name;
  if (onlyCalls && !isCheckName(name ?? '') && !whole.survey.hazard) return pieces;
  if (whole.refusal && whole.refusal !== NOT_A_CHECK) {
    return pieces.some(({ refusal }) => refusal) && checks.length > 0 ? pieces : [whole];
  }
  if (checks.length > 1 || (checks.length > 0 && pieces.some(({ refusal }) => refusal))) return pieces;
  if (checks.length === 1) return [{ ...whole, isCheck: true, refusal: undefined, leaves: checks[0]!.leaves }];
  return [whole];
}

/** A command in words that never download its program. */
export function offline(call: Call): { text: string; usesBin: boolean } {
  const words = call.written.length === call.argv.length ? call.written : call.argv.map(shellWord);
  const launched = launchedBy(call.argv);
  if (launched?.launcher === 'uv run' && !words.includes('--no-sync')) {
    return {
      text: words
        .filter((word) => !/^--(locked|frozen)$/.test(word))
        .toSpliced(2, 0, '--no-sync')
        .join(' '),
      usesBin: false,
    };
  }
  if (!launched || !DOWNLOADERS.test(launched.launcher)) return { text: words.join(' '), usesBin: false };
  const args = words.slice(words.length - launched.argv.length + 1);
  return { text: [programName(launched.argv[0]!), ...args].join(' '), usesBin: !/^(uv|pipx)/.test(launched.launcher) };
}

export function piecesOfItem(item: Item, script: Script, context: Context): Piece[] {
  const { files } = context;
  const isForBash = !script.options.inheritErrexit && (item.needsBash || (item.hasPipe && script.options.pipefail));
  const text = isForBash
    ? `bash ${script.options.pipefail ? '-o pipefail ' : ''}-c ${shellWord(item.text)}`
    : item.text;
  const shape = isForBash || item.name ? 'command' : item.isList ? 'list' : undefined;
  const whole = wholePiece({ ...script, more: [], text, place: item.place }, context, shape);
  const [call, ...more] = item.isBare && !isForBash ? whole.survey.calls : [];
  if (!call || more.length > 0 || call.argv[0] !== item.name || !isKnown(call.argv.join())) return [whole];
  const program = withoutLaunchers(call);
  const found = program.launchers.every((one) => /^(npx|(npm|pnpm|yarn) exec)$/.test(one))
    ? tasksOf(program, files)
    : undefined;
  const isBuild = whole.leaves && found?.order === 'packages' && isBuildName(found.tasks[0]?.name ?? '');
  // `pnpm eslint .` finds its program by itself.
  const isProgram = found?.tasks[0]?.kind === 'inline' && /^(pnpm|yarn|bun)$/.test(call.argv[0]!);
  if (!found?.tasks.length || found.order === 'graph' || found.ignoresFailure || isBuild || isProgram) {
    const { text: run, usesBin } = offline(call);
    return [{ ...whole, run, usesBin: whole.usesBin || usesBin }];
  }
  const groups = found.tasks.map((task) => piecesOfTask(task, context));
  return found.order === 'packages' ? groups.flat() : inSequence(groups, context);
}

/** Splits a script down to each tool's command, or gives nothing if that cannot be done soundly. */
function piecesOf(script: Script, context: Context): Piece[] | undefined {
  const { files } = context;
  const items = sequenceOf(script);
  if (!items || !isKnown(script.text) || script.text.includes(files.location.repoRoot)) return undefined;
  const groups: Piece[][] = [];
  let { cwd, options } = script;
  for (const item of items) {
    const { name, text, place, isBare } = item;
    const here = { ...script, more: [], text, place, cwd, options };
    if (name === 'set') {
      options = { ...options, pipefail: options.pipefail || text.includes('pipefail') };
    } else if (name === 'cd') {
      cwd = survey({ ...here, text: `${text}\nhere` }, files).programs.at(-1)?.cwd ?? '';
      if (!files.stat(cwd)?.isDirectory()) return undefined;
    } else if (name === 'source' || name === '.') {
      if (survey(here, files).files.length > 0) return undefined;
    } else if (name === '' || name === 'export' || name === 'unset') {
      if (item.needsBash) return undefined;
      const piece = wholePiece(here, context);
      groups.push([{ ...piece, isCheck: false, refusal: piece.survey.hazard, leaves: 'variables' }]);
    } else if (name === 'echo' || name === 'printf' || name === 'true' || name === ':') {
      const piece = wholePiece(here, context);
      if (!isBare || piece.survey.programs.length > 0) {
        groups.push([{ ...piece, isCheck: false, leaves: piece.refusal ? undefined : 'files' }]);
      }
    } else {
      groups.push(piecesOfItem(item, here, context));
    }
  }
  return inSequence(groups, context);
}

export function candidateOf(script: Script, context: Context, shape?: Piece['shape']): Candidate {
  const whole = wholePiece(script, context, shape);
  return { whole, pieces: piecesOf(script, context) ?? [whole], env: {} };
}
