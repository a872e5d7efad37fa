import type { TableDefinition } from './schema.js';

// Apart from the model, so that the package's public types need no others.
/** Gives a code table its types. */
export function defineTable(table: TableDefinition): TableDefinition {
  return table;
}
