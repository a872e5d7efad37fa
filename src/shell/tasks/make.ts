// What a call of make runs. See https://www.gnu.org/software/make/manual/make.html#Options-Summary.
import path from 'node:path';
import { hasFlag, readArguments, valuesOf } from '../../base/arguments.js';
import { shellWord } from '../../base/words.js';
import { type Barrier, firstOf, neverRun, notUnderstood, unknownFlag } from '../barrier.js';
import type { RepoFiles } from '../repo-files.js';
import { type Call, showCommand, startShell } from '../state.js';
import { isKnown } from '../unknown.js';
import { expandMake, type Makefile, type Rule } from './makefile.js';
import { skipping, type Task, type Tasks } from './task.js';

const VALUED = '-C --directory -f --file --makefile';
const IGNORES = '-i --ignore-errors';
const RUNS_NOTHING = '-n --dry-run --just-print --recon -q --question -t --touch';
const ALWAYS = '-B --always-make';
const KNOWN = `${VALUED} ${IGNORES} ${RUNS_NOTHING} ${ALWAYS} -j --jobs -l --load-average -k --keep-going -S -s --silent
  --quiet -w --print-directory --no-print-directory -r --no-builtin-rules -R --no-builtin-variables -O --output-sync
  --trace -d --debug --warn-undefined-variables`;

/** `-ikj4` is `-i -k -j=4`. */
const splitFlags = (args: string[]): string[] =>
  args.flatMap((arg) => {
    const [, letters, last, value] = /^-(?=[^-])([^CfjlO]*)(?:([CfjlO])(.*))?$/.exec(arg) ?? [];
    if (letters === undefined) return arg;
    return [...Array.from(letters, (letter) => `-${letter}`), ...(last ? [`-${last}${value && `=${value}`}`] : [])];
  });

/** In MAKEFLAGS, the first word needs no dash, and a backslash keeps a space in a word. */
const wordsOfFlags = (text = ''): string[] =>
  (text.match(/(\\ |\S)+/g) ?? [])
    .filter((word) => word !== '--')
    .map((word) => word.replaceAll('\\ ', ' ').replace(/^(?=[a-z]+$)/i, '-'));

const variablesIn = (words: string[]): Record<string, string> =>
  Object.fromEntries(words.filter((word) => /^\w+=/.test(word)).map((word) => word.split(/=(.*)/s, 2))) as Record<
    string,
    string
  >;

/** Whether a special target such as `.PHONY` lists this one. */
const lists = ({ rules }: Makefile, special: string, name: string): boolean =>
  rules.get(special)?.prerequisites.includes(name) === true;

function recipeOf(makefile: Makefile, name: string, rule: Rule, cwd: string): Task['scripts'] {
  const { rules, variables } = makefile;
  const { prerequisites } = rule;
  const own = { '@': name, '<': prerequisites[0], '^': prerequisites.join(' '), MAKE: 'make', CURDIR: cwd };
  const ignore = rules.get('.IGNORE');
  const isIgnored = ignore && (ignore.prerequisites.length === 0 || ignore.prerequisites.includes(name));
  const lines = rule.recipe.map(({ text: written, place, barrier }) => {
    const valueOf = (key: string) => {
      // These functions can give any text, such as `|| true`. The others give names of files and the like.
      if (/^(if|or|and|call|eval|foreach)\s/.test(key)) barrier ??= notUnderstood(`\`$(${showCommand(key)})\``, place);
      barrier ??= variables.get(key)?.barrier;
      return new Map(Object.entries(own)).get(key) ?? variables.get(key)?.value;
    };
    const [, prefix = '', text = ''] = /^([\s@+-]*)(.*)$/s.exec(expandMake(written, valueOf)) ?? [];
    const flags = valueOf('.SHELLFLAGS') ?? (rules.has('.POSIX') ? '-ec' : '-c');
    const shell = expandMake(`${valueOf('SHELL') ?? 'sh'} ${flags}`, valueOf).split(/\s+/);
    const started = startShell(shell.filter((word) => word && !word.endsWith('/env')));
    const mayFail = prefix.includes('-')
      ? { setting: 'the `-` before the recipe line', place }
      : isIgnored
        ? { setting: '.IGNORE', place: ignore.place }
        : undefined;
    if (!started || started.unknown) barrier ??= notUnderstood(`the shell \`${shell.join(' ')}\``, place);
    return { text, place, cwd, options: started?.options ?? { inheritErrexit: true }, mayFail, barrier };
  });
  if (!rules.has('.ONESHELL')) return lines;
  const [text, barrier] = [lines.map((line) => line.text).join('\n'), firstOf(...lines.map((line) => line.barrier))];
  return lines.slice(0, 1).map((line) => ({ ...line, text, barrier }));
}

