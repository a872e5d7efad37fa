import { showPlace } from '../../base/paths.js';
import type { Finding } from '../../results/findings.js';
import type { Report, Result } from '../../results/report.js';
import { gateAndColumn, nameOf } from '../../results/wording.js';
import { filesInBrief } from '../folders.js';
import { andMore, blocks, entry, fenced, folderTable, list, MOST_ENTRIES, page, section, table } from '../markdown.js';
import { cellOf, gridsOf } from './grid.js';
import { type Fault, faultsOf, filesOf, linesOf } from './groups.js';
import { caveatsOf, headlineOf, totalsOf } from './summary.js';
import { remarksOf, SIGNS, toneOf } from './wording.js';

const MOST_EXAMPLES = 3;

const example = ({ kind, subject, reason, hint, place, result }: Finding): string =>
  blocks(
    list([
      `${kind}: ${subject}`,
      place ? `At ${showPlace(place)}: ${reason}` : `Found: ${reason}`,
      result?.why && `Why: ${result.why}`,
      hint && `Hint: ${hint}`,
    ]),
    fenced(result?.diff, 'diff'),
    fenced(result?.output, 'text'),
  );

const faultEntry = ({ kind, title, extent, advisory, files, examples }: Fault): string =>
  entry(
    `✗ ${kind}${advisory ? ' (advisory)' : ''}`,
    title + (extent && `: ${extent}`),
    files.length > 3 ? folderTable(files) : '',
    ...examples.slice(0, MOST_EXAMPLES).map(example),
  );

function resultRow(results: Result[]): string[] {
  const first = results[0]!;
  return [
    `${SIGNS[toneOf(first)]} ${first.verdict}`,
    nameOf(first),
    filesInBrief(filesOf(results)),
    [gateAndColumn(first), remarksOf(results)].filter(Boolean).join('; '),
  ];
}

export function toMarkdown(report: Report): string {
  const { results } = report;
  const faults = faultsOf(report);
  return page(report, `gate-mutate: ${headlineOf(report)}`, totalsOf(report), [
    ...faults.slice(0, MOST_ENTRIES).map(faultEntry),
    andMore(faults.length, MOST_ENTRIES, 'check'),
    fenced(report.error, 'text'),
    list([...report.notes, ...caveatsOf(report)].map((note) => `Note: ${note}`)),
    ...gridsOf(results).map(({ title, columns, rows }) =>
      table(
        [title, ...columns],
        rows.map(({ name, cells }) => [name, ...cells.map(cellOf)]),
      ),
    ),
    section('Results', table(['Verdict', 'Check', 'Files', 'Remarks'], linesOf(results).map(resultRow))),
  ]);
}
