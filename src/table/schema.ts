import * as z from 'zod/mini';
import { isRecord } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { didYouMean, quote } from '../base/words.js';
import { formatsOf } from '../output/formats/index.js';
import { allTools } from '../tools/index.js';

export const PROBES = ['syntax', 'type', 'lint', 'format', 'test', 'secret', 'coverage', 'drift', 'tool'] as const;

export type ProbeName = (typeof PROBES)[number];

/** An object whose error has a line for each unknown key. */
function object<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const known = Object.keys(shape);
  const unknownKey = (key: string) =>
    `unknown key ${quote(key)}.${didYouMean(key, known) || ` The keys here are ${known.join(', ')}.`}`;
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? issue.keys.map(unknownKey).join('\n') : undefined),
  });
}

const key = <T extends z.ZodMiniType>(schema: T, description: string) =>
  z.optional(schema).check(z.describe(description));

const oneOrMore = <T extends z.ZodMiniType>(schema: T) =>
  z.union([schema, z.array(schema).check(z.minLength(1, 'is an empty list; add an entry or remove the key'))]);

function regex(groups: 0 | 1) {
  return z.string().check((context) => {
    const complain = (message: string) => context.issues.push({ code: 'custom', message, input: context.value });
    try {
      const { source } = new RegExp(context.value);
      // With an empty alternative it matches anything, and the match has a slot for each group.
      const found = new RegExp(`${source}|`).exec('')!.length - 1;
      if (found < groups) complain("needs a group, in parentheses, around the check's name");
    } catch (error) {
      complain(`is not a valid JavaScript regex (${messageOf(error)})`);
    }
  });
}

const noNul = z.refine<string>((value) => !value.includes('\0'), 'holds a NUL character; remove it');
const text = z.string().check(z.regex(/\S/, 'is empty; give it a value or remove the key'), noNul);
const name = text.check(z.regex(/^\s*[^\n\r]*\s*$/, 'spans several lines; keep it to one'));
const positive = z.int().check(z.minimum(1, 'must be 1 or more'));
const variables = z.record(z.string().check(z.regex(/^[^=\0]+$/)), z.nullable(z.string().check(noNul)));
const command = z.union([text, z.array(z.string().check(noNul)).check(z.minLength(1, 'is empty; give a command'))]);
const gitMode = z.enum(['commit', 'index', 'none']);

/** Whether a value would be written to a file as it stands in the table. */
function isPlainData(value: unknown): boolean {
  const exact = (_key: string, inner: unknown) => {
    if (inner === undefined || (typeof inner === 'number' && !(Math.abs(inner) <= Number.MAX_SAFE_INTEGER))) {
      throw new RangeError();
    }
    return inner;
  };
  try {
    return JSON.stringify(value, exact) !== undefined;
  } catch {
    return false;
  }
}

const data = z.unknown().check(z.refine(isPlainData, 'cannot be written exactly as JSON; use a replace step'));

export type StepFunction = (text: string, path: string) => string | Promise<string>;

const stepSchema = object({
  append: key(z.string(), 'Add exactly this text at the end.'),
  prepend: key(z.string(), 'Add exactly this text at the start.'),
  replace: key(
    object({
      find: key(z.string().check(z.minLength(1, 'is empty; give the text to replace')), 'Literal text.'),
      regex: key(regex(0), 'A multi-line JavaScript regex; `with` may use $1.'),
      flags: key(
        z.string().check(z.regex(/^(?!.*(.).*\1)[gimsuv]*$/, 'takes the letters g, i, m, s, u and v, once each')),
        'Flags for `regex`, such as i or s. Default: m.',
      ),
      with: z.string(),
      all: key(z.boolean(), 'Replace every match. Otherwise there must be exactly one.'),
    }),
    'Replace literal text, or the match of a regex.',
  ),
  write: key(z.string(), 'Replace the whole content.'),
  create: key(z.string(), 'Plant a file that does not exist, and its folders.'),
  delete: key(z.literal(true), 'Delete the file.'),
  rename: key(text, 'Move the file to this path.'),
  chmod: key(z.string().check(z.regex(/^[0-7]{3,4}$/, 'must be an octal mode such as "644"')), 'Set the mode.'),
  set: key(z.record(z.string(), data), 'JSON Pointer → value, in a JSON or YAML file.'),
  unset: key(oneOrMore(z.string()), 'Remove the value at this JSON Pointer, in a JSON or YAML file.'),
  patch: key(text, 'A unified diff, inline or the path of a .patch or .diff file.'),
  filter: key(text, 'Pipe the file through this shell command.'),
  probe: key(z.enum(PROBES), 'Plant a stock fault of this kind, as an audit does.'),
  env: key(variables, "Change the gate's environment; null removes a variable."),
  hide: key(oneOrMore(name), "Take these programs off the gate's PATH."),
  message: key(text, 'The message of the commit that holds the mutation.'),
  file: key(text, "The file for this step, in place of the row's files."),
});

