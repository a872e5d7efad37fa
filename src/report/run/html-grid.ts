import { groupBy, unique } from '../../base/collections.js';
import { count } from '../../base/words.js';
import type { Report, Result } from '../../results/report.js';
import type { Tone } from '../about.js';
import { legend, scrolling } from '../html.js';
import { abridged, markup } from '../text.js';
import { cellOf, type Grid } from './grid.js';
import { SIGNS, toneOf } from './wording.js';

/** The id of the element that tells of a result. */
export type AnchorOf = (result: Result) => string;

/** Past this a browser labours, and nobody reads it. */
const LARGEST = 2000;
/** HTML allows no wider span. */
const WIDEST_SPAN = 1000;
const LONGEST_CHECK = 26;

const LEGEND = legend([
  ['good', '●', 'its check failed, as it must'],
  ['bad', '✗', 'a finding'],
  ['warn', '▲', 'collateral'],
  ['warn', '–', 'skipped, or a known gap'],
]);

export function plainGrid({ title, columns, rows }: Grid): string {
  const head = [title, ...columns].map((column) => `<th scope="col">${markup(column)}</th>`).join('');
  const cell = (result?: Result) => `<td class="${result ? toneOf(result) : 'soft'}">${cellOf(result)}</td>`;
  const body = rows.map(
    ({ name, cells }) => `<tr><th scope="row">${markup(name)}</th>${cells.map(cell).join('')}</tr>`,
  );
  return scrolling(title, `<table><thead><tr>${head}</tr></thead><tbody>${body.join('\n')}</tbody></table>`);
}

interface Mark {
  check: string;
  tone: Tone;
  sign: string;
  meaning: string;
}

interface GridRow {
  tone: keyof typeof SIGNS;
  /** It repeats the row's outcome, as its marks may be scrolled out of sight. */
  head: string;
  marks: Mark[];
}

const interestOf = (result: Result): number =>
  !result.ok ? 3 : result.collateral.length > 0 ? 2 : Number(toneOf(result) === 'warn');

/** The result that a reader would look for first. */
const mostTelling = (results: Result[]): Result =>
  results.reduce((best, result) => (interestOf(result) > interestOf(best) ? result : best));

const worstTone = (results: Result[]) =>
  (['bad', 'warn'] as const).find((tone) => results.some((result) => toneOf(result) === tone)) ?? 'good';

const headOf = (tone: keyof typeof SIGNS, html: string, remark: string): string =>
  `<th scope="row"><b class="${tone}">${SIGNS[tone]}</b> ${html}${remark && ` <small class="${tone}">${remark}</small>`}</th>`;

function gridRow(results: Result[], anchorOf: AnchorOf): GridRow {
  const tripped = results.flatMap(({ label, ok, verdict, collateral }) =>
    collateral.map((check): Mark =>
      // A control must trip no check, so one that it trips is the finding itself.
      label === null && !ok
        ? { check, tone: 'bad', sign: '✗', meaning: verdict }
        : { check, tone: 'warn', sign: '▲', meaning: 'collateral' },
    ),
  );
  const own = [...groupBy(results, ({ label }) => label)].flatMap(([check, all]): Mark[] => {
    const tone = worstTone(all);
    const meaning = all.find((result) => toneOf(result) === tone)!.verdict;
    return check === null ? [] : [{ check, tone, sign: { good: '●', warn: '–', bad: '✗' }[tone], meaning }];
  });
  const tone = worstTone(results);
  const target = mostTelling(results);
  const outcome = tone === 'good' && target.label !== null ? '' : cellOf(results.find((one) => toneOf(one) === tone));
  const link = `<a href="#${anchorOf(target)}">${markup(target.id)}</a>`;
  return { tone, head: headOf(tone, link, outcome), marks: [...tripped, ...own] };
}

/** Empty cells are merged, so the page grows with the marks and not with rows times checks. */
const blank = (cells: number): string =>
  cells <= 0 ? '' : `<td colspan="${Math.min(cells, WIDEST_SPAN)}"></td>${blank(cells - WIDEST_SPAN)}`;

/** Of several marks under one check, the last is shown. */
function cellsOf(marks: Mark[], position: Map<string, number>): string {
  const placed = new Map(
    marks.flatMap((mark) => (position.has(mark.check) ? [[position.get(mark.check)!, mark]] : [])),
  );
  const cells = [...placed].sort(([a], [b]) => a - b);
  const line = cells.map(
    ([at, { check, tone, sign, meaning }], index) =>
      `${blank(at - (cells[index - 1]?.[0] ?? -1) - 1)}<td class="${tone}" title="${markup(`${check}: ${meaning}`)}">${sign}</td>`,
  );
  return line.join('') + blank(position.size - (cells.at(-1)?.[0] ?? -1) - 1);
}

function gateGrid(gate: string, results: Result[], uncovered: string[], anchorOf: AnchorOf): string {
  const noRow: GridRow = {
    tone: 'bad',
    head: headOf('bad', 'no row', count(uncovered.length, 'uncovered check')),
    marks: uncovered.map((check) => ({ check, tone: 'bad', sign: '✗', meaning: 'uncovered' })),
  };
  const rows = [
    ...(uncovered.length > 0 ? [noRow] : []),
    ...Array.from(groupBy(results, ({ id }) => id).values(), (own) => gridRow(own, anchorOf)),
  ]
    .sort((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad'))
    .slice(0, LARGEST);
  const marks = rows.flatMap((row) => row.marks);
  // The checks that only were collateral come last, so that the rows' own checks form a diagonal.
  const checks = unique([...marks.filter(({ sign }) => sign !== '▲'), ...marks].map(({ check }) => check)).slice(
    0,
    LARGEST,
  );
  const position = new Map(checks.map((check, index) => [check, index]));

  const header = (check: string) =>
    `<th scope="col" title="${markup(check)}"><span>${markup(abridged(check, LONGEST_CHECK))}</span></th>`;
  const head = `<tr><th scope="col">${gate === 'gate' ? 'Row' : markup(gate)}</th>${checks.map(header).join('')}</tr>`;
  const body = rows.map((row) => `<tr>${row.head}${cellsOf(row.marks, position)}</tr>`);
  const table = `<table class="checks"><thead>${head}</thead><tbody>${body.join('\n')}</tbody></table>`;
  const isCut = Math.max(rows.length, checks.length) === LARGEST;
  const cut = isCut ? `<p class="soft">Only the first ${count(LARGEST, 'row')} and checks are shown.</p>` : '';
  return scrolling(`Rows against the checks of ${gate}`, table) + cut;
}

/** For each gate, its rows against the checks that each tripped. Failing rows come first. */
export function checkGrids({ results, uncovered }: Report, anchorOf: AnchorOf): string[] {
  const grids = Array.from(
    groupBy(results, ({ gate }) => gate),
    ([gate, own]) => {
      const checks = uncovered.flatMap((one) => (one.gate === gate ? one.check : []));
      return gateGrid(gate, own, checks, anchorOf);
    },
  );
  return grids.length > 0 ? [LEGEND, ...grids] : [];
}
