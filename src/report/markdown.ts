// The parts of a Markdown report. Each takes any text, and keeps it text.
import { REPORT_MARK } from '../base/report-file.js';
import { count, shorten } from '../base/words.js';
import { type AnyReport, instrumentOf, originOf } from './about.js';
import { folderLines } from './folders.js';
import { markup, oneLine, visible } from './text.js';

export const MOST_ENTRIES = 50;
const MOST_ROWS = 500;
const LONGEST_BLOCK = 4000;
/** GitHub drops a step summary of more than 1 MiB. */
const MOST_BYTES = 900_000;

/** As character references, which no Markdown dialect reads as syntax, a link or a mention. */
export const inline = (text: string): string =>
  oneLine(shorten(text, 500)).replace(
    /[\\`*_[\]<>&|~$@#!]|:(?=\/\/|:|\w+:)|(?<=www)\./g,
    (character) => `&#${character.charCodeAt(0)};`,
  );

export function fenced(text: string | null | undefined, language: string): string {
  if (!text) return '';
  const content = visible(shorten(text, LONGEST_BLOCK)).trimEnd();
  const fence = '`'.repeat(Math.max(2, ...(content.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${content}\n${fence}`;
}

export const blocks = (...parts: string[]): string => parts.filter(Boolean).join('\n\n');

export const andMore = (all: number, shown: number, noun: string): string =>
  all > shown ? `And ${count(all - shown, `more ${noun}`)}.` : '';

/** Each item must start with words of our own, as the start of a line has more syntax than `inline` hides. */
export function list(items: (string | false | undefined)[]): string {
  const lines = items.flatMap((item) => (item ? `- ${inline(item)}` : []));
  return blocks(lines.slice(0, MOST_ENTRIES).join('\n'), andMore(lines.length, MOST_ENTRIES, 'line'));
}

export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const line = (cells: string[]) => `| ${cells.map(inline).join(' | ')} |`;
  const lines = [line(head), `|${' --- |'.repeat(head.length)}`, ...rows.slice(0, MOST_ROWS).map(line)];
  return blocks(lines.join('\n'), andMore(rows.length, MOST_ROWS, 'row'));
}

export const folderTable = (files: string[]): string =>
  table(
    ['Where', 'Files'],
    folderLines(files, 12).map(({ name, holds }) => [name, holds || '1 file']),
  );

export const section = (title: string, ...parts: string[]): string =>
  blocks(...parts) && blocks(`### ${title}`, ...parts);

/** One line that opens to its parts. */
export const entry = (kind: string, title: string, ...parts: string[]): string =>
  blocks(`<details><summary><b>${markup(kind)}</b> ${inline(title)}</summary>`, ...parts, '</details>');

export function page(report: AnyReport, title: string, totals: string, parts: string[]): string {
  const origin = originOf(report);
  let bytes = 0;
  const fitting = parts.filter((part) => (bytes += Buffer.byteLength(part)) <= MOST_BYTES);
  const cut = fitting.length < parts.length ? 'The rest is left out, to keep within the size of a step summary.' : '';
  const foot = inline(instrumentOf(report)) + (origin && ` Run in ${inline(origin)}`);
  return `${blocks(REPORT_MARK, `## ${title}`, `${totals}.`, ...fitting, cut, foot)}\n`;
}
