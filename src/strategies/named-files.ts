import path from 'node:path';
import { groupBy, pushTo } from '../base/collections.js';
import type { Diagnostic } from '../output/diagnostic.js';
import type { Output } from '../output/output.js';

/** What may be a path in a line: it ends at a space, a quote, a bracket, or the colon before a line number. */
const WORD = /[^\s'"`‘’“”()<>,;:|]+/g;

/** Tells which of some files a printed path means. Tools print paths from wherever they run, so each is matched by its end. */
export class FileNames {
  private readonly byName: Map<string, string[]>;

  /** `files` are relative to the repository root. */
  constructor(files: Iterable<string>) {
    this.byName = groupBy(new Set(files), (file) => path.basename(file));
  }

  /** The files that a path may mean, in a workspace at `repoRoot`. `scope` is the package or folder that printed it. */
  candidates(printed: string, repoRoot: string, scope?: string): string[] {
    const named = this.byName.get(printed.slice(printed.lastIndexOf('/') + 1));
    if (!named) return [];
    const normal = path.normalize(printed.replace(/^file:/, ''));
    if (path.isAbsolute(normal)) return named.filter((file) => `${repoRoot}/${file}` === normal);
    const end = `/${normal.replace(/^(\.\.\/)+/, '')}`;
    const matching = named.filter((file) => `/${file}`.endsWith(end));
    const inScope = scope ? matching.filter((file) => `/${file}`.endsWith(`/${path.basename(scope)}${end}`)) : [];
    return inScope.length > 0 ? inScope : matching;
  }

  /** For each word of a line that may be one of the files, the files that it may be. */
  inLine(line: string, repoRoot: string, scope?: string): string[][] {
    // The root may hold spaces, which would end a word.
    const words = line.replaceAll(`${repoRoot}/`, ' \0').match(WORD) ?? [];
    return words
      .map((word) => this.candidates(word.replace('\0', `${repoRoot}/`).replace(/\.$/, ''), repoRoot, scope))
      .filter((files) => files.length > 0);
  }

  /** Each file that an output may be speaking of. */
  mentionedIn(output: Output, repoRoot: string): Set<string> {
    const mentioned = new Set<string>();
    for (const line of this.byName.size > 0 ? output.lines() : []) {
      for (const file of this.inLine(line, repoRoot).flat()) mentioned.add(file);
    }
    return mentioned;
  }

  /** File → the diagnostics that name it beyond doubt. One that names several files, as a list does, counts for none. */
  namedBy(diagnostics: Diagnostic[], repoRoot: string): Map<string, Diagnostic[]> {
    const named = new Map<string, Diagnostic[]>();
    const doubtful: [string[], Diagnostic][] = [];
    for (const diagnostic of diagnostics) {
      const { place, text, scope } = diagnostic;
      const places = place ? [this.candidates(place.file, repoRoot, scope)] : this.inLine(text, repoRoot, scope);
      const [files, ...more] = places;
      if (!files || more.some((others) => others.join() !== files.join())) continue;
      if (files.length === 1) pushTo(named, files[0]!, diagnostic);
      else doubtful.push([files, diagnostic]);
    }
    // "index.js" is not lib/index.js if the tool has called that one by its longer name.
    const certain = new Set(named.keys());
    for (const [files, diagnostic] of doubtful) {
      const rest = files.filter((file) => !certain.has(file));
      if (rest.length === 1 && files.every((file) => file.length >= rest[0]!.length)) {
        pushTo(named, rest[0]!, diagnostic);
      }
    }
    return named;
  }
}