/** `args` are the `-f` and the variables of the command line. `inherited` is what a make inside this one is told. */
function targetTask(
  makefile: Makefile,
  name: string,
  rule: Rule,
  cwd: string,
  args: string[],
  inherited: string,
): Task {
  const { rules, variables, files, isPlain } = makefile;
  const { place, prerequisites, recipe, barrier } = rule;
  const make = (target: string) => ['make', ...args, target].map(shellWord).join(' ');
  const patterns = [...rules.keys()].filter((one) => /^[^%]+%$/.test(one)).map((one) => one.slice(0, -1));
  const needed = prerequisites.filter(
    (target) =>
      rules.has(target) ||
      (!isKnown(target) && recipe.length === 0) ||
      patterns.some((start) => target.startsWith(start)),
  );
  const valueOf = (key: string) => variables.get(key)?.value;
  const exportsAll = rules.has('.EXPORT_ALL_VARIABLES');
  const exported = [...variables.keys()].filter((key) => exportsAll || makefile.exported.has(key));
  const flags = { ...(inherited && { MAKEFLAGS: inherited }) };
  const env = {
    ...Object.fromEntries(exported.map((key) => [key, expandMake(`$(${key})`, valueOf)])),
    ...variablesIn(args),
    ...flags,
  };
  const scripts = [
    ...needed.map((target) => ({ text: make(target), place, cwd, options: {}, env: flags })),
    ...recipeOf(makefile, name, rule, cwd).map((script) => ({ ...script, env })),
  ];
  const command = make(name);
  return { kind: 'target', name, cwd, args, place, files, command, scripts, barrier, isPlain: isPlain || !recipe[0] };
}

/** make runs no recipe for a target that is a file or folder, unless something that it needs is newer. */
function whyUpToDate(makefile: Makefile, { name, cwd, place }: Task, files: RepoFiles): Barrier | undefined {
  const isFile = (target: string) => !lists(makefile, '.PHONY', target) && files.stat(path.resolve(cwd, target));
  const { prerequisites = [], recipe = [] } = makefile.rules.get(name) ?? {};
  const isAlwaysMade = (target: string) => isKnown(target) && !isFile(target);
  if (recipe.length === 0 || !isFile(name) || prerequisites.some(isAlwaysMade)) return undefined;
  return prerequisites.length > 0 || makefile.rules.get('.PHONY')?.prerequisites.some((one) => !isKnown(one))
    ? notUnderstood(`whether make finds \`${name}\` up to date`, place)
    : neverRun(
        `make finds \`${name}\` up to date, as a file or folder has that name`,
        place,
        `add \`.PHONY: ${name}\``,
      );
}

export function makeTasks({ argv, env, place, ...call }: Call, files: RepoFiles): Tasks | undefined {
  const own = readArguments(splitFlags(argv.slice(1)), VALUED);
  const cwd = path.resolve(call.cwd, ...valuesOf(own, '-C --directory'));
  const [file, second] = valuesOf(own, '-f --file --makefile');
  const outer = [env.GNUMAKEFLAGS, env.MAKEFLAGS].flatMap(wordsOfFlags);
  const fixed = variablesIn([...outer, ...own.operands]);
  const first = file === undefined ? files.makefileNameIn(cwd) : path.resolve(cwd, file);
  const makefile = first === undefined ? undefined : files.makefile(first, { fixed, env });
  if (!makefile) return undefined;
  const { rules, variables } = makefile;
  const setting = expandMake('$(GNUMAKEFLAGS) $(MAKEFLAGS)', (name) => variables.get(name)?.value);
  const read = readArguments(splitFlags([...outer, ...wordsOfFlags(setting), ...argv.slice(1)]), VALUED);
  const named = own.operands.filter((word) => !/=|^\d+$/.test(word));
  const byDefault = variables.get('.DEFAULT_GOAL')?.value ?? [...rules.keys()].find((name) => !/^\.|%/.test(name));
  const goals = named.length > 0 ? named : [byDefault ?? ''];
  const args = [...(file === undefined ? [] : ['-f', file]), ...own.operands.filter((word) => word.includes('='))];
  const inherited = [
    ...(hasFlag(read, ALWAYS) ? ['-B'] : []),
    ...Object.entries(fixed).map((pair) => pair.join('=').replaceAll(' ', '\\ ')),
  ].join(' ');
  const tasks = goals.flatMap((goal) => {
    const rule = rules.get(goal);
    if (!rule) return [];
    const task = targetTask(makefile, goal, rule, cwd, args, inherited);
    return { ...task, barrier: firstOf(task.barrier, !hasFlag(read, ALWAYS) && whyUpToDate(makefile, task, files)) };
  });
  if (tasks.length < goals.length) return undefined;

  const flagAmong = (flags: string) => flags.split(' ').find((flag) => read.flags.has(flag));
  const show = (flag: string) => (own.flags.has(flag) ? `make's \`${flag}\`` : `\`${flag}\` in MAKEFLAGS`);
  const blame = (flag: string) => (own.flags.has(flag) ? place : (variables.get('MAKEFLAGS')?.place ?? place));
  const [ignores, idles] = [flagAmong(IGNORES), flagAmong(RUNS_NOTHING)];
  const found: Tasks = {
    tasks: tasks.filter(({ barrier }) => barrier?.status !== 'absent'),
    skipped: tasks.filter(({ barrier }) => barrier?.status === 'absent'),
    order: 'sequence',
    ignoresFailure: ignores === undefined ? undefined : { setting: show(ignores), place: blame(ignores) },
    barrier: firstOf(
      unknownFlag('make', read, KNOWN, place),
      (second ?? env.MAKEFILES) !== undefined && notUnderstood('a second makefile', place),
      variables.get('MAKEFLAGS')?.barrier,
      makefile.barrier,
    ),
  };
  return skipping(found, idles !== undefined && neverRun(`${show(idles)} runs no recipe`, blame(idles), 'remove it'));
}
