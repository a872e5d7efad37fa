// Which planted files a failure is about.
import path from 'node:path';
import { groupBy, pushTo, unique } from '../../base/collections.js';
import type { Diagnostic } from '../../output/diagnostic.js';
import { FileNames } from '../../strategies/named-files.js';
import type { Trial } from '../../strategies/strategy.js';
import type { Plant } from '../plants.js';
import type { Stage } from '../stages.js';

export const namesOf = (plants: Plant[]): FileNames => new FileNames(plants.map((plant) => plant.path));

/**
 * The path of a plant → the complaints about it. A printed `src/index.ts` could also mean `examples/src/index.ts`.
 * If the stage is one call of a known tool, and all its paths fit the folder where it runs, they are read from there.
 */
export function complaintsByFile(
  all: Diagnostic[],
  plants: Plant[],
  { repoRoot }: Trial,
  { calls, unknown }: Stage,
): Map<string, Diagnostic[]> {
  const names = namesOf(plants);
  const [call, plant] = [calls[0], plants[0]];
  if (!call || !plant || calls.length > 1 || unknown) return names.namedBy(all, repoRoot);
  const cwd = path.join(repoRoot, plant.path.slice(0, -plant.facts.file.length), call.cwd);
  const meanings = (file: string) => names.candidates(file, repoRoot).length;
  const fits = all.every(({ place }) => !place || !meanings(place.file) || meanings(path.resolve(cwd, place.file)));
  const spelledOut = (one: Diagnostic) =>
    one.place && meanings(one.place.file) > 1
      ? { ...one, place: { ...one.place, file: path.resolve(cwd, one.place.file) } }
      : one;
  return names.namedBy(fits ? all.map(spelledOut) : all, repoRoot);
}

/** File → the lines of an output that mention it and no other of the group. */
function linesByFile({ output, repoRoot }: Trial, names: FileNames): Map<string, string[]> {
  const lines = new Map<string, string[]>();
  for (const line of output.lines()) {
    const [file, ...others] = unique(names.inLine(line, repoRoot).flat());
    if (file && others.length === 0 && (lines.get(file)?.length ?? 0) < 10) pushTo(lines, file, line.slice(0, 400));
  }
  return lines;
}

/** For a tool that we cannot read: the files that it mentions only when they hold the fault. */
export function mentioned(fault: Trial, harmless: Trial[], names: FileNames): string[] {
  const usual = harmless.map((trial) => linesByFile(trial, names));
  const isAside = (line: string) => /\b(warn|note|skip|ignor)/i.test(line);
  return [...linesByFile(fault, names)]
    .filter(([file, lines]) => !usual.some((one) => one.has(file)) && !lines.some(isAside))
    .map(([file]) => file);
}

/** A file's name and its first three figures. A name that is too long loses its start, as in `...lesByConfig.js | 12 | 100 | 50 |`. */
const COVERAGE_ROW = /(?:^|\s)(\.\.\.|…)?([^\s|]+\.\w+)((?:\s+\d+){2,4}\s+[\d.]+%|\s*\|(?:\s*[\d.]+\s*\|){3})/;

/** The rows of a coverage table, each as the end of a path and its figures. */
function coverageRows({ output }: Trial): { end: string; figures: string }[] {
  const rows = [];
  for (const line of output.lines()) {
    const [, isCut, name, figures] = COVERAGE_ROW.exec(line.slice(0, 400)) ?? [];
    if (name && figures) rows.push({ end: isCut ? name : `/${name}`, figures: figures.replace(/\s+/g, ' ') });
  }
  return rows;
}

/** Those of `files` whose figures in a coverage table have changed. Such a table lists every file, so a mention says nothing. */
export function lessCovered(fault: Trial, baseline: Trial, files: string[]): string[] {
  const usual = new Set(coverageRows(baseline).map(({ end, figures }) => end + figures));
  const changed = coverageRows(fault).filter(({ end, figures }) => !usual.has(end + figures));
  return [...groupBy(changed, ({ end }) => end)].flatMap(([end, rows]) => {
    const fitting = files.filter((file) => `/${file}`.endsWith(end));
    // Several files may be called index.js. If a row has changed for each, it does not matter which is which.
    return rows.length >= fitting.length ? fitting : [];
  });
}
