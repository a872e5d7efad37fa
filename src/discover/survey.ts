import path from 'node:path';
import { asList, unique } from '../base/collections.js';
import { isInside } from '../base/paths.js';
import { cached } from '../base/cached.js';
import { follow, type Program, taskKey } from '../shell/follow.js';
import { programName } from '../base/arguments.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { type Call, type Script, showCommand, Unfollowable } from '../shell/state.js';
import type { Task } from '../shell/tasks/task.js';
import { explore, isKnown } from '../shell/unknown.js';
import { hooksOf } from './hooks.js';
import { hazardOf, hazardOfName, nameOfTask, REWRITES } from './purpose.js';
import { toolCallsOf } from './calls.js';
import { type ToolCall, toolsOf, whyNoCheck } from '../tools/index.js';

/** All that a script may do, whichever way its conditions go. */
export interface Survey {
  programs: Program[];
  tasks: Task[];
  /** The commands that are written in the script itself. */
  calls: Call[];
  /** The names of the programs that it starts or looks for, launchers and task runners included. */
  started: string[];
  tools: string[];
  /** Their folders are absolute. */
  toolCalls: ToolCall[];
  /** The project's own files that hold its commands. */
  files: string[];
  texts: string[];
  /** Why it must not be run unasked. */
  hazard?: string;
  /** The flag to blame, if its only hazard is that known tools rewrite files. It can then be run in a copy. */
  rewrites?: string;
}

const INTERPRETER = /^(node|tsx|ts-node|vite-node|esno|jiti|zx|bun|deno|python|ruby|perl|php)$/;
export const STARTS_PROGRAMS = /child_process|execa|tinyexec|subprocess|\bzx\b/;
const MOST_MODULES = 50;

