import { groupBy, unique } from '../base/collections.js';
import { listed } from '../base/words.js';
import type { Result } from '../results/report.js';
import { gateAndColumn } from '../results/wording.js';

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
  const perId = groupBy(mutants, ([first]) => first!.id);
  const rows = mutants.map((own) => {
    const { id, files } = own[0]!;
    const worst = (some: Result[]) => some.find((result) => !result.ok) ?? some[0];
    return {
      name: perId.get(id)!.length > 1 ? `${id} (${listed(files, 1)})` : id,
      cells: columns.map((column) => worst(own.filter((result) => columnOf(result) === column))),
    };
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
  if (result?.verdict !== 'survived') return result?.verdict ?? '·';
  return result.ok ? 'gap' : result.consumer ? 'STALE' : 'survived';
}
