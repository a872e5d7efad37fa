// What ties a tool to a place outside its copy, where jobs would meet each other and the user's own builds.
import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../base/collections.js';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { ancestors, isInside, type Location, native, resolveLinks } from '../../base/paths.js';
import { namesIn } from '../files.js';
import type { Entry } from './listing.js';

/** Each names a folder that a tool builds or installs into. */
const FOLDER_VARIABLES = [
  'CARGO_TARGET_DIR',
  'CARGO_BUILD_TARGET_DIR',
  'CARGO_BUILD_BUILD_DIR',
  'UV_PROJECT_ENVIRONMENT',
  'GOLANGCI_LINT_CACHE',
  'MYPY_CACHE_DIR',
  'TOX_WORK_DIR',
];

/** Through these, dmypy, sbt and Nx would ask a daemon that watches the real tree. */
const DAEMON_ADDRESSES = /(^|\/)(\.dmypy\.json$|project\/target\/active\.json$|\.nx\/(workspace-data|cache)\/d(\/|$))/;

const textOf = (file: string): string =>
  ignoreErrno([...ABSENT, 'EACCES', 'EISDIR'], () => fs.readFileSync(native(file), 'utf8')) ?? '';

const named = (entries: Entry[], name: string): Entry[] =>
  entries.filter((entry) => !entry.kept && (entry.path === name || entry.path.endsWith(`/${name}`)));

/**
 * Leaves out daemons' addresses, and cargo's record that the repository's own crates are built:
 * those programs hold the real path, and cargo would take them for fresh.
 */
export function withoutTies(repoRoot: string, entries: Entry[]): Entry[] {
  const manifests = named(entries, 'Cargo.toml').map((entry) => textOf(entry.from ?? `${repoRoot}/${entry.path}`));
  const crates = new Set(manifests.map((text) => /^\[package\][^]*?^\s*name\s*=\s*["'](.+?)["']/m.exec(text)?.[1]));
  const isOwnCrate = (file: string) => crates.has(/\/\.fingerprint\/([^/]+)-[0-9a-f]{16}(\/|$)/.exec(file)?.[1] ?? '');
  return entries.filter(({ path: file }) => !DAEMON_ADDRESSES.test(file) && !(crates.size > 0 && isOwnCrate(file)));
}

/** The folders that cargo's own settings name, under the variables that override those. The nearest file wins. */
function cargoFolders({ projectRoot, repoRoot }: Location, entries: Entry[]): Record<string, string> {
  const home = process.env.CARGO_HOME || path.join(process.env.HOME ?? '/', '.cargo');
  const above = [...ancestors(projectRoot)].reverse().map((folder) => path.join(folder, '.cargo'));
  const within = named(entries, '.cargo').map((entry) => path.join(repoRoot, entry.path));
  const folders: Record<string, string> = {};
  for (const config of [home, ...above, ...within]) {
    const text = textOf(`${config}/config`) || textOf(`${config}/config.toml`);
    for (const [, kind, value] of text.matchAll(/^[^#\n]*\b(target|build)-dir\s*=\s*["']([^"']+)["']/gm)) {
      const variable = kind === 'target' ? 'CARGO_TARGET_DIR' : 'CARGO_BUILD_BUILD_DIR';
      const folder = path.resolve(config, '..', value!.replace('{cargo-cache-home}', home));
      // A relative path in one of the repository's own files follows the copy by itself.
      const follows = isInside(repoRoot, config) && !path.isAbsolute(value!) && isInside(repoRoot, folder);
      if (follows || value!.startsWith('{workspace-root}')) delete folders[variable];
      else folders[variable] = folder;
    }
  }
  return folders;
}

/** The folders of the repository that an active Python environment outside it has installed as editable. */
function editableFolders(repoRoot: string): string[] {
  const environment = process.env.VIRTUAL_ENV || process.env.CONDA_PREFIX;
  if (!environment || isInside(repoRoot, resolveLinks(environment))) return [];
  const list = (folder: string) =>
    (ignoreErrno(['EACCES'], () => namesIn(folder)) ?? []).map((name) => `${folder}/${name}`);
  const sites = list(`${environment}/lib`).filter((folder) => /\/python[^/]*$/.test(folder));
  const files = sites.flatMap((site) => list(`${site}/site-packages`));
  const lines = files.filter((file) => file.endsWith('.pth')).flatMap((file) => textOf(file).split('\n'));
  // For a package at the top of a project, setuptools writes an import hook with `MAPPING = {'shop': '/repo/shop'}`.
  const mappings = files
    .filter((file) => /\/__editable__[^/]*_finder\.py$/.test(file))
    .map((file) => /^MAPPING\b.*/m.exec(textOf(file))?.[0] ?? '');
  const parents = mappings.flatMap((text) =>
    Array.from(text.matchAll(/'(\w+)': '([^']*)\/\1'/g), ([, , folder = '']) => folder),
  );
  return unique([...lines, ...parents]).filter(
    (folder) => path.isAbsolute(folder) && isInside(repoRoot, resolveLinks(folder)),
  );
}

export interface Outside {
  /** Variables to set before their paths are turned to a copy. */
  variables: Record<string, string>;
  /** The variables for which each copy gets an empty folder of its own. */
  replaced: string[];
  /** Links to a build folder or an environment outside the repository, which all copies share. */
  sharedLinks: string[];
}

export function findOutside(location: Location, entries: Entry[]): Outside {
  const { projectRoot, repoRoot } = location;
  const variables = cargoFolders(location, entries);
  if (process.env.CARGO_BUILD_TARGET_DIR) delete variables.CARGO_TARGET_DIR;
  for (const name of FOLDER_VARIABLES) if (process.env[name]) variables[name] = process.env[name];
  // Its default is in the user's cache folder.
  if (named(entries, 'go.mod').length > 0) variables.GOLANGCI_LINT_CACHE ??= path.dirname(repoRoot);
  const leadsOut = (folder: string) => !isInside(repoRoot, resolveLinks(path.resolve(projectRoot, folder)));
  const replaced = Object.keys(variables).filter(
    (name) => variables[name] !== '/dev/null' && leadsOut(variables[name]!),
  );

  // PYTHONPATH comes before all that is installed.
  const editable = editableFolders(repoRoot);
  if (editable.length > 0) variables.PYTHONPATH = [process.env.PYTHONPATH, ...editable].filter(Boolean).join(':');

  const links = entries.filter((entry) => entry.holdsPaths && entry.target !== undefined).map((entry) => entry.path);
  const isBuilt = (link: string) =>
    ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt'].some((name) => fs.existsSync(`${link}/${name}`));
  const sharedLinks = links.filter((link) => isBuilt(`${repoRoot}/${link}`) && leadsOut(`${repoRoot}/${link}`));
  return { variables, replaced, sharedLinks };
}
