import { createJiti } from 'jiti';
import { messageOf } from '../base/errors.js';
import { defineTable } from './define.js';
import type { Document } from './validate.js';

export async function importCode(file: string, source: string): Promise<Document> {
  const jiti = createJiti(file, {
    // A cache would write into the user's tree, or hand a second run the first one's table.
    fsCache: false,
    moduleCache: false,
    interopDefault: false,
    // So that a table works under npx, where the package is not installed beside it.
    virtualModules: { 'gate-mutate': { defineTable } },
  });
  let exported: unknown;
  try {
    const options = { filename: file, async: true, forceTranspile: true };
    exported = ((await jiti.evalModule(source, options)) as { default?: unknown }).default;
  } catch (error) {
    throw new Error(`could not be loaded: ${messageOf(error).split('\nRequire stack')[0]!.replace(/\s+/g, ' ')}`);
  }
  if (exported === undefined) {
    throw new Error('has no default export; export the table as the default, or move a helper into a subfolder');
  }
  return { value: exported, lineOf: () => null };
}
