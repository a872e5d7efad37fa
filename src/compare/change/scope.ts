// Which stages a change can bear on. This only saves work: a stage is left out only if its command and all that it reads are as they were.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { isRecord, unique } from '../../base/collections.js';
import { matcher } from '../../base/globs.js';
import { toRepoPath } from '../../base/paths.js';
import { isAmongTests, isInert, isLockFile, mayBeSettings } from '../../files/kind.js';
import { languageOf } from '../../files/language.js';
import { sourcesFor } from '../../setup/sources.js';
import { allTools, faultsOf, reads, type Tool, toolFor } from '../../tools/index.js';
import type { Change } from './change.js';
import type { OpenSide, Outline } from '../sides/side.js';

/** A change, as the measurement needs to know it. */
export interface Scope {
  change: Change;
  /** All files of the head. */
  files: string[];
  /** The changed files that say what the gate does. With none, only source and prose have changed. */
  settings: string[];
}

/**
 * - `settings`: the stage's command or settings changed, so every file must be tried again.
 * - `source`: it works as it did, and only the changed files must be tried.
 * - `none`: it is not run at all.
 */
export type Bearing = 'settings' | 'source' | 'none';

/** By the name of a stage. */
export type Bearings = Map<string, Bearing>;

/** Which stages may read a changed settings file. A list names linters and formatters, which no test runner or compiler reads. */
export type Readers = 'all' | 'scripts' | Tool[];

const isPipeline = (file: string): boolean => /(^|\/)\.(github\/(workflows|actions)\/|gitlab-ci\.yml$)/.test(file);

/** The changed files that say what the gate does: settings, lock files, its table, its scripts and what those import. */
export async function changedSettings(side: OpenSide, change: Change, tableFiles: string[]): Promise<string[]> {
  const { project, stages, table } = side;
  const found = await Promise.all(stages.map((stage) => sourcesFor(project, stage)));
  const declared = [...(table?.gates.values() ?? [])].flatMap(({ sources = [] }) => sources);
  const isSource = matcher(project, [...found.flat(), ...declared.filter((glob) => !glob.startsWith('!'))]);
  const ownScripts = new Set([...stages.flatMap(({ files }) => files), ...tableFiles]);
  const isSettings = (file: string) =>
    mayBeSettings(file) ||
    isLockFile(file) ||
    isPipeline(file) ||
    ownScripts.has(file) ||
    (isSource(toRepoPath(project, file)) && !isAmongTests(file));
  // Settings that were renamed to something else no longer apply.
  return [...change.files.values()].flatMap(({ file, before = file }) => ([file, before].some(isSettings) ? file : []));
}

const lintsOrFormats = (commands: string[]): boolean =>
  faultsOf(commands).some((fault) => fault === 'lint' || fault === 'format');

function isLinter(tool: Tool): boolean {
  const commands = Object.keys(tool.commands);
  const doesMore = faultsOf(commands).some((fault) => ['type', 'test', 'coverage'].includes(fault));
  return tool.hooksOf !== undefined || (lintsOrFormats(commands) && !doesMore);
}

/** The keys of a manifest that only describe the package. */
const DESCRIBES =
  /^(project\.)?(version|description|keywords|authors?|contributors|maintainers|license|homepage|bugs|repository|funding|urls|classifiers|readme)$/;

function changedKeys(before: unknown, after: unknown): string[] {
  const [old, now] = [isRecord(before) ? before : {}, isRecord(after) ? after : {}];
  return unique([...Object.keys(old), ...Object.keys(now)]).flatMap((key) => {
    if (isDeepStrictEqual(old[key], now[key])) return [];
    const holdsTables = key === 'tool' || key === 'project';
    return holdsTables ? changedKeys(old[key], now[key]).map((inner) => `${key}.${inner}`) : key;
  });
}

/** Many tools share a manifest, so the keys that changed tell who reads the change. */
function readersOfManifest(parse: (text: string) => unknown, before: string, after: string): Readers[] {
  try {
    return changedKeys(parse(before), parse(after)).flatMap((key): Readers[] => {
      if (DESCRIBES.test(key)) return [];
      if (key === 'scripts') return ['scripts'];
      const tool = key.startsWith('tool.') ? toolFor(key.slice('tool.'.length)) : undefined;
      return [tool && isLinter(tool) ? [tool] : 'all'];
    });
  } catch {
    return ['all'];
  }
}

const MANIFESTS: Record<string, (text: string) => unknown> = {
  'package.json': JSON.parse,
  'pyproject.toml': parseToml,
};

export const isManifest = (file: string): boolean => Object.hasOwn(MANIFESTS, path.basename(file));

/** `texts` are those of a manifest in the base and in the head. A pipeline acts on a stage only through its command, so it has no readers. */
export function readersOf(file: string, texts?: [before: string, after: string]): Readers[] {
  const name = path.basename(file);
  if (/(^|\/)\.(github\/workflows\/[^/]+\.ya?ml|gitlab-ci\.yml)$/.test(file)) return [];
  const parse = MANIFESTS[name];
  if (parse && texts) return readersOfManifest(parse, ...texts);
  const owners = allTools().filter((tool) => tool.settings?.test(name) || tool.sharedSettings?.includes(name));
  return [owners.length > 0 && owners.every(isLinter) ? owners : 'all'];
}

/** How a change bears on the stages of one side. `others` are the stages of the other side. */
export function bearingsOn(stages: Outline[], others: Outline[], scope: Scope, readers: Readers[]): Bearings {
  const all = [...stages, ...others];
  const runs = ({ tools }: Outline, owners: Tool[]) => tools.some((tool) => owners.includes(toolFor(tool) as Tool));
  const isAmong = (stage: Outline, some: Readers) => {
    if (some === 'all') return true;
    if (some === 'scripts') return stage.unknown;
    // One linter may read another's settings, and a script may run a linter that nothing else is seen to run.
    return runs(stage, some) || lintsOrFormats(stage.tools) || (stage.unknown && !all.some((one) => runs(one, some)));
  };
  const isOnBothSides = ({ key }: Outline) => [stages, others].every((side) => side.some((one) => one.key === key));
  const changed = all.filter((stage) => !isOnBothSides(stage) || readers.some((some) => isAmong(stage, some)));

  const settings = new Set(scope.settings);
  const sources = [...scope.change.files.keys()].filter((file) => !settings.has(file));
  const mayRead = ({ tools, unknown }: Outline, file: string) => {
    const language = languageOf(file, '');
    return !isInert(file) || unknown || (language !== undefined && reads(tools, language));
  };
  // What a changed stage has lost, another stage for the same fault may still demand.
  const faults = new Set(changed.flatMap(({ tools }) => faultsOf(tools)));
  faults.delete('syntax');
  const needed = stages.filter(
    (stage) =>
      changed.includes(stage) ||
      faultsOf(stage.tools).some((fault) => faults.has(fault)) ||
      sources.some((file) => mayRead(stage, file)),
  );
  const scripts = new Set(needed.flatMap(({ scripts }) => scripts));
  const bearingOn = (stage: Outline): Bearing => {
    if (changed.includes(stage)) return 'settings';
    return needed.includes(stage) || stage.scripts.some((script) => scripts.has(script)) ? 'source' : 'none';
  };
  return new Map(stages.map((stage) => [stage.name, bearingOn(stage)]));
}

/** The names of the stages that must be measured. */
export const stagesToMeasure = (bearings: Bearings): string[] =>
  [...bearings].flatMap(([name, bearing]) => (bearing === 'none' ? [] : name));
