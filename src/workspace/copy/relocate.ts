import path from 'node:path';
import { isInside, resolveFolder, resolveLinks } from '../../base/paths.js';

/** Variables that hold paths, or lists of them, which should follow the tree. Others may mean the original. */
const PATH_VARIABLES =
  /^(\w*PATH|PWD|INIT_CWD|VIRTUAL_ENV|CONDA_PREFIX|PYTHONHOME|PERL5LIB|RUBYLIB|GEM_HOME|BUNDLE_GEMFILE|CARGO_(TARGET|MANIFEST)_DIR|UV_PROJECT_ENVIRONMENT|PROJECT_CWD|GITHUB_WORKSPACE|CI_PROJECT_DIR|WORKSPACE|BUILDKITE_BUILD_CHECKOUT_PATH|CIRCLE_WORKING_DIRECTORY|PNPM_SCRIPT_SRC_DIR|npm_\w+)$/;

/** Files in which installers write the absolute path of the project: launchers, shims and editable installs. */
const INSTALLED_WITH_PATHS =
  /(^|\/)node_modules\/\.bin\/[^/]+$|-packages\/([^/]+\.(pth|egg-link)|(__editable__|_editable_impl_)[^/]*\.py|[^/]+\/direct_url\.json)$/;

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

  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const move = (value = '') => value.replace(/[^:]+/g, (entry) => this.path(entry) ?? entry);
    const moved = Object.entries(env).map(([name, value]) => [name, PATH_VARIABLES.test(name) ? move(value) : value]);
    return Object.fromEntries(moved) as NodeJS.ProcessEnv;
  }

  static mayHoldPaths(file: string, isVirtualEnv: (folder: string) => boolean): boolean {
    const launcher = /^(.*)\/(bin\/[^/]+|pyvenv\.cfg)$/.exec(file);
    return INSTALLED_WITH_PATHS.test(file) || (launcher !== null && isVirtualEnv(launcher[1]!));
  }

  /** The content of a launcher or an editable install, pointing at the copy. Binaries are left alone. */
  content(bytes: Buffer): Buffer {
    if (bytes.includes(0)) return bytes;
    const [from, to] = [this.from, this.to].map((folder) => Buffer.from(folder).toString('latin1')) as [string, string];
    const parts = bytes.toString('latin1').split(from);
    const text = parts.reduce((done, part) => done + (/^[\w.-]/.test(part) ? from : to) + part);
    return Buffer.from(text, 'latin1');
  }
}
