// The commands that a program starts besides its own work, as tasks: a hook runner's hooks, and find's `-exec`.
import path from 'node:path';
import { hooksOf } from '../discover/hooks.js';
import { shellWord } from '../base/words.js';
import { neverRun, notUnderstood } from '../shell/barrier.js';
import type { Program } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { placeAt } from '../shell/state.js';
import { inlineTask, type Task, type Tasks } from '../shell/tasks/task.js';

/** A runner fails a hook that changes a file, so a formatter that writes is a check there. */
export const isHook = ({ kind, files }: Task): boolean => kind === 'inline' && files.length > 0;

/** find fails with the command of an `-exec` that ends in `+`, and never with one that ends in `;`. */
export function findTasks(program: Program): Tasks | undefined {
  const { argv, place } = program;
  const start = argv[0] === 'find' ? argv.indexOf('-exec') : -1;
  const end = argv.findIndex((word, at) => at > start && (word === ';' || word === '+'));
  if (start < 0 || end < 0) return undefined;
  const words = argv.slice(start + 1, end).map((word) => shellWord(word === '{}' ? '*' : word));
  return {
    tasks: [inlineTask(program, words.join(' '))],
    order: 'sequence',
    ignoresFailure: argv[end] === ';' ? { setting: "find's `-exec … ;`", place } : undefined,
    barrier: end < argv.length - 1 ? notUnderstood('what follows the `-exec` of find', place) : undefined,
  };
}

export function hookTasks(program: Program, files: RepoFiles): Tasks | undefined {
  const { repoRoot: cwd } = files.location;
  const found = hooksOf(program, files);
  const source = found && files.source(path.resolve(cwd, found.file));
  if (!source) return undefined;
  const all = found.hooks.map(({ id, command, skipped, unknown }): Task => {
    const place = placeAt(source, Math.max(0, source.text.indexOf(`id: ${id}`)));
    const barrier = unknown
      ? notUnderstood(unknown, place)
      : skipped === undefined
        ? undefined
        : neverRun(`the hook ${id} is not run, as ${skipped}`, place, 'run it on all files in CI');
    return { ...inlineTask({ ...program, cwd, place }, command), files: [place.file], barrier };
  });
  const isSkipped = ({ barrier }: Task) => barrier?.status === 'absent';
  return {
    tasks: all.filter((task) => !isSkipped(task)),
    skipped: all.filter(isSkipped),
    order: 'sequence',
    barrier: found.unknown === undefined ? undefined : notUnderstood(found.unknown, program.place),
  };
}
