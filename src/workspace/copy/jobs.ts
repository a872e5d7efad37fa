import fs from 'node:fs';
import path from 'node:path';
import { toProjectPath } from '../../base/paths.js';
import { allDone } from '../../base/promises.js';
import { count, listed } from '../../base/words.js';
import { copiesThatFit, type Size } from '../source/listing.js';
import type { Source } from '../source/source.js';
import type { WorkspacesSpec } from '../workspace.js';
import { MirrorThread } from './mirror-thread.js';
import { recordOf, type Slot, WarmCopies } from './warm.js';

export interface Job extends Slot {
  mirror: MirrorThread;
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
      this.add(slot, size);
    }
    await allDone(this.all.map((job) => job.mirror.call('resume', recordOf(job), this.spec.signal)));
  }

  /** Adds as many as are wanted and fit. */
  fill(size: Size): void {
    const { jobs, emit } = this.spec;
    const fit = copiesThatFit(size, this.folder, this.all.length);
    if (fit < jobs) emit({ type: 'note', text: `The disk has room for ${count(fit, 'job')} only.` });
    while (this.all.length < Math.min(jobs, fit)) this.add(this.nextSlot(), size);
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

  /** Leaves them warm if their `size` is given and there is room. What remains goes with the run's folder. */
  async close(size?: Size): Promise<void> {
    const { warm } = this;
    const room = warm && size ? warm.room(size) : 0;
    const close = async (job: Job, index: number) => {
      const stays = index < room;
      try {
        if (stays) fs.mkdirSync(job.shell, { recursive: true });
        // After an abort it stays as it is, which is safe: an older record trusts nothing that was touched since.
        if (!this.spec.signal.aborted) {
          await (stays ? job.mirror.call('suspend', recordOf(job)) : job.mirror.call('remove'));
        }
      } finally {
        await job.mirror.stop();
      }
      if (stays) warm!.leave(job, size!);
    };
    await Promise.allSettled(this.all.map(close));
    warm?.close();
  }

  private nextSlot(): Slot {
    const folder = path.join(this.folder, String(this.all.length));
    fs.mkdirSync(folder, { recursive: true });
    return { repoRoot: path.join(folder, path.basename(this.spec.repoRoot) || 'root'), shell: `${folder}-warm` };
  }

  private add(slot: Slot, size: Size): void {
    const { projectRoot, repoRoot, keep } = this.spec;
    const mirror = new MirrorThread({ original: { projectRoot, repoRoot }, keep, repoRoot: slot.repoRoot }, size);
    this.all.push({ ...slot, mirror });
  }
}
