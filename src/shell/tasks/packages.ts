import path from 'node:path';
import picomatch from 'picomatch';
import { shellWord } from '../../base/words.js';
import { type Arguments, hasFlag, readArguments, valuesOf } from '../../base/arguments.js';
import { cached } from '../../base/cached.js';
import type { Package, RepoFiles } from '../repo-files.js';
import type { Call } from '../state.js';
import { inlineTask, type Task, type Tasks } from './task.js';

type Reader = (args: string[], call: Call, files: RepoFiles) => Tasks | undefined;

/** Commands of the package managers themselves, which a script of that name does not replace. */
const OWN_COMMANDS = /^(add|audit|config|dedupe|i|info|init|install|link|pack|publish|remove|update|upgrade|version)$/;
const VALUED = '--prefix -C --dir --cwd --filter -F --workspace --loglevel --reporter --workspace-concurrency';

export function scriptTask(owner: Package, name: string, files: RepoFiles, args: string[] = []): Task {
  const { folder: cwd, scripts } = owner;
  const manager = files.managerIn(cwd);
  const run = (script: string) =>
    `${manager === 'npm' && script === 'test' ? 'npm' : `${manager} run`} ${shellWord(script)}`;
  const { text, place } = scripts.get(name)!;
  const hook = (script: string) => (scripts.has(script) ? [{ text: run(script), place, cwd, options: {} }] : []);
  const own = { text: [text, ...args.map(shellWord)].join(' '), place, cwd, options: { inheritErrexit: true } };
  return {
    kind: 'script',
    name,
    cwd,
    args,
    place,
    files: [place.file],
    command: [run(name), ...(manager === 'npm' && args.length > 0 ? ['--'] : []), ...args.map(shellWord)].join(' '),
    scripts: [...hook(`pre${name}`), own, ...hook(`post${name}`)],
    isPlain: !/\$\{?npm_/.test(text),
  };
}

/** A filter's `...` and `[since]` are left off. */
const matcherOf = cached((filter) =>
  picomatch(path.normalize(filter.replace(/^!|\^?\.\.\.\^?|\[.*\]|^\{|\}$/g, '') || '**').replace(/(.)\/$/, '$1')),
);

/** The packages of the workspace around a folder that the filters of npm, pnpm, turbo and their kin select. */
function selected(folder: string, filters: string[], files: RepoFiles): Package[] {
  const root = files.upwards(folder).find((one) => files.workspacesOf(one).length > 0) ?? folder;
  const matches = (filter: string, { name, folder: own }: Package) =>
    [name, name.replace(/^@.*\//, ''), own.slice(root.length + 1), path.dirname(own).slice(root.length + 1)].some(
      (one) => one && matcherOf(filter)(one),
    );
  const wanted = filters.filter((filter) => !filter.startsWith('!'));
  return files
    .workspacesOf(root)
    .filter((one) => wanted.length === 0 || wanted.some((filter) => matches(filter, one)))
    .filter((one) => !filters.some((filter) => filter.startsWith('!') && matches(filter, one)));
}

const tasksIn = (packages: Package[], names: string[], files: RepoFiles, args: string[] = []): Task[] =>
  names.flatMap((name) =>
    packages.filter((one) => one.scripts.has(name)).map((one) => scriptTask(one, name, files, args)),
  );

function runScript(read: Arguments, name: string, args: string[], call: Call, files: RepoFiles): Tasks | undefined {
  const folder = path.resolve(call.cwd, valuesOf(read, '--prefix -C --dir --cwd')[0] ?? '.');
  const filters = valuesOf(read, '--filter -F --workspace -w').filter(Boolean);
  if (filters.length > 0 || hasFlag(read, '-r --recursive --workspaces -ws')) {
    return { tasks: tasksIn(selected(folder, filters, files), [name], files, args), order: 'packages' };
  }
  const owner = files.stat(folder) && files.packageAround(folder);
  const pattern = /^\/(.+)\/$/.exec(name)?.[1];
  const names = [...(owner?.scripts.keys() ?? [])].filter((one) =>
    pattern ? matchesRegex(one, pattern) : one === name,
  );
  if (names.length === 0 && !hasFlag(read, '--if-present')) return undefined;
  return { tasks: names.map((one) => scriptTask(owner!, one, files, args)), order: 'sequence' };
}

function matchesRegex(text: string, pattern: string): boolean {
  try {
    return new RegExp(pattern).test(text);
  } catch {
    return false;
  }
}

const npm: Reader = (args, call, files) => {
  const read = readArguments(args, `${VALUED} -w`);
  const [command = '', ...operands] = read.operands;
  const name = /^run(-script)?$/.test(command)
    ? operands.shift()
    : /^(t|test|c?it)$/.test(command)
      ? 'test'
      : undefined;
  return name === undefined ? undefined : runScript(read, name, [...operands, ...read.rest], call, files);
};

/** pnpm, yarn and bun need no `run`, and pass on all that follows the script's name. */
const bareManager: Reader = (args, call, files) => {
  const read = readArguments(
    args.filter((arg, at) => arg !== 'run' || at !== args.indexOf('run')),
    VALUED,
    1,
  );
  const [name = ''] = read.operands;
  const isBun = call.argv[0] === 'bun';
  if (!args.includes('run') && (OWN_COMMANDS.test(name) || (isBun && /^(test|build)$/.test(name)))) return undefined;
  if (name === 'workspace') return bareManager(['--filter', ...read.rest], call, files);
  if (name === 'workspaces') return bareManager(['-r', ...read.rest.filter((arg) => arg !== 'foreach')], call, files);
  const rest = read.rest.filter((arg, at) => at > 0 || arg !== '--');
  const found = runScript(read, name === 't' ? 'test' : name, rest, call, files);
  const folder = path.resolve(call.cwd, valuesOf(read, '-C --dir --cwd')[0] ?? '.');
  // With no such script, the name is that of a program in node_modules/.bin.
  const text = [name, ...rest].map(shellWord).join(' ');
  return found ?? (name ? { tasks: [inlineTask({ ...call, cwd: folder }, text)], order: 'sequence' } : undefined);
};

function matchingScripts(pattern: string, call: Call, files: RepoFiles): Task[] {
  const [glob = '', ...args] = pattern.split(' ').filter((word) => word !== '--');
  const owner = files.packageAround(call.cwd);
  const asPath = (name: string) => name.replaceAll(':', '/');
  return [...(owner?.scripts.keys() ?? [])]
    .filter((name) => glob && picomatch.isMatch(asPath(name), asPath(glob)))
    .map((name) => scriptTask(owner!, name, files, args));
}

const runAll: Reader = (args, call, files) => ({
  tasks: readArguments(args, '--max-parallel --npm-path').operands.flatMap((one) => matchingScripts(one, call, files)),
  order: 'sequence',
});

const concurrently: Reader = (args, call, files) => {
  const read = readArguments(args, '-n --names -c --prefix-colors -p --prefix -m --max-processes -s --success');
  const tasks = read.operands.flatMap((text) => {
    const pattern = /^(?:npm|pnpm|yarn|bun):(.*)/.exec(text)?.[1];
    return pattern ? matchingScripts(pattern.replace(/:\*$/, ':**'), call, files) : [inlineTask(call, text)];
  });
  // With --success, not every command's failure counts.
  return hasFlag(read, '-s --success') ? undefined : { tasks, order: 'sequence' };
};

/** turbo, nx and lerna, whose configuration may have a task wait for others. */
function acrossPackages(
  names: string[],
  filters: string[],
  config: string,
  call: Call,
  files: RepoFiles,
): Tasks | undefined {
  const configs = files
    .upwards(call.cwd)
    .map((folder) => path.join(folder, config))
    .filter(files.text);
  const text = configs.map(files.text).join();
  const root = files.packageAround(call.cwd);
  const rootNames = names.filter(
    (name) =>
      text.includes(`"//#${name}"`) ||
      name.startsWith('//#') ||
      JSON.stringify(root?.manifest.nx ?? '').includes(`"${name}"`),
  );
  const tasks = [
    ...tasksIn(
      root ? [root] : [],
      rootNames.map((name) => name.replace('//#', '')),
      files,
    ),
    ...tasksIn(selected(call.cwd, filters, files), names, files),
  ].map((task) => ({ ...task, files: [...task.files, ...configs] }));
  const waits = names.some((name) =>
    text
      .split(`"${name}":`)
      .slice(1)
      .some((rest) => /^\s*\{[^}]*"dependsOn":\s*\[\s*"/.test(rest)),
  );
  return tasks.length === 0 ? undefined : { tasks, order: waits ? 'graph' : 'packages' };
}

const turbo: Reader = (args, call, files) => {
  const read = readArguments(args, '--filter -F --concurrency --cache-dir --output-logs --log-order --env-mode');
  if (read.operands[0] === 'watch') return undefined;
  return acrossPackages(read.operands, valuesOf(read, '--filter -F'), 'turbo.json', call, files);
};

const nx: Reader = (args, call, files) => {
  const read = readArguments(args, '-t --target --targets -p --projects --exclude --base --head --parallel');
  const [command = '', ...operands] = read.operands;
  const list = (flags: string) => valuesOf(read, flags).flatMap((value) => value.split(','));
  const [project = '', target = ''] = command === 'run' ? (operands[0] ?? '').split(/:(.*)/) : [operands[0], command];
  return /^(run-many|affected)$/.test(command)
    ? acrossPackages([...list('-t --target --targets'), ...operands], list('-p --projects'), 'nx.json', call, files)
    : acrossPackages([target], project ? [project] : [], 'nx.json', call, files);
};

const lerna: Reader = (args, call, files) => {
  const read = readArguments(args, '--scope --ignore --concurrency --since');
  const [command, ...names] = read.operands;
  return command === 'run' ? acrossPackages(names, valuesOf(read, '--scope'), 'nx.json', call, files) : undefined;
};

const after =
  (word: string): Reader =>
  (args, call, files) =>
    args[0] === word ? npm(['run', ...args.slice(1)], call, files) : undefined;

/** The programs that run package scripts. */
export const PACKAGE_RUNNERS = new Map<string, Reader>(
  Object.entries({
    npm,
    pnpm: bareManager,
    yarn: bareManager,
    bun: bareManager,
    nr: bareManager,
    node: after('--run'),
    deno: after('task'),
    'run-s': runAll,
    'run-p': runAll,
    'npm-run-all': runAll,
    concurrently,
    turbo,
    nx,
    lerna,
  }),
);
