import * as jsonc from 'jsonc-parser';
import { NoReport, Unreadable } from '../format.js';
import type { Output } from '../output.js';

/** Where the JSON value that opens at `start` closes, or where it stops being JSON. */
function endOfValue(text: string, start: number): number {
  const scanner = jsonc.createScanner(text, true);
  scanner.setPosition(start);
  let depth = 0;
  do {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === '{' || first === '[') depth++;
    else if (first === '}' || first === ']') depth--;
    else if (first === undefined || !/[",:\dtfn-]/.test(first)) break;
  } while (depth > 0);
  return scanner.getPosition();
}

/** The JSON reports in an output, whatever banners are around them. `opening` matches how one starts. */
export function reportsIn<T>(
  output: Output,
  opening: RegExp,
  isReport: (value: unknown) => value is T,
  what: string,
): T[] {
  const text = output.text().replaceAll('\t', ' ');
  const starts = new RegExp(opening, 'gm');
  const reports: T[] = [];
  let broken: string | undefined;
  for (let match; (match = starts.exec(text));) {
    starts.lastIndex = Math.max(starts.lastIndex, endOfValue(text, match.index));
    try {
      const value: unknown = JSON.parse(text.slice(match.index, starts.lastIndex));
      if (isReport(value)) reports.push(value);
    } catch (error) {
      broken ??= (error as Error).message;
    }
  }
  if (reports.length > 0) return reports;
  throw broken ? new Unreadable(`its JSON is broken (${broken})`) : new NoReport(`there is no ${what} in it`);
}
