// Which files a failure is about, where no diagnostic says so.
import { groupBy, pushTo, unique } from '../../base/collections.js';
import type { FileNames } from '../../strategies/named-files.js';
import type { Trial } from '../../strategies/strategy.js';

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
