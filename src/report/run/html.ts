import { showPlace } from '../../base/paths.js';
import { count, shellWord } from '../../base/words.js';
import type { Finding } from '../../results/findings.js';
import type { Report, Result } from '../../results/report.js';
import { gateAndColumn, nameOf, reasonOf, titleOf } from '../../results/wording.js';
import { filesInBrief } from '../folders.js';
import { block, command, entry, fileList, page, paragraph } from '../html.js';
import { markup } from '../text.js';
import { gridsOf } from './grid.js';
import { type Fault, faultsOf, filesOf, linesOf } from './groups.js';
import { type AnchorOf, checkGrids, plainGrid } from './html-grid.js';
import { caveatsOf, headlineOf, totalsOf } from './summary.js';
import { remarksOf, SIGNS, toneOf } from './wording.js';

/** With more checks at fault all start closed, so that each is in sight. */
const MOST_OPEN = 2;
/** Of a sweep's failures, so many get an entry with their diff. The others are listed. */
const MOST_SWEPT = 50;

function diffBlock(diff: string): string {
  const tone = (line: string) => (/^(---|\+\+\+|@@)/.test(line) ? 'soft' : { '+': 'good', '-': 'bad' }[line[0] ?? '']);
  const lines = diff
    .trimEnd()
    .split('\n')
    .map((line) => (tone(line) ? `<span class="${tone(line)}">${markup(line)}</span>` : markup(line)));
  return diff && `<pre>${lines.join('\n')}</pre>`;
}

// The log is left out, as the page may be read on another machine. The command makes it again.
const resultBody = (result: Result): string[] => [
  paragraph(reasonOf(result)),
  paragraph(result.hint, 'Hint'),
  paragraph(result.why, 'Why'),
  paragraph(`${result.id}, at ${showPlace(result.place)}`, 'Row'),
  diffBlock(result.diff),
  block(result.output),
  result.ok ? '' : command(`gate-mutate run ${shellWord(result.id)}`, 'Reproduce'),
];

const headingOf = (results: Result[]) => {
  const tone = toneOf(results[0]!);
  return { tone, kind: `${SIGNS[tone]} ${results[0]!.verdict}`, remark: remarksOf(results) };
};

const resultEntry = (result: Result, anchorOf: AnchorOf): string =>
  entry({ ...headingOf([result]), title: titleOf(result), id: anchorOf(result) }, resultBody(result));

/** Those of many results that get an entry of their own: all that had a trial of their own, and a few more. */
const detailed = (results: Result[], few: number): Result[] =>
  results.filter((result, index) => index < few || result.evidence !== 'pooled' || result.collateral.length > 0);

const resultsOf = ({ findings }: Fault): Result[] => findings.flatMap(({ result }) => result ?? []);

const findingBody = ({ reason, hint, place, result }: Finding): string[] =>
  result
    ? resultBody(result)
    : [paragraph(reason), paragraph(hint, 'Hint'), paragraph(place && showPlace(place), 'Gate')];

function faultEntry(fault: Fault, id: string, open: boolean, anchorOf: AnchorOf): string {
  const { kind, title, extent, advisory, findings, examples, files } = fault;
  const results = resultsOf(fault);
  const own = detailed(results, MOST_SWEPT);
  const remark = [extent, findings.length === 1 && results[0]?.column, advisory && 'advisory']
    .filter(Boolean)
    .join('; ');
  const heading = { tone: advisory ? ('warn' as const) : ('bad' as const), kind: `✗ ${kind}`, title, remark, id, open };
  if (results.length < 2) return entry(heading, findings.flatMap(findingBody));
  return entry(heading, [
    examples.length === 1 ? paragraph(examples[0]!.hint, 'Hint') : '',
    own.length > 10 ? fileList(files) : '',
    ...own.map((result) => resultEntry(result, anchorOf)),
    own.length < results.length
      ? paragraph(`And ${count(results.length - own.length, 'more file')}, listed above.`)
      : '',
  ]);
}

function passedEntry(results: Result[], id: string, anchorOf: AnchorOf): string {
  const first = results[0]!;
  if (results.length === 1) return resultEntry(first, anchorOf);
  const lane = gateAndColumn(first);
  const title = `${nameOf(first)} · ${filesInBrief(filesOf(results))}${lane && ` [${lane}]`}`;
  return entry({ ...headingOf(results), title, id }, [
    fileList(filesOf(results)),
    ...detailed(results, 1).map((result) => resultEntry(result, anchorOf)),
  ]);
}

/** A result is told of by an entry of its own, or else by the entry that lists it. */
function anchorsOf(faults: Fault[], passed: Result[][]): AnchorOf {
  const anchors = new Map<Result, string>();
  const place = (results: Result[], id: string, few: number) => {
    for (const result of results) anchors.set(result, id);
    if (results.length > 1) detailed(results, few).forEach((result, at) => anchors.set(result, `${id}-${at}`));
  };
  faults.forEach((fault, index) => place(resultsOf(fault), `fault-${index}`, MOST_SWEPT));
  passed.forEach((results, index) => place(results, `passed-${index}`, 1));
  return (result) => anchors.get(result)!;
}

export function toHtml(report: Report): string {
  const faults = faultsOf(report);
  const passed = linesOf(report.results.filter(({ ok }) => ok));
  const anchorOf = anchorsOf(faults, passed);
  return page(report, {
    name: 'gate-mutate',
    headline: headlineOf(report),
    tone: report.ok ? 'good' : 'bad',
    totals: totalsOf(report),
    notes: [...report.notes, ...caveatsOf(report)],
    sections: [
      {
        id: 'findings',
        title: 'Findings',
        body: faults.map((fault, index) => faultEntry(fault, `fault-${index}`, faults.length <= MOST_OPEN, anchorOf)),
      },
      { id: 'error', title: 'Error', body: [block(report.error)] },
      {
        id: 'grid',
        title: 'Rows and checks',
        body: [...checkGrids(report, anchorOf), ...gridsOf(report.results).map(plainGrid)],
      },
      {
        id: 'passed',
        title: 'Results that pass',
        body: passed.map((results, index) => passedEntry(results, `passed-${index}`, anchorOf)),
      },
    ],
  });
}
