import { groupBy, unique } from '../../base/collections.js';
import { count, listed } from '../../base/words.js';
import type { Result } from '../../results/report.js';
import { gateAndColumn } from '../../results/wording.js';
import { isSwept } from './groups.js';
import { isKnownGap, toneOf } from './wording.js';

/** Rows against the gates or columns that they were shown to. */
export interface Grid {
  title: string;
  columns: string[];
  rows: { name: string; cells: (Result | undefined)[] }[];
}

function gridOf(title: string, results: Result[]): Grid[] {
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
  return results.length > 0 ? [{ title, columns, rows }] : [];
}

export const gridsOf = (results: Result[]): Grid[] => [
  ...gridOf(
    'Plants and consumers',
    results.filter((result) => result.consumer),
  ),
  ...gridOf(
    'Matrix',
    results.filter((result) => !result.consumer && result.column !== null),
  ),
];

export function cellOf(result: Result | undefined): string {
  if (!result) return '·';
  return isKnownGap(result) ? 'gap' : result.verdict === 'survived' && result.consumer ? 'STALE' : result.verdict;
}
