import type { Diagnostic } from './diagnostic.js';
import { withoutPrefix } from './prefixes.js';

/** The files that a trial broke, which a gate may well quote. */
export interface Broken {
  paths: string[];
  texts(): { before: string; after: string }[];
}

const LINE = /^.{3,2000}$/gm;
/** What diffs, code frames and lists put before a line that they show. */
const GUTTER = /^[\s>+|│#*•-]*(?:\d+[.)]? +)?/;
/** Where a quote can start inside a linter's or grep's line. */
const AFTER_COLON = /:\s*(?=\S)/g;
const MOST_STARTS = 8;

function linesIn(text: string): string[] {
  return Array.from(text.matchAll(LINE), ([line]) => line.trimEnd());
}

/** The lines of the broken files, without their indentation, and whether each may be printed flush left. */
function sourcesOf(broken: Broken): Map<string, boolean> {
  const sources = new Map<string, boolean>();
  const add = (line: string, changed: boolean) => {
    for (const text of [line.trimStart(), withoutPrefix(line).trimStart()]) {
      sources.set(text, sources.get(text) || changed || !/^\s/.test(line));
    }
  };
  for (const { before, after } of broken.texts()) {
    const old = new Set(linesIn(before));
    for (const line of old) add(line, false);
    for (const line of linesIn(after)) if (!old.has(line)) add(line, true);
  }
  return sources;
}

/** Gives a test of whether a diagnostic's name is only there because its line repeats one of a broken file. */
export function quoteTest(broken: Broken): (diagnostic: Diagnostic) => boolean {
  let known: Map<string, boolean> | undefined;
  return ({ check, kind, line }) => {
    if (broken.paths.length === 0) return false;
    const sources = (known ??= sourcesOf(broken));
    const text = line.trimEnd();
    // An indented example in a page is not what a gate prints at the margin.
    if (sources.get(text)) return true;
    const starts = [text.search(/\S/), GUTTER.exec(text)![0].length];
    if (kind === 'rule') {
      const nameAt = text.indexOf(check);
      const colons = Array.from(text.slice(0, nameAt + 1).matchAll(AFTER_COLON));
      starts.push(...colons.slice(0, MOST_STARTS).map(({ index, 0: colon }) => index + colon.length));
    }
    // A file may well hold the name of its check on a line, and a list of failures shows that name alone.
    const isQuote = (part: string) => sources.has(part) && (part !== check || kind === 'rule');
    return starts.some((start) => start > 0 && isQuote(text.slice(start)));
  };
}
