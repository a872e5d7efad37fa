// What a gate builds in place is not undone. If the run is stopped, that may still hold the fault, and git will not show it.
import { type Location, toProjectPath } from '../../base/paths.js';
import { listed } from '../../base/words.js';
import { type Checkout, statusOf } from '../../git/git.js';
import { isInstalled } from '../source/installed.js';
import { writtenSince } from '../written.js';

/** The ignored folders and files in which anything but the `restored` files was written since a time. */
export async function faultyBuilds(
  checkout: Checkout | undefined,
  since: number,
  restored: string[],
): Promise<string[]> {
  if (!checkout) return [];
  const { ignored } = await statusOf({ repoRoot: checkout.repoRoot });
  const own = new Set(restored);
  return ignored.filter((place) => {
    for (const [file] of writtenSince(checkout.repoRoot, place, since, (folder) => isInstalled(`${folder}/`))) {
      if (!own.has(file)) return true;
    }
    return false;
  });
}

export function aboutFaultyBuilds(location: Location, places: string[]): string | undefined {
  if (places.length === 0) return undefined;
  const names = listed(
    places.map((place) => toProjectPath(location, place)),
    20,
  );
  return `Git ignores these, and they were written while a mutation was in place, so they may still hold it: ${names}. Build them again before you use them.`;
}
