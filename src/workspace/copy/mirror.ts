import fs from 'node:fs';
import path from 'node:path';
import { toBytes, toText } from '../../base/bytes.js';
import { pushTo, unique } from '../../base/collections.js';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { matcher } from '../../base/globs.js';
import { lstat, native } from '../../base/paths.js';
import { child, namesIn, remove } from '../files.js';
import { Relocation } from './relocate.js';
import type { Source } from './source.js';

/** A path of the copy as it was when it last matched its source. Any write moves its ctime, and none can fake it. */
interface Known {
  inode: number;
  changedAt: number;
  mode: number;
  children?: Map<string, Known>;
  kept?: boolean;
}

const ALWAYS_KEPT = /(^|\/)(node_modules|\.venv)$/;
const LARGEST_LAUNCHER = 1024 * 1024;
const OWNER_ALL = 0o700;
// Without EXCL the new file is truncated first, which makes ext4 write it out at once: several times slower.
const CLONE_IF_ABLE = fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL;

/** A copy of a source that can be brought back to it. It blocks, so each lives in a thread of its own. */
export class Mirror {
  private tree?: Known;
  private hasKept = false;
  private readonly excluded: (file: string) => boolean;
  private readonly listedAsKept: (file: string) => boolean;
  private readonly relocation: Relocation;
  /** Folder → the names that the overlay needs in it. */
  private readonly added = new Map<string, string[]>();

  constructor(
    private readonly source: Source,
    private readonly repoRoot: string,
  ) {
    this.excluded = matcher(source.location, source.exclude);
    this.listedAsKept = matcher(source.location, source.keep);
    this.relocation = new Relocation(source.location.repoRoot, repoRoot);
    for (const file of source.overlay.keys()) {
      const names = file.split('/');
      names.forEach((name, depth) => pushTo(this.added, names.slice(0, depth).join('/'), name));
    }
  }

  /** Makes the copy match its source, mtimes too, kept folders aside. Tells whether there are any of those. */
  sync(): boolean {
    const from = this.source.location.repoRoot;
    this.tree = this.tree ? this.reset('', from, this.tree) : this.copy('', from, false);
    this.settle();
    return this.hasKept;
  }

  /** Takes the present state of these files as matching, after their mtime was moved on. */
  accept(files: string[]): void {
    for (const file of files) {
      const known = file.split('/').reduce((node, name) => node?.children?.get(name), this.tree);
      if (known && !known.children) Object.assign(known, this.observe(file));
    }
    this.settle();
  }

  remove(): void {
    remove(this.repoRoot);
  }

  private at(file: string): string {
    return file ? `${this.repoRoot}/${file}` : this.repoRoot;
  }

  private observe(file: string): Known {
    const { ino, ctimeMs, mode } = fs.lstatSync(native(this.at(file)));
    return { inode: ino, changedAt: ctimeMs, mode };
  }

