import { groupBy, unique } from '../base/collections.js';
import { count } from '../base/words.js';
import type { Report, Result } from '../results/report.js';
import { toneOf } from '../results/wording.js';
import { cellOf, type Grid } from './grid.js';
import { markup } from './text.js';

/** Past this a browser labours, and nobody reads it. */
const LARGEST = 2000;
/** HTML allows no wider span. */
const WIDEST_SPAN = 1000;

const scrolling = (name: string, table: string): string =>
  `<div class="scroll" tabindex="0" role="region" aria-label="${markup(name)}">${table}</div>`;

export function plainGrid({ title, columns, rows }: Grid): string {
  const head = [title, ...columns].map((column) => `<th scope="col">${markup(column)}</th>`).join('');
  const cell = (result?: Result) => `<td class="${result ? toneOf(result) : 'soft'}">${cellOf(result)}</td>`;
  const body = rows.map(
    ({ name, cells }) => `<tr><th scope="row">${markup(name)}</th>${cells.map(cell).join('')}</tr>`,
  );
  return scrolling(title, `<table><thead><tr>${head}</tr></thead><tbody>${body.join('\n')}</tbody></table>`);
}

/** Empty cells are merged, so the page grows with the marks and not with rows times checks. */
const blank = (cells: number): string =>
  cells <= 0 ? '' : `<td colspan="${Math.min(cells, WIDEST_SPAN)}"></td>${blank(cells - WIDEST_SPAN)}`;

const mark = (tone: string, sign: string, meaning: string): string =>
  `<td class="${tone}" title="${markup(meaning)}">${sign}</td>`;

function gateGrid(report: Report, gate: string, results: Result[], anchorOf: (result: Result) => string): string {
  const rows = [...groupBy(results, ({ id }) => id)].slice(0, LARGEST);
  const unwatched = new Set(report.uncovered.filter((one) => one.gate === gate).map(({ check }) => check));
  const tripped = rows.flatMap(([, own]) =>
    own.flatMap(({ label, collateral }) => (label === null ? collateral : [label, ...collateral])),
  );
  const labels = rows.flatMap(([, own]) => own.flatMap(({ label }) => label ?? []));
  const checks = unique([...unwatched, ...labels, ...tripped]).slice(0, LARGEST);
  const position = new Map(checks.map((check, index) => [check, index]));

  const body = rows.map(([id, own]) => {
    const marks = new Map<string, string>();
    for (const check of own.flatMap(({ collateral }) => collateral)) {
      marks.set(check, mark('warn', '▲', `${check}: collateral`));
    }
    for (const [label, all] of groupBy(own, (result) => result.label)) {
      const worst = all.find((result) => !result.ok) ?? all.find((result) => toneOf(result) === 'warn') ?? all[0]!;
      const sign = { good: '●', warn: '–', bad: '✗' }[toneOf(worst)]!;
      if (label !== null) marks.set(label, mark(toneOf(worst), sign, `${label}: ${worst.verdict}`));
    }
    const cells = [...marks]
      .flatMap(([check, cell]) => (position.has(check) ? [{ at: position.get(check)!, cell }] : []))
      .sort((a, b) => a.at - b.at);
    const line = cells.map(({ at, cell }, index) => blank(at - (cells[index - 1]?.at ?? -1) - 1) + cell).join('');
    const rest = blank(checks.length - (cells.at(-1)?.at ?? -1) - 1);
    const target = own.find((result) => !result.ok) ?? own[0]!;
    return `<tr><th scope="row"><a href="#${anchorOf(target)}" tabindex="-1">${markup(id)}</a></th>${line}${rest}</tr>`;
  });
  const header = (check: string) =>
    unwatched.has(check)
      ? `<th scope="col" class="warn" title="${markup(check)}: no row"><span>no row: ${markup(check)}</span></th>`
      : `<th scope="col" title="${markup(check)}"><span>${markup(check)}</span></th>`;
  const head = `<tr><th scope="col">${gate === 'gate' ? 'Row' : markup(gate)}</th>${checks.map(header).join('')}</tr>`;
  const cut =
    Math.max(rows.length, checks.length) === LARGEST
      ? `<p class="soft">Only the first ${count(LARGEST, 'row')} and checks are shown.</p>`
      : '';
  return (
    scrolling(
      `Rows against the checks of ${gate}`,
      `<table class="checks"><thead>${head}</thead><tbody>${body.join('\n')}</tbody></table>`,
    ) + cut
  );
}

/** For each gate, its rows against the checks that each tripped. */
export const checkGrids = (report: Report, anchorOf: (result: Result) => string): string[] =>
  [...groupBy(report.results, ({ gate }) => gate)].map(([gate, results]) => gateGrid(report, gate, results, anchorOf));
