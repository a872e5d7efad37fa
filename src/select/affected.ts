import path from 'node:path';
import { groupBy } from '../base/collections.js';
import { isGlob, matcher } from '../base/globs.js';
import { resolveLinks, toProjectPath, toRepoPath } from '../base/paths.js';
import type { FileFinder } from '../mutate/files.js';
import { TABLE_FOLDER } from '../table/find.js';
import type { Gate, Row, Table } from '../table/model.js';
import { filesOfSteps } from '../table/steps.js';
import type { Difference } from './revisions.js';

const LOCK_FILE =
  /(^|\/)([^/]*\.lockb?|[^/]*[.-]lock\.(json|ya?ml|toml)|npm-shrinkwrap\.json|go\.sum|[^/]*\.lockfile|Package\.resolved)$/;

/** What a gate's rows claim: if one of these goes, a check may have lost its row. */
const claimsOf = (table: Table, gate: string): string[] =>
  table.rows.flatMap((row) =>
    row.targets.has(gate) ? [`id ${row.id}`, ...row.targets.get(gate)!.map((label) => `label ${label}`)] : [],
  );

/** Why all of a gate's rows are selected, if they are. */
export function whyAllRowsAreSelected(
  gate: Gate,
  table: Table,
  { files, earlier }: Difference,
  { location }: FileFinder,
): string | undefined {
  if (files.length === 0) return undefined;
  if (!earlier) return 'the table is new, or was invalid before';
  const settings = ({ exclude, keep, inPlace }: Table) => JSON.stringify([exclude, keep, inPlace]);
  if (earlier.gates.get(gate.name)?.definition !== gate.definition || settings(earlier) !== settings(table)) {
    return 'its definition changed';
  }
  const claims = new Set(claimsOf(table, gate.name));
  if (claimsOf(earlier, gate.name).some((claim) => !claims.has(claim))) return 'a row was removed';
  if (!gate.sources) return 'it has no "sources", so any change may bear on it';
  const isSource = matcher(location, gate.sources);
  const helpers = `${toRepoPath(location, TABLE_FOLDER)}/`;
  const isHelper = (file: string) => file.startsWith(helpers) && file.includes('/', helpers.length);
  // A submodule is reported as one path, whatever changed inside it.
  const holdsSource = (file: string) => gate.sources!.some((glob) => toRepoPath(location, glob).startsWith(`${file}/`));
  const cause = files.find((file) => isSource(file) || holdsSource(file) || LOCK_FILE.test(file) || isHelper(file));
  return cause && `${toProjectPath(location, cause)} changed`;
}

/** The rows of which a file or the definition changed. */
export async function affectedRows(
  table: Table,
  { files, earlier }: Difference,
  finder: FileFinder,
): Promise<Set<Row>> {
  const { location } = finder;
  const changed = new Set(files);
  const known = groupBy(earlier?.rows ?? [], (row) => row.definition);
  const touches = (file: string): boolean => changed.has(file) || (file.includes('/') && touches(path.dirname(file)));
  const byGlobs = new Map<string, boolean>();

  async function watchesChange(entries: string[]): Promise<boolean> {
    const key = entries.join('\0');
    if (!byGlobs.has(key)) {
      const plain = entries.filter((entry) => !entry.startsWith('!')).flatMap((entry) => [entry, entry.trim()]);
      // By name for a file that has gone, and by where it leads for one behind a link.
      const byName =
        plain.some((entry) => touches(toRepoPath(location, entry))) ||
        (plain.some(isGlob) && files.some(matcher(location, entries)));
      const present = byName ? [] : (await finder.find(entries)).files;
      const real = (file: string) =>
        path.relative(location.repoRoot, resolveLinks(path.resolve(location.projectRoot, file)));
      byGlobs.set(key, byName || present.some((file) => touches(real(file))));
    }
    return byGlobs.get(key)!;
  }

  const affected = new Set<Row>();
  for (const row of files.length > 0 ? table.rows : []) {
    const redefined = known.get(row.definition)?.pop() === undefined;
    // A function's own text does not show what it uses from the rest of its file.
    const code = row.steps.some((step) => step.call) ? [row.place.file] : [];
    const others = [...filesOfSteps(row.steps), ...row.patchFiles, ...code];
    if (redefined || (await watchesChange(row.files)) || (await watchesChange(others))) affected.add(row);
  }
  return affected;
}
