import fs from 'node:fs';
import path from 'node:path';
import { type Edit, type FileState, fingerprint } from '../../base/edit.js';
import { CannotMeasure } from '../../base/errors.js';
import { lstat, resolveFolder } from '../../base/paths.js';
import { withoutRepository } from '../../git/git.js';
import { create, missingFolders, OWNER_READ, readOwnState, remove, removeIfEmpty, secondOf, touch } from '../files.js';
import type { TrialState, Workspace } from '../workspace.js';
import { markUnread, recordsReads, wasRead } from './access-time.js';
import { Committer } from './commit.js';
import { MirrorThread } from './mirror-thread.js';
import { Relocation } from './relocate.js';
import type { Source } from './source.js';

/** A private copy of the repository. */
export class Copy implements Workspace {
  readonly repoRoot: string;
  readonly projectRoot: string;
  readonly env: NodeJS.ProcessEnv;
  private readonly mirror: MirrorThread;
  private readonly committer?: Committer;
  private readonly temporary: string;
  private edits: Edit[] = [];
  private folders: string[] = [];
  private hasKept = false;
  private recordsReads?: boolean;
  private staleIndex: boolean;
  private lastTrialEnded = 0;
  /** Path and size → the version that last had them, and when. */
  private readonly versions = new Map<string, { content: string; at: number }>();

  constructor(
    private readonly source: Source,
    folder: string,
    private readonly isIgnored: (file: string) => Promise<boolean>,
    private readonly signal: AbortSignal,
  ) {
    const { projectRoot, repoRoot } = source.location;
    this.repoRoot = path.join(folder, path.basename(repoRoot) || 'root');
    this.projectRoot = path.join(this.repoRoot, path.relative(repoRoot, projectRoot));
    this.temporary = `${folder}-tmp`;
    for (const own of [folder, this.temporary]) fs.mkdirSync(own);
    this.env = {
      ...new Relocation(repoRoot, this.repoRoot).environment(withoutRepository(process.env)),
      TMPDIR: this.temporary,
    };
    this.mirror = new MirrorThread(source, this.repoRoot);
    this.committer = source.overlay.has('.git') ? new Committer(this.repoRoot, secondOf(source.foundAt)) : undefined;
    this.staleIndex = source.overlay.size > 1;
  }

  async sync(): Promise<void> {
    this.hasKept = await this.mirror.call('sync', [], this.signal);
  }

  async apply(state: TrialState): Promise<void> {
    const { edits } = state;
    const files = edits.map((edit) => edit.path);
    this.edits = edits;
    this.folders = missingFolders(this.repoRoot, files);
    for (const { path: file, before, after } of edits) {
      this.note(file, before, lstat(path.join(this.repoRoot, file))?.mtimeMs ?? 0);
      // git must be able to read it, so the mode is set last.
      this.put(file, after && { ...after, mode: after.mode | OWNER_READ });
    }
    await this.stamp(files, 'after');
    await this.committer?.show(state, this.staleIndex, this.isIgnored);
    for (const { path: file, after } of edits) {
      if (after && !(after.mode & OWNER_READ)) fs.chmodSync(path.join(this.repoRoot, file), after.mode);
    }
    for (const file of files) markUnread(path.join(this.repoRoot, file));
  }

  wasOpened(file: string): boolean | undefined {
    if (!this.edits.some((edit) => edit.path === file && edit.after)) return undefined;
    this.recordsReads ??= recordsReads(path.dirname(this.repoRoot));
    return this.recordsReads ? wasRead(path.join(this.repoRoot, file)) : undefined;
  }

  async restore(): Promise<void> {
    // A copy that is about to be removed need not be put in order.
    if (this.signal.aborted) return;
    this.lastTrialEnded = Date.now();
    await this.sync();
    for (const { path: file, before } of this.edits) {
      const holdsOriginal = () => fingerprint(readOwnState(path.join(this.repoRoot, file))) === fingerprint(before);
      // The mirror leaves kept folders alone, and a row may have reached into one.
      if (!holdsOriginal()) this.put(file, before);
      if (!holdsOriginal()) throw new CannotMeasure(`${file} could not be restored in the copy at ${this.repoRoot}.`);
    }
    for (const folder of this.folders) removeIfEmpty(path.join(this.repoRoot, folder));
    const files = this.edits.map((edit) => edit.path);
    await this.stamp(files, 'before');
    if (files.length > 0) await this.mirror.call('accept', files, this.signal);
    this.staleIndex ||= files.length > 0;
    [this.edits, this.folders] = [[], []];
    remove(this.temporary);
    fs.mkdirSync(this.temporary);
  }

  async close(): Promise<void> {
    if (!this.signal.aborted) await this.mirror.call('remove').catch(() => {});
    await this.mirror.stop();
  }

  private put(file: string, state: FileState | null): void {
    const full = path.join(this.repoRoot, file);
    if (resolveFolder(full) !== full) throw new CannotMeasure(`The gate put a link in the way of ${file} in its copy.`);
    remove(full);
    if (!state) return;
    fs.mkdirSync(path.dirname(full), { recursive: true });
    create(full, state);
  }

  /** Notes a version of a file, and tells whether another one of its size has this very second. */
  private note(file: string, state: FileState | null, at: number): boolean {
    if (!state) return false;
    const [key, content] = [`${state.content.length} ${file}`, fingerprint(state)];
    const last = this.versions.get(key);
    this.versions.set(key, { content, at });
    return last !== undefined && last.content !== content && secondOf(last.at) === secondOf(at);
  }

  /** Waits for a second of their own only where a cache could otherwise take one version for another. */
  private async stamp(files: string[], side: 'before' | 'after'): Promise<void> {
    const cached = this.edits.filter((edit) => this.hasKept || edit.path.endsWith('.py'));
    const collides = cached.filter((edit) => this.note(edit.path, edit[side], Date.now())).length > 0;
    await touch(
      this.repoRoot,
      files,
      collides ? Date.now() : this.source.keep.length > 0 ? this.lastTrialEnded : undefined,
    );
    for (const edit of cached) this.note(edit.path, edit[side], Date.now() + 1);
  }
}
