// What a hook keeps between runs only to start sooner. Whatever goes wrong with it, the work is simply done again.
import fs from 'node:fs';
import path from 'node:path';

const MOST_KEPT = 32;

/** The user's cache folder for gate-mutate, if the user has a home. */
export function cacheFolder(): string | undefined {
  const { XDG_CACHE_HOME = '', HOME = '' } = process.env;
  const usual = path.join(HOME, process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  const cache = [XDG_CACHE_HOME, usual].find((folder) => path.isAbsolute(folder));
  return cache && path.join(cache, 'gate-mutate');
}

/** Differs once a file has been edited or installed again. */
export function stampOf(file: string | URL): string {
  const { ino, size, ctimeMs } = fs.statSync(file);
  return `${ino} ${size} ${ctimeMs} ${process.version} ${process.arch}\n`;
}

/** A value that holds for as long as its key, which is all that it was made from, stays the same. */
export class StartCache {
  private readonly file?: string;

  /** It is off in CI, and where it would lie in `tree`. */
  constructor(
    name: string,
    private readonly key: Buffer,
    tree: string,
  ) {
    const folder = process.env.CI ? undefined : cacheFolder();
    if (folder && !folder.startsWith(`${tree}/`)) this.file = path.join(folder, 'start', name);
  }

  read(): Buffer | undefined {
    if (!this.file) return undefined;
    try {
      const { uid, mode } = fs.statSync(this.file);
      const kept = uid === process.getuid!() && !(mode & 0o022) ? fs.readFileSync(this.file) : undefined;
      return kept?.subarray(0, this.key.length).equals(this.key) ? kept.subarray(this.key.length) : undefined;
    } catch {
      return undefined;
    }
  }

  write(value: Buffer): void {
    if (!this.file) return;
    const folder = path.dirname(this.file);
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const others = fs.readdirSync(folder).map((name) => path.join(folder, name));
      others.sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
      for (const old of others.slice(MOST_KEPT - 1)) fs.rmSync(old);
      const temporary = `${this.file}.${process.pid}`;
      fs.writeFileSync(temporary, Buffer.concat([this.key, value]), { mode: 0o600, flush: true });
      fs.renameSync(temporary, this.file);
    } catch {
      // A full or read-only cache is no reason to fail a commit.
    }
  }
}
