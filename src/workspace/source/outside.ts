// What ties a tool to a place outside its copy, where jobs would meet each other and the user's own builds.
import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../base/collections.js';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { isInside, type Location, native, resolveLinks } from '../../base/paths.js';
import { allTools } from '../../tools/index.js';
import type { Tree } from '../../tools/tool.js';
import { namesIn } from '../files.js';
import type { Entry } from './listing.js';

/** Each names a folder that a tool builds or installs into. Those of the checking tools are in their modules. */
const FOLDER_VARIABLES = ['UV_PROJECT_ENVIRONMENT', 'TOX_WORK_DIR'];

/** Through these, sbt and Nx would ask a daemon that watches the real tree. */
const DAEMON_ADDRESSES = /(^|\/)(project\/target\/active\.json$|\.nx\/(workspace-data|cache)\/d(\/|$))/;

const textOf = (file: string): string =>
  ignoreErrno([...ABSENT, 'EACCES', 'EISDIR'], () => fs.readFileSync(native(file), 'utf8')) ?? '';

const treeOf = (repoRoot: string, entries: Entry[]): Tree => ({
  repoRoot,
  textOf,
  named: (name) =>
    entries
      .filter((entry) => !entry.kept && (entry.path === name || entry.path.endsWith(`/${name}`)))
      .map((entry) => ({
        path: `${repoRoot}/${entry.path}`,
        text: () => textOf(entry.from ?? `${repoRoot}/${entry.path}`),
      })),
});

const toolsOutside = () => allTools().flatMap(({ outside }) => outside ?? []);

/** Leaves out the files through which a tool in a copy would use the real tree, such as a daemon's address. */
export function withoutTies(repoRoot: string, entries: Entry[]): Entry[] {
  const tree = treeOf(repoRoot, entries);
  const ties = toolsOutside().flatMap(({ ties }) => ties?.(tree) ?? []);
  return entries.filter(({ path: file }) => !DAEMON_ADDRESSES.test(file) && !ties.some((isTie) => isTie(file)));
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
  const tree = treeOf(repoRoot, entries);
  const variables = Object.fromEntries(
    toolsOutside().flatMap(({ folders }) => Object.entries(folders?.(tree, projectRoot) ?? {})),
  );
  for (const name of [...toolsOutside().flatMap((one) => one.variables), ...FOLDER_VARIABLES]) {
    if (process.env[name]) variables[name] = process.env[name];
  }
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
