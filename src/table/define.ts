import type { TableDefinition } from './schema.js';

/** Gives a code table its types. */
export function defineTable(table: TableDefinition): TableDefinition {
  return table;
}
