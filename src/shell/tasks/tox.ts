import path from 'node:path';
import picomatch from 'picomatch';
import { expandBraces } from '../expand.js';
import { shellWord } from '../../base/words.js';
import { readArguments, valuesOf } from '../../base/arguments.js';
import type { RepoFiles } from '../repo-files.js';
import type { Call, Source } from '../state.js';
import type { Task, Tasks } from './task.js';
import { isKnown, UNKNOWN } from '../unknown.js';

/** Section → key → the lines of its value. */
type Sections = Map<string, Map<string, Source[]>>;

function readSections({ text, place: { file } }: Source): Sections {
  const sections: Sections = new Map();
  let [keys, lines] = [new Map<string, Source[]>(), [] as Source[]];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const section = /^\[(.*)\]/.exec(line)?.[1];
    const [, key, value = line.trim()] = /^([\w.-]+)\s*=\s*(.*)/.exec(line) ?? [];
    if (section) sections.set(section, (keys = new Map()));
    if (section ?? key) keys.set(key ?? '', (lines = []));
    if (section || value === '' || /^[#;]/.test(value)) continue;
    const continued = lines.at(-1)?.text.endsWith('\\') ? lines.pop() : undefined;
    lines.push(
      continued
        ? { ...continued, text: continued.text.slice(0, -1) + value }
        : { text: value, place: { file, line: index + 1 } },
    );
  }
  return sections;
}

/** A line may be for some environments only, as in `py312-!slow,lint: pytest`. */
function lineFor(name: string, line: string): string | undefined {
  const [, condition, rest] = /^([\w!{},.-]+):\s+(.*)/.exec(line) ?? [];
  const has = (factor: string) => name.split('-').includes(factor.replace('!', '')) !== factor.startsWith('!');
  return condition === undefined
    ? line
    : expandBraces(`{${condition},}`).some((one) => one.split('-').every(has))
      ? rest
      : undefined;
}

function environmentTask(name: string, sections: Sections, { place }: Source, args: string[]): Task {
  const own = [...sections].find(
    ([title]) => title.startsWith('testenv:') && picomatch.isMatch(name, title.slice(8) || name),
  )?.[1];
  const linesOf = (key: string) => own?.get(key) ?? sections.get('testenv')?.get(key) ?? [];
  const root = path.dirname(place.file);
  const values: Record<string, string> = { envpython: 'python', env_python: 'python', toxinidir: '.', tox_root: '.' };
  const substitute = (text: string) =>
    text.replace(/\{([^{}:]*)(?::([^{}]*))?\}/g, (_all, key: string, fallback = '') =>
      key === 'posargs' ? args.map(shellWord).join(' ') || String(fallback) : (values[key] ?? UNKNOWN),
    );
  const cwd = path.resolve(root, substitute([...linesOf('changedir'), ...linesOf('change_dir')][0]?.text ?? '.'));
  const commands = linesOf('commands').flatMap((line) => {
    const text = lineFor(name, line.text);
    return text
      ? {
          text: substitute(text.replace(/^-\s*/, '')),
          place: line.place,
          cwd,
          options: {},
          mayFail: text.startsWith('-'),
        }
      : [];
  });
  const scripts = [{ text: 'pip install .', place, cwd, options: {} }, ...commands];
  return {
    kind: 'target',
    name,
    cwd: root,
    args,
    place,
    files: [place.file],
    command: `tox -e ${shellWord(name)}`,
    scripts,
    isPlain: true,
  };
}

/** The environments that a call of tox runs, if a tox.ini holds them. */
export function toxTasks({ argv, cwd, env }: Call, files: RepoFiles): Tasks | undefined {
  const read = readArguments(argv.slice(1), '-e -c --installpkg');
  const source = files.source(path.resolve(cwd, valuesOf(read, '-c')[0] ?? 'tox.ini'));
  if (!source || read.operands.some((word) => !/^(run|r|run-parallel|p)$/.test(word))) return undefined;
  const sections = readSections(source);
  const all = ['envlist', 'env_list'].flatMap((key) => sections.get('tox')?.get(key) ?? []).map(({ text }) => text);
  const list = valuesOf(read, '-e').join() || env.TOXENV || all.join();
  const names = expandBraces(`{${list.replace(/\s/g, '')},}`).filter(Boolean);
  if (names.length === 0 || !isKnown(list)) return undefined;
  return { tasks: names.map((name) => environmentTask(name, sections, source, read.rest)), order: 'packages' };
}
