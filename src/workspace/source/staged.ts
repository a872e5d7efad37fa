import fs from 'node:fs';
import path from 'node:path';
import { ancestors, lstat } from '../../base/paths.js';
import {
  type Checkout,
  git,
  GITLINK,
  indexEntries,
  type IndexEntry,
  isUnwatched,
  joinNul,
  type Status,
  statusOf,
} from '../../git/git.js';
import { isSettled } from '../files.js';
import { type Entry, isFolder } from './listing.js';

/** What turns the working tree into the index's content. Ignored files stay, as the gate needs what is installed. */
export class StagedView {
  readonly overlay = new Map<string, string>();
  private readonly untracked: Set<string>;
  /** What a copy may hold: tracked and ignored paths. */
  private readonly belongs: Set<string>;

  private constructor(
    private readonly checkout: Checkout,
    private readonly folder: string,
    private readonly askedAt: number,
    private readonly tracked: IndexEntry[],
    { untracked, intended, ignored }: Status,
  ) {
    this.untracked = new Set([...untracked, ...intended]);
    this.belongs = new Set([...tracked.map((entry) => entry.path), ...ignored]);
  }

  /** The index's versions of files are put in `folder`. */
  static async open(checkout: Checkout, folder: string): Promise<StagedView> {
    const askedAt = Date.now();
    const [status, tracked] = await Promise.all([statusOf(checkout), indexEntries(checkout)]);
    const view = new StagedView(checkout, folder, askedAt, tracked, status);
    const unwatched = tracked.filter(isUnwatched).map((entry) => entry.path);
    const unseen = unwatched.filter((file) => fs.existsSync(path.join(checkout.repoRoot, file)));
    await view.takeFromIndex([...status.unstaged, ...unseen]);
    return view;
  }

  hides(file: string, stats: fs.Stats): boolean {
    if (this.untracked.has(file)) return true;
    // It may have been made since git was asked.
    if (stats.isDirectory() || isSettled(stats.ctimeMs, this.askedAt)) return false;
    return ![...ancestors(file)].some((one) => this.belongs.has(one));
  }

  /** Takes from the index what may have been edited or removed since git was asked. Tells whether there was any. */
  async catchUp(entries: Entry[], excluded: (file: string) => boolean): Promise<boolean> {
    const settled = entries.filter((entry) => !isFolder(entry) && isSettled(entry.changedAt, this.askedAt));
    const trusted = new Set([...settled.map((entry) => entry.path), ...this.overlay.keys(), ...this.untracked]);
    const listed = new Set(entries.map((entry) => entry.path));
    // A file system that folds case or accents may list it under another spelling.
    const isThere = (file: string) =>
      !listed.has(file) && isSettled(lstat(`${this.checkout.repoRoot}/${file}`)?.ctimeMs ?? Infinity, this.askedAt);
    const doubtful = this.tracked
      .filter(({ tag, mode }) => tag === 'H' && mode !== GITLINK)
      .map((entry) => entry.path)
      .filter((file) => !trusted.has(file) && !excluded(file) && !isThere(file));
    await this.takeFromIndex(doubtful);
    return doubtful.length > 0;
  }

  private async takeFromIndex(files: string[]): Promise<void> {
    if (files.length === 0) return;
    const sparse = this.tracked.some(({ tag }) => /s/i.test(tag)) ? ['--ignore-skip-worktree-bits'] : [];
    const args = ['checkout-index', ...sparse, `--prefix=${this.folder}/`, '--force', '-z', '--stdin'];
    await git(this.checkout, args, joinNul(files));
    for (const file of files) this.overlay.set(file, path.join(this.folder, file));
  }
}
