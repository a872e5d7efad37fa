import path from 'node:path';
import { unique } from '../base/collections.js';
import { messageOf, UsageError } from '../base/errors.js';
import { isGlob, matcher } from '../base/globs.js';
import { fromTop, type Location, lstat } from '../base/paths.js';
import { quote } from '../base/words.js';

const INSTALLED = ['node_modules', '.venv'];

export interface Matches {
  /** Relative to the root, in the order of the entries and then of their names. */
  files: string[];
  unmatched: string[];
}

/** Turns `files` entries into paths. Rows often share a glob, so each is expanded once. */
export class FileFinder {
  private readonly expanded = new Map<string, string[]>();
  private readonly excluded: (file: string) => boolean;

  constructor(
    readonly location: Location,
    exclude: string[],
  ) {
    this.excluded = matcher(location, exclude);
  }

  async find(entries: string[]): Promise<Matches> {
    const negated = entries.filter((entry) => entry.startsWith('!') && !this.isFile(entry));
    const globs = negated.map((entry) => entry.slice(1).trim());
    const unwanted = matcher(this.location, globs);
    const files: string[][] = [];
    const unmatched: string[] = [];
    for (const entry of entries.filter((one) => !negated.includes(one))) {
      const found = (await this.expand(entry)).filter((file) => !unwanted(fromTop(this.location, file)));
      if (found.length === 0) unmatched.push(entry);
      files.push(found);
    }
    return { files: unique(files.flat()), unmatched: files.length > 0 ? unmatched : entries };
  }

  isExcluded(file: string): boolean {
    return this.excluded(fromTop(this.location, file));
  }

  private isFile(file: string): boolean {
    const stats = file.length < 4096 ? lstat(path.resolve(this.location.root, file)) : undefined;
    return stats !== undefined && !stats.isDirectory();
  }

  private async expand(entry: string): Promise<string[]> {
    const exact = [entry, entry.trim()].find((file) => this.isFile(file));
    if (exact !== undefined) return this.isExcluded(exact) ? [] : [path.normalize(exact)];
    if (!isGlob(entry)) return [];
    const refuse = (error: unknown) =>
      Promise.reject(new UsageError(`The glob ${quote(entry)} is not usable: ${messageOf(error)}`));
    if (!this.expanded.has(entry)) this.expanded.set(entry, await this.glob(entry.trim()).catch(refuse));
    return this.expanded.get(entry)!;
  }

  private async glob(pattern: string): Promise<string[]> {
    const { default: glob } = await import('fast-glob');
    const skipped = ['.git', ...INSTALLED.filter((name) => !pattern.includes(name))];
    const found = glob.sync(pattern, {
      cwd: this.location.root,
      dot: true,
      followSymbolicLinks: false,
      onlyFiles: false,
      objectMode: true,
      suppressErrors: true,
      ignore: skipped.map((name) => `**/${name}/**`),
    });
    const linksToFile = (file: string) => lstat(`${path.resolve(this.location.root, file)}/.`) === undefined;
    return found
      .filter(({ dirent, path: file }) => dirent.isFile() || (dirent.isSymbolicLink() && linksToFile(file)))
      .map((one) => path.normalize(one.path))
      .filter((file) => !this.isExcluded(file) && path.basename(file) !== '.git')
      .sort();
  }
}
