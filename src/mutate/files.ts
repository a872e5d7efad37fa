import path from 'node:path';
import { asList, unique } from '../base/collections.js';
import { messageOf, UsageError } from '../base/errors.js';
import { isGlob, matcher } from '../base/globs.js';
import { type Location, lstat, toRepoPath } from '../base/paths.js';
import { listed, quote } from '../base/words.js';
import type { Row } from '../table/model.js';
import { takesFiles } from '../table/steps.js';
import { Unapplied } from './unapplied.js';

const INSTALLED = ['node_modules', '.venv'];

export interface Matches {
  /** Relative to the project root, in the order of the entries and then of their names. */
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
      const found = (await this.expand(entry)).filter((file) => !unwanted(toRepoPath(this.location, file)));
      if (found.length === 0) unmatched.push(entry);
      files.push(found);
    }
    return { files: unique(files.flat()), unmatched: files.length > 0 ? unmatched : entries };
  }

  isExcluded(file: string): boolean {
    return this.excluded(toRepoPath(this.location, file));
  }

  private isFile(file: string): boolean {
    const stats = file.length < 4096 ? lstat(path.resolve(this.location.projectRoot, file)) : undefined;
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
      cwd: this.location.projectRoot,
      dot: true,
      followSymbolicLinks: false,
      onlyFiles: false,
      objectMode: true,
      suppressErrors: true,
      ignore: skipped.map((name) => `**/${name}/**`),
    });
    const linksToFile = (file: string) => lstat(`${path.resolve(this.location.projectRoot, file)}/.`) === undefined;
    return found
      .filter(({ dirent, path: file }) => dirent.isFile() || (dirent.isSymbolicLink() && linksToFile(file)))
      .map((one) => path.normalize(one.path))
      .filter((file) => !this.isExcluded(file) && path.basename(file) !== '.git')
      .sort();
  }
}

/** The sets of files that get a trial each. */
export async function fileSets(row: Row, finder: FileFinder): Promise<string[][] | Unapplied> {
  const first = row.steps.find(takesFiles);
  let files = row.files.map((file) => path.normalize(file.trim()));
  const planted = row.steps.flatMap((step) => (step.create === undefined ? [] : asList(step.file)));
  if (first?.create === undefined) {
    const matches = await finder.find(row.files.filter((file) => !planted.includes(file)));
    const [missing] = matches.unmatched;
    if (missing !== undefined) {
      const hint = finder.isExcluded(missing) ? 'it is under tree.exclude' : 'paths are relative to the project root';
      return new Unapplied(`no file matches ${listed(matches.unmatched.map(quote))}`, hint);
    }
    files = [...matches.files, ...files.filter((file) => planted.includes(file))];
  }
  return row.together || !first ? [first ? files : []] : files.map((file) => [file]);
}
