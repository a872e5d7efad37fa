// Which packages of a workspace the filters of npm, pnpm, turbo and their kin select.
import path from 'node:path';
import picomatch from 'picomatch';
import { isRecord } from '../../base/collections.js';
import type { Place } from '../../base/paths.js';
import { type Barrier, notUnderstood } from '../barrier.js';
import { cached } from '../../base/cached.js';
import type { Package, RepoFiles } from '../repo-files.js';
import { isKnown } from '../unknown.js';

/** A filter's `...` is left off, and so is its `[since]`: any package may be the one that has changed. */
const matcherOf = cached((filter) =>
  picomatch(
    path
      .normalize(filter.replace(/^!|\^?\.\.\.\^?|\[.*\]/g, '').replace(/^\{([^,]*)\}$/, '$1') || '**')
      .replace(/(.)\/$/, '$1'),
  ),
);

const dependsOn = ({ manifest }: Package, { name }: Package): boolean =>
  [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies, manifest.peerDependencies].some(
    (all) => isRecord(all) && name in all,
  );

/** These packages, and all that are linked to them, however far. */
function withLinked(first: Package[], all: Package[], isLinked: typeof dependsOn): Package[] {
  const found = new Set(first);
  for (const one of found) for (const other of all) if (isLinked(one, other)) found.add(other);
  return [...found];
}

export const workspaceRootOf = (folder: string, files: RepoFiles): string =>
  files.upwards(folder).find((one) => files.workspacesOf(one).length > 0) ?? folder;

/** The root's own package counts only with `withRoot`, or if a filter names it. */
export function selected(folder: string, filters: string[], files: RepoFiles, withRoot = false): Package[] {
  const root = workspaceRootOf(folder, files);
  const top = files.packageIn(root);
  const isAsked = top && (withRoot || filters.some((filter) => ['.', '//', top.name].includes(filter)));
  const all = [...(isAsked ? [top] : []), ...files.workspacesOf(root)];
  const matching = (filter: string): Package[] => {
    const matches = matcherOf(filter);
    const named = all.filter(({ name, folder: own }) => {
      const fromHere = folder === root ? own.slice(root.length + 1) : path.relative(folder, own);
      const names = [name, name.replace(/^@.*\//, ''), fromHere || '.', path.dirname(own).slice(root.length + 1)];
      return filter === '//' ? own === root : names.some((one) => one && matches(one));
    });
    return [
      ...(/^!?\.\.\./.test(filter) ? withLinked(named, all, (one, other) => dependsOn(other, one)) : named),
      ...(filter.endsWith('...') ? withLinked(named, all, dependsOn) : []),
    ].filter((one) => !filter.includes('^') || filter.includes('[') || !named.includes(one));
  };
  const wanted = filters.filter((filter) => !filter.startsWith('!'));
  const taken = new Set(wanted.length === 0 ? all : wanted.flatMap(matching));
  const excluded = new Set(filters.filter((filter) => filter.startsWith('!')).flatMap(matching));
  return all.filter((one) => (taken.has(one) || (withRoot && one === top)) && !excluded.has(one));
}

/** A barrier for a filter that is not about names or folders, such as nx's `tag:web`. */
export function unknownFilter(filters: string[], place: Place): Barrier | undefined {
  const filter = filters.find((one) => !isKnown(one.replace(/\[.*\]/, '')) || /:|^!.*\[/.test(one));
  return filter === undefined ? undefined : notUnderstood(`the filter \`${filter}\``, place);
}
