import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { toText } from '../base/bytes.js';
import { asList, unique } from '../base/collections.js';
import { ABSENT, ignoreErrno, messageOf, UsageError } from '../base/errors.js';
import { isGlob, matcher, whyGlobIsTooLarge } from '../base/globs.js';
import { isFileOrLink, type Location, native, toProjectPath, toRepoPath } from '../base/paths.js';
import { listed, quote } from '../base/words.js';
import { KnownFiles } from '../git/known-files.js';
import type { Row } from '../table/model.js';
import { takesFiles } from '../table/steps.js';
import { Renames } from './renames.js';
import { Unapplied } from './unapplied.js';

const INSTALLED = ['node_modules', '.venv'];

export interface Matches {
  /** Relative to the project root, in the order of the entries and then of their names. */
  files: string[];
  unmatched: string[];
}

// fast-glob drops a name with a line break or a byte that is not UTF-8, so it is shown such names in disguise.
const LINE_BREAKS = '\n\r\u2028\u2029';
const DISGUISES = '\udc00\udc01\udc02\udc03';
const disguised = (name: string) => name.replace(/[\n\r\u2028\u2029]/g, (one) => DISGUISES[LINE_BREAKS.indexOf(one)]!);
const undisguised = (name: string) => name.replace(/[\udc00-\udc03]/gu, (one) => LINE_BREAKS[DISGUISES.indexOf(one)]!);

function readFolder(disguisedPath: string): fs.Dirent[] {
  const folder = native(undisguised(disguisedPath));
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  if (!entries.some(({ name }) => /[\n\r\u2028\u2029\ufffd]/.test(name))) return entries;
  const exact = fs.readdirSync(folder, { withFileTypes: true, encoding: 'buffer' });
  return exact.map((entry) => Object.assign(entry as unknown as fs.Dirent, { name: disguised(toText(entry.name)) }));
}

/** A link that leads nowhere counts as a file, so that its row says so. One that leads to itself can be no file. */
function linksToFile(link: string): boolean {
  const isFolder = () => ignoreErrno([...ABSENT, 'EACCES'], () => fs.statSync(native(link)))?.isDirectory() ?? false;
  return ignoreErrno(['ELOOP'], isFolder) === false;
}

/** Turns `files` entries into paths. Rows often share a glob, so each is expanded once. */
export class FileFinder {
  private readonly expanded = new Map<string, string[]>();
  readonly renames: Renames;
  private readonly git: KnownFiles;
  private absent?: Promise<Set<string>>;
  private readonly excluded: (file: string) => boolean;

  constructor(
    readonly location: Location,
    exclude: string[],
  ) {
    this.renames = new Renames(location);
    this.git = new KnownFiles(location.repoRoot);
    this.excluded = matcher(location, exclude);
  }

  /** `withAbsent` adds the files that a sparse checkout leaves out. */
  async find(entries: string[], withAbsent = false): Promise<Matches> {
    const negated = entries.filter((entry) => entry.startsWith('!') && !this.isFile(entry));
    const globs = negated.map((entry) => entry.slice(1).trim());
    const unwanted = matcher(this.location, globs);
    const files: string[][] = [];
    const unmatched: string[] = [];
    for (const entry of entries.filter((one) => !negated.includes(one))) {
      const expanded = [...(await this.expand(entry)), ...(withAbsent ? await this.absentMatches(entry) : [])];
      const found = expanded.filter((file) => !unwanted(toRepoPath(this.location, file)));
      if (found.length === 0) unmatched.push(entry);
      files.push(found);
    }
    return { files: unique(files.flat()), unmatched: files.length > 0 ? unmatched : entries };
  }

  isExcluded(file: string): boolean {
    return this.excluded(toRepoPath(this.location, file));
  }

  /** Whether a file exists and git ignores it. Nothing in such a file may be shown, or written to the table. */
  isIgnored(file: string): Promise<boolean> {
    return this.git.isIgnored(path.resolve(this.location.projectRoot, file));
  }

  isFile(file: string): boolean {
    return isFileOrLink(path.resolve(this.location.projectRoot, file));
  }

  /** The tracked files that a sparse checkout leaves out, relative to the project root. */
  outsideCheckout(): Promise<Set<string>> {
    this.absent ??= this.git
      .outsideCheckout()
      .then((files) => new Set(files.map((file) => toProjectPath(this.location, file))));
    return this.absent;
  }

  private async absentMatches(entry: string): Promise<string[]> {
    const absent = await this.outsideCheckout();
    if (absent.size === 0) return [];
    const pattern = path.normalize(entry.trim());
    const matches = isGlob(pattern) ? picomatch(pattern, { dot: true }) : () => false;
    return [...absent].filter((file) => (file === pattern || matches(file)) && !this.isExcluded(file));
  }

  private async expand(entry: string): Promise<string[]> {
    const exact = [entry, entry.trim()].find((file) => this.isFile(file));
    if (exact !== undefined) return this.isExcluded(exact) ? [] : [path.normalize(exact)];
    if (!isGlob(entry)) return [];
    const tooLarge = whyGlobIsTooLarge(entry);
    if (tooLarge) throw new UsageError(`The glob ${quote(entry)} ${tooLarge}.`);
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
      fs: { readdirSync: readFolder as unknown as typeof fs.readdirSync },
    });
    const full = (file: string) => path.resolve(this.location.projectRoot, file);
    return found
      .map(({ dirent, path: file }) => ({ dirent, file: path.normalize(undisguised(file)) }))
      .filter(({ dirent, file }) => dirent.isFile() || (dirent.isSymbolicLink() && linksToFile(full(file))))
      .map(({ file }) => file)
      .filter((file) => !this.isExcluded(file) && path.basename(file) !== '.git')
      .sort();
  }
}

async function hintFor(missing: string, finder: FileFinder): Promise<string> {
  if (finder.isExcluded(missing)) return 'it is under tree.exclude';
  const now = await finder.renames.follow(missing);
  if (!now) return 'paths are relative to the project root';
  return `${quote(missing)} is now ${listed(now.entries.map(quote))}; to follow it, run: npx gate-mutate repair`;
}

/** The sets of files that get a trial each. */
export async function fileSets(row: Row, finder: FileFinder, withAbsent = false): Promise<string[][] | Unapplied> {
  const first = row.steps.find(takesFiles);
  let files = row.files.map((file) => path.normalize(file.trim()));
  const planted = row.steps.flatMap((step) => (step.create === undefined ? [] : asList(step.file)));
  if (first?.create === undefined) {
    const matches = await finder.find(
      row.files.filter((file) => !planted.includes(file)),
      withAbsent,
    );
    const [missing] = matches.unmatched;
    if (missing !== undefined) {
      return new Unapplied(`no file matches ${listed(matches.unmatched.map(quote))}`, await hintFor(missing, finder));
    }
    files = [...matches.files, ...files.filter((file) => planted.includes(file))];
  }
  return row.together || !first ? [first ? files : []] : files.map((file) => [file]);
}