const functionStep = z.custom<StepFunction>((value) => typeof value === 'function', {
  params: { isFunctionStep: true },
});
const step = z.union([stepSchema, functionStep]);

const gateSchema = object({
  run: key(command, 'A shell command, or arguments to run with no shell.'),
  each: key(text, 'A glob. Each file that matches is a gate, named by its path. run defaults to that file.'),
  cwd: key(text, 'The folder where the gate runs, relative to the root.'),
  env: key(variables, 'Variables to set; null removes one.'),
  format: key(z.enum(Object.keys(formatsOf(allTools()))), "How the gate's output names its checks. Default: text."),
  reportFile: key(text, 'Read the results from this file or glob, relative to the root, not from the output.'),
  fail: key(regex(1), 'A regex for a line that reports a failure; its first group is the name.'),
  pass: key(regex(1), 'A regex for a line that reports a pass; its first group is the name.'),
  skip: key(regex(1), 'A regex for a line that reports a skip; its first group is the name.'),
  red: key(z.enum(['exit', 'output']), 'What failing means: a non-zero exit (default), or a failure in the output.'),
  checks: key(
    z.union([
      z.literal(['reported', false]),
      object({
        files: key(oneOrMore(text), 'The files that declare the checks.'),
        pattern: key(regex(1), 'A regex whose first group is the name of a check.'),
        run: key(command, 'A command that prints one name on each line.'),
      }),
    ]),
    'Where the checks that need a row are listed.',
  ),
  exempt: key(z.record(z.string(), text), 'Check name → the reason that it needs no row.'),
  timeout: key(
    z.number().check(z.positive('must be more than 0')),
    'Seconds. Default: 5 × the baseline, 120 at least.',
  ),
  when: key(text, "A shell command; unless it exits 0 the gate's rows are skipped."),
  git: key(gitMode, "Default for the rows' git."),
  sources: key(oneOrMore(text), "Globs of the gate's own code and configuration, for --changed and --staged."),
  focus: key(command, 'A command that runs only the check named in $GATE_MUTATE_LABEL, for --fast.'),
  matrix: key(z.record(z.string(), variables), 'Column name → variables. Each row runs in each column.'),
  trials: key(positive, 'How many times each row and the baseline run. Default: 1.'),
  advisory: key(z.boolean(), 'Report its results, but never let them change the exit code.'),
  versions: key(z.record(z.string(), text), 'Tool name → a command that prints its version.'),
});

export const gateOrCommand = z.union([command, gateSchema]);

export const rowSchema = object({
  label: key(
    z.union([oneOrMore(name), z.record(z.string(), oneOrMore(name))]),
    'The check that must fail; a list of them; or a map of gate → label or list.',
  ),
  files: key(oneOrMore(text), 'A glob or a list of them. Each matched file is broken in a trial of its own.'),
  mutation: oneOrMore(step).check(z.describe('A step, or steps applied together.')),
  id: key(name, 'A unique name. Default: the first label in kebab case.'),
  gate: key(name, 'Which gate must notice, where there are several.'),
  together: key(z.boolean(), 'Break all matched files in one trial.'),
  fast: key(z.boolean(), 'Sweep the matched files, as --fast does.'),
  says: key(text, "Text that the failing output must hold too, and the baseline's must not."),
  also: key(z.union([name, z.array(name)]), 'Labels of other checks that are expected to fail with it.'),
  expect: key(z.enum(['red', 'green']), 'green makes the row a control: a change that must not trip the gate.'),
  gap: key(
    z.union([text, z.record(z.string(), text)]),
    'Why this row is known to survive or be unenforced, or gate or column → why.',
  ),
  git: key(gitMode, 'How git sees the mutation. Default: commit in a copy, none in place.'),
  when: key(text, 'A shell command; unless it exits 0 the row is skipped.'),
  trials: key(positive, 'How many times the row runs.'),
  why: key(z.string(), 'A sentence for the reports.'),
});

export const tableSchema = object({
  $schema: z.optional(z.string()),
  gate: key(gateOrCommand, 'One gate, named "gate".'),
  gates: key(z.record(z.string(), gateOrCommand), 'Several gates, by name.'),
  rows: key(z.nullable(z.array(rowSchema)), 'The rows.'),
  tree: key(
    object({
      exclude: key(z.union([text, z.array(text)]), 'Globs that are neither copied nor compared.'),
      keep: key(z.union([text, z.array(text)]), 'Globs that are not reset between trials, such as build caches.'),
    }),
    'What the copies hold.',
  ),
  jobs: key(positive, 'Default for --jobs.'),
  inPlace: key(z.boolean(), 'Default for --in-place.'),
});

export type TableDefinition = z.input<typeof tableSchema>;
export type GateDefinition = z.input<typeof gateSchema>;
export type RowDefinition = z.input<typeof rowSchema>;
export type StepDefinition = z.input<typeof stepSchema>;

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
