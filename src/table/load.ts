import type { Location } from '../base/paths.js';
import type { FileLister } from './family.js';
import type { Table } from './model.js';

/**
 * Reads, validates and merges a table's files.
 * They are read under `tableRoot`, which differs from the root for a table that git holds.
 * `list` gives the files of an `each`. By default they are looked for on the disk.
 */
export async function loadTable(
  location: Location,
  files: string[],
  tableRoot = location.projectRoot,
  list?: FileLister,
): Promise<Table> {
  // Loaded only now, as building the schema is slow, and a hook that has kept its table never needs it.
  return (await import('./read.js')).readTableFiles(location, files, tableRoot, list);
}
