// Which changed files bear on a whole gate, and whether its `sources` can be trusted to tell.
import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../base/collections.js';
import { isGlob, matcher } from '../base/globs.js';
import { ancestors, type Location, toProjectPath, toRepoPath } from '../base/paths.js';
import { isAmongTests, isLockFile, isSurelySettings, mayBeSettings, programNamedBy } from '../files/kind.js';
import type { FileFinder } from '../mutate/files.js';
import { isOnPath } from '../process/hide.js';
import { TABLE_FOLDER } from '../table/find.js';
import type { Gate } from '../table/model.js';
import type { Difference } from './revisions.js';
import { startedIn } from './started.js';

/** `init` lists settings and tests before they exist, so such an entry is no misspelling. */
const MAY_BE_ABSENT = /^(\*\*\/)?(\.[^/]*|(?=[^/]*[*{])[^/]*(config|toml|test|spec)[^/]*)$|^\*\*\/tests$/;

const isSettingsGlob = (entry: string): boolean =>
  /^(\*\*\/)?[^/]*\*$/.test(entry) && isSurelySettings(entry.slice(0, -1));

const entriesThatMustMatch = ({ sources = [] }: Gate): string[] =>
  sources.filter((entry) => !entry.startsWith('!') && !MAY_BE_ABSENT.test(entry) && !isSettingsGlob(entry));

const exists = ({ projectRoot }: Location, entry: string): boolean => fs.existsSync(path.resolve(projectRoot, entry));

/** The plain paths among a gate's `sources` that lead to nothing. */
export const missingSources = (gate: Gate, location: Location): string[] =>
  entriesThatMustMatch(gate).filter((entry) => !isGlob(entry) && !exists(location, entry));

/** An entry of `sources` that matches nothing. It is most likely misspelt, and would hide a change. */
export async function deadSource(gate: Gate, { index }: Difference, finder: FileFinder): Promise<string | undefined> {
  const { location } = finder;
  const absent = entriesThatMustMatch(gate).filter((entry) => !exists(location, entry));
  const tracked = absent.length > 0 ? index.paths() : [];
  for (const entry of absent.filter((one) => !tracked.some(matcher(location, [one])))) {
    if ((await finder.find([entry])).files.length === 0) return entry;
  }
  return undefined;
}

function isSettingsOfProgram(file: string, { projectRoot, repoRoot }: Location): boolean {
  const program = programNamedBy(file);
  if (program === undefined) return false;
  const folders = [projectRoot, ...ancestors(path.dirname(path.join(repoRoot, file)))];
  const searchPath = [...folders.map((folder) => `${folder}/node_modules/.bin`), process.env.PATH].join(':');
  return isOnPath(program, searchPath, projectRoot);
}

/** The first of the changed files that could alter what the gate checks, relative to the project root. */
export function changedSource(gate: Gate, { files, deleted }: Difference, location: Location): string | undefined {
  const { sources = [] } = gate;
  const scripts = startedIn(asList(gate.run).join(' ')).map((one) => toRepoPath(location, path.join(gate.cwd, one)));
  const isListed = matcher(location, sources);
  const isWaived = matcher(
    location,
    sources.filter((entry) => entry.startsWith('!')).map((entry) => entry.slice(1)),
  );
  const table = `${toRepoPath(location, TABLE_FOLDER)}/`;
  const isHelper = (file: string) => file.startsWith(table) && file.includes('/', table.length);
  // A submodule is reported as one path, whatever changed inside it.
  const holdsSource = (file: string) => sources.some((glob) => toRepoPath(location, glob).startsWith(`${file}/`));
  const bearsOnAnyGate = (file: string) =>
    isLockFile(file) ||
    mayBeSettings(file) ||
    isSettingsOfProgram(file, location) ||
    (deleted.has(file) && isAmongTests(file));
  const cause = files.find(
    (file) =>
      isListed(file) ||
      holdsSource(file) ||
      scripts.includes(file) ||
      isHelper(file) ||
      (!file.startsWith(table) && bearsOnAnyGate(file) && !isWaived(file)),
  );
  return cause && toProjectPath(location, cause);
}
