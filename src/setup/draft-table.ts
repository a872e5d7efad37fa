import { UsageError } from '../base/errors.js';
import { type Location, lstat } from '../base/paths.js';
import { indent } from '../base/words.js';
import type { Campaign } from '../engine/campaign.js';
import { AUDIT_TABLE, TABLE_FOLDER } from '../table/find.js';
import type { Table } from '../table/model.js';
import type { GateDefinition, RowDefinition } from '../table/schema.js';
import { draftFile, type TableDraft } from './table-file.js';
import { type Additions, rowText, SCHEMA_LINE, tableText, withAdditions } from './table-text.js';

export const FIRST_TABLE = `${TABLE_FOLDER}/gate.yaml`;

function draftAdditions(project: Location, file: string, additions: Additions, byHand: (cause: string) => Error) {
  const hasManifest = lstat(`${project.projectRoot}/package.json`) !== undefined;
  const edit = async (content: string) =>
    content === ''
      ? (hasManifest ? SCHEMA_LINE : '') + tableText(additions)
      : withAdditions(content, file, additions).catch(() =>
          Promise.reject(byHand('is laid out so that it cannot be appended to')),
        );
  return draftFile(project, file, edit, byHand);
}

/** A table file with new gates and rows: the first one if there is no table, or else that of `audit --write`. */
export function draftTable(
  { project }: Pick<Campaign, 'project'>,
  table: Table | undefined,
  gates: Record<string, GateDefinition>,
  rows: RowDefinition[],
): Promise<TableDraft> {
  const file = table ? AUDIT_TABLE : FIRST_TABLE;
  const byHand = (cause: string) =>
    new UsageError(`${file} ${cause}. Add this by hand:\n${indent(tableText({ gates, rows }))}`);
  return draftAdditions(project, file, { gates, rows }, byHand);
}

/** A new table file for these gates. */
export const draftGates = (
  project: Location,
  file: string,
  gates: Record<string, GateDefinition>,
): Promise<TableDraft> =>
  draftAdditions(project, file, { gates, rows: [] }, (cause) => new UsageError(`${file} ${cause}. Run init again.`));

/** Whether a table file is data, and so can be written to. */
export const isEditable = (file: string): boolean => /\.(ya?ml|json)$/i.test(file);

/** Where a gate's new rows go: beside its last one, unless that is in code. */
export function fileForRows(table: Table, gate: string): string {
  const beside = table.rows.filter(({ targets }) => targets.has(gate)).map(({ place }) => place.file);
  const files = [...table.files, table.gates.get(gate)!.place.file, ...beside];
  return files.findLast(isEditable) ?? `${TABLE_FOLDER}/added.yaml`;
}

/** A table file with one more row for a gate. */
export function draftRow(project: Location, table: Table, gate: string, row: RowDefinition): Promise<TableDraft> {
  const file = fileForRows(table, gate);
  const byHand = (cause: string) =>
    new UsageError(`The row is sound, but ${file} ${cause}. Add it by hand:\n${indent(rowText(row))}`);
  return draftAdditions(project, file, { rows: [row] }, byHand);
}
