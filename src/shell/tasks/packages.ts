// Which package scripts a call of npm, pnpm, yarn or bun runs.
import path from 'node:path';
import { type Arguments, hasFlag, programName, readArguments, valuesOf } from '../../base/arguments.js';
import { cached } from '../../base/cached.js';
import { shellWord } from '../../base/words.js';
import { type Barrier, firstOf, neverRun, notUnderstood, unknownFlag } from '../barrier.js';
import type { Package, RepoFiles } from '../repo-files.js';
import type { Call } from '../state.js';
import { inlineTask, skipping, type Task, type Tasks } from './task.js';
import { selected, unknownFilter, workspaceRootOf } from './workspaces.js';

export type Reader = (call: Call, files: RepoFiles) => Tasks | undefined;

const IN_ALL = 'add audit bin cache config create info init install link outdated pack publish remove unlink why';
/** The commands of each package manager itself, which a script of that name does not replace. */
const OWN_COMMANDS: Record<string, string> = {
  pnpm: `${IN_ALL} ci dedupe deploy doctor env fetch i import licenses list ls patch prune rebuild root setup store up update version`,
  yarn: `${IN_ALL} autoclean check global import licenses list node owner policies tag team unplug upgrade version versions`,
  'yarn 2': `${IN_ALL} constraints dedupe explain node npm patch plugin rebuild set stage unplug up version`,
  bun: `${IN_ALL} build ci i patch pm repl test update upgrade`,
};

const FOLDER = '--prefix -C --dir --cwd';
const FILTERS = '--filter -F --workspace --include';
const EVERY_PACKAGE = '-r --recursive --workspaces -ws --ws';
const VALUED = `${FOLDER} ${FILTERS} --exclude --loglevel --reporter --workspace-concurrency -j --jobs`;
const EVERYWHERE = `${FOLDER} -s --silent --color --no-color --verbose`;
const KNOWN: Record<string, string> = {
  npm: `${EVERYWHERE} -w --workspace --workspaces -ws --ws --include-workspace-root --if-present --ignore-scripts
    --loglevel -q --quiet --foreground-scripts --no-audit --no-fund --no-progress`,
  pnpm: `${EVERYWHERE} -r --recursive --filter -F -w --workspace-root --include-workspace-root --if-present --no-bail
    --parallel --sequential --stream --aggregate-output --workspace-concurrency --reporter* --loglevel --no-sort
    --fail-if-no-match --report-summary`,
  yarn: `${EVERYWHERE} --filter -r --non-interactive --frozen-lockfile -T --top-level -A --all -W --worktree -p --parallel
    -t --topological --topological-dev -v -i --interlaced -j --jobs --include --exclude`,
  bun: `${EVERYWHERE} --filter -F --workspaces --if-present -b --bun`,
};

/** `withHooks` is whether the scripts with `pre` and `post` before its name run too. */
export function scriptTask(
  owner: Package,
  name: string,
  files: RepoFiles,
  args: string[] = [],
  withHooks = true,
): Task {
  const { folder: cwd, scripts } = owner;
  const manager = files.managerIn(cwd);
  const run = (script: string) =>
    `${manager === 'npm' && script === 'test' ? 'npm' : `${manager} run`} ${shellWord(script)}`;
  const { text, place } = scripts.get(name)!;
  const hook = (script: string) =>
    withHooks && scripts.has(script) ? [{ text: run(script), place, cwd, options: {} }] : [];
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

const declaredManager = (cwd: string, files: RepoFiles): string =>
  String(
    files
      .upwards(cwd)
      .map((folder) => files.packageIn(folder)?.manifest.packageManager)
      .find(Boolean),
  );

/** The program, with Yarn 2 and later told apart from Yarn 1. */
function managerOf({ argv, cwd }: Call, files: RepoFiles): string {
  const program = programName(argv[0] ?? '');
  const manager = program === 'nr' ? files.managerIn(cwd) : program;
  if (manager !== 'yarn') return manager;
  const hasSettings = files.upwards(cwd).some((folder) => files.stat(path.join(folder, '.yarnrc.yml')));
  return hasSettings || /^yarn@(?!1\.)/.test(declaredManager(cwd, files)) ? 'yarn 2' : manager;
}

const SETTINGS = /^(ignore[-_]?scripts|enable[-_]?pre[-_]?post[-_]?scripts|script[-_]?shell|bail|workspaces?|filter)$/i;

const settingsIn = cached((text) =>
  text.split('\n').flatMap((line, at) => {
    const [, key = '', value = ''] = /^(?:\s+(?!.*:))?([\w-]+)[\s=:]*"?([^\s"]*)/.exec(line) ?? [];
    return SETTINGS.test(key) ? { key, value: value || 'true', line: at + 1 } : [];
  }),
);

