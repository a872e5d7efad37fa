import * as z from 'zod/mini';
import { VERDICTS } from '../verdict/verdicts.js';
import type { Finding } from './finding.js';

const strings = z.array(z.string());
const place = z.object({ file: z.string(), line: z.nullable(z.number()) });
const checkOfGate = z.object({ gate: z.string(), check: z.string() });
const totals = z.object({ declared: z.number(), passed: z.number(), failed: z.number(), skipped: z.number() });

const result = z.object({
  id: z.string(),
  gate: z.string(),
  column: z.nullable(z.string()),
  /** Null for a control. */
  label: z.nullable(z.string()),
  files: strings,
  verdict: z.enum(VERDICTS),
  ok: z.boolean(),
  evidence: z.enum(['full', 'pooled', 'focused']),
  collateral: strings,
  /** No other check failed in its trial. */
  alone: z.optional(z.boolean()),
  /** The check whose line of success gave way to its failure, where the two are worded differently. */
  displaced: z.optional(z.string()),
  trials: z.object({ caught: z.number(), of: z.number() }),
  reason: z.string(),
  diff: z.string(),
  durationMs: z.number(),
  /** Where the row is written. */
  place,
  /** The likely cause of a finding, or its way out. */
  hint: z.optional(z.string()),
  /** The relevant lines of the gate's output. */
  output: z.optional(z.string()),
  /** The path of the whole output, for a finding. */
  log: z.optional(z.string()),
  says: z.optional(z.string()),
  why: z.optional(z.string()),
  gap: z.optional(z.string()),
  advisory: z.optional(z.boolean()),
  /** Its row is shown to several gates. */
  consumer: z.optional(z.boolean()),
});

const gate = z.object({
  name: z.string(),
  column: z.nullable(z.string()),
  /** Its command. */
  run: z.optional(z.string()),
  place,
  advisory: z.boolean(),
  baseline: z.enum(['green', 'red', 'skipped']),
  /** The checks that the baseline reported. */
  checks: strings,
  /** It has no row that must fail, which is a finding. */
  rowless: z.boolean(),
});

const finding = z.object({
  kind: z.string(),
  subject: z.string(),
  reason: z.string(),
  files: strings,
  hint: z.optional(z.string()),
  place: z.optional(place),
  row: z.optional(place),
  reproduce: z.optional(z.string()),
});

// Reports outlive releases: add optional keys only, or raise the version and keep reading this one.
export const reportSchema = z.object({
  version: z.literal(1),
  ok: z.boolean(),
  exitCode: z.number(),
  error: z.nullable(z.string()),
  findings: z.optional(z.array(finding)),
  results: z.array(result),
  unselected: strings,
  uncovered: z.array(checkOfGate),
  silent: z.array(checkOfGate),
  /** Counted in results: declared = passed + failed + skipped. */
  totals,
  gates: z.array(gate),
  notes: strings,
  selection: z.object({
    shard: z.nullable(z.object({ index: z.number(), of: z.number() })),
    /** The ids of the selected rows of all shards, in table order. */
    rows: strings,
    /** The notes that speak of this shard alone, which a merge leaves out. */
    shardNotes: z.optional(strings),
  }),
  tree: z.object({ unchanged: z.boolean(), changes: strings }),
  instrument: z.object({
    gateMutate: z.string(),
    node: z.string(),
    /** Gate → tool → version. */
    tools: z.record(z.string(), z.record(z.string(), z.string())),
    table: z.nullable(z.string()),
    tree: z.nullable(z.string()),
    /** The flags that bear on verdicts. */
    flags: strings,
    /** The project root, relative to the repository root of its repository. */
    root: z.string(),
    /** In a shard's report: a digest of the commit and of the edits to tracked files. */
    checkout: z.optional(z.string()),
    /** For people: the repository's folder name, its commit, when the run began (ISO 8601), and the command line. */
    repository: z.optional(z.string()),
    commit: z.optional(z.string()),
    date: z.optional(z.string()),
    command: z.optional(z.string()),
  }),
  durationMs: z.number(),
});

export type Report = Omit<z.infer<typeof reportSchema>, 'findings'> & { findings: Finding[] };
export type Result = z.infer<typeof result>;
export type GateSummary = z.infer<typeof gate>;

export type RunEvent =
  /** Something that the user should know, such as what was left out and why. It is in the report too. */
  | { type: 'note'; text: string }
  /** What the run is busy with. */
  | { type: 'phase'; text: string }
  /** A run counts results, and an audit or a comparison counts milliseconds of expected work. */
  | { type: 'progress'; done: number; total: number }
  /** From an audit, as soon as a stage is done. It is in the report too. */
  | { type: 'finding'; finding: Finding }
  /** Given in table order. A red closing baseline voids those that were given. */
  | { type: 'result'; result: Result };
