// The files of an audit, and the mutations that plant each probe in them.
import fs from 'node:fs';
import path from 'node:path';
import { toBytes } from '../base/bytes.js';
import { cached } from '../base/cached.js';
import { groupBy, unique } from '../base/collections.js';
import { fingerprint } from '../base/edit.js';
import { UsageError } from '../base/errors.js';
import { matcher } from '../base/globs.js';
import { LIMITS } from '../base/limits.js';
import { ancestors, type Location, native, resolveFolder, toRepoPath } from '../base/paths.js';
import { count, quote } from '../base/words.js';
import { git, joinNul, splitNul } from '../git/git.js';
import type { Mutation } from '../mutate/change.js';
import { FileFinder } from '../mutate/files.js';
import { excuseFor, insertion, snippetFor, type Spot, spotIn, type Style, styleOf } from '../probes/plant.js';
import type { Snippet } from '../probes/snippets.js';
import { isShipped } from '../files/kind.js';
import { allTools, failsWith, faultsOf } from '../tools/index.js';
import { type Language, readSource, type SourceFile } from '../files/language.js';
import type { Project } from '../project/project.js';
import type { ProbeName } from '../table/schema.js';
import { namesIn } from '../workspace/files.js';
import type { Planted } from './inventory.js';

/** What all the plants of one file share. */
interface Host {
  /** Relative to the repository root. */
  path: string;
  fingerprint: string;
  mode: number;
  style: Style;
}

const NO_VARIABLES = {};
const NO_PROGRAMS: string[] = [];

type PlacedSpot = Spot & { byte: number; line: number };

function placeIn(source: SourceFile, snippet: Snippet): PlacedSpot {
  const { at, lead, tail } = spotIn(source, snippet);
  const above = source.text.slice(0, at);
  return { at, lead, tail, byte: toBytes(above).length, line: above.split('\n').length };
}

/** One probe in one file. Its mutations are made when they are asked for, since a large project has very many. */
export class Plant {
  constructor(
    readonly facts: Planted,
    private readonly host: Host,
    private readonly snippet: Snippet,
    private readonly spot: PlacedSpot,
    private readonly removes = false,
  ) {}

  /** Relative to the repository root. */
  get path(): string {
    return this.host.path;
  }

  get mutation(): Mutation {
    return this.inserting(this.snippet.fault);
  }

  get twin(): Mutation | undefined {
    return this.snippet.twin === undefined ? undefined : this.inserting(this.snippet.twin);
  }

  /** The first and the last line that the fault takes up. */
  get lines(): [number, number] {
    const { line, lead } = this.spot;
    return [line, line + lead.length + this.snippet.fault.split('\n').length];
  }

  /** Whether a line of the planted file is a part of the fault. */
  takesUp(line: number | undefined): boolean {
    const [first, last] = this.lines;
    return line !== undefined && line >= first && line <= last;
  }

  /** The same file deleted, which a check of generated files must catch too. */
  asRemoval(): Plant {
    return new Plant(this.facts, this.host, this.snippet, this.spot, true);
  }

  /** The same spot with other text in it. */
  withFault(fault: string): Plant {
    return new Plant({ ...this.facts, seen: [] }, this.host, { ...this.snippet, fault }, this.spot);
  }

  private inserting(written: string): Mutation {
    const { host, spot, removes } = this;
    const splice = { start: spot.byte, end: spot.byte, insert: Buffer.from(insertion(written, host.style, spot)) };
    const after = removes ? null : { kind: 'file' as const, mode: host.mode, splice };
    return {
      changes: [{ path: host.path, before: host.fingerprint, after, partial: !removes }],
      env: NO_VARIABLES,
      hide: NO_PROGRAMS,
    };
  }
}

export const byProbe = (plants: Plant[]): Plant[][] => [...groupBy(plants, ({ facts }) => facts.probe).values()];

/** The tracked files in or under `paths`, all relative to the project root. Without git, every file counts. */
export async function filesToAudit(project: Project, paths: string[], exclude: string[]): Promise<string[]> {
  const finder = new FileFinder(project, exclude);
  const all = project.repository
    ? unique(splitNul(await git({ ...project.repository, repoRoot: project.projectRoot }, ['ls-files', '-z'])))
    : (await finder.find(['**'])).files;
  const included = all.filter((file) => !finder.isExcluded(file));
  const named = paths.map((given) => {
    const isNamed = matcher(project, [given]);
    const found = given === '.' ? included : included.filter((file) => isNamed(toRepoPath(project, file)));
    if (found.length === 0) {
      throw new UsageError(`${quote(given)} holds no tracked file. Name a file or folder that git tracks.`);
    }
    return found;
  });
  const files = paths.length > 0 ? unique(named.flat()) : included;
  if (files.length <= LIMITS.results) return files;
  throw new UsageError(
    `An audit takes at most ${count(LIMITS.results, 'file')}. Name some folders: npx gate-mutate audit PATH…`,
  );
}

