// The programs that run several package scripts: npm-run-all, concurrently, turbo, nx and lerna.
import path from 'node:path';
import picomatch from 'picomatch';
import { type Arguments, readArguments, valuesOf } from '../../base/arguments.js';
import { type Barrier, firstOf, neverRun, notUnderstood, unknownFlag } from '../barrier.js';
import type { RepoFiles } from '../repo-files.js';
import type { Call } from '../state.js';
import { matchesRegex, type Reader, scriptsIn } from './packages.js';
import { inlineTask, skipping, type Tasks } from './task.js';
import { selected, unknownFilter } from './workspaces.js';

/** Reads a runner's arguments. It understands the flags that take a value, and the `plain` ones. */
function readFlags({ argv: [program = '', ...args], place }: Call, valued: string, plain: string) {
  const read = readArguments(args, valued.replace(/\s+/g, ' '));
  return { read, barrier: unknownFlag(program, read, `${valued} ${plain}`, place) };
}

const joined = (all: Tasks[], barrier?: Barrier): Tasks => ({
  tasks: all.flatMap(({ tasks }) => tasks),
  skipped: all.flatMap(({ skipped = [] }) => skipped),
  order: 'sequence',
  barrier: firstOf(barrier, ...all.map((one) => one.barrier)),
});

/** `pattern` is a pattern of names, and then their arguments. */
function matching(pattern: string, matches: (name: string, glob: string) => boolean, call: Call, files: RepoFiles) {
  const [glob = '', ...args] = pattern.split(' ').filter((word) => word !== '--');
  const owner = files.packageAround(call.cwd);
  const names = [...(owner?.scripts.keys() ?? [])].filter((name) => glob && matches(name, glob));
  return scriptsIn(owner ? [owner] : [], names, args, call, files);
}

const runAll: Reader = (call, files) => {
  const { read, barrier } = readFlags(
    call,
    '--max-parallel --npm-path',
    `-c --continue-on-error -l --print-label -n --print-name -p --parallel -s --serial --sequential --silent
    --aggregate-output`,
  );
  const asPath = (name: string) => name.replaceAll(':', '/');
  const matches = (name: string, glob: string) => picomatch.isMatch(asPath(name), asPath(glob));
  const all = read.operands.map((one) => matching(one, matches, call, files));
  return joined(all, barrier);
};

const concurrently: Reader = (call, files) => {
  const { read, barrier } = readFlags(
    call,
    '-n --names -c --prefix-colors -p --prefix -m --max-processes -s --success -l --prefix-length --hide',
    '-r --raw -g --group --timings --no-color --pad-prefix --kill-others-on-fail',
  );
  // In `lint:*(!fix)`, the star stands for any text but that which matches `fix`.
  const matches = (name: string, glob: string) => {
    const [start = '', end] = glob.replace(/\(!.*\)/, '').split('*');
    const omitted = /\(!(.*)\)/.exec(glob)?.[1];
    if (end === undefined) return name === start;
    return name.startsWith(start) && name.endsWith(end) && !(omitted && matchesRegex(name, omitted));
  };
  const all = read.operands.map((text): Tasks => {
    const [, manager = '', pattern] =
      /^(npm|pnpm|yarn|bun|node):(.*)/.exec(text) ?? /^(npm|pnpm|yarn|bun) run (\S*\*.*)/.exec(text) ?? [];
    return pattern
      ? matching(pattern, matches, { ...call, argv: [manager] }, files)
      : { tasks: [inlineTask(call, text)], order: 'sequence' };
  });
  const isPicky = valuesOf(read, '-s --success').some((value) => value !== 'all');
  return joined(all, firstOf(barrier, isPicky && notUnderstood('the flag `--success` of concurrently', call.place)));
};

