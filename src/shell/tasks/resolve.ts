import path from 'node:path';
import { shellWord } from '../../base/words.js';
import { hasFlag, programName, readArguments, valuesOf } from '../../base/arguments.js';
import { expandMake, type Makefile } from './makefile.js';
import { PACKAGE_RUNNERS } from './packages.js';
import type { RepoFiles } from '../repo-files.js';
import { applyFlags, type Call, type ShellOptions } from '../state.js';
import { inlineTask, type Task, type Tasks } from './task.js';
import { toxTasks } from './tox.js';
import { isKnown } from '../unknown.js';

const SHELL = /^(ba|da|z|k)?sh$/;

const one = (task: Task | undefined): Tasks | undefined => task && { tasks: [task], order: 'sequence' };

function fileTask(
  [file = '', ...args]: string[],
  options: ShellOptions,
  call: Call,
  files: RepoFiles,
): Task | undefined {
  const source = files.source(path.resolve(call.cwd, file));
  if (!source) return undefined;
  const { cwd } = call;
  const { place } = source;
  const scripts = [{ ...source, cwd, options, argv: [place.file, ...args] }];
  const command = call.argv.map(shellWord).join(' ');
  return {
    kind: 'file',
    name: files.relative(place.file),
    cwd,
    args,
    place,
    files: [place.file],
    command,
    scripts,
    isPlain: true,
  };
}

/** The options that a command such as `bash -eo pipefail` starts with, and its further arguments. */
export function startShell([program = '', ...args]: string[]): { options: ShellOptions; rest: string[] } | undefined {
  const options = { inheritErrexit: programName(program) !== 'bash' };
  return SHELL.test(programName(program)) ? { options, rest: applyFlags(args, options) } : undefined;
}

function shellTask(call: Call, files: RepoFiles): Task | undefined {
  const started = startShell(call.argv);
  if (started) {
    const { options, rest } = started;
    const flags = call.argv.slice(1, call.argv.length - rest.length).join(' ');
    if (/(^| )-[a-z]*n/.test(flags)) return undefined;
    if (!/(^| )-[a-z]*c/.test(flags)) return fileTask(rest, options, call, files);
    return inlineTask(call, rest[0] ?? '', options, rest.length > 1 ? rest.slice(1) : undefined);
  }
  const [program = ''] = call.argv;
  const text =
    program.includes('/') && !program.includes('node_modules/') && files.text(path.resolve(call.cwd, program));
  if (!text || text.includes('\0')) return undefined;
  const shebang = /^#! *(?:\S*env +(?:-S +)?)?(.*)/.exec(text)?.[1] ?? 'sh';
  const options = startShell(shebang.trim().split(/\s+/))?.options;
  return options && fileTask(call.argv, options, call, files);
}

export function targetTask(makefile: Makefile, name: string, cwd: string, args: string[] = []): Task {
  const { rules, variables, files, isPlain } = makefile;
  const { place, prerequisites, recipe } = rules.get(name)!;
  const given = new Map(args.map((arg) => arg.split(/=(.*)/s) as [string, string]));
  const own = { '@': name, '<': prerequisites[0], '^': prerequisites.join(' '), MAKE: 'make', CURDIR: cwd };
  const valueOf = (key: string) => given.get(key) ?? new Map(Object.entries(own)).get(key) ?? variables.get(key);
  const make = (target: string) => ['make', ...args, target].map(shellWord).join(' ');
  const shell = expandMake('$(SHELL) $(.SHELLFLAGS)', valueOf).trim().split(/\s+/);
  const options = startShell(shell)?.options ?? startShell(['sh', ...shell])!.options;
  const lines = recipe.map((line) => {
    const [, prefix = '', text = ''] = /^([\s@+-]*)(.*)$/s.exec(expandMake(line.text, valueOf))!;
    return { text, place: line.place, cwd, options, mayFail: prefix.includes('-') || rules.has('.IGNORE') };
  });
  const joined = lines.slice(0, 1).map((line) => ({ ...line, text: lines.map(({ text }) => text).join('\n') }));
  const needed = prerequisites.filter((target) => rules.has(target) || (!isKnown(target) && recipe.length === 0));
  const scripts = [
    ...needed.map((target) => ({ text: make(target), place, cwd, options: {} })),
    ...(rules.has('.ONESHELL') ? joined : lines),
  ];
  return {
    kind: 'target',
    name,
    cwd,
    args,
    place,
    files,
    command: make(name),
    scripts,
    isPlain: isPlain || lines.length === 0,
  };
}

function makeTasks(call: Call, files: RepoFiles): Tasks | undefined {
  const read = readArguments(call.argv.slice(1), '-C --directory -f --file');
  const cwd = path.resolve(call.cwd, ...valuesOf(read, '-C --directory'));
  const [file] = valuesOf(read, '-f --file');
  const makefile = file === undefined ? files.makefileIn(cwd) : files.makefile(path.resolve(cwd, file));
  if (!makefile) return undefined;
  const args = [...(file === undefined ? [] : ['-f', file]), ...read.operands.filter((word) => word.includes('='))];
  const named = read.operands.filter((word) => !/=|^\d+$/.test(word));
  const first =
    makefile.variables.get('.DEFAULT_GOAL') ?? [...makefile.rules.keys()].find((name) => !/^\.|%/.test(name));
  const goals = named.length > 0 ? named : [first ?? ''];
  if (!goals.every((goal) => makefile.rules.has(goal))) return undefined;
  const tasks = hasFlag(read, '-n --dry-run') ? [] : goals.map((goal) => targetTask(makefile, goal, cwd, args));
  return { tasks, order: 'sequence', ignoresFailure: hasFlag(read, '-i --ignore-errors') };
}

/** The project's own shell text that a command runs. A program that is not read further has none. */
export function tasksOf(call: Call, files: RepoFiles): Tasks | undefined {
  const [program = '', ...args] = call.argv;
  const name = programName(program);
  if (name === 'make') return makeTasks(call, files);
  if (name === 'tox') return toxTasks(call, files);
  return PACKAGE_RUNNERS.get(name)?.(args, call, files) ?? one(shellTask(call, files));
}
