import path from 'node:path';
import { isInside, resolveFolder, resolveLinks } from '../../base/paths.js';
import { movePaths } from './paths-in-text.js';

/** A variable such as `REAL_ROOT`, if it holds just the repository's folder, is how a gate asks for the original. */
const MEANS_ORIGINAL = /(^|_)(REAL|ORIGINAL)(_|$)/;

// Files in which installers and build tools write the absolute path of the project.
const SHIMS = /\/\.bin\/[^/]+$/;
const EDITABLE_INSTALLS =
  /-packages\/([^/]+\.(pth|egg-link)|(__editable__|_editable_impl_)[^/]*\.py|[^/]+\/direct_url\.json)$/;
const LAUNCHERS = /(^|\/)(bin\/[^/]+|pyvenv\.cfg)$/;
const CMAKE_FILES = /(\.(txt|cmake|make|ninja|d|internal|json|rsp)|Makefile\d*)$/;

/** A gate loads its variables from these, so a database that they name must follow the tree too. */
export const DOTENV = /(^|\/)\.env(rc|\.[^/]+)?$/;

/** Which files under a folder with these names may hold the project's path, if this folder changes that. */
export function installedWithPaths(folder: string, names: string[]): RegExp | undefined {
  if (/(^|\/)node_modules\/\.bin$/.test(folder)) return SHIMS;
  if (folder.endsWith('-packages')) return EDITABLE_INSTALLS;
  if (names.includes('pyvenv.cfg')) return LAUNCHERS;
  return names.includes('CMakeCache.txt') ? CMAKE_FILES : undefined;
}

/** Whether the link at `file`, which is relative to the repository root, works in a copy as it is. */
export const staysInside = (file: string, target: string): boolean =>
  !path.isAbsolute(target) && !/^\.\.(\/|$)/.test(path.join(path.dirname(file), target));

/** Turns references to the original tree into references to a copy. */
export class Relocation {
  constructor(
    private readonly from: string,
    private readonly to: string,
  ) {}

  /** The copy's counterpart of an absolute path, if that leads into the original. */
  path(file: string): string | undefined {
    if (!path.isAbsolute(file) || file.length > 4096) return undefined;
    // The original may be known by another name too, through a link above it.
    const ways = [() => path.normalize(file), () => resolveFolder(file), () => resolveLinks(file)];
    const inside = ways.find((way) => isInside(this.from, way()))?.();
    return inside === undefined ? undefined : this.to + inside.slice(this.from.length);
  }

  /** The target that the link at `file` needs in the copy. */
  link(file: string, target: string): string {
    if (staysInside(file, target)) return target;
    const absolute = path.resolve(this.from, path.dirname(file), target);
    return this.path(absolute) ?? absolute;
  }

  /** Any variable may name a file that the gate writes, such as a database, so all of them follow the tree. */
  environment<T extends Record<string, string | null | undefined>>(env: T): T {
    const stays = (name: string, value: string) => value === this.from && MEANS_ORIGINAL.test(name);
    const moved = Object.entries(env).map(([name, value]) => [
      name,
      !value || stays(name, value) ? value : movePaths(value, this.from, this.to),
    ]);
    return Object.fromEntries(moved) as T;
  }

  /** The content of a launcher, an editable install, a build file or a `.env`, pointing at the copy. Binaries are left alone. */
  content(bytes: Buffer): Buffer {
    if (bytes.includes(0)) return bytes;
    let text = bytes.toString('latin1');
    // As it is, and as make and Ninja write a space.
    for (const space of this.from.includes(' ') ? [' ', '\\ ', '$ '] : [' ']) {
      const spell = (folder: string) => Buffer.from(folder.split(' ').join(space)).toString('latin1');
      const [from, to] = [spell(this.from), spell(this.to)];
      text = text.split(from).reduce((done, part) => done + (/^[\w.-]/.test(part) ? from : to) + part);
    }
    return Buffer.from(text, 'latin1');
  }
}
