import path from 'node:path';
import { unique } from '../base/collections.js';
import { linesHolding } from './output.js';

/** The files that a trial broke, which a gate may well quote. */
export interface Broken {
  paths: string[];
  texts(): { before: string; after: string }[];
}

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
