import { spawn } from 'node:child_process';
import { toBytes, toText } from '../base/bytes.js';
import type { FileState } from '../base/edit.js';
import { CannotMeasure } from '../base/errors.js';

/**
 * Inherited from a hook, these would tie a copy to the real repository. They are what `git rev-parse --local-env-vars`
 * lists, less GIT_CONFIG_COUNT, which only the user sets.
 */
const REPOSITORY_VARIABLES =
  /^GIT_(ALTERNATE_OBJECT_DIRECTORIES|CONFIG|CONFIG_PARAMETERS|OBJECT_DIRECTORY|DIR|WORK_TREE|IMPLICIT_WORK_TREE|GRAFT_FILE|INDEX_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|PREFIX|INTERNAL_SUPER_PREFIX|SHALLOW_FILE|COMMON_DIR)$/;

export const withoutRepository = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));

/** Where git runs. Without `index` it uses the repository's own. */
export interface Checkout {
  repoRoot: string;
  index?: string;
  env?: NodeJS.ProcessEnv;
}

export class GitFailed extends CannotMeasure {}

const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.safecrlf=false'];
/** The commands of ours that write an index or a ref, which starts hooks. */
const STARTS_HOOKS = new Set(['add', 'fast-import', 'symbolic-ref', 'update-index', 'update-ref']);
const hookSettings = new Map<string, Promise<string[]>>();

/** Recent git also has hooks in its configuration, which `core.hooksPath` does not turn off. Each is disabled by its name. */
function withoutConfiguredHooks(checkout: Checkout): Promise<string[]> {
  const settings =
    hookSettings.get(checkout.repoRoot) ??
    tryGit(checkout, ['config', '-z', '--name-only', '--get-regexp', '^hook\\..*\\.event$']).then((names = '') =>
      splitNul(names).map((name) => `--config-env=${name.replace(/event$/, 'enabled')}=GATE_MUTATE_FALSE`),
    );
  hookSettings.set(checkout.repoRoot, settings);
  return settings;
}

/** Runs git with no hooks and no optional writes, and gives its output. */
export async function gitBytes(checkout: Checkout, args: string[], input?: string | Buffer): Promise<Buffer> {
  const { repoRoot, index, env } = checkout;
  const command = args.find((arg) => /^[a-z][a-z-]+$/.test(arg)) ?? '';
  const hooks = STARTS_HOOKS.has(command) ? await withoutConfiguredHooks(checkout) : [];
  const child = spawn('git', [...SETTINGS.flatMap((one) => ['-c', one]), ...hooks, ...args], {
    cwd: repoRoot,
    env: {
      ...withoutRepository(env ?? process.env),
      ...(index && { GIT_INDEX_FILE: index }),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_LITERAL_PATHSPECS: '1',
      GATE_MUTATE_FALSE: 'false',
      LC_ALL: 'C',
    },
    // Out of the terminal's process group, so that a second Ctrl-C cannot cut a restore short.
    detached: true,
  });
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
  // If git stops reading, its exit code says why.
  child.stdin.on('error', () => {}).end(typeof input === 'string' ? toBytes(input) : input);
  return new Promise((resolve, reject) => {
    const fail = (cause: string) => reject(new GitFailed(`git ${command} failed in ${repoRoot}: ${cause}`));
    child.on('error', (error) => fail(`${error.message}. Is git installed?`));
    child.on('close', (code) =>
      code === 0 ? resolve(Buffer.concat(stdout)) : fail(Buffer.concat(stderr).toString().trim()),
    );
  });
}

export const git = (checkout: Checkout, args: string[], input?: string | Buffer): Promise<string> =>
  gitBytes(checkout, args, input).then(toText);

/** For questions to which git's failure is the answer "none". */
export const tryGit = (checkout: Checkout, args: string[]): Promise<string | undefined> =>
  git(checkout, args).then(
    (output) => output.replace(/\n$/, ''),
    () => undefined,
  );

export const splitNul = (output: string): string[] => output.split('\0').slice(0, -1);

export const joinNul = (items: string[]): string => items.map((item) => `${item}\0`).join('');

