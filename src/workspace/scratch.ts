import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { asList } from '../base/collections.js';
import { CannotMeasure, ignoreErrno } from '../base/errors.js';
import { isInside, lstat, readText, resolveLinks } from '../base/paths.js';
import { Secrets } from '../base/secrets.js';
import { cacheFolder } from '../base/start-cache.js';
import { type Identity, isIdentity, isRunning, self } from '../process/identity.js';
import { isRunMark, newRunMark } from '../process/marks.js';
import { stopAll } from '../process/stop.js';
import { namesIn, remove } from './files.js';
import { copyMasked } from './secret-files.js';

const RUN = /^gate-mutate-\w{6}$/;
const LOGS = /^gate-mutate-logs-\w{6}$/;
const OWNER = 'owner.json';
/** Tells our folders of logs from a user's folder of such a name. */
const LOGS_TAG = '.gate-mutate-logs';
const DAY_MS = 24 * 60 * 60 * 1000;
const KEEP_LOGS_MS = 7 * DAY_MS;

interface Owner extends Identity {
  mark: string;
}

export function ownerOf(folder: string): Owner | undefined {
  if (!RUN.test(path.basename(folder))) return undefined;
  try {
    const owner = JSON.parse(readText(path.join(folder, OWNER)) ?? '') as Owner;
    return isIdentity(owner) && isRunMark(owner.mark) ? owner : undefined;
  } catch {
    return undefined;
  }
}

function temporaryFolder(repoRoot: string): string {
  // The default of macOS is so long that a gate's sockets below it would pass the limit on their paths.
  const usual = os.tmpdir().startsWith('/var/folders/') ? '/tmp' : os.tmpdir();
  const folder = [usual, '/tmp', '/var/tmp'].map((one) => resolveLinks(one)).find((one) => !isInside(repoRoot, one));
  if (folder === undefined) throw new CannotMeasure(`Copies must live outside ${repoRoot}. Point TMPDIR elsewhere.`);
  return folder;
}

/** Where warm copies are kept, if the user has a home. */
export function warmFolder(): string | undefined {
  const cache = cacheFolder();
  return cache && resolveLinks(path.join(cache, 'copies'));
}

/** A private folder that the next run removes, should this process be killed. */
export function makeRunFolder(parent: string, mark: string): string {
  const folder = fs.mkdtempSync(path.join(parent, 'gate-mutate-'));
  try {
    fs.writeFileSync(path.join(folder, OWNER), JSON.stringify({ ...self(), mark } satisfies Owner));
  } catch (error) {
    remove(folder);
    throw error;
  }
  return folder;
}

/** The owner's record goes last, so that a removal that is cut short is finished by the next sweep. */
export function discard(folder: string): void {
  for (const name of namesIn(folder)) if (name !== OWNER) remove(path.join(folder, name));
  remove(folder);
}

/** Removes the copies of killed runs, with what those left running, and old logs. */
export async function removeLeftovers(repoRoot: string): Promise<void> {
  for (const parent of [temporaryFolder(repoRoot), ...asList(warmFolder())]) await sweep(parent);
}

async function sweep(parent: string): Promise<void> {
  const names = ignoreErrno(['EACCES', 'EPERM', 'ELOOP'], () => namesIn(parent)) ?? [];
  for (const name of names.filter((one) => RUN.test(one) || LOGS.test(one))) {
    const folder = path.join(parent, name);
    const stats = lstat(folder);
    if (!stats?.isDirectory() || stats.uid !== process.getuid?.()) continue;
    const age = Date.now() - stats.mtimeMs;
    const owner = ownerOf(folder);
    try {
      if (LOGS.test(name) && age > KEEP_LOGS_MS && lstat(path.join(folder, LOGS_TAG))) remove(folder);
      if (!owner || (isRunning(owner) ?? age < DAY_MS)) continue;
      await stopAll(owner.mark);
      discard(folder);
    } catch {
      // Another run may be sweeping the same folder, and litter is no reason to stop.
    }
  }
}

/** A run's private folder, outside the working tree. */
export class Scratch {
  readonly folder: string;
  /** What each process of the run carries. */
  readonly mark = newRunMark();
  /** What must be masked in all that leaves the run. */
  readonly secrets = new Secrets();
  private logs?: string;

  constructor(repoRoot: string) {
    this.folder = makeRunFolder(temporaryFolder(repoRoot), this.mark);
  }

  /** Copies a log, with its secrets masked, to where it outlives the run, and gives its new path. */
  keep(log: string, name: string): string {
    if (this.logs === undefined) {
      this.logs = fs.mkdtempSync(path.join(path.dirname(this.folder), 'gate-mutate-logs-'));
      fs.writeFileSync(path.join(this.logs, LOGS_TAG), '');
    }
    const kept = path.join(this.logs, `${path.basename(log, '.log')}-${name.slice(0, 50)}.log`);
    if (!fs.existsSync(kept)) copyMasked(this.secrets, log, kept);
    return kept;
  }

  close(): void {
    discard(this.folder);
    if (this.logs && namesIn(this.logs).every((name) => name === LOGS_TAG)) remove(this.logs);
  }
}
