import { showPlace } from '../base/paths.js';
import { REPORT_MARK } from '../base/report-file.js';
import { type Finding, findingsOf } from '../results/findings.js';
import type { Report, Result } from '../results/report.js';
import { reasonOf, remarksOf, SIGNS, titleOf, toneOf } from '../results/wording.js';
import { gridsOf } from './grid.js';
import { checkGrids, plainGrid } from './html-grid.js';
import { STYLE } from './html-style.js';
import { caveatsOf, headlineOf, instrumentOf, totalsOf } from './summary.js';
import { duration, markup } from './text.js';

const MOST_OPEN = 5;
const LEGEND =
  '<p class="soft"><span class="good">●</span> its check failed, as it must &emsp; <span class="bad">✗</span> a finding &emsp; ' +
  '<span class="warn">▲</span> collateral &emsp; <span class="warn">–</span> skipped, or a known gap</p>';

const paragraph = (text: string | undefined, label = ''): string =>
  text ? `<p>${label && `<span class="soft">${label}:</span> `}${markup(text)}</p>` : '';

function diffBlock(diff: string): string {
  const tone = (line: string) => (/^(---|\+\+\+|@@)/.test(line) ? 'soft' : { '+': 'good', '-': 'bad' }[line[0] ?? '']);
  const lines = diff
    .trimEnd()
    .split('\n')
    .map((line) => (tone(line) ? `<span class="${tone(line)}">${markup(line)}</span>` : markup(line)));
  return diff && `<pre>${lines.join('\n')}</pre>`;
}

function entry(
  id: string,
  open: boolean,
  tone: keyof typeof SIGNS,
  kind: string,
  title: string,
  remark: string,
  body: string[],
): string {
  const summary = `<b class="${tone}">${SIGNS[tone]} ${markup(kind)}</b>${markup(title)} <span class="soft">${markup(remark)}</span>`;
  return `<details${open ? ' open' : ''}><summary>${summary}</summary><div id="${id}">${body.join('')}</div></details>`;
}

function resultEntry(result: Result, id: string, open = false): string {
  return entry(id, open, toneOf(result), result.verdict, titleOf(result), remarksOf(result).join('; '), [
    paragraph(reasonOf(result)),
    paragraph(result.hint, 'Hint'),
    paragraph(result.why, 'Why'),
    paragraph(`${result.id}, at ${showPlace(result.place)}`, 'Row'),
    diffBlock(result.diff),
    result.output ? `<pre>${markup(result.output)}</pre>` : '',
    paragraph(result.log, 'Log'),
  ]);
}

const section = (id: string, title: string, parts: string[]) =>
  parts.length > 0 ? [{ id, title, html: parts.join('\n') }] : [];

/** One page with no script, which its own policy forbids to fetch anything. */
export function toHtml(report: Report): string {
  const { results } = report;
  const numbers = new Map(results.map((result, index) => [result, index]));
  const anchorOf = (result: Result) => `result-${numbers.get(result)}`;
  const findingEntry = ({ kind, subject, reason, hint, advisory, result }: Finding, index: number) =>
    result
      ? resultEntry(result, anchorOf(result), index < MOST_OPEN)
      : entry(`finding-${index}`, index < MOST_OPEN, 'bad', kind, subject, advisory ? 'advisory' : '', [
          paragraph(reason),
          paragraph(hint, 'Hint'),
        ]);
  const grids = checkGrids(report, anchorOf);
  const sections = [
    ...section('findings', 'Findings', findingsOf(report).map(findingEntry)),
    ...section(
      'grid',
      'Rows and checks',
      grids.length > 0 ? [LEGEND, ...grids, ...gridsOf(results).map(plainGrid)] : [],
    ),
    ...section(
      'passed',
      'Results that pass',
      results.filter(({ ok }) => ok).map((result) => resultEntry(result, anchorOf(result))),
    ),
  ];
  const notes = [...report.notes, ...caveatsOf(report)];
  return `<!doctype html>
${REPORT_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>gate-mutate: ${headlineOf(report)}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<h1>gate-mutate: <span class="${report.ok ? 'good' : 'bad'}">${headlineOf(report)}</span></h1>
<p>${totalsOf(report)} <span class="soft">in ${duration(report.durationMs)}</span></p>
${notes.map((note) => `<p class="soft">${markup(note)}</p>`).join('\n')}
<nav>${sections.map(({ id, title }) => `<a href="#${id}">${title}</a>`).join('')}</nav>
</header>
<main>
${report.error === null ? '' : `<pre>${markup(report.error)}</pre>`}
${sections.map(({ id, title, html }) => `<section id="${id}"><h2>${title}</h2>\n${html}</section>`).join('\n')}
</main>
<footer>${markup(instrumentOf(report))}</footer>
</body>
</html>
`;
}
