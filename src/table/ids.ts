import { asList, isRecord } from '../base/collections.js';
import { showPlace } from '../base/place.js';
import { kebab, quote } from '../base/words.js';
import { labelsOf, normalName, type Row } from './model.js';
import type { Problems } from './problems.js';
import type { RowDefinition } from './schema.js';

export function firstLabel(label: RowDefinition['label']): string | undefined {
  return asList(isRecord(label) ? Object.values(label)[0] : label)[0];
}

/** Written ids are taken first, so that a default never displaces one. */
export function assignIds(rows: Map<Row, RowDefinition>, problems: Problems): void {
  const owners = new Map<string, Row>();
  for (const row of [...rows.keys()].filter(({ id }) => id)) {
    const owner = owners.get(row.id);
    if (owner) problems.add(row.place, `the id ${quote(row.id)} is taken at ${showPlace(owner.place)}; rename one`);
    else owners.set(row.id, row);
  }
  const lastSuffix = new Map<string, number>();
  for (const [row, { label }] of rows) {
    if (row.id) continue;
    const stem = kebab(normalName(firstLabel(label) ?? labelsOf(row)[0] ?? '')) || 'row';
    let suffix = lastSuffix.get(stem) ?? 0;
    do row.id = ++suffix === 1 ? stem : `${stem}-${suffix}`;
    while (owners.has(row.id));
    lastSuffix.set(stem, suffix);
    owners.set(row.id, row);
  }
}
