import path from 'node:path';
import { toBytes } from '../../base/bytes.js';
import { pushTo } from '../../base/collections.js';
import { type Checkout, git, headOf, indexEntries, joinNul, tryGit, unwatchedPaths } from '../../git/git.js';
import { byRepository } from '../../git/repository.js';
import type { TrialState } from '../workspace.js';

interface Head {
  oid?: string;
  author?: string;
  message: string;
}

async function readHead(checkout: Checkout): Promise<Head> {
  const oid = await headOf(checkout);
  if (oid === undefined) return { message: 'Initial commit\n' };
  const commit = await git(checkout, ['cat-file', 'commit', oid]);
  const author = /^author (.*<.*>) \d+ [+-]\d{4}$/m.exec(commit)?.[1];
  return { oid, author, message: commit.slice(commit.indexOf('\n\n') + 2) };
}

const quoted = (file: string): string => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** Shows edits to git in a copy. Its git directories are reset after each trial, so each is read only once. */
export class Committer {
  private readonly heads = new Map<string, Head>();
  private readonly unwatched = new Map<string, Set<string>>();

  constructor(
    private readonly repoRoot: string,
    /** Of each commit, in seconds. */
    private readonly date: number,
    private readonly isIgnored: (file: string) => boolean,
    /** Some files are newer than the index knows, so that it must look at them again. */
    private isStale: boolean,
  ) {}

  async show({ edits, git: mode, message }: TrialState): Promise<void> {
    const refresh = this.isStale;
    // They come back with a new mtime.
    this.isStale ||= edits.length > 0;
    // A planted file is forced in, as the row is about git seeing it. A file that git ignored stays unseen.
    const files: string[] = [];
    for (const edit of mode === 'none' ? [] : edits) {
      if (!edit.before || !this.isIgnored(edit.path)) files.push(edit.path);
    }
    const pending = byRepository(this.repoRoot, files);
    if ((refresh || mode === 'commit') && !pending.has('')) pending.set('', []);
    while (pending.size > 0) {
      const folder = [...pending.keys()].reduce((a, b) => (a.length >= b.length ? a : b));
      const paths = pending.get(folder)!;
      pending.delete(folder);
      const checkout = { repoRoot: path.join(this.repoRoot, folder) };
      if (paths.length > 0) await this.watch(checkout, paths);
      const again = refresh ? ['-q', '--unmerged', '--ignore-submodules', '--ignore-missing', '--refresh'] : [];
      if (refresh || paths.length > 0) {
        await git(
          checkout,
          ['update-index', ...again, '--add', '--remove', '--replace', '-z', '--stdin'],
          joinNul(paths),
        );
      }
      if (mode !== 'commit') continue;
      await this.commit(checkout, paths, message);
      if (folder === '') continue;
      for (const [outer, [link]] of byRepository(this.repoRoot, [folder])) {
        const tracked = await tryGit({ repoRoot: path.join(this.repoRoot, outer) }, [
          'ls-files',
          '--error-unmatch',
          '--',
          link!,
        ]);
        if (tracked !== undefined) pushTo(pending, outer, link!);
      }
    }
  }

  private async watch(checkout: Checkout, paths: string[]): Promise<void> {
    if (!this.unwatched.has(checkout.repoRoot)) {
      this.unwatched.set(checkout.repoRoot, new Set(await unwatchedPaths(checkout)));
    }
    const flagged = paths.filter((file) => this.unwatched.get(checkout.repoRoot)!.has(file));
    for (const flag of flagged.length > 0 ? ['--no-assume-unchanged', '--no-skip-worktree'] : []) {
      await git(checkout, ['update-index', flag, '-z', '--stdin'], joinNul(flagged));
    }
  }

  /** Commits these paths alone, without reading the rest of the tree as `git commit` would. */
  private async commit(checkout: Checkout, paths: string[], ownMessage?: string): Promise<void> {
    if (!this.heads.has(checkout.repoRoot)) this.heads.set(checkout.repoRoot, await readHead(checkout));
    const head = this.heads.get(checkout.repoRoot)!;
    const { oid, author = 'gate-mutate <gate-mutate@invalid>' } = head;
    const message = ownMessage?.replace(/\n?$/, '\n') ?? head.message;
    const entries =
      oid !== undefined && paths.length === 0
        ? []
        : await indexEntries(checkout, oid === undefined ? undefined : paths);
    const stream = [
      'commit HEAD',
      `committer ${author} ${this.date} +0000`,
      `data ${toBytes(message).length}`,
      message,
      ...(oid === undefined ? [] : [`from ${oid}`]),
      ...paths.map((file) => `D ${quoted(file)}`),
      ...entries.map((entry) => `M ${entry.mode} ${entry.oid} ${quoted(entry.path)}`),
    ];
    const settings = ['-c', 'fastimport.unpackLimit=0', '-c', 'core.fsync=none'];
    await git(checkout, [...settings, 'fast-import', '--quiet', '--force'], `${stream.join('\n')}\n\n`);
  }
}