/** The settings that bear on which scripts run and how, from the environment and then from the project's files. */
function settingsOf({ env, cwd, place }: Call, files: RepoFiles) {
  const fromEnv = Object.entries(env).flatMap(([name, value]) => {
    const key = /^p?npm_config_(.*)/i.exec(name)?.[1] ?? '';
    return SETTINGS.test(key) ? { key, value, place } : [];
  });
  const fromFiles = files
    .upwards(cwd)
    .flatMap((folder) => ['.npmrc', '.yarnrc', 'pnpm-workspace.yaml'].map((name) => `${folder}/${name}`))
    .flatMap((file) =>
      settingsIn(files.text(file) ?? '').map(({ line, ...one }) => ({ ...one, place: { file, line } })),
    );
  return [...fromEnv, ...fromFiles].map((one) => ({ ...one, name: one.key.replace(/[-_]/g, '').toLowerCase() }));
}

/** npm hands its flags on to the calls of npm inside a script. */
const passingOn = (task: Task): Task => ({
  ...task,
  scripts: task.scripts.map((script) => ({ ...script, env: { npm_config_ignore_scripts: 'true' } })),
});

/** The scripts of these names in these packages, as the package manager that `call` starts would run them. */
export function scriptsIn(packages: Package[], names: string[], args: string[], call: Call, files: RepoFiles): Tasks {
  const called = managerOf(call, files);
  const isManager = /^(npm|pnpm|yarn|bun|node)\b/.test(called);
  const manager = isManager ? called : managerOf({ ...call, argv: ['nr'] }, files);
  const settings = settingsOf(call, files);
  const setting = (name: string, value: string) => {
    const found = settings.find((one) => one.name === name);
    return found?.value === value ? { cause: `\`${found.key}=${value}\``, place: found.place } : undefined;
  };
  const own = call.argv.slice(0, call.argv.length - args.length);
  const byFlag = own.some((word) => /^--ignore-scripts(=true)?$/.test(word));
  const isOldPnpm = /^pnpm@[78]\./.test(declaredManager(call.cwd, files)) && !setting('enableprepostscripts', 'true');
  const noHooks = {
    npm: byFlag ? { cause: '`--ignore-scripts`', place: call.place } : setting('ignorescripts', 'true'),
    pnpm:
      setting('enableprepostscripts', 'false') ??
      (isOldPnpm ? { cause: 'pnpm 8 and earlier', place: call.place } : undefined),
    'yarn 2': { cause: 'Yarn 2 and later', place: call.place },
    node: { cause: '`node --run`', place: call.place },
  }[manager];
  const pairs = names.flatMap((name) => packages.filter((one) => one.scripts.has(name)).map((one) => ({ one, name })));
  const skipped = (noHooks ? pairs : []).flatMap(({ one, name }) =>
    [`pre${name}`, `post${name}`]
      .filter((hook) => one.scripts.has(hook))
      .map((hook) => ({
        ...scriptTask(one, hook, files),
        barrier:
          noHooks &&
          neverRun(`with ${noHooks.cause}, \`${hook}\` is not run`, noHooks.place, `call \`${hook}\` from \`${name}\``),
      })),
  );
  const strange = settings.find(({ name, value }) =>
    name.endsWith('scripts') ? !/^(true|false)$/.test(value) : name !== 'scriptshell' || !/\b(ba)?sh$/.test(value),
  );
  return {
    tasks: pairs
      .map(({ one, name }) => scriptTask(one, name, files, args, !noHooks))
      .map(byFlag ? passingOn : (task) => task),
    skipped,
    order: 'sequence',
    barrier: strange && notUnderstood(`the setting \`${strange.key}\``, strange.place),
  };
}

/** The packages that a package manager's flags point to. */
function packagesOf(read: Arguments, call: Call, files: RepoFiles) {
  const manager = managerOf(call, files);
  const program = manager.replace(/ .*/, '');
  const start = path.resolve(call.cwd, valuesOf(read, FOLDER)[0] ?? '.');
  const atRoot = manager !== 'npm' && hasFlag(read, '-w --workspace-root -T --top-level');
  const folder = atRoot ? workspaceRootOf(start, files) : start;
  const filters = [...valuesOf(read, `${FILTERS} -w`), ...valuesOf(read, '--exclude').map((one) => `!${one}`)];
  const named = filters.filter(Boolean);
  const isMany = named.length > 0 || hasFlag(read, EVERY_PACKAGE);
  const withRoot =
    atRoot ||
    hasFlag(read, '--include-workspace-root') ||
    (manager === 'yarn 2' && named.every((one) => one.startsWith('!'))) ||
    (manager === 'pnpm' &&
      isMany &&
      named.length === 0 &&
      files.workspacesOf(workspaceRootOf(start, files)).length === 0);
  const around = files.stat(folder) && files.packageAround(folder);
  const barrier: Barrier | undefined = firstOf(
    unknownFlag(program, read, KNOWN[program] ?? '', call.place),
    unknownFilter(named, call.place),
  );
  const packages = isMany ? selected(folder, named, files, withRoot) : around ? [around] : [];
  return { folder, isMany, barrier, packages };
}

