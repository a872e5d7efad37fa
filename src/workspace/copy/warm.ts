// Keeps copies between runs. A run takes one by renaming it, so no two can share one, and a killed run leaves none.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { ancestors, isInside, lstat } from '../../base/paths.js';
import { VERSION } from '../../base/version.js';
import { namesIn } from '../files.js';
import { discard, makeRunFolder, warmFolder } from '../scratch.js';
import type { Size } from '../source/listing.js';
import type { WorkspacesSpec } from '../workspace.js';

const COPY = /^copy-[0-9a-f]{16}$/;
const UNUSED_MS = 30 * 24 * 60 * 60 * 1000;
/** What backup programs look for, to skip a folder. */
const CACHE_TAG = 'Signature: 8a477f597d28d172789f06886806bc55\n';

const aboutSchema = z.object({
  /** Copies without this are from a release that left ignored files in them. They cannot be read, and so are removed. */
  holds: z.literal('tracked and installed files'),
  version: z.string(),
  /** The globs of `tree.exclude` that it was made under. */
  exclude: z.array(z.string()),
  repoRoot: z.string(),
  bytes: z.number(),
  files: z.number(),
  leftAt: z.number(),
});

type About = z.infer<typeof aboutSchema>;

/** A warm copy is a folder with `tree`, its mirror's `record` and `about.json`. */
interface Warm {
  folder: string;
  about?: About;
}

/** Where a run has one of its copies. */
export interface Slot {
  repoRoot: string;
  /** Holds the rest of the warm copy meanwhile. */
  shell: string;
}

export const recordOf = ({ shell }: Slot): string => path.join(shell, 'record');

const isOurs = (file: string): boolean => lstat(file)?.uid === process.getuid?.();

function read(folder: string): Warm {
  try {
    return { folder, about: aboutSchema.parse(JSON.parse(fs.readFileSync(path.join(folder, 'about.json'), 'utf8'))) };
  } catch {
    return { folder };
  }
}

/** A power cut can leave a file with its times and without its content, so none outlives a restart. */
const isUsable = ({ about }: Warm): boolean =>
  about !== undefined && about.leftAt > Date.now() - Math.min(UNUSED_MS, os.uptime() * 1000);

export class WarmCopies {
  private constructor(
    private readonly cache: string,
    private readonly spec: WorkspacesSpec,
    /** Where this run's copies are to be. */
    readonly folder: string,
    private readonly isOwnFolder: boolean,
  ) {}

  /** Nothing where the cache folder cannot be used. */
  static open(spec: WorkspacesSpec): WarmCopies | undefined {
    const { repoRoot, scratch } = spec;
    try {
      const cache = warmFolder();
      if (!cache || isInside(repoRoot, cache)) return undefined;
      // Under sudo, the home folder may be another user's.
      if (process.getuid?.() === 0 && !isOurs([...ancestors(cache)].find(lstat)!)) return undefined;
      fs.mkdirSync(cache, { recursive: true, mode: 0o700 });
      if (!isOurs(cache)) return undefined;
      fs.chmodSync(cache, 0o700);
      const tag = path.join(scratch.folder, 'cache-tag');
      fs.writeFileSync(tag, CACHE_TAG, { mode: 0o700 });
      // Where it can, a warm copy runs just where a cold one would, as tools look at the folders above a project.
      const moved = ignoreErrno(['EXDEV'], () => (fs.renameSync(tag, path.join(cache, 'CACHEDIR.TAG')), true));
      if (moved) return new WarmCopies(cache, spec, scratch.folder, false);
      fs.copyFileSync(tag, path.join(cache, 'CACHEDIR.TAG'));
      // This fails on a `noexec` mount, as the gate would.
      fs.accessSync(path.join(cache, 'CACHEDIR.TAG'), fs.constants.X_OK);
      return new WarmCopies(cache, spec, makeRunFolder(cache, scratch.mark), true);
    } catch {
      return undefined;
    }
  }

  /** Moves the latest copy of this repository into a slot, and gives its size. Nothing if there is none. */
  take({ repoRoot, shell }: Slot): Size | undefined {
    for (const { folder, about } of this.list().filter(isUsable)) {
      if (about!.repoRoot !== this.spec.repoRoot || about!.version !== VERSION) continue;
      // Another run may have been quicker.
      if (!ignoreErrno(ABSENT, () => (fs.renameSync(folder, shell), true))) continue;
      ignoreErrno(ABSENT, () => fs.renameSync(path.join(shell, 'tree'), repoRoot));
      return about;
    }
    return undefined;
  }

  leave({ repoRoot, shell }: Slot, size: Size): void {
    const about: Warm['about'] = {
      holds: 'tracked and installed files',
      version: VERSION,
      repoRoot: this.spec.repoRoot,
      exclude: this.spec.exclude,
      ...size,
      leftAt: Date.now(),
    };
    fs.writeFileSync(path.join(shell, 'about.json'), JSON.stringify(about));
    fs.renameSync(repoRoot, path.join(shell, 'tree'));
    fs.renameSync(shell, path.join(this.cache, `copy-${randomBytes(8).toString('hex')}`));
  }

  /** For a run that uses no warm copy. It still removes those that must not stay. */
  static tidy(spec: WorkspacesSpec): void {
    const cache = warmFolder();
    const hasCopies =
      cache && ignoreErrno(['EACCES', 'EPERM', 'ELOOP'], () => namesIn(cache))?.some((name) => COPY.test(name));
    if (hasCopies) WarmCopies.open(spec)?.close();
  }

  /** Removes the copies that are of no use, whose repository has gone or that hold what is now excluded, and the oldest past the limit. */
  close(): void {
    try {
      let total = 0;
      for (const warm of this.list()) {
        const { about } = warm;
        const wanted =
          about &&
          isUsable(warm) &&
          fs.existsSync(about.repoRoot) &&
          !this.mayHoldExcluded(about) &&
          about.bytes <= LIMITS.warmBytes;
        if (wanted && (total += about.bytes) <= LIMITS.warmBytes) continue;
        // Into the run's folder, so that no other run takes half of it.
        ignoreErrno(ABSENT, () => fs.renameSync(warm.folder, path.join(this.folder, path.basename(warm.folder))));
      }
      if (this.isOwnFolder) discard(this.folder);
    } catch {
      // The next run tries again, and litter is no reason to fail this one.
    }
  }

  private mayHoldExcluded({ repoRoot, exclude }: About): boolean {
    return repoRoot === this.spec.repoRoot && this.spec.exclude.some((glob) => !exclude.includes(glob));
  }

  /** The latest first. */
  private list(): Warm[] {
    const names = namesIn(this.cache).filter((name) => COPY.test(name));
    const all = names.map((name) => read(path.join(this.cache, name)));
    return all.sort((a, b) => (b.about?.leftAt ?? 0) - (a.about?.leftAt ?? 0));
  }
}