/** The project's own program, in a language other than shell, that a command runs, and the modules beside it that it imports. */
export function ownModules({ argv, cwd }: Program, files: RepoFiles): string[] {
  const [program = '', ...args] = argv;
  const candidates = INTERPRETER.test(programName(program)) ? args : program.includes('/') ? [program] : [];
  const first = candidates
    .map((arg) => path.resolve(cwd, arg))
    .find((file) => !file.includes('/node_modules/') && files.text(file));
  const modules = new Set(first ? [first] : []);
  for (const file of modules) {
    for (const [, relative] of files.text(file)!.matchAll(/(?:from|import|require)\s*\(?['"](\.\.?\/[^'"]+)['"]/g)) {
      const imported = path.resolve(path.dirname(file), relative!);
      if (modules.size < MOST_MODULES && isInside(path.dirname(first!), imported) && files.text(imported)) {
        modules.add(imported);
      }
    }
  }
  return [...modules].filter((file) => !files.text(file)!.includes('\0'));
}

/** In a program that starts others, a tool's name as the first argument of a call is taken for a run of it. */
function toolsInCode(code: string): string[] {
  const commands = STARTS_PROGRAMS.test(code)
    ? code.matchAll(/(?<!require|import|resolve)\(\s*\[?\s*['"`]([\w -]+)/g)
    : [];
  return [...commands].flatMap(([, command]) => toolsOf({ argv: command!.split(' '), launchers: [] }));
}

/** What a runner of git hooks runs: the tools of other projects' hooks, and the commands of local ones. */
function hookCommandsOf(program: Program, files: RepoFiles): { file: string; tools: string[]; scripts: Script[] }[] {
  const { repoRoot: cwd } = files.location;
  return asList(hooksOf(program, files)).map(({ file: name, hooks }) => {
    const file = path.resolve(cwd, name);
    return {
      file,
      tools: hooks.flatMap(({ isLocal, command }) => (isLocal ? [] : toolsOf({ argv: command.split(' ') }))),
      scripts: hooks
        .filter(({ isLocal }) => isLocal)
        .map(({ command: text }) => ({ text, place: { file, line: null }, cwd, options: {} })),
    };
  });
}

/** Whether a script may do other things when this call fails. */
const isWatched = ({ tested, place }: Call, files: RepoFiles): boolean =>
  (tested && tested !== 'chain') || looksAtStatus(files.text(place.file) ?? '$?');

const looksAtStatus = cached((text) => /\$\?|\btrap\b.*\bERR\b/.test(text));

interface Trace extends Pick<Survey, 'programs' | 'tasks'> {
  calls: (Call & { isOwn: boolean })[];
  sourced: string[];
  /** What it writes, by the name of the file. It is of use only if the script leaves nothing open. */
  written: Map<string, string>;
  isOpen: boolean;
  problem?: string;
}

/** Follows a script whichever way its conditions go. Without `entersTasks`, only through its own text. */
export function trace(script: Script, files: RepoFiles, entersTasks = true): Trace {
  const written = new Map<string, string>();
  let isOpen = true;
  const [programs, tasks] = [new Map<string, Program>(), new Map<string, Task>()];
  const [calls, sourced] = [new Map<string, Call & { isOwn: boolean }>(), new Set<string>()];
  const keyOf = ({ cwd, argv }: Call) => [cwd, ...argv].join('\0');
  const budget = { left: 300_000 };
  let problem: string | undefined;
  try {
    const attempts = explore(
      (decide) =>
        follow(
          script,
          files,
          {
            decide,
            write: (file, text) => written.set(file, (written.get(file) ?? '') + text),
            sourced: (file) => files.text(file) && sourced.add(file),
            call: (call, trail) =>
              calls.has(keyOf(call)) || calls.set(keyOf(call), { ...call, isOwn: trail.length === 0 }),
            task(task, enter, _trail, call) {
              tasks.set(taskKey(task), task);
              return (entersTasks ? enter() : 0) || (isWatched(call, files) && !decide(keyOf(call)) ? 1 : 0);
            },
            program(program, _trail, ask) {
              programs.set(keyOf(program), program);
              return isWatched(program, files) && !ask(keyOf(program)) ? 1 : 0;
            },
          },
          budget,
        ),
      4,
    );
    isOpen = attempts.length > 1;
  } catch (error) {
    if (!(error instanceof Unfollowable)) throw error;
    problem = error.message;
  }
  return {
    programs: [...programs.values()],
    tasks: [...tasks.values()],
    calls: [...calls.values()],
    sourced: [...sourced],
    written,
    isOpen,
    problem,
  };
}

/** `command -v NAME` and its kin look for a program. */
const namesIn = ({ argv: [program = '', ...args] }: Call): string[] =>
  /^(command|which|type|hash)$/.test(program) ? args.filter((arg) => !arg.startsWith('-')).slice(0, 1) : [program];

const surveysOf = cached((files: RepoFiles) => cached((_key, script: Script) => surveyAnew(script, files, false)));

export function survey(script: Script, files: RepoFiles): Survey {
  const { text, more, cwd, place, options, env, argv } = script;
  // One plain command does the same wherever it is written.
  const isPlain = !more?.length && !/[\n;&|$`]/.test(text);
  const key = JSON.stringify([text, cwd, env, !isPlain && [more, place, options, argv]]);
  const found = surveysOf(files)(key, script);
  return isPlain ? { ...found, calls: found.calls.map((call) => ({ ...call, place })) } : found;
}

function surveyAnew(script: Script, files: RepoFiles, isHook: boolean): Survey {
  const { programs, tasks, calls, sourced, problem } = trace(script, files);
  const modules = programs.filter((one) => toolsOf(one).length === 0).flatMap((one) => ownModules(one, files));
  const hooks = isHook ? [] : programs.flatMap((one) => hookCommandsOf(one, files));
  const ofHooks = hooks.flatMap(({ scripts }) => scripts.map((one) => surveyAnew(one, files, true)));
  const toolCalls = calls.flatMap(toolCallsOf);
  const read = unique([...sourced, ...modules, ...hooks.map(({ file }) => file)]);
  const hazards = [
    ...tasks.map((task) => [task.command, hazardOfName(nameOfTask(task))]),
    ...programs.map((program) => [program.argv.join(' '), hazardOf(program, files.location.repoRoot)]),
  ];
  const [cause, hazard] = hazards.find(([, why]) => why) ?? [];
  const onlyRewrites =
    !problem &&
    hazards.every(([, why]) => !why || why === REWRITES) &&
    programs.every((one) => toolsOf(one).length > 0 || !hazardOf(one, files.location.repoRoot));
  return {
    rewrites:
      onlyRewrites && hazard
        ? toolCalls.map(({ argv }) => whyNoCheck(argv)).find((why) => why?.how === 'rewrites')?.flag
        : undefined,
    programs,
    tasks,
    calls: calls.filter(({ isOwn }) => isOwn),
    started: unique([...[...calls, ...programs].flatMap(namesIn), ...ofHooks.flatMap(({ started }) => started)]).filter(
      (name) => isKnown(name) && !name.includes('/'),
    ),
    tools: unique([
      ...programs.flatMap(toolsOf),
      ...toolCalls.map(({ tool }) => tool),
      ...toolsInCode(modules.map(files.text).join('\n')),
      ...[...hooks, ...ofHooks].flatMap(({ tools }) => tools),
    ]),
    toolCalls,
    files: unique([...tasks.flatMap((task) => task.files), ...read, ...ofHooks.flatMap((one) => one.files)]),
    texts: unique([
      script.text,
      ...tasks.flatMap(({ scripts }) => scripts.map(({ text }) => text)),
      ...read.map((file) => files.text(file)!),
    ]),
    hazard: hazard
      ? script.text.trim() === cause
        ? hazard
        : `${hazard} (${showCommand(cause!)})`
      : problem && `it cannot be followed: ${problem}`,
  };
}
