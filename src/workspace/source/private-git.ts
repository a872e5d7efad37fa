import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../base/collections.js';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { isInside, lstat, native, readText, resolveLinks } from '../../base/paths.js';
import { git, headOf, tryGit } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { namesIn } from '../files.js';

const SHARED = /^(config|refs|reftable|shallow|info|logs|hooks|description|git-crypt|crypt)$/;
const OWN = /^([A-Z_]*HEAD|MERGE_\w+|sharedindex\..*|config\.worktree|rebase-(merge|apply)|sequencer)$/;
const NOWHERE = 'a-gate-mutate-copy-cannot-push:';

// Files keep their size and mtime in a copy, so with these the index still vouches for them.
const SETTINGS = `
[core]
  bare = false
  checkStat = minimal
  trustctime = false
  fsmonitor = false
  untrackedCache = false
[gc]
  auto = 0
[maintenance]
  auto = false
[url "${NOWHERE}"]
  pushInsteadOf = ""
`;

/** Follows links. What git removes meanwhile is left out, and the result can be written even if the original cannot. */
function copy(from: string, to: string, repository: Repository): void {
  const { repoRoot, commonDir } = repository;
  const stats = ignoreErrno([...ABSENT, 'ELOOP'], () => fs.statSync(native(from)));
  if (!stats) return;
  const target = lstat(from)?.isSymbolicLink() ? resolveLinks(from) : commonDir;
  // A hook that links to a working file stays a link, which each copy then points at its own.
  if (isInside(repoRoot, target) && !isInside(commonDir, target)) return fs.symlinkSync(target, native(to));
  if (stats.isFile()) return copyFile(from, to);
  if (!stats.isDirectory()) return;
  fs.mkdirSync(native(to), { recursive: true });
  for (const name of namesIn(from)) {
    if (!/\.(sample|lock)$/.test(name)) copy(`${from}/${name}`, `${to}/${name}`, repository);
  }
}

function copyFile(from: string, to: string): void {
  ignoreErrno(ABSENT, () => {
    const { mode, atimeMs, mtimeMs } = fs.statSync(native(from));
    fs.copyFileSync(native(from), native(to), fs.constants.COPYFILE_EXCL);
    fs.chmodSync(native(to), mode | 0o600);
    fs.utimesSync(native(to), atimeMs / 1000, mtimeMs / 1000);
  });
}

/** Config that includes the user's files which apply by a repository's path, as a copy has another path. */
async function conditionalIncludes(repository: Repository): Promise<string> {
  const listing = (await tryGit(repository, ['config', '--list', '--show-scope', '--show-origin', '-z'])) ?? '';
  const entries = Array.from(listing.matchAll(/(?:^|\0)(?:global|system)\0file:([^\0]*)\0([^\0]*)/g));
  const includers = new Set(entries.filter(([, , key]) => key!.startsWith('includeif.gitdir')).map(([, file]) => file));
  if (includers.size === 0) return '';
  const fromIncluder = entries.slice(entries.findIndex(([, file]) => includers.has(file)));
  const included = unique(fromIncluder.map(([, file]) => file).filter((file) => !includers.has(file)));
  return included.map((file) => `[include]\n  path = ${JSON.stringify(file)}\n`).join('');
}

/** Cuts each tie to the original that a config file has. */
async function detach(config: string, { repoRoot, commonDir }: Repository, extra: string): Promise<void> {
  const text = readText(config);
  if (text === undefined) return;
  const edit = (...args: string[]) => tryGit({ repoRoot }, ['config', '--file', config, ...args]);
  const ties = /worktree|pushurl|hookspath/i.test(text) ? await edit('-z', '--list') : '';
  for (const [key, value = ''] of (ties ?? '').split('\0').map((entry) => entry.split('\n'))) {
    if (/^core\.worktree$|^remote\..*\.pushurl$/.test(key!)) await edit('--unset-all', key!);
    if (key !== 'core.hookspath') continue;
    if (isInside(commonDir, value)) await edit('--unset-all', key);
    else if (isInside(repoRoot, value)) await edit(key, path.relative(repoRoot, value));
  }
  fs.appendFileSync(config, extra);
}

/** Builds a git directory that reads the original's objects, shares nothing that it writes, and cannot push. */
export async function makePrivateGit(repository: Repository, folder: string): Promise<void> {
  const { commonDir, gitDir, index } = repository;
  for (const inner of ['objects/info', 'objects/pack', 'refs']) fs.mkdirSync(`${folder}/${inner}`, { recursive: true });
  fs.writeFileSync(`${folder}/objects/info/alternates`, `${commonDir}/objects\n`);
  for (const [from, wanted] of [
    [commonDir, SHARED],
    [gitDir, OWN],
  ] as const) {
    for (const name of namesIn(from)) if (wanted.test(name)) copy(`${from}/${name}`, `${folder}/${name}`, repository);
  }
  // After the loose refs: `git pack-refs` removes one of those only once it is in this file.
  copyFile(`${commonDir}/packed-refs`, `${folder}/packed-refs`);
  copyFile(index, `${folder}/index`);

  const config = readText(`${folder}/config`) ?? '';
  fs.writeFileSync(`${folder}/config`, (await conditionalIncludes(repository)) + config);
  const remotes = unique(config.match(/^\s*\[remote "(?:[^"\\]|\\.)*"\]/gm) ?? []);
  const noPush = remotes.map((section) => `${section}\n  pushurl = ${NOWHERE}\n`).join('');
  await detach(`${folder}/config`, repository, SETTINGS + noPush);
  await detach(`${folder}/config.worktree`, repository, SETTINGS);

  // With reftables, the HEAD that came along is the main worktree's.
  if (gitDir !== commonDir && fs.existsSync(`${folder}/reftable`)) {
    const branch = await tryGit(repository, ['symbolic-ref', '--quiet', 'HEAD']);
    const args = branch
      ? ['symbolic-ref', 'HEAD', branch]
      : ['update-ref', '--no-deref', 'HEAD', `${await headOf(repository)}`];
    await git({ repoRoot: folder }, ['--git-dir=.', ...args]);
  }
}