  /** Waits for the file system's clock to tick, so that no later write can share a ctime that we have noted. */
  private settle(): void {
    const probe = path.dirname(this.repoRoot);
    const now = () => (fs.chmodSync(probe, OWNER_ALL), fs.statSync(probe).ctimeMs);
    for (const start = now(); now() === start;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }

  private isKept(file: string, isFolder: boolean): boolean {
    if (file === '' || /(^|\/)\.git(\/|$)/.test(file)) return false;
    const tagged = () => fs.existsSync(native(`${this.at(file)}/CACHEDIR.TAG`));
    const kept = this.listedAsKept(file) || (isFolder && (ALWAYS_KEPT.test(file) || tagged()));
    this.hasKept ||= kept;
    return kept;
  }

  private sourceOf(file: string, folder: string, name: string): string | undefined {
    if (name !== '.git' && !file.includes('.git/') && this.excluded(file)) return undefined;
    const hidden = this.source.hidden.has(file) && !this.added.has(file);
    return this.source.overlay.get(file) ?? (hidden ? undefined : `${folder}/${name}`);
  }

  /** Gives nothing for what cannot be copied, such as a socket or a file that has just gone. */
  private copy(file: string, from: string, insideKept: boolean): Known | undefined {
    const stats = lstat(from);
    const to = native(this.at(file));
    if (stats?.isDirectory() || this.added.has(file)) {
      return this.copyFolder(file, stats?.isDirectory() ? from : '/dev/null', insideKept);
    }
    if (stats?.isSymbolicLink()) {
      const target = toText(fs.readlinkSync(native(from), 'buffer'));
      fs.symlinkSync(toBytes(this.relocation.link(file, target)), to);
      fs.lutimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    } else if (!stats?.isFile() || !ignoreErrno(ABSENT, () => this.copyFile(file, from, stats))) return undefined;
    return insideKept
      ? undefined
      : { ...this.observe(file), kept: this.source.keep.length > 0 && this.isKept(file, false) };
  }

  private copyFile(file: string, from: string, stats: fs.Stats): true {
    const to = native(this.at(file));
    const isVirtualEnv = (folder: string) => fs.existsSync(`${this.source.location.repoRoot}/${folder}/pyvenv.cfg`);
    if (stats.size < LARGEST_LAUNCHER && Relocation.mayHoldPaths(file, isVirtualEnv)) {
      fs.writeFileSync(to, this.relocation.content(fs.readFileSync(native(from))));
      fs.chmodSync(to, stats.mode);
    } else fs.copyFileSync(native(from), to, CLONE_IF_ABLE);
    fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    return true;
  }

  private copyFolder(file: string, from: string, insideKept: boolean): Known | undefined {
    const to = native(this.at(file));
    fs.mkdirSync(to, OWNER_ALL);
    const names = unique([...namesIn(from), ...(this.added.get(file) ?? [])]);
    const kept = insideKept || this.isKept(file, true) || (file !== '' && names.includes('CACHEDIR.TAG'));
    this.hasKept ||= kept;
    const children = new Map<string, Known>();
    let hidden = 0;
    for (const name of names) {
      const source = this.sourceOf(child(file, name), from, name);
      const known = source === undefined ? undefined : this.copy(child(file, name), source, kept);
      if (known) children.set(name, known);
      else if (this.source.hidden.has(child(file, name)) || lstat(source ?? '')?.isDirectory()) hidden++;
    }
    // A folder of nothing but untracked files is not in the commit either.
    if (!kept && file !== '' && hidden > 0 && hidden === names.length) return void fs.rmdirSync(to);
    const stats = lstat(from);
    fs.chmodSync(to, stats?.isDirectory() ? stats.mode | OWNER_ALL : 0o755);
    if (stats?.isDirectory()) fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    return insideKept ? undefined : { ...this.observe(file), children, kept };
  }

  private reset(file: string, from: string, known: Known): Known | undefined {
    const stats = lstat(this.at(file));
    if (stats && known.kept) return known;
    const untouched = stats?.ino === known.inode && stats.ctimeMs === known.changedAt;
    if (untouched && !known.children) return known;
    if (!known.children || !stats?.isDirectory()) {
      remove(this.at(file));
      return this.copy(file, from, false);
    }
    if (stats.mode !== known.mode) fs.chmodSync(native(this.at(file)), known.mode);
    for (const name of untouched ? [] : namesIn(this.at(file))) {
      if (!known.children.has(name)) this.discard(child(file, name));
    }
    for (const [name, inner] of known.children) {
      const own = child(file, name);
      const fresh = this.reset(own, this.source.overlay.get(own) ?? `${from}/${name}`, inner);
      if (!fresh) known.children.delete(name);
      else if (fresh !== inner) known.children.set(name, fresh);
    }
    // A folder that was spared may lose its reason to stay, so its parent is looked through each time.
    return untouched || namesIn(this.at(file)).length > known.children.size
      ? known
      : Object.assign(known, this.observe(file));
  }

  /** Removes what the gate made, but for what is to be kept. */
  private discard(file: string): void {
    const isFolder = lstat(this.at(file))?.isDirectory() ?? false;
    if (this.isKept(file, isFolder)) return;
    if (isFolder) {
      fs.chmodSync(native(this.at(file)), 0o755);
      for (const name of namesIn(this.at(file))) this.discard(child(file, name));
      if (namesIn(this.at(file)).length > 0) return;
    }
    remove(this.at(file));
  }
}
