// The tables of an HTML report: plain ones, the grids of a run and the map of an audit.
import { unique } from '../../base/collections.js';
import { count } from '../../base/words.js';
import { type FileMap, legendOf, type MappedFile, MARKS, rollUp, tableOfMap } from '../map.js';
import { type Cell, type Grid, type Mark, SIGNS, type Table } from '../page.js';
import { abridged, markup } from '../text.js';

/** Past these a browser labours, and nobody reads it. */
const [LARGEST_GRID, MOST_FILES] = [2000, 20_000];
/** HTML allows no wider span. */
const WIDEST_SPAN = 1000;
const LONGEST_CHECK = 26;

const scrolling = (name: string, html: string): string =>
  `<div class="scroll" tabindex="0" role="region" aria-label="${markup(name)}">${html}</div>`;

const legend = (cells: Cell[]): string =>
  `<p class="legend">${cells.map(({ text, tone }) => `<span class="${tone}">${markup(text)}</span>`).join(' ')}</p>`;

/** `linkOf` gives the id that the name of a row links to. */
function tableOf({ head, rows }: Table, attributes = '', linkOf?: (row: number) => string): string {
  const body = rows.map(([name, ...cells], row) => {
    const text = markup(name?.text ?? '');
    const data = cells.map((cell) => `<td class="${cell.tone ?? 'soft'}">${markup(cell.text)}</td>`);
    return `<tr><th scope="row">${linkOf ? `<a href="#${linkOf(row)}">${text}</a>` : text}</th>${data.join('')}</tr>`;
  });
  const names = head.map((name) => `<th scope="col">${markup(name)}</th>`);
  return `<table${attributes}><thead><tr>${names.join('')}</tr></thead><tbody>${body.join('\n')}</tbody></table>`;
}

export const plainTable = (table: Table): string => scrolling(table.head[0] ?? '', tableOf(table));

/** A table of folders, each of which links to a table of its files, by their whole paths and with those at fault first. */
export function mapTables(map: FileMap): string {
  const rows = rollUp(map.files);
  if (rows.length === 0) return '';
  const attributes = ` class="map" role="table" style="--probes:${map.probes.length}"`;
  const isCaught = ({ states }: MappedFile) => states.every((state) => !state || state === 'caught');
  const isLarge = map.files.length > MOST_FILES;
  const lineOf = ({ path, states }: MappedFile): Cell[] => [
    { text: path },
    ...states.map((state) => (state ? { text: MARKS[state].sign, tone: MARKS[state].tone } : { text: '' })),
  ];
  const folders = rows.map(({ name, files }, row) => {
    const shown = [...files.filter((file) => !isCaught(file)), ...(isLarge ? [] : files.filter(isCaught))];
    const table = tableOf({ head: ['File', ...map.probes], rows: shown.map(lineOf) }, attributes);
    const summary = `<summary>${markup(name)} <span class="soft">${count(files.length, 'file')}</span></summary>`;
    return `<details>${summary}<div id="folder-${row}">${table}</div></details>`;
  });
  return [
    legend(legendOf(map)),
    tableOf(tableOfMap(map.probes, rows), attributes, (row) => `folder-${row}`),
    `<details><summary>Each file, by folder</summary><div>${folders.join('\n')}</div></details>`,
    isLarge ? '<p class="soft">Files in which every probe was caught are counted, not listed.</p>' : '',
  ].join('\n');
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

function gridTable({ gate, rows: all }: Grid): string {
  const rows = all.slice(0, LARGEST_GRID);
  const marks = rows.flatMap((row) => row.marks);
  // The checks that only were collateral come last, so that the rows' own checks form a diagonal.
  const ordered = unique([...marks.filter(({ sign }) => sign !== '▲'), ...marks].map(({ check }) => check));
  const checks = ordered.slice(0, LARGEST_GRID);
  const position = new Map(checks.map((check, index) => [check, index]));

  const header = (check: string) =>
    `<th scope="col" title="${markup(check)}"><span>${markup(abridged(check, LONGEST_CHECK))}</span></th>`;
  const head = `<tr><th scope="col">${gate === 'gate' ? 'Row' : markup(gate)}</th>${checks.map(header).join('')}</tr>`;
  // A row's name repeats its outcome, as its marks may be scrolled out of sight.
  const body = rows.map(({ name, tone, outcome, link, marks: own }) => {
    const title = link ? `<a href="#${link}">${markup(name)}</a>` : markup(name);
    const remark = outcome && ` <small class="${tone}">${markup(outcome)}</small>`;
    return `<tr><th scope="row"><b class="${tone}">${SIGNS[tone]}</b> ${title}${remark}</th>${cellsOf(own, position)}</tr>`;
  });
  const table = `<table class="checks"><thead>${head}</thead><tbody>${body.join('\n')}</tbody></table>`;
  const isCut = Math.max(all.length, ordered.length) > LARGEST_GRID;
  const cut = isCut ? `<p class="soft">Only the first ${count(LARGEST_GRID, 'row')} and checks are shown.</p>` : '';
  return scrolling(`Rows against the checks of ${gate}`, table) + cut;
}

const GRID_SIGNS: Cell[] = [
  { tone: 'good', text: '● its check failed, as it must' },
  { tone: 'bad', text: '✗ a finding' },
  { tone: 'warn', text: '▲ collateral' },
  { tone: 'warn', text: '– skipped, or a known gap' },
];

export const gridTables = (grids: Grid[]): string =>
  grids.length > 0 ? legend(GRID_SIGNS) + grids.map(gridTable).join('\n') : '';
