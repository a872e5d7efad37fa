import * as z from 'zod/mini';
import type { Format } from '../../../output/format.js';
import { reportsIn } from '../../../output/formats/json.js';
import { eslintDiagnostics, TOO_MANY_WARNINGS } from './output.js';

const message = z.object({
  ruleId: z.nullish(z.string()),
  severity: z.number(),
  line: z.nullish(z.number()),
  fatal: z.optional(z.boolean()),
  message: z.optional(z.string()),
});
const schema = z.array(z.object({ filePath: z.string(), messages: z.array(message) }));
const OPENING = /\[(?=\s*\{)|(?<=^ *)\[(?=\s*\] *$)/;

/** What `--format json` prints. */
export const format: Format = {
  document: true,
  failuresOnly: true,
  *read({ output, log }) {
    const isReport = (value: unknown): value is z.infer<typeof schema> => schema.safeParse(value).success;
    let tolerated: boolean | undefined;
    for (const one of reportsIn(output, OPENING, isReport, 'ESLint JSON').flat().flatMap(eslintDiagnostics)) {
      if (one.status === 'failed') yield { ...one, listed: true };
      else {
        tolerated ??= !log.has(new RegExp(`^ESLint ${TOO_MANY_WARNINGS.source}`, 'm'));
        yield { ...one, warning: tolerated ? 'tolerated' : undefined };
      }
    }
  },
};
