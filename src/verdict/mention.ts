import path from 'node:path';
import { unique } from '../base/collections.js';
import { markOf } from '../output/formats/text.js';
import type { Broken } from '../output/observation.js';
import { detach, linesHolding, type Output } from '../output/output.js';

/** This much of a source line around the label, and the output is taken to quote it. */
const QUOTED_CONTEXT = 20;
const MOST_SOURCE_LINES = 200;

const wordsOf = (text: string, label: string): string[] => text.replaceAll(label, ' ').match(/\p{L}{2,}/gu) ?? [];

/** Whether the label at `at` in an output line is there because the line repeats `source`, whole or in part. */
function repeats(line: string, at: number, label: string, source: string): boolean {
  for (let own = source.indexOf(label); own !== -1; own = source.indexOf(label, own + 1)) {
    let [left, right] = [0, label.length];
    while (left < own && source[own - left - 1] === line[at - left - 1]) left++;
    while (own + right < source.length && source[own + right] === line[at + right]) right++;
    if (left + right === source.length || left + right - label.length >= QUOTED_CONTEXT) return true;
    if (/#|\/[/*]/.test(source.slice(own - left, own))) return true;
  }
  return false;
}

/** As a suggested fix is: the source line with little else. */
function isMostly(line: string, label: string, source: string): boolean {
  const known = new Set(wordsOf(source, label));
  const words = wordsOf(line.slice(0, 1000), label);
  return words.filter((word) => known.has(word)).length > words.length / 2;
}

/** Tells whether the label at some place in an output line is only a quote of a broken file or its path. */
export function quoteTest(label: string, broken: Broken): (line: string, at: number) => boolean {
  const names = broken.paths.flatMap((file) => [file, path.basename(file)]).filter((name) => name.includes(label));
  const linesOf = (text: string) => Array.from(linesHolding(text, label), (line) => line.trim());
  const lines = broken.texts().map(({ before, after }) => ({ before: linesOf(before), after: linesOf(after) }));
  const sources = unique(lines.flatMap(({ before, after }) => [...after, ...before])).slice(0, MOST_SOURCE_LINES);
  // "'x' is not defined" quotes the file too, if x is the mutation's own word.
  const inserted = lines.some(({ before, after }) => after.length > before.length);
  return (line, at) =>
    (inserted && /['"`‘“]/.test(line[at - 1] ?? '')) ||
    [...names, ...sources].some((source) => repeats(line, at, label, source)) ||
    sources.some((source) => isMostly(line, label, source));
}

const WORD = /[\p{L}\p{N}_/-]/u;
/** A numbered line of source, as test runners and compilers show around an error. */
const CODE_FRAME = /^[ >❯]*\d+ *[|│]/;
/** Status words that mark no line, and still say plainly that the check did not fail. */
const SAYS_NO_FAILURE =
  /^\W*(pass(ed)?|skip(ped|ping)?|success)[\s:\]]|^(?!.*(fail|error|not )).*\W(passed|skipped|ok)\W*$/i;
const ESLINT_LINE = /^\s*\d+:\d+\s+(warning|error)\s/;

function* wholeWords(line: string, label: string): Generator<number> {
  for (let at = line.indexOf(label); at !== -1; at = line.indexOf(label, at + 1)) {
    if (!WORD.test(line[at - 1] ?? '') && !WORD.test(line[at + label.length] ?? '')) yield at;
  }
}

export function holdsWord(output: Output, label: string): boolean {
  for (const line of output.linesWith(label)) if (!wholeWords(line, label).next().done) return true;
  return false;
}

const isWarning = (line: string, label: string): boolean =>
  ESLINT_LINE.exec(line)?.[1] === 'warning' ||
  line.includes(`[Warning/${label}]`) ||
  (line.includes(`"${label}","severity":1`) && !line.includes(`"${label}","severity":2`));

/** A warning does not fail ESLint, so it proves nothing where something else turned the gate red. */
function warningsAreIdle(output: Output, red: boolean): boolean {
  return output.has(/^ *\d+:\d+ +error /m) || (red && !output.includes('too many warnings'));
}

/** The first unmarked line that names a label, by the trial's output alone. */
export function mention(output: Output, label: string, broken: Broken, red: boolean): string | undefined {
  let isQuote: ReturnType<typeof quoteTest> | undefined;
  let idle: boolean | undefined;
  let found: string | undefined;
  let [cleared, failed] = [false, false];
  for (const line of output.linesWith(label)) {
    const places = [...wholeWords(line, label)];
    const mark = places.length > 0 ? markOf(line) : undefined;
    // As in "✓ suite > label", where the label is only the end of a name.
    cleared ||= mark !== undefined && mark !== 'failed';
    failed ||= mark === 'failed';
    if (found !== undefined || mark || CODE_FRAME.test(line) || SAYS_NO_FAILURE.test(line)) continue;
    if (places.every((at) => (isQuote ??= quoteTest(label, broken))(line, at))) continue;
    if (isWarning(line, label) && (idle ??= warningsAreIdle(output, red))) continue;
    found = detach(line);
  }
  return cleared && !failed ? undefined : found;
}
