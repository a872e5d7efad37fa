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
import { discard, makeRunFolder, type Scratch, warmFolder } from '../scratch.js';
import type { Size } from '../source/listing.js';

const UNUSED_MS = 30 * 24 * 60 * 60 * 1000;
const CI_VARIABLES = ['CI', 'TF_BUILD', 'JENKINS_URL', 'TEAMCITY_VERSION'];
/** What backup programs look for, to skip a folder. */
const CACHE_TAG = 'Signature: 8a477f597d28d172789f06886806bc55\n';

const aboutSchema = z.object({
  version: z.string(),
  repoRoot: z.string(),
  bytes: z.number(),
  files: z.number(),
  leftAt: z.number(),
});

/** A warm copy is a folder with `tree`, its mirror's `record` and `about.json`. */
interface Warm {
  folder: string;
  about?: z.infer<typeof aboutSchema>;
}

/** Where a run has one of its copies. */
export interface Slot {
  repoRoot: string;
  /** Holds the rest of the warm copy meanwhile. */
  shell: string;
}

export const recordOf = ({ shell }: Slot): string => path.join(shell, 'record');

const inCI = (): boolean => CI_VARIABLES.some((name) => !/^(|0|false)$/i.test(process.env[name] ?? ''));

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
    private readonly repoRoot: string,
    /** Where this run's copies are to be. */
    readonly folder: string,
    private readonly isOwnFolder: boolean,
  ) {}

  /** Nothing in CI, or where the cache folder cannot be used. */
  static open(repoRoot: string, scratch: Scratch): WarmCopies | undefined {
    try {
      const cache = inCI() ? undefined : warmFolder();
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
      if (moved) return new WarmCopies(cache, repoRoot, scratch.folder, false);
      fs.copyFileSync(tag, path.join(cache, 'CACHEDIR.TAG'));
      // This fails on a `noexec` mount, as the gate would.
      fs.accessSync(path.join(cache, 'CACHEDIR.TAG'), fs.constants.X_OK);
      return new WarmCopies(cache, repoRoot, makeRunFolder(cache, scratch.mark), true);
    } catch {
      return undefined;
    }
  }

  /** Moves the latest copy of this repository into a slot, and gives its size. Nothing if there is none. */
  take({ repoRoot, shell }: Slot): Size | undefined {
    for (const { folder, about } of this.list().filter(isUsable)) {
      if (about!.repoRoot !== this.repoRoot || about!.version !== VERSION) continue;
      // Another run may have been quicker.
      if (!ignoreErrno(ABSENT, () => (fs.renameSync(folder, shell), true))) continue;
      ignoreErrno(ABSENT, () => fs.renameSync(path.join(shell, 'tree'), repoRoot));
      return about;
    }
    return undefined;
  }

  /** How many copies of this size may be kept. */
  room({ bytes }: Size): number {
    return Math.floor(LIMITS.warmBytes / bytes);
  }

  leave({ repoRoot, shell }: Slot, size: Size): void {
    const about: Warm['about'] = { version: VERSION, repoRoot: this.repoRoot, ...size, leftAt: Date.now() };
    fs.writeFileSync(path.join(shell, 'about.json'), JSON.stringify(about));
    fs.renameSync(repoRoot, path.join(shell, 'tree'));
    fs.renameSync(shell, path.join(this.cache, `copy-${randomBytes(8).toString('hex')}`));
  }

  /** Removes the copies that are of no use or whose repository has gone, and the oldest past the limit. */
  close(): void {
    try {
      let total = 0;
      for (const warm of this.list()) {
        const wanted = isUsable(warm) && fs.existsSync(warm.about!.repoRoot);
        if (wanted && (total += warm.about!.bytes) <= LIMITS.warmBytes) continue;
        // Into the run's folder, so that no other run takes half of it.
        ignoreErrno(ABSENT, () => fs.renameSync(warm.folder, path.join(this.folder, path.basename(warm.folder))));
      }
      if (this.isOwnFolder) discard(this.folder);
    } catch {
      // The next run tries again, and litter is no reason to fail this one.
    }
  }

  /** The latest first. */
  private list(): Warm[] {
    const names = namesIn(this.cache).filter((name) => /^copy-[0-9a-f]{16}$/.test(name));
    const all = names.map((name) => read(path.join(this.cache, name)));
    return all.sort((a, b) => (b.about?.leftAt ?? 0) - (a.about?.leftAt ?? 0));
  }
}
