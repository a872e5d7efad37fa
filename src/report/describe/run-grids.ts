// The grids of a run: its rows against its gates and columns, and against the checks that each row tripped.
import { groupBy, unique } from '../../base/collections.js';
import { count, listed } from '../../base/words.js';
import type { Report, Result } from '../../results/report.js';
import { gateAndColumn } from '../../results/wording.js';
import type { Block, Grid, Mark, Tone } from '../page.js';
import { isKnownGap, isSwept, toneOf } from './results.js';

function tableOf(title: string, results: Result[]): Block[] {
  const columnOf = (result: Result) => gateAndColumn(result) || result.gate;
  const columns = unique(results.map(columnOf));
  const mutants = [...groupBy(results, ({ id, files }) => JSON.stringify([id, files])).values()];
  const worst = (some: Result[]) => some.find((result) => !result.ok) ?? some[0];
  const lines = mutants.map((own) => ({
    own,
    cells: columns.map((column) => worst(own.filter((result) => columnOf(result) === column))),
  }));
  const rows = [...groupBy(lines, ({ own }) => own[0]!.id)].flatMap(([id, ofRow]) => {
    if (ofRow.length === 1) return [{ name: id, cells: ofRow[0]!.cells }];
    // Many files that fare alike share a line.
    const groups = groupBy(ofRow, ({ cells }) =>
      cells.map((cell) => cell && (toneOf(cell) === 'good' || cellOf(cell))).join(),
    );
    return [...groups.values()].flatMap((group) =>
      group.length > 3
        ? [
            {
              name: `${id} (${count(group.length, 'file')})`,
              cells: (group.find(({ own }) => isSwept(own)) ?? group[0]!).cells,
            },
          ]
        : group.map(({ own, cells }) => ({ name: `${id} (${listed(own[0]!.files, 1)})`, cells })),
    );
  });
  const lineOf = ({ name, cells }: (typeof rows)[number]) => [
    { text: name },
    ...cells.map((cell) => ({ text: cellOf(cell), tone: cell && toneOf(cell) })),
  ];
  return results.length > 0 ? [{ type: 'table', head: [title, ...columns], rows: rows.map(lineOf) }] : [];
}

export const tablesOf = (results: Result[]): Block[] => [
  ...tableOf(
    'Plants and consumers',
    results.filter((result) => result.consumer),
  ),
  ...tableOf(
    'Matrix',
    results.filter((result) => !result.consumer && result.column !== null),
  ),
];

function cellOf(result: Result | undefined): string {
  if (!result) return '·';
  return isKnownGap(result) ? 'gap' : result.verdict === 'survived' && result.consumer ? 'STALE' : result.verdict;
}

const interestOf = (result: Result): number =>
  !result.ok ? 3 : result.collateral.length > 0 ? 2 : Number(toneOf(result) === 'warn');

const worstOf = (results: Result[]): Result =>
  results.find(({ ok }) => !ok) ?? results.find((result) => toneOf(result) === 'warn') ?? results[0]!;

const MARKS: Record<Tone, string> = { good: '●', warn: '–', bad: '✗', soft: '' };

function gridRow(results: Result[], links: Map<Result, string>): Grid['rows'][number] {
  const tripped = results.flatMap(({ label, ok, verdict, collateral }) =>
    collateral.map((check): Mark =>
      // A control must trip no check, so one that it trips is the finding itself.
      label === null && !ok
        ? { check, tone: 'bad', sign: '✗', meaning: verdict }
        : { check, tone: 'warn', sign: '▲', meaning: 'collateral' },
    ),
  );
  const own = [...groupBy(results, ({ label }) => label)].flatMap(([check, all]): Mark[] => {
    const worst = worstOf(all);
    return check === null ? [] : [{ check, tone: toneOf(worst), sign: MARKS[toneOf(worst)], meaning: worst.verdict }];
  });
  const worst = worstOf(results);
  // The link leads to the result that a reader would look for first.
  const target = results.reduce((best, result) => (interestOf(result) > interestOf(best) ? result : best));
  const outcome = toneOf(worst) === 'good' && worst.label !== null ? '' : cellOf(worst);
  return { name: worst.id, tone: toneOf(worst), outcome, link: links.get(target), marks: [...tripped, ...own] };
}

/** One grid for each gate, with its failing rows first. `links` has the id of the entry that tells of each result. */
export function gridsOf({ results, uncovered }: Report, links: Map<Result, string>): Grid[] {
  return Array.from(
    groupBy(results, ({ gate }) => gate),
    ([gate, own]) => {
      const marks = uncovered
        .filter((one) => one.gate === gate)
        .map(({ check }): Mark => ({ check, tone: 'bad', sign: '✗', meaning: 'uncovered' }));
      const noRow = { name: 'no row', tone: 'bad' as const, outcome: count(marks.length, 'uncovered check'), marks };
      const rows = Array.from(groupBy(own, ({ id }) => id).values(), (ofRow) => gridRow(ofRow, links));
      rows.sort((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad'));
      return { gate, rows: marks.length > 0 ? [noRow, ...rows] : rows };
    },
  );
}
