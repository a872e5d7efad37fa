import * as z from 'zod/mini';
import type { Format } from '../format.js';
import { reportsIn } from './json.js';

const schema = z.array(
  z.object({
    filePath: z.string(),
    messages: z.array(
      z.object({ ruleId: z.nullish(z.string()), severity: z.number(), message: z.optional(z.string()) }),
    ),
  }),
);

const ERROR = 2;

export const eslint: Format = {
  document: true,
  failuresOnly: true,
  *read({ output }) {
    const isReport = (value: unknown): value is z.infer<typeof schema> => schema.safeParse(value).success;
    for (const { filePath, messages } of reportsIn(
      output,
      /\[(?=\s*\{)|(?<=^ *)\[(?=\s*\] *$)/,
      isReport,
      'ESLint JSON',
    ).flat()) {
      for (const { ruleId, severity, message } of messages) {
        const name = ruleId ?? 'parse error';
        if (severity === ERROR) yield { name, status: 'failed', line: `${name}: ${message ?? ''} (${filePath})` };
      }
    }
  },
};
