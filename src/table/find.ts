import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { ABSENT, ignoreErrno, UsageError } from '../base/errors.js';
import { whyGlobIsTooLarge } from '../base/globs.js';
import { LIMITS } from '../base/limits.js';
import { ancestors } from '../base/paths.js';
import { quote } from '../base/words.js';

export const TABLE_FOLDER = 'mutations';
/** What `audit --write` adds to a table that exists. */
export const AUDIT_TABLE = `${TABLE_FOLDER}/audit.yaml`;

const holds = (folder: string, name: string): boolean => fs.existsSync(path.join(folder, name));

/** The nearest folder upward with `mutations/` beside a `.git` or a `package.json`. */
export function findProjectRoot(cwd: string): string | undefined {
  for (const folder of ancestors(cwd)) {
    if (holds(folder, `${TABLE_FOLDER}/`) && (holds(folder, '.git') || holds(folder, 'package.json'))) return folder;
    // A table above the repository belongs to another project.
    if (holds(folder, '.git')) break;
  }
  return undefined;
}

const TABLE_ENDING = /\.(ya?ml|json[c5l]?|toml)(\.|$)/i;
const ROWS_KEY = /(^|[{,])\s*["']?rows["']?\s*:|^\[\[rows\]\]/m;

/** Rows in `more.jsonc` or `more.yaml.txt` would never run, and the table would pass without them. */
function refuseUnreadTables(projectRoot: string, others: string[], tables: string[]): void {
  for (const name of others) {
    const isBackup = tables.some(
      (table) => name.startsWith(table) && /^(~|\.(bak|orig|rej))$/.test(name.slice(table.length)),
    );
    if (isBackup || /^[.#]|\.(md|patch|diff|d\.m?ts)$/i.test(name)) continue;
    const file = path.join(projectRoot, TABLE_FOLDER, name);
    const holdsRows = () => fs.statSync(file).size <= LIMITS.tableBytes && ROWS_KEY.test(fs.readFileSync(file, 'utf8'));
    if (!TABLE_ENDING.test(name) && !holdsRows()) continue;
    throw new UsageError(
      `${TABLE_FOLDER}/${name} looks like a table, but only names that end in .yaml, .yml, .json, .ts, .mts, .js or .mjs are read. ` +
        'Rename it, or move it to a subfolder if it is not meant to run.',
    );
  }
}

/** The table's files in name order, relative to the project root. */
export async function findTableFiles(projectRoot: string, globs: string[]): Promise<string[]> {
  const isFile = (file: string) =>
    ignoreErrno([...ABSENT, 'ELOOP', 'ENAMETOOLONG'], () => fs.statSync(path.resolve(projectRoot, file)))?.isFile();
  if (globs.length === 0) {
    const names = ignoreErrno(ABSENT, () => fs.readdirSync(path.join(projectRoot, TABLE_FOLDER))) ?? [];
    // "._name" is the metadata that macOS leaves beside a file in archives and on shares.
    const tables = names.filter((name) => /\.(ya?ml|json|m?[jt]s)$/i.test(name) && !/^\._|\.d\.m?ts$/.test(name));
    refuseUnreadTables(
      projectRoot,
      names.filter((name) => !tables.includes(name) && isFile(`${TABLE_FOLDER}/${name}`)),
      tables,
    );
    return tables
      .map((name) => `${TABLE_FOLDER}/${name}`)
      .filter(isFile)
      .sort();
  }
  for (const entry of globs) {
    const why = whyGlobIsTooLarge(entry);
    if (why) throw new UsageError(`--table: ${quote(entry)} ${why}.`);
  }
  const { default: glob } = await import('fast-glob');
  const files = globs.flatMap((entry) => (isFile(entry) ? entry : glob.sync(entry, { cwd: projectRoot, dot: true })));
  return unique(files.map((file) => path.relative(projectRoot, path.resolve(projectRoot, file)))).sort();
}
