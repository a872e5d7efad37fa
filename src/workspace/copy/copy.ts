import fs from 'node:fs';
import path from 'node:path';
import { type Edit, type FileState, fingerprint } from '../../base/edit.js';
import { CannotMeasure } from '../../base/errors.js';
import { LIMITS, megabytes } from '../../base/limits.js';
import { type Location, lstat, resolveFolder } from '../../base/paths.js';
import { listed } from '../../base/words.js';
import type { Variables } from '../../table/model.js';
import {
  create,
  missingFolders,
  namesIn,
  OWNER_READ,
  readOwnState,
  remove,
  removeIfEmpty,
  secondOf,
  touch,
} from '../files.js';
import type { Relocation } from '../source/relocate.js';
import type { Evidence, TrialState, Workspace } from '../workspace.js';
import { markUnread, recordsReads, wasRead } from './access-time.js';
import type { Committer } from './commit.js';
import type { MirrorThread } from './mirror-thread.js';

const PRIVATE_FOLDER = fs.constants.S_IFDIR | 0o700;

const cannotReset = (files: string[]): CannotMeasure =>
  new CannotMeasure(
    `A copy cannot be reset: the gate wrote to ${listed(files)} there, and the original has changed since the run began. ` +
      `Only the smallest files, up to ${megabytes(LIMITS.savedBytes)} in all, are saved as they were found. ` +
      'Run again, or list large files under tree.keep or tree.exclude.',
  );

export interface CopySpec extends Location {
  env: NodeJS.ProcessEnv;
  relocation: Relocation;
  mirror: MirrorThread;
  /** Missing without git. */
  committer: Committer | undefined;
  /** The table has `tree.keep`. */
  keepsByTable: boolean;
  /** Something that a build may go by lasts from trial to trial. */
  keeps: boolean;
  /** Hears of each edit that is made. */
  onEdits(edits: Edit[]): void;
  signal: AbortSignal;
}

/** A private copy of the repository. */
export class Copy implements Workspace {
  readonly repoRoot: string;
  readonly projectRoot: string;
  readonly env: NodeJS.ProcessEnv;
  private edits: Edit[] = [];
  private written = new Set<string>();
  private folders: string[] = [];
  private hasKept: boolean;
  private recordsReads?: boolean;
  private lastTrialBegan = 0;
  private lastTrialEnded = 0;
  /** Path and size → the version that last had them, and when. */
  private readonly versions = new Map<string, { content: string; at: number }>();

  constructor(private readonly spec: CopySpec) {
    [this.repoRoot, this.projectRoot, this.env, this.hasKept] = [spec.repoRoot, spec.projectRoot, spec.env, spec.keeps];
    this.emptyTemporary();
  }

  follow(variables: Variables): Variables {
    return this.spec.relocation.environment(variables);
  }

  async apply(state: TrialState): Promise<void> {
    const { edits } = state;
    const files = edits.map((edit) => edit.path);
    this.edits = edits;
    this.written = new Set(edits.flatMap((edit) => (edit.after ? edit.path : [])));
    this.spec.onEdits(edits);
    await this.spec.committer?.showUncommitted(state);
    this.folders = missingFolders(this.repoRoot, files);
    for (const { path: file, before, after } of edits) {
      this.note(file, before, lstat(path.join(this.repoRoot, file))?.mtimeMs ?? 0);
      // git must be able to read it, so the mode is set last.
      this.put(file, after && { ...after, mode: after.mode | OWNER_READ });
    }
    await this.stamp(files, 'after');
    await this.spec.committer?.show(state);
    for (const { path: file, after } of edits) {
      if (after && !(after.mode & OWNER_READ)) fs.chmodSync(path.join(this.repoRoot, file), after.mode);
    }
    for (const file of files) markUnread(path.join(this.repoRoot, file));
    this.lastTrialBegan = Date.now();
  }

  wasOpened(file: string): boolean | undefined {
    if (!this.written.has(file)) return undefined;
    this.recordsReads ??= recordsReads(path.dirname(this.repoRoot));
    return this.recordsReads ? wasRead(path.join(this.repoRoot, file)) : undefined;
  }

  async restore(): Promise<void> {
    const { mirror, signal } = this.spec;
    // A copy that is about to be closed need not be put in order.
    if (signal.aborted) return;
    // The runner tells of a gate that has removed the run's folder, and starts nothing more.
    if (!lstat(path.dirname(this.env.TMPDIR!))) return;
    this.lastTrialEnded = Date.now();
    const { lost, hasKept } = await mirror.call('reset', undefined, signal);
    this.hasKept ||= hasKept;
    const files = this.edits.map((edit) => edit.path);
    const missing = lost.filter((file) => !files.includes(file));
    if (missing.length > 0) throw cannotReset(missing);
    for (const { path: file, before } of this.edits) {
      const holdsOriginal = () => fingerprint(readOwnState(path.join(this.repoRoot, file))) === fingerprint(before);
      // The mirror leaves kept folders alone, and a row may have reached into one.
      if (!holdsOriginal()) this.put(file, before);
      if (!holdsOriginal()) throw new CannotMeasure(`${file} could not be restored in the copy at ${this.repoRoot}.`);
    }
    for (const folder of this.folders) removeIfEmpty(path.join(this.repoRoot, folder));
    await this.stamp(files, 'before');
    await mirror.call('accept', files, signal);
    [this.edits, this.folders] = [[], []];
    this.written.clear();
    this.emptyTemporary();
  }

  async forget(evidence: () => Evidence): Promise<void> {
    const { mirror, signal } = this.spec;
    if (!this.hasKept || signal.aborted) return;
    const files = await mirror.call('keptWritten', { from: this.lastTrialBegan, to: this.lastTrialEnded }, signal);
    if (files.length > 0) await mirror.call('dropLogs', { files, evidence: evidence() }, signal);
  }

  private emptyTemporary(): void {
    const folder = this.env.TMPDIR!;
    if (lstat(folder)?.mode === PRIVATE_FOLDER && namesIn(folder).length === 0) return;
    remove(folder);
    fs.mkdirSync(folder, 0o700);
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
    await touch(this.repoRoot, files, collides ? Date.now() : this.spec.keepsByTable ? this.lastTrialEnded : undefined);
    for (const edit of cached) this.note(edit.path, edit[side], Date.now() + 1);
  }
}
