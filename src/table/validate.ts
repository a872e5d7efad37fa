import type * as z from 'zod/mini';
import { isRecord, unique } from '../base/collections.js';
import { didYouMean, quote } from '../base/words.js';
import type { Complain, KeyPath } from './problems.js';

/** A parsed table file, not yet validated. */
export interface Document {
  value: unknown;
  lineOf(at: KeyPath): number | null;
  /** How a bare YAML number or boolean was spelt, since `1.10` may be a label. */
  spellingOf?(at: KeyPath): string | undefined;
}

export type SyntaxProblem = (line: number | null, message: string) => void;

interface Flaw {
  at: KeyPath;
  message: string;
  about?: 'key';
  wantsText?: boolean;
}

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

export const valueAt = (value: unknown, at: KeyPath): unknown =>
  at.reduce((parent, key) => (parent as Record<PropertyKey, unknown> | undefined)?.[key], value);

function describe(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (value instanceof RegExp) return 'a RegExp';
  if (isRecord(value)) return 'a map';
  if (typeof value === 'function') return 'a function';
  return typeof value === 'string' ? quote(value) : String(value);
}

/** What would have been accepted, if the issue is only that the value is of another kind. */
function wanted(issues: Issue[]): string[] | undefined {
  const issue = issues.find(({ path }) => path.length === 0);
  if (issue?.code === 'invalid_type') return [KINDS[issue.expected] ?? issue.expected];
  if (issue?.code === 'invalid_value') return issue.values.map(describe);
  if (issue?.code === 'custom' && issue.params?.isFunctionStep) return [];
  if (issue?.code !== 'invalid_union') return undefined;
  const branches = issue.errors.map(wanted);
  return branches.every((branch) => branch !== undefined) ? unique(branches.flat()) : undefined;
}

function adviceOnText(text: string, kinds: string[]): string {
  const meant = /^\d+(\.\d+)?$/.test(text) ? 'number' : /^(true|false)$/.test(text) ? text : undefined;
  if (meant && kinds.some((kind) => kind.includes(meant))) return ' Leave the quotes out.';
  return didYouMean(
    text,
    kinds.map((kind) => kind.replaceAll('"', '')),
  );
}

function mismatch(at: KeyPath, value: unknown, kinds: string[]): Flaw {
  const expected = kinds.join(', ').replace(/, (?!.*, )/, ' or ');
  if (value === undefined) return { at, message: `is missing; add it as ${expected}` };
  if (value === null) return { at, message: `has no value; it must be ${expected}` };
  const wantsText = kinds.includes('text');
  const wayOut =
    typeof value === 'string' ? adviceOnText(value, kinds) : wantsText ? ' If it is text, put it in quotes.' : '';
  return { at, message: `must be ${expected}, not ${describe(value)}.${wayOut}`, wantsText };
}

function flawsOf(issue: Issue, parent: KeyPath, whole: unknown): Flaw[] {
  const at = [...parent, ...issue.path];
  const kinds = wanted([{ ...issue, path: [] }]);
  if (kinds) return [mismatch(at, valueAt(whole, at), kinds)];
  if (issue.code === 'invalid_union') {
    // The branches of each union differ in kind, so the one that the user meant is the one of the right kind.
    return issue.errors.find((branch) => !wanted(branch))!.flatMap((inner) => flawsOf(inner, at, whole));
  }
  if (issue.code === 'unrecognized_keys') {
    return issue.message
      .split('\n')
      .map((message, index) => ({ at: [...at, issue.keys[index]!], message, about: 'key' }));
  }
  return [{ at, message: issue.code === 'invalid_key' ? 'is not a valid variable name' : issue.message }];
}

/** Where a bare `true` or `5` is more likely a mistake than text: `gap: false` must not excuse a survivor. */
const NEVER_BARE = new Set<PropertyKey>(['gap', 'exempt', 'files', 'sources', 'gate', 'tree', 'cwd', 'run']);

/** Validates the part of a document at `base`, and complains of each flaw. */
export function validate<T>(
  schema: z.ZodMiniType<T>,
  value: unknown,
  { document, base, complain }: { document: Document; base: KeyPath; complain: Complain },
): T | undefined {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const flaws = parsed.error.issues.flatMap((issue) => flawsOf(issue, [], value));
  let respelt = false;
  for (const { at, wantsText } of flaws) {
    const argument = typeof at.at(-1) === 'number' && (at.length === 1 || at[0] === 'run');
    const allowed = wantsText && at.length > 0 && (argument || !NEVER_BARE.has(at[0]!));
    const spelling = allowed ? document.spellingOf?.([...base, ...at]) : undefined;
    if (spelling === undefined) continue;
    (valueAt(value, at.slice(0, -1)) as Record<PropertyKey, unknown>)[at.at(-1)!] = spelling;
    respelt = true;
  }
  if (respelt) return validate(schema, value, { document, base, complain });
  for (const { at, message, about } of flaws) complain(at, message, about);
  return undefined;
}