function runScript(read: Arguments, name: string, args: string[], call: Call, files: RepoFiles): Tasks | undefined {
  const { packages, isMany, barrier } = packagesOf(read, call, files);
  const pattern = /^\/(.+)\/$/.exec(name)?.[1];
  const all = new Set(packages.flatMap(({ scripts }) => [...scripts.keys()]));
  const names = [...all].filter((one) => (pattern ? matchesRegex(one, pattern) : one === name));
  if (names.length === 0 && !isMany && !hasFlag(read, '--if-present')) return undefined;
  const found = scriptsIn(packages, names, args, call, files);
  // Across packages, pnpm goes on after a failure and fails at the end.
  const goesOn = hasFlag(read, '--no-bail') && !isMany;
  return {
    ...found,
    order: isMany ? 'packages' : 'sequence',
    barrier: firstOf(barrier, found.barrier),
    ignoresFailure: goesOn ? { setting: '`--no-bail`', place: call.place } : undefined,
  };
}

export function matchesRegex(text: string, pattern: string): boolean {
  try {
    return new RegExp(pattern).test(text);
  } catch {
    return false;
  }
}

const npm: Reader = (call, files) => {
  const read = readArguments(call.argv.slice(1), `${VALUED} -w`);
  const [command = '', ...operands] = read.operands;
  const isTest = /^(t|tst|test|c?it)$/.test(command);
  const name = /^run(-script)?$/.test(command) ? operands.shift() : isTest ? 'test' : undefined;
  return name === undefined ? undefined : runScript(read, name, [...operands, ...read.rest], call, files);
};

/** pnpm, yarn and bun need no `run`, and pass on all that follows the script's name. */
function runBare(args: string[], call: Call, files: RepoFiles): Tasks | undefined {
  const first = readArguments(args, VALUED, 1);
  const flags = args.slice(0, args.length - first.rest.length - first.operands.length);
  const [command = ''] = first.operands;
  if (command === 'workspace') return runBare([...flags, '--filter', ...first.rest], call, files);
  if (command === 'workspaces' || command === 'recursive') {
    const [verb, ...rest] = first.rest;
    // Yarn lets its short flags share a dash, as in `-Apt`.
    const split = rest.flatMap((arg, at) =>
      at === 0 && /^-[a-z]+$/i.test(arg) ? Array.from(arg.slice(1), (letter) => `-${letter}`) : arg,
    );
    return runBare([...flags, '-r', ...(verb === 'foreach' ? split : first.rest)], call, files);
  }
  const isSpelledOut = /^(run|run-script|exec)$/.test(command);
  const read = isSpelledOut ? readArguments([...flags, ...first.rest], VALUED, 1) : first;
  const [name = ''] = read.operands;
  const rest = read.rest.filter((arg, at) => at > 0 || arg !== '--');
  const found = command === 'exec' ? undefined : runScript(read, name === 't' ? 'test' : name, rest, call, files);
  const manager = managerOf(call, files);
  if (!isSpelledOut && call.argv[0] !== 'nr' && OWN_COMMANDS[manager]?.split(' ').includes(name)) {
    // `bun test` is a check of its own, and `pnpm audit` or `pnpm install` is surely meant as it is.
    if (!found?.tasks.length || (name !== 'check' && name !== 'ci')) return undefined;
    const program = call.argv[0] ?? '';
    const reason = `\`${program} ${name}\` is a command of ${program} itself, and does not run the script`;
    return skipping(found, neverRun(reason, call.place, `write \`${program} run ${name}\``));
  }
  const { packages, folder, isMany, barrier } = packagesOf(read, call, files);
  if (!name || (found && (found.tasks.length > 0 || isSpelledOut || packages.length !== 1))) return found;
  // With no such script, the name is that of a program in node_modules/.bin.
  const text = [name, ...rest].map(shellWord).join(' ');
  const folders = isMany ? packages.map((one) => one.folder) : [folder];
  const tasks = folders.map((cwd) => inlineTask({ ...call, cwd }, text));
  return { tasks, order: isMany ? 'packages' : 'sequence', barrier };
}

const bare: Reader = (call, files) => runBare(call.argv.slice(1), call, files);

const after =
  (word: string): Reader =>
  (call, files) => {
    const [first, ...name] = call.argv[1]?.split('=') ?? [];
    if (first !== word) return undefined;
    const read = readArguments([...name, ...call.argv.slice(2)], '');
    return runScript(read, read.operands[0] ?? '', read.rest, call, files);
  };

export const PACKAGE_MANAGERS = {
  npm,
  pnpm: bare,
  yarn: bare,
  bun: bare,
  nr: bare,
  node: after('--run'),
  deno: after('task'),
};
