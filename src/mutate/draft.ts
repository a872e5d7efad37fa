import path from 'node:path';
import { type Edit, type FileState, readState } from '../base/edit.js';
import { UsageError } from '../base/errors.js';
import { LIMITS, megabytes } from '../base/limits.js';
import {
  ancestors,
  type Location,
  lstat,
  resolveFolder,
  resolveLinks,
  toProjectPath,
  whyForbidden,
} from '../base/paths.js';
import { quote } from '../base/words.js';
import type { FileFinder } from './files.js';
import { Unapplied } from './unapplied.js';

const same = (a: FileState | null, b: FileState | null): boolean =>
  a && b ? a.kind === b.kind && a.mode === b.mode && a.content.equals(b.content) : a === b;

function checkSize(file: string, bytes: number): void {
  if (bytes <= LIMITS.mutatedFileBytes) return;
  const limit = megabytes(LIMITS.mutatedFileBytes);
  throw new UsageError(`${file} is ${megabytes(bytes)}, over the limit of ${limit}; mutate a smaller file.`);
}

/** The tree as a mutation's steps leave it, held in memory. Paths are given relative to the project root. */
export class Draft {
  private readonly touched = new Map<string, Edit>();
  private readonly location: Location;

  constructor(private readonly finder: FileFinder) {
    this.location = finder.location;
  }

  get edits(): Edit[] {
    return [...this.touched.values()].filter(({ before, after }) => !same(before, after));
  }

  /** The first file that a step has read and that git ignores. */
  async ignoredFile(): Promise<string | undefined> {
    for (const [real, edit] of this.touched) if (await this.finder.isIgnored(real)) return this.nameOf(edit);
    return undefined;
  }

  /** The folder entry itself, which may be a link. */
  entry(file: string): Edit {
    return this.open(file, resolveFolder);
  }

  /** The file that a path leads to, which must exist. */
  target(file: string): Edit & { after: FileState } {
    const edit = this.open(file, resolveLinks);
    if (edit.after?.kind !== 'file') throw new Unapplied(`${file} does not exist`);
    return edit as Edit & { after: FileState };
  }

  set(edit: Edit, state: FileState | null, step: string): void {
    const file = this.nameOf(edit);
    if (same(edit.after, state)) throw new Unapplied(`the ${step} step changes nothing in ${file}`);
    checkSize(`the mutated ${file}`, state?.content.length ?? 0);
    edit.after = state;
  }

  nameOf(edit: Edit): string {
    return toProjectPath(this.location, edit.path);
  }

  private open(file: string, resolve: (file: string) => string): Edit {
    const why = whyForbidden(this.location, file);
    if (why) throw new UsageError(`${quote(file)} ${why}.`);
    const real = resolve(path.resolve(this.location.projectRoot, file));
    const known = this.touched.get(real);
    if (known) return known;
    if (this.finder.isExcluded(real)) throw new Unapplied(`${file} is under tree.exclude`);
    checkSize(file, lstat(real)?.size ?? 0);
    const before = readState(real);
    if (before === undefined) throw new Unapplied(`${file} is not a file`);
    for (const folder of before ? [] : [...ancestors(real)].slice(1)) {
      if (this.touched.has(folder) || lstat(folder)?.isDirectory() === false) {
        throw new Unapplied(`${file} cannot be made, as ${path.basename(folder)} is not a folder`);
      }
    }
    const edit = { path: path.relative(this.location.repoRoot, real), before, after: before };
    this.touched.set(real, edit);
    return edit;
  }
}
