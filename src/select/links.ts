// Git reports a change under the real path of a file, and a table may know the file by the path of a link.
import fs from 'node:fs';
import path from 'node:path';
import { pushTo, unique } from '../base/collections.js';
import { baseOf } from '../base/globs.js';
import {
  ancestors,
  isFileOrLink,
  isInside,
  type Location,
  lstat,
  native,
  resolveFolder,
  resolveLinks,
  toRepoPath,
} from '../base/paths.js';

/** The other places that a path stands for, as its links are followed one by one. All are relative to `repoRoot`. */
export function hopsOf(repoRoot: string, file: string): string[] {
  const full = path.join(repoRoot, file);
  if (resolveLinks(full) === full) return [];
  const hops = new Set<string>();
  let place = resolveFolder(full);
  while (!hops.has(place)) {
    hops.add(place);
    if (!isFileOrLink(place) || !lstat(place)?.isSymbolicLink()) break;
    place = resolveFolder(path.resolve(path.dirname(place), fs.readlinkSync(native(place))));
  }
  return [...hops].map((hop) => path.relative(repoRoot, hop)).filter((hop) => hop !== file);
}

/** The changed files, and the names that they have through `links` and through a table's `entries`. */
export function withLinkedNames(location: Location, files: string[], links: string[], entries: string[]): string[] {
  if (files.length === 0) return files;
  const named = entries.filter((entry) => entry[0] !== '!').map((entry) => toRepoPath(location, baseOf(entry)));
  const linksTo = new Map<string, string[]>();
  for (const link of unique([...links, ...named])) {
    // A link to a folder above itself would give every file there a second name.
    const targets = hopsOf(location.repoRoot, link).filter((target) => !isInside(target, link));
    for (const target of targets) pushTo(linksTo, target, link);
  }
  const namesOf = (file: string) =>
    [...ancestors(file)].flatMap((folder) =>
      (linksTo.get(folder) ?? []).map((link) => link + file.slice(folder.length)),
    );
  return linksTo.size === 0 ? files : unique([...files, ...files.flatMap(namesOf)]);
}
