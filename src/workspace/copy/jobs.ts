import fs from 'node:fs';
import path from 'node:path';
import { toProjectPath } from '../../base/paths.js';
import { allDone } from '../../base/promises.js';
import { count, listed } from '../../base/words.js';
import { splitNul, tryGit } from '../../git/git.js';
import { copiesThatFit, type Size } from '../source/listing.js';
import type { Source } from '../source/source.js';
import type { WorkspacesSpec } from '../workspace.js';
import { isSmall, MirrorThread } from './mirror-thread.js';
import { recordOf, type Slot, WarmCopies } from './warm.js';

export interface Job extends Slot {
  mirror: MirrorThread;
  /** What it held at rest, if it is a warm copy. */
  rested?: Size;
}

/** The folders and mirrors of a run's copies. */
export class Jobs {
  readonly all: Job[] = [];
  private readonly folder: string;

  constructor(
    private readonly spec: WorkspacesSpec,
    private readonly warm: WarmCopies | undefined,
  ) {
    this.folder = warm?.folder ?? spec.scratch.folder;
  }

  /** Takes the warm copies that there are, and checks each against its record. */
  async resume(): Promise<void> {
    while (this.all.length < this.spec.jobs) {
      const slot = this.nextSlot();
      const size = this.warm?.take(slot);
      if (!size) break;
      this.all.push({ ...slot, mirror: this.mirrorFor(slot, size), rested: size });
    }
    await allDone(this.all.map((job) => job.mirror.call('resume', recordOf(job), this.spec.signal)));
  }

  /** Leaves it with as many as are wanted and fit. */
  async fill(size: Size): Promise<void> {
    const { jobs, emit, signal } = this.spec;
    const fit = copiesThatFit(
      size,
      this.folder,
      this.all.flatMap((job) => job.rested ?? []),
    );
    if (fit < jobs) emit({ type: 'note', text: `The disk has room for ${count(fit, 'job')} only.` });
    for (const { mirror } of this.all.splice(fit)) await mirror.call('remove').finally(() => mirror.stop());
    // A copy that was small at rest has no thread, and would keep a signal waiting while it grows.
    for (const job of this.all.filter(({ rested }) => rested && isSmall(rested) && !isSmall(size))) {
      job.mirror = this.mirrorFor(job, size);
      await job.mirror.call('resume', recordOf(job), signal);
    }
    while (this.all.length < Math.min(jobs, fit)) {
      const slot = this.nextSlot();
      this.all.push({ ...slot, mirror: this.mirrorFor(slot, size) });
    }
  }

  /** Brings each to the source. A file that changes under them is saved once, so that all get the same. */
  async update(source: Source): Promise<Source> {
    const { entries, foundAt, originals } = source;
    const content = { entries, foundAt, originals: originals.file };
    const updating = this.all.map(({ mirror }) => mirror.call('update', content, this.spec.signal));
    const changed = new Set((await allDone(updating)).flat());
    if (changed.size === 0) return source;
    const text = `${listed(
      [...changed].map((file) => toProjectPath(this.spec, file)),
      3,
    )} changed while the repository was copied. If an install or a build was under way, run again when it has ended.`;
    this.spec.emit({ type: 'note', text });
    return this.update({ ...source, entries: originals.save(entries, (entry) => changed.has(entry.path)) });
  }

  /** Leaves them warm if they `mayRest`. What remains goes with the run's folder. */
  async close(mayRest = false): Promise<void> {
    const warm = mayRest ? this.warm : undefined;
    const tracked = warm ? await this.trackedFiles() : [];
    const close = async (job: Job) => {
      let size: Size | undefined;
      try {
        if (job.mirror.isUnfinished) return;
        fs.mkdirSync(job.shell, { recursive: true });
        if (warm) size = await job.mirror.call('suspend', { record: recordOf(job), tracked });
        else await job.mirror.call('remove');
      } finally {
        await job.mirror.stop();
      }
      if (size) warm?.leave(job, size);
    };
    await Promise.allSettled(this.all.map(close));
    this.warm?.close();
  }

  private async trackedFiles(): Promise<string[]> {
    const { repository, repoRoot } = this.spec;
    return splitNul(
      (repository && (await tryGit({ ...repository, repoRoot }, ['ls-files', '-z', '--recurse-submodules']))) ?? '',
    );
  }

  private nextSlot(): Slot {
    const folder = path.join(this.folder, String(this.all.length));
    fs.mkdirSync(folder, { recursive: true });
    return { repoRoot: path.join(folder, path.basename(this.spec.repoRoot) || 'root'), shell: `${folder}-warm` };
  }

  private mirrorFor(slot: Slot, size: Size): MirrorThread {
    const { projectRoot, repoRoot, keep } = this.spec;
    return new MirrorThread({ original: { projectRoot, repoRoot }, keep, repoRoot: slot.repoRoot }, size);
  }
}
