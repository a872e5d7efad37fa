import * as z from 'zod/mini';
import type { Check, Format } from '../format.js';
import { reportsIn } from './json.js';

const text = z.nullish(z.string());
const configuration = z.nullish(z.object({ level: text }));
const reference = z.object({
  id: text,
  index: z.nullish(z.number()),
  toolComponent: z.nullish(z.object({ index: z.nullish(z.number()) })),
});
const component = z.object({ rules: z.nullish(z.array(z.object({ id: text, defaultConfiguration: configuration }))) });
const result = z.object({
  ruleId: text,
  ruleIndex: z.nullish(z.number()),
  rule: z.nullish(reference),
  kind: text,
  level: text,
  baselineState: text,
  message: z.nullish(z.object({ text })),
  suppressions: z.nullish(z.array(z.object({ status: text }))),
});
const run = z.object({
  tool: z.nullish(z.object({ driver: z.nullish(component), extensions: z.nullish(z.array(component)) })),
  invocations: z.nullish(
    z.array(
      z.object({ ruleConfigurationOverrides: z.nullish(z.array(z.object({ descriptor: reference, configuration }))) }),
    ),
  ),
  results: z.nullish(z.array(result)),
});
const schema = z.object({ runs: z.array(run) });

function checkOf(found: z.infer<typeof result>, { tool, invocations }: z.infer<typeof run>): Check | undefined {
  const rules = (tool?.extensions?.[found.rule?.toolComponent?.index ?? -1] ?? tool?.driver)?.rules ?? [];
  const id = found.ruleId ?? found.rule?.id;
  const rule = rules[found.ruleIndex ?? found.rule?.index ?? -1] ?? rules.find((one) => one.id === id);
  const name = id ?? rule?.id;
  if (!name) return undefined;
  const line = `${name}: ${found.message?.text ?? ''}`;
  if (found.kind === 'pass') return { name, status: 'passed', line };
  const override = invocations
    ?.flatMap((invocation) => invocation.ruleConfigurationOverrides ?? [])
    .find(({ descriptor }) => descriptor.id === name || (rule && rules[descriptor.index ?? -1] === rule));
  // A result with no level has its rule's, and the default is a warning.
  const level = found.level ?? override?.configuration?.level ?? rule?.defaultConfiguration?.level;
  const suppressed = found.suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted');
  const fails =
    (found.kind ?? 'fail') === 'fail' && level === 'error' && !suppressed && found.baselineState !== 'absent';
  return fails ? { name, status: 'failed', line } : undefined;
}

export const sarif: Format = {
  document: true,
  failuresOnly: true,
  *read({ output }) {
    const isReport = (value: unknown): value is z.infer<typeof schema> => schema.safeParse(value).success;
    for (const one of reportsIn(output, /\{(?=\s*")/, isReport, 'SARIF log').flatMap((log) => log.runs)) {
      for (const found of one.results ?? []) {
        const check = checkOf(found, one);
        if (check) yield check;
      }
    }
  },
};
