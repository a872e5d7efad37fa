// Parsing and validating a table is a third of what a hook does when it selects nothing, so the result is kept.
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { digest } from '../base/bytes.js';
import { asList } from '../base/collections.js';
import { whyForbidden } from '../base/paths.js';
import { stampOf, StartCache } from '../base/start-cache.js';
import { type Project, readTable } from '../project/project.js';
import { findTableFiles } from '../table/find.js';
import { hasFamily, type Table } from '../table/model.js';
import { filesOfSteps } from '../table/steps.js';

const LARGEST_KEPT = 1_000_000;

/** All that a table of data is made from: this program, its place, and its files. Code may use anything, so it has no key. */
async function keyOf({ projectRoot, repoRoot, tableGlobs }: Project): Promise<Buffer | undefined> {
  const files = await findTableFiles(projectRoot, tableGlobs);
  const paths = files.map((file) => path.resolve(projectRoot, file));
  const isData = (file: string) => /\.(ya?ml|json)$/i.test(file) && fs.statSync(file).size <= LARGEST_KEPT;
  if (!paths.every(isData)) return undefined;
  const contents = paths.map((file) => fs.readFileSync(file, 'latin1'));
  return Buffer.from(JSON.stringify([stampOf(new URL(import.meta.url)), projectRoot, repoRoot, files, contents]));
}

/** A link can make a path lead elsewhere while the table stays as it is. */
function pathsAreAllowed({ gates, rows }: Table, project: Project): boolean {
  const ofGates = [...gates.values()].flatMap(({ cwd, reportFile, checks }) => [
    cwd,
    ...asList(reportFile),
    ...(typeof checks === 'object' && 'files' in checks ? checks.files : []),
  ]);
  const ofRows = rows.flatMap(({ files, steps }) => [...files, ...filesOfSteps(steps)]);
  return [...new Set([...ofGates, ...ofRows])].every((file) => file.startsWith('!') || !whyForbidden(project, file));
}

/** Gives what `readTable` would. */
export async function keptTable(project: Project): Promise<Table> {
  const key = await keyOf(project).catch(() => undefined);
  const cache = key && new StartCache(`table-${digest(project.projectRoot).slice(0, 16)}`, key, project.repoRoot);
  const kept = cache?.read();
  const known = kept && deserialize(kept);
  if (known && pathsAreAllowed(known, project)) return known;
  const table = await readTable(project);
  const isSelfContained = !hasFamily(table) && table.rows.every(({ patchFiles }) => patchFiles.length === 0);
  // The key is read again, in case a file was saved in between.
  if (cache && isSelfContained && (await keyOf(project))?.equals(key)) cache.write(v8.serialize(table));
  return table;
}

function deserialize(kept: Buffer): Table | undefined {
  try {
    return v8.deserialize(kept) as Table;
  } catch {
    return undefined;
  }
}
