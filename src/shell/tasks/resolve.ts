import path from 'node:path';
import { programName } from '../../base/arguments.js';
import { cached } from '../../base/cached.js';
import { shellWord } from '../../base/words.js';
import { notUnderstood } from '../barrier.js';
import type { RepoFiles } from '../repo-files.js';
import { type Call, type ShellOptions, startShell } from '../state.js';
import { makeTasks } from './make.js';
import { PACKAGE_MANAGERS, type Reader } from './packages.js';
import { SCRIPT_RUNNERS } from './script-runners.js';
import { inlineTask, type Task, type Tasks } from './task.js';
import { toxTasks } from './tox.js';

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
  const name = files.relative(place.file);
  return { kind: 'file', name, cwd, args, place, files: [place.file], command, scripts, isPlain: true };
}

/** The shell that the first line of a script asks for. */
function shellOfFile({ argv: [program = ''], cwd }: Call, files: RepoFiles): ReturnType<typeof startShell> {
  const text = program.includes('/') && !program.includes('node_modules/') && files.text(path.resolve(cwd, program));
  if (!text || text.includes('\0')) return undefined;
  const shebang = /^#! *(?:\S*env +(?:-S +)?)?(.*)/.exec(text)?.[1] ?? (/\.(?!(ba)?sh$)\w+$/.test(program) ? '' : 'sh');
  return startShell(shebang.trim().split(/\s+/));
}

function shellTasks(call: Call, files: RepoFiles): Tasks | undefined {
  const called = startShell(call.argv);
  const started = called ?? shellOfFile(call, files);
  if (!started) return undefined;
  const { options, rest, unknown } = started;
  const flags = called ? call.argv.slice(1, call.argv.length - rest.length).join(' ') : '';
  // `bash -n` is a check of the script's syntax.
  if (/(^| )-[a-z]*n/.test(flags)) return undefined;
  const task = /(^| )-[a-z]*c/.test(flags)
    ? inlineTask(call, rest[0] ?? '', options, rest.length > 1 ? rest.slice(1) : undefined)
    : fileTask(called ? rest : call.argv, options, call, files);
  const barrier = unknown === undefined ? undefined : notUnderstood(`the shell's flag \`${unknown}\``, call.place);
  return task && { tasks: [task], order: 'sequence', barrier };
}

const READERS = new Map(Object.entries({ make: makeTasks, tox: toxTasks, ...PACKAGE_MANAGERS, ...SCRIPT_RUNNERS }));

/** The variables that decide what a task runner does. make can read any. */
const BEARS_ON_RUNNERS = /^(p?npm_config_|TOX)/i;

const readerOf = cached((files: RepoFiles) => cached((_key, read: Reader, call: Call) => read(call, files)));

/** The project's own shell text that a command runs. A program that is not read further has none. */
export function tasksOf(call: Call, files: RepoFiles): Tasks | undefined {
  const { argv, cwd, place, env } = call;
  const name = programName(argv[0] ?? '');
  const read = READERS.get(name);
  if (!read) return shellTasks(call, files);
  const variables = Object.entries(env).filter(([key]) => name === 'make' || BEARS_ON_RUNNERS.test(key));
  return readerOf(files)(JSON.stringify([argv, cwd, place, variables]), read, call);
}
