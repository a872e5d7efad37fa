import * as z from 'zod/mini';
import { isRecord } from '../base/collections.js';
import { tableSchema } from './schema.js';

/** The table's JSON Schema, for editors. */
export function jsonSchema(): object {
  const schema = z.toJSONSchema(tableSchema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema: node }) => {
      // A function step has no JSON form, and "anything" in its place would accept every misspelt step.
      if (zodSchema._zod.def.type === 'custom' && isRecord(node)) node.not = {};
    },
  });
  return { title: 'gate-mutate table', ...schema };
}
