import { showPlace } from '../base/paths.js';
import { REPORT_MARK } from '../base/report-file.js';
import { count, listed, shorten } from '../base/words.js';
import { type Finding, findingsOf } from '../results/findings.js';
import type { Report, Result } from '../results/report.js';
import { gateAndColumn, nameOf, remarksOf, SIGNS, toneOf } from '../results/wording.js';
import { cellOf, gridsOf } from './grid.js';
import { caveatsOf, headlineOf, instrumentOf, totalsOf } from './summary.js';
import { oneLine, visible } from './text.js';

// These keep it under the 1 MB that GitHub allows a step summary.
const MOST_FINDINGS = 50;
const MOST_ROWS = 500;
const LONGEST_BLOCK = 4000;

/** As character references, which no Markdown dialect reads as syntax, a link or a mention. */
const inline = (text: string): string =>
  oneLine(shorten(text, 300)).replace(
    /[\\`*_[\]<>&|~$@#!]|:(?=\/\/|:|\w+:)|(?<=www)\./g,
    (character) => `&#${character.charCodeAt(0)};`,
  );

function fenced(text: string | undefined, language: string): string[] {
  if (!text) return [];
  const content = visible(shorten(text, LONGEST_BLOCK)).trimEnd();
  const fence = '`'.repeat(Math.max(2, ...(content.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return [`${fence}${language}\n${content}\n${fence}`];
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map(inline).join(' | ')} |`;
  const rest = rows.length > MOST_ROWS ? `\n\nAnd ${count(rows.length - MOST_ROWS, 'more row')}.` : '';
  return [line(head), `|${' --- |'.repeat(head.length)}`, ...rows.slice(0, MOST_ROWS).map(line)].join('\n') + rest;
}

function finding({ kind, subject, reason, hint, place, advisory, result }: Finding): string[] {
  const facts = [
    place && `At ${showPlace(place)}: ${reason}`,
    result?.why && `Why: ${result.why}`,
    hint && `Hint: ${hint}`,
  ];
  return [
    `### ${kind}${advisory ? ' (advisory)' : ''}: ${inline(subject)}`,
    facts.flatMap((fact) => (fact ? `- ${inline(fact)}` : [])).join('\n'),
    ...fenced(result?.diff, 'diff'),
    ...fenced(result?.output, 'text'),
  ];
}

const resultRow = (result: Result): string[] => [
  `${SIGNS[toneOf(result)]} ${result.verdict}`,
  nameOf(result),
  listed(result.files, 3),
  [gateAndColumn(result), ...remarksOf(result)].filter(Boolean).join('; '),
];

export function toMarkdown(report: Report): string {
  const { results } = report;
  const findings = findingsOf(report);
  const notes = [...report.notes, ...caveatsOf(report)];
  const blocks = [
    REPORT_MARK,
    `## gate-mutate: ${headlineOf(report)}`,
    `${totalsOf(report)}.`,
    ...fenced(report.error ?? undefined, 'text'),
    notes
      .slice(0, MOST_FINDINGS)
      .map((note) => `- Note: ${inline(note)}`)
      .join('\n'),
    ...findings.slice(0, MOST_FINDINGS).flatMap(finding),
    findings.length > MOST_FINDINGS ? `And ${count(findings.length - MOST_FINDINGS, 'more finding')}.` : '',
    ...gridsOf(results).map(({ title, columns, rows }) =>
      table(
        [title, ...columns],
        rows.map(({ name, cells }) => [name, ...cells.map(cellOf)]),
      ),
    ),
    results.length > 0
      ? `### Results\n\n${table(['Verdict', 'Check', 'Files', 'Remarks'], results.map(resultRow))}`
      : '',
    inline(instrumentOf(report)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
