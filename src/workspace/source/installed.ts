// Tells installed packages from what tools cache or log beside them. Paths are relative to the repository root.
import { type Entry, isFolder, parentOf } from './listing.js';

/** Of the hidden names in `node_modules`, these hold packages. The others, such as `.cache` and `.vite`, hold what was built. */
const NODE_PACKAGE = /(^|\/)node_modules\/(\.bin|\.pnpm|\.store|\.bun|\.deno|[^./][^/]*)\//;
const NODE_CACHE = /(^|\/)node_modules\/\.(?!(bin|pnpm|store|bun|deno)\/)/;
const PYTHON_PACKAGE = /(^|\/)lib[^/]*\/(python|pypy)[^/]*\/site-packages\//;

/** Whether a path is inside an installed package. */
export const isInstalled = (file: string): boolean =>
  (NODE_PACKAGE.test(file) && !NODE_CACHE.test(file)) || PYTHON_PACKAGE.test(file);

/** A package that is installed from a local folder may bring these along. */
const holdsLogins = (file: string): boolean => /(^|\/)\.(env(\.[^/]*)?|npmrc|netrc|git(\/.*)?)$/.test(file);

/** What a warm copy must not hold between runs: all but tracked files, installed packages, and the folders that those are in. */
export function unfitToRest(entries: Entry[], tracked: ReadonlySet<string>): Entry[] {
  const doubtful: Entry[] = [];
  const needed = new Set(['']);
  /** The package that the entries are in for now, with a slash. Most entries are in one, and need no further look. */
  let inPackage = '';
  for (const entry of entries) {
    const { path: file } = entry;
    const isInPackage = inPackage !== '' && file.startsWith(inPackage);
    if (isInPackage && !file.includes('/.', inPackage.length - 1)) continue;
    // Links in node_modules lead to packages, and a link holds nothing.
    const isPackage =
      isInstalled(isFolder(entry) || entry.target !== undefined ? `${file}/` : file) && !holdsLogins(file);
    if (isPackage && !isInPackage) inPackage = `${file}/`;
    if (isPackage || tracked.has(file)) needed.add(parentOf(file));
    else doubtful.push(entry);
  }
  // Backwards, so that each folder comes after what it holds.
  return doubtful.reverse().filter(({ path: file }) => !(needed.has(file) && needed.add(parentOf(file))));
}
