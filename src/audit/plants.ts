// The files of an audit, and the mutations that plant each probe in them.
import fs from 'node:fs';
import path from 'node:path';
import { toBytes } from '../base/bytes.js';
import { unique } from '../base/collections.js';
import type { FileState } from '../base/edit.js';
import { UsageError } from '../base/errors.js';
import { matcher } from '../base/globs.js';
import { LIMITS } from '../base/limits.js';
import { ancestors, type Location, native, resolveFolder, toRepoPath } from '../base/paths.js';
import { count, quote } from '../base/words.js';
import { git, joinNul, splitNul } from '../git/git.js';
import { type Mutation, toChange } from '../mutate/change.js';
import { FileFinder } from '../mutate/files.js';
import { excuseFor, planted, snippetFor } from '../probes/plant.js';
import { isShipped } from '../files/kind.js';
import { failsWith } from '../tools/index.js';
import { type Language, readSource, type SourceFile } from '../files/language.js';
import type { Project } from '../project/project.js';
import type { ProbeName } from '../table/schema.js';
import { namesIn } from '../workspace/files.js';

/** One probe in one file. */
export interface Plant {
  probe: ProbeName;
  /** Relative to the project root. */
  file: string;
  language: Language;
  mutation: Mutation;
  twin?: Mutation;
  /** For `drift`, which must be caught too. */
  removal?: Mutation;
  /** The check that most tools fail with. */
  label?: string;
  /** Why a miss here is no finding, if it is none. */
  excuse?: string;
  /** The globs of a row with this probe pass over it. */
  exempt: boolean;
}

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
    `An audit takes at most ${count(LIMITS.results, 'file')}. Name some folders: gate-mutate audit PATH…`,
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

/** Most JavaScript was never meant to be type-checked, and nobody wants to hear that it is not. */
function isUntyped({ language, path: file, text }: SourceFile, compilesJavaScript: boolean): boolean {
  if (language !== 'javascript' || /^\s*\/\/\s*@ts-check/m.test(text)) return false;
  return !isShipped(file) || !(compilesJavaScript || /@(type|param|returns?|typedef) +\{/.test(text));
}

/** Reads the files at a site, before any trial has run there. `ownScripts` are the gates' own, which must parse. */
export async function plantsFor(
  project: Project,
  site: Location,
  files: string[],
  probes: ProbeName[],
  ownScripts: Set<string>,
): Promise<Plant[]> {
  const marked = await markedByGit(project, files);
  const takesJavaScript = (config: string) =>
    /^[^/\n]*"(allow|check)Js"\s*:\s*true/m.test(readSource(site.projectRoot, config)?.text ?? '');
  const folders = unique(files.flatMap((file) => [...ancestors(path.dirname(file))]));
  const compiling = new Set(
    folders.filter((folder) =>
      namesIn(path.resolve(site.projectRoot, folder)).some(
        (name) => /^[tj]sconfig.*\.json$/.test(name) && takesJavaScript(path.join(folder, name)),
      ),
    ),
  );
  return files.flatMap((file) => {
    const full = path.resolve(site.projectRoot, file);
    const source = resolveFolder(full) === full ? readSource(site.projectRoot, file) : undefined;
    if (!source) return [];
    const compilesJavaScript = [...ancestors(path.dirname(file))].some((folder) => compiling.has(folder));
    const before: FileState = {
      kind: 'file',
      mode: fs.statSync(native(full)).mode & 0o7777,
      content: toBytes(source.text),
    };
    const mutationTo = (after: FileState | null): Mutation => ({
      changes: [toChange({ path: toRepoPath(site, file), before, after })],
      ...{ env: {}, hide: [] },
    });
    return probes.flatMap((probe): Plant[] => {
      const snippet = probe === 'syntax' && ownScripts.has(file) ? undefined : snippetFor(probe, source);
      if (!snippet) return [];
      const [mutation, twin] = (['fault', 'twin'] as const).map((which) => {
        const text = planted(source, snippet, which);
        return text === undefined ? undefined : mutationTo({ ...before, content: toBytes(text) });
      });
      const untyped = probe === 'type' && isUntyped(source, compilesJavaScript) ? 'untyped JavaScript' : undefined;
      const excuse = excuseFor(probe, source) ?? (probe === 'drift' ? undefined : marked.get(file)) ?? untyped;
      const removal = probe === 'drift' ? mutationTo(null) : undefined;
      return [
        {
          probe,
          file,
          language: source.language,
          mutation: mutation!,
          twin,
          removal,
          label: snippet.label ?? (probe === 'tool' ? undefined : failsWith(probe, source.language)),
          excuse,
          exempt: excuseFor(probe, source) !== undefined,
        },
      ];
    });
  });
}