/** File → "generated" or "vendored", where .gitattributes says so. */
async function markedByGit({ repository, projectRoot }: Project, files: string[]): Promise<Map<string, string>> {
  const args = ['check-attr', '-z', '--stdin', 'linguist-generated', 'linguist-vendored'];
  const fields = repository ? splitNul(await git({ repoRoot: projectRoot }, args, joinNul(files))) : [];
  const marked = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 3) {
    if (['set', 'true'].includes(fields[at + 2]!)) marked.set(fields[at]!, fields[at + 1]!.slice('linguist-'.length));
  }
  return marked;
}

/** Whether the settings of a compiler in this folder take JavaScript in. */
function compilesJavaScript(folder: string): boolean {
  const isForTypes = (name: string) =>
    allTools().some((tool) => tool.settings?.test(name) && faultsOf(Object.keys(tool.commands)).includes('type'));
  const takesIt = (name: string) => /^[^/\n]*"(allow|check)Js"\s*:\s*true/m.test(readSource(folder, name)?.text ?? '');
  return namesIn(folder).some((name) => name.endsWith('.json') && isForTypes(name) && takesIt(name));
}

/** Most JavaScript was never meant to be type-checked, and nobody wants to hear that it is not. */
function isUntyped({ language, path: file, text }: SourceFile, isCompiled: boolean): boolean {
  if (language !== 'javascript' || /^\s*\/\/\s*@ts-check/m.test(text)) return false;
  return !isShipped(file) || !(isCompiled || /@(type|param|returns?|typedef) +\{/.test(text));
}

/** Reads the files from `site`, which must hold no mutation. `ownScripts` are the gate's own: a syntax error would only stop them from running. */
export async function plantsFor(
  project: Project,
  site: Location,
  files: string[],
  probes: ProbeName[],
  ownScripts: Set<string>,
): Promise<Plant[]> {
  const marked = await markedByGit(project, files);
  const folders = unique(files.flatMap((file) => [...ancestors(path.dirname(file))]));
  const compiling = new Set(folders.filter((folder) => compilesJavaScript(path.resolve(site.projectRoot, folder))));
  const usualLabel = new Map(
    probes.map((probe) => [
      probe,
      cached((language) => (probe === 'tool' ? undefined : failsWith(probe, language as Language))),
    ]),
  );
  return files.flatMap((file) => {
    const full = path.resolve(site.projectRoot, file);
    const source = resolveFolder(full) === full ? readSource(site.projectRoot, file) : undefined;
    if (!source) return [];
    const { language, text } = source;
    const mode = fs.statSync(native(full)).mode & 0o7777;
    const content = toBytes(text);
    const host = {
      path: toRepoPath(site, file),
      fingerprint: fingerprint({ kind: 'file', mode, content }),
      mode,
      style: styleOf(source),
    };
    const isCompiled = [...ancestors(path.dirname(file))].some((folder) => compiling.has(folder));
    // Most probes go at the end of the file, and share that spot.
    let atEnd: PlacedSpot | undefined;
    return probes.flatMap((probe): Plant[] => {
      const snippet = probe === 'syntax' && ownScripts.has(file) ? undefined : snippetFor(probe, source);
      if (!snippet || probe === 'tool') return [];
      const exemption = excuseFor(probe, source);
      const untyped = probe === 'type' && isUntyped(source, isCompiled) ? 'untyped JavaScript' : undefined;
      const excuse = exemption ?? (probe === 'drift' ? undefined : marked.get(file)) ?? untyped;
      const label = snippet.label ?? usualLabel.get(probe)?.(language);
      const spot = snippet.before ? placeIn(source, snippet) : (atEnd ??= placeIn(source, snippet));
      const facts = { probe, file, language, label, excuse, exempt: exemption !== undefined, seen: [] };
      return [new Plant(facts, host, snippet, spot)];
    });
  });
}