/** turbo, nx and lerna, whose configuration may have a task wait for others. */
function acrossPackages(
  { names, filters, config }: { names: string[]; filters: string[]; config: string },
  { read, barrier }: { read: Arguments; barrier?: Barrier },
  call: Call,
  files: RepoFiles,
): Tasks | undefined {
  const configs = files
    .upwards(call.cwd)
    .map((folder) => path.join(folder, config))
    .filter(files.text);
  const text = configs.map(files.text).join();
  const root = files.packageAround(call.cwd);
  const isOfRoot = (name: string) =>
    text.includes(`"//#${name}"`) || JSON.stringify(root?.manifest.nx ?? '').includes(`"${name}"`);
  const all = names.map((written) => {
    const [name = '', owner] = written.split('#').reverse();
    const packages = selected(call.cwd, owner ? [owner] : filters, files);
    const withRoot = root && !owner && isOfRoot(name) && filters.every((one) => /^(!|\/\/$)/.test(one));
    const others = packages.filter((one) => one !== root || owner);
    return scriptsIn([...(withRoot ? [root] : []), ...others], [name], read.rest, call, files);
  });
  const found = joined(all, firstOf(barrier, unknownFilter(filters, call.place)));
  // nx has targets that are no scripts, and a filter that selects nothing here was perhaps misread.
  const isSure = config === 'turbo.json' && filters.length > 0 && selected(call.cwd, filters, files).length > 0;
  if (found.tasks.length === 0 && !isSure && filters.every((one) => !one.startsWith('!'))) return undefined;
  const tasks = found.tasks.map((task) => {
    // nx runs a project's own definition of a target in place of its script.
    const project = config === 'nx.json' && files.source(path.join(task.cwd, 'project.json'));
    const targets = JSON.stringify(files.packageIn(task.cwd)?.manifest.nx ?? '') + (project ? project.text : '');
    const isReplaced = targets.split(`"${task.name}":`).slice(1).some(hasOwnCommand);
    const replaced = notUnderstood(`nx's own target \`${task.name}\``, project ? project.place : task.place);
    return { ...task, files: [...task.files, ...configs], barrier: firstOf(isReplaced && replaced) };
  });
  const waits = names.some((name) =>
    text
      .split(`"${name}":`)
      .slice(1)
      .some((rest) => /^\s*\{[^}]*"dependsOn":\s*\[\s*"/.test(rest)),
  );
  const idle = [...read.flags.keys()].find((flag) => /^--(dry|dry-run|graph)$/.test(flag));
  return skipping(
    { ...found, tasks, order: waits ? 'graph' : 'packages' },
    idle !== undefined && neverRun(`with \`${idle}\`, ${call.argv[0]} runs no task`, call.place, `remove \`${idle}\``),
  );
}

const hasOwnCommand = (target: string): boolean => /^\s*\{[^}]*"(commands?|executor)"/.test(target);

const turbo: Reader = (call, files) => {
  const flags = readFlags(
    call,
    `--filter -F --concurrency --cache-dir --cache --output-logs --log-order --log-prefix --env-mode --ui --team --token
    --api --remote-cache-timeout`,
    `--dry --dry-run --graph --continue --force --affected --parallel --only --summarize --color --no-color --no-cache
    --no-daemon --daemon --remote-only --remote-cache-read-only --no-update-notifier`,
  );
  const [first, ...rest] = flags.read.operands;
  if (first === undefined || first === 'watch') return undefined;
  const [names, filters] = [first === 'run' ? rest : [first, ...rest], valuesOf(flags.read, '--filter -F')];
  return acrossPackages({ names, filters, config: 'turbo.json' }, flags, call, files);
};

const nx: Reader = (call, files) => {
  const flags = readFlags(
    call,
    '-t --target --targets -p --projects --exclude --base --head --parallel --maxParallel --output-style --outputStyle',
    '--all --graph --verbose --nx-bail --nxBail --skip-nx-cache --skipNxCache --no-cloud --no-tui --skip-sync',
  );
  const [command = '', ...operands] = flags.read.operands;
  const isMany = /^(run-many|affected)$/.test(command);
  // A flag takes all the words up to the next one, as in `-t lint test`.
  const list = (names: string) => {
    const at = call.argv.findIndex((word) => names.split(' ').includes(word));
    const more =
      at < 0
        ? []
        : (call.argv
            .slice(at + 1)
            .join(' ')
            .split(/(?:^| )-/)[0]
            ?.split(' ') ?? []);
    return [...new Set([...valuesOf(flags.read, names), ...more].flatMap((value) => value.split(',')))].filter(Boolean);
  };
  const [project = '', target = ''] = command === 'run' ? (operands[0] ?? '').split(/:(.*)/) : [operands[0], command];
  // With no project named, it is the one in the current folder.
  const here = files.packageAround(call.cwd)?.name ?? '';
  const names = isMany ? list('-t --target --targets') : [target];
  const filters = [
    ...(isMany ? list('-p --projects') : [project || here]),
    ...list('--exclude').map((one) => `!${one}`),
  ];
  return acrossPackages({ names, filters: filters.filter(Boolean), config: 'nx.json' }, flags, call, files);
};

const lerna: Reader = (call, files) => {
  const flags = readFlags(call, '--scope --ignore --concurrency --since --loglevel', '--stream --parallel --no-prefix');
  const [command, names = ''] = flags.read.operands;
  const filters = [...valuesOf(flags.read, '--scope'), ...valuesOf(flags.read, '--ignore').map((one) => `!${one}`)];
  if (command !== 'run') return undefined;
  return acrossPackages({ names: names.split(','), filters, config: 'nx.json' }, flags, call, files);
};

export const SCRIPT_RUNNERS = {
  'run-s': runAll,
  'run-p': runAll,
  'npm-run-all': runAll,
  concurrently,
  turbo,
  nx,
  lerna,
};
