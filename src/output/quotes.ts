import type { Diagnostic } from './diagnostic.js';
import { LineSet } from './line-set.js';
import type { Prefixes } from './prefixes.js';

/** The files that a trial broke, which a gate may well quote. */
export interface Broken {
  paths: string[];
  texts(): Iterable<{ before: string; after: string }>;
}

const LINE = /^.{3,2000}$/gm;
/** What diffs, code frames and lists put before a line that they show. */
const GUTTER = /^[\s>+|│#*•-]*(?:\d+[.)]? +)?/;
const LONGEST_LEAD = 1000;

const endingOf = (text: string): number => text.charCodeAt(text.length - 1);

function linesIn(text: string): string[] {
  return Array.from(text.matchAll(LINE), ([line]) => line.trimEnd());
}

/** The lines of the broken files, without their indentation. */
function sourcesOf(broken: Broken, prefixes: Prefixes) {
  const [all, flushLeft] = [new LineSet(), new LineSet()];
  const endings = new Set<number>();
  const add = (line: string, changed: boolean) => {
    for (const text of new Set([line.trimStart(), prefixes.strip(line).trimStart()])) {
      all.add(text);
      endings.add(endingOf(text));
      if (changed || !/^\s/.test(line)) flushLeft.add(text);
    }
  };
  for (const { before, after } of broken.texts()) {
    const old = new Set(linesIn(before));
    for (const line of old) add(line, false);
    for (const line of linesIn(after)) if (!old.has(line)) add(line, true);
  }
  return { all, flushLeft, endings };
}

/** Gives a test of whether a diagnostic's name is only there because its line repeats one of a broken file. */
export function quoteTest(broken: Broken, prefixes: Prefixes): (diagnostic: Diagnostic) => boolean {
  let known: ReturnType<typeof sourcesOf> | undefined;
  return ({ check, kind, text: line }) => {
    if (broken.paths.length === 0) return false;
    const { all, flushLeft, endings } = (known ??= sourcesOf(broken, prefixes));
    const text = line.trimEnd();
    // Every quote ends as its source does, which rules out most lines at once.
    if (!endings.has(endingOf(text))) return false;
    // An indented example in a page is not what a gate prints at the margin.
    if (flushLeft.has(text)) return true;
    // A file may well hold the name of its check on a line, and a list of failures shows that name alone.
    const isQuote = (part: string) => part !== text && all.has(part) && (part !== check || kind === 'rule');
    if (isQuote(text.trimStart()) || isQuote(text.replace(GUTTER, ''))) return true;
    // A linter or grep quotes after a colon.
    const nameAt = Math.min(text.indexOf(check), LONGEST_LEAD);
    for (let at = text.indexOf(':'); at !== -1 && at < nameAt; at = text.indexOf(':', at + 1)) {
      if (isQuote(text.slice(at + 1).trimStart())) return true;
    }
    return false;
  };
}