export const headOf = (checkout: Checkout): Promise<string | undefined> =>
  tryGit(checkout, ['rev-parse', '--quiet', '--verify', 'HEAD']);

/** The mode of a submodule's entry, whose object is in another repository. */
export const GITLINK = '160000';

export interface IndexEntry {
  path: string;
  /** As `git ls-files -v` has it: `S` for skip-worktree, lower case for assume-unchanged. */
  tag: string;
  mode: string;
  oid: string;
  stage: string;
}

/** Marked assume-unchanged or skip-worktree, so that git does not look at its file. */
export const isUnwatched = (entry: IndexEntry | undefined): boolean => /[a-zS]/.test(entry?.tag ?? '');

/** The mode that git gives a file. */
export const gitMode = ({ kind, mode }: FileState): string =>
  kind === 'link' ? '120000' : mode & 0o100 ? '100755' : '100644';

/** Options with which `update-index` notes the new times of all unchanged files. Git's plumbing goes by those. */
export const REFRESH = ['-q', '--unmerged', '--ignore-submodules', '--ignore-missing', '--refresh'];

export const MOST_ARGUMENTS = 200;

const LIST_INDEX = ['ls-files', '--stage', '-v', '-z', '--'];

function parseEntry(line: string): IndexEntry {
  const tab = line.indexOf('\t');
  const [tag, mode, oid, stage] = line.slice(0, tab).split(' ') as [string, string, string, string];
  return { path: line.slice(tab + 1), tag, mode, oid, stage };
}

export async function indexEntries(checkout: Checkout, paths?: string[]): Promise<IndexEntry[]> {
  const named = paths && paths.length <= MOST_ARGUMENTS ? paths : [];
  const wanted = paths && new Set(paths);
  const entries = splitNul(await git(checkout, [...LIST_INDEX, ...named])).map(parseEntry);
  return entries.filter((entry) => wanted?.has(entry.path) ?? true);
}

/** Looks up paths in the index as it is now, by halving its sorted listing: a map takes five times the memory. */
export async function indexLookup(checkout: Checkout): Promise<(file: string) => IndexEntry | undefined> {
  const listing = await gitBytes(checkout, LIST_INDEX);
  return (file) => {
    const wanted = toBytes(file);
    for (let [low, high] = [0, listing.length]; low < high;) {
      const end = listing.indexOf(0, (low + high) >>> 1);
      const line = listing.subarray(listing.lastIndexOf(0, end - 1) + 1, end);
      const order = wanted.compare(line.subarray(line.indexOf('\t') + 1));
      if (order === 0) return parseEntry(toText(line));
      if (order > 0) low = end + 1;
      else high = end - line.length;
    }
    return undefined;
  };
}

/** Paths relative to the checkout. An ignored folder stands for all in it. */
export interface Status {
  ignored: string[];
  untracked: string[];
  /** Where the working tree differs from the index. */
  unstaged: string[];
  /** Where the index differs from HEAD. */
  staged: string[];
  /** Announced with `git add -N`, and not yet staged. */
  intended: string[];
  /** HEAD's commit and branch, as text to compare. */
  head: string;
}

export async function statusOf(checkout: Checkout): Promise<Status> {
  const options = ['--ignored=matching', '--untracked-files=all', '--ignore-submodules=all', '--no-renames'];
  const format = ['--porcelain=2', '-z', '--branch', '--no-ahead-behind'];
  const status: Status = { ignored: [], untracked: [], unstaged: [], staged: [], intended: [], head: '' };
  for (const line of splitNul(await git(checkout, ['status', ...format, ...options]))) {
    const fields = line.replace(/\/$/, '').split(' ');
    const [kind, code] = fields as [string, string];
    const from = (field: number) => fields.slice(field).join(' ');
    if (kind === '1' && code[0] !== '.') status.staged.push(from(8));
    if (kind === '#') status.head += ['branch.oid', 'branch.head'].includes(code) ? line : '';
    else if (kind === '!') status.ignored.push(from(1));
    else if (kind === '?') status.untracked.push(from(1));
    else if (kind === 'u') status.unstaged.push(from(10));
    else if (code === '.A') status.intended.push(from(8));
    else if (code[1] !== '.') status.unstaged.push(from(8));
  }
  return status;
}
