import { unescape } from 'node:querystring';
import * as z from 'zod/mini';
import { type Diagnostic, finding, type Place, placeAt } from '../diagnostic.js';
import type { Format } from '../format.js';
import { reportsIn } from './json.js';

const text = z.nullish(z.string());
const configuration = z.nullish(z.object({ level: text }));
const reference = z.object({
  id: text,
  index: z.nullish(z.number()),
  toolComponent: z.nullish(z.object({ index: z.nullish(z.number()) })),
});
const component = z.object({
  name: text,
  rules: z.nullish(z.array(z.object({ id: text, defaultConfiguration: configuration }))),
});
const artifact = z.object({ uri: text, index: z.nullish(z.number()) });
const region = z.nullish(z.object({ startLine: z.nullish(z.number()) }));
const result = z.object({
  ruleId: text,
  ruleIndex: z.nullish(z.number()),
  rule: z.nullish(reference),
  kind: text,
  level: text,
  baselineState: text,
  message: z.nullish(z.object({ text })),
  locations: z.nullish(
    z.array(z.object({ physicalLocation: z.nullish(z.object({ artifactLocation: z.nullish(artifact), region })) })),
  ),
  suppressions: z.nullish(z.array(z.object({ status: text }))),
});
const run = z.object({
  tool: z.nullish(z.object({ driver: z.nullish(component), extensions: z.nullish(z.array(component)) })),
  invocations: z.nullish(
    z.array(
      z.object({
        executionSuccessful: z.nullish(z.boolean()),
        ruleConfigurationOverrides: z.nullish(z.array(z.object({ descriptor: reference, configuration }))),
      }),
    ),
  ),
  artifacts: z.nullish(z.array(z.object({ location: z.nullish(artifact) }))),
  results: z.nullish(z.array(result)),
});
const schema = z.object({ runs: z.array(run) });

type Result = z.infer<typeof result>;
type Run = z.infer<typeof run>;

const toolOf = ({ tool }: Run): string | undefined => tool?.driver?.name?.toLowerCase();

function placeOf({ locations }: Result, { artifacts }: Run): Place | undefined {
  const { artifactLocation: location, region } = locations?.[0]?.physicalLocation ?? {};
  const uri = location?.uri ?? artifacts?.[location?.index ?? -1]?.location?.uri;
  return uri ? placeAt(unescape(uri.replace(/^file:(\/\/)?/, '')), region?.startLine) : undefined;
}

function diagnosticOf(found: Result, inRun: Run): Diagnostic | undefined {
  const { tool, invocations } = inRun;
  const rules = (tool?.extensions?.[found.rule?.toolComponent?.index ?? -1] ?? tool?.driver)?.rules ?? [];
  const id = found.ruleId ?? found.rule?.id;
  // A result's id may be its rule's and one more part, as `CA5350/md5`.
  const parentId = id?.replace(/\/[^/]*$/, '');
  const withId = (wanted?: string | null) => rules.find((one) => one.id === wanted);
  const rule = rules[found.ruleIndex ?? found.rule?.index ?? -1] ?? withId(id) ?? withId(parentId);
  const name = id ?? rule?.id ?? '';
  const line = `${name}: ${found.message?.text ?? ''}`;
  const aliases = rule?.id && rule.id !== name && rule.id === parentId ? [rule.id] : undefined;
  const named = { ...finding(toolOf(inRun), name, 'passed', line, placeOf(found, inRun)), aliases };
  if (found.kind === 'pass') return { ...named, listed: true };

  const suppressed = found.suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted');
  const isOld = found.baselineState === 'absent' || found.baselineState === 'unchanged';
  const override = invocations
    ?.flatMap((invocation) => invocation.ruleConfigurationOverrides ?? [])
    .find(({ descriptor }) => descriptor.id === (rule?.id ?? name) || (rule && rules[descriptor.index ?? -1] === rule));
  // A result with no level has its rule's, and the default is a warning.
  const level = found.level ?? override?.configuration?.level ?? rule?.defaultConfiguration?.level;
  if ((found.kind ?? 'fail') !== 'fail' || level === 'none' || suppressed || isOld) return undefined;
  return level === 'error' ? { ...named, status: 'failed', listed: true } : { ...named, status: 'warned' };
}

export const sarif: Format = {
  document: true,
  failuresOnly: true,
  *read({ output }) {
    const isReport = (value: unknown): value is z.infer<typeof schema> => schema.safeParse(value).success;
    for (const one of reportsIn(output, /\{(?=\s*")/, isReport, 'SARIF log').flatMap((log) => log.runs)) {
      for (const found of one.results ?? []) {
        const diagnostic = diagnosticOf(found, one);
        if (diagnostic) yield diagnostic;
      }
      const died = one.invocations?.some(({ executionSuccessful }) => executionSuccessful === false);
      if (died) yield finding(toolOf(one), '', 'failed', 'the tool did not run to its end');
    }
  },
};
