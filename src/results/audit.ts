import type { ProbeName } from '../table/schema.js';
import type { Findings } from './finding.js';
import type { Report } from './report.js';

/** The fault that each probe plants, the gravest first. */
export const FAULTS: Record<ProbeName, string> = {
  type: 'a type error',
  test: 'a failing test',
  lint: 'a lint violation',
  secret: 'a made-up key',
  drift: 'a change to a generated file',
  coverage: 'untested code',
  syntax: 'a syntax error',
  format: 'bad layout',
  tool: 'a missing tool',
};

/** What became of one probe in each file that it suits. */
export interface ProbeMap {
  probe: string;
  caught: string[];
  missed: string[];
  unenforced: string[];
  undecided: string[];
  /** Those of the missed and unenforced files that are no finding, by the reason. */
  excused: Record<string, string[]>;
  /** The tools or stages that are there for this fault. None: the project has no tool for it. */
  tools: string[];
}

export interface AuditedStage {
  run: string;
  cwd: string;
  baseline: 'green' | 'red' | 'skipped';
  /** Why it is red or skipped, with the gate's output. */
  reason?: string;
  /** Of one run. */
  durationMs: number;
}

export interface AuditedGate {
  gate: string;
  run: string;
  /** Where it was found, such as "package.json" or "--gate". */
  source: string;
  /** Red if any of its stages is. */
  baseline: AuditedStage['baseline'];
  stages: AuditedStage[];
}

/** One command of a gate, and what became of it. */
export interface StageSummary {
  /** With package scripts spelled out. */
  command: string;
  /** Whether any trial made it fail. */
  shown: boolean;
  /** Why it was not shown to fail. */
  reason?: string;
}

/** What an audit found, the most important first. The kinds are `blind`, `dead`, `unenforced`, `fail-open` and those of `ci`. */
export interface AuditReport
  extends
    Findings,
    Pick<Report, 'version' | 'ok' | 'exitCode' | 'error' | 'notes' | 'tree' | 'instrument' | 'durationMs'> {
  gates: AuditedGate[];
  stages: StageSummary[];
  /** Commands that were seen and not run. */
  leftOut: { command: string; source: string; reason: string }[];
  probes: ProbeMap[];
  /** What `--write` saved. */
  written?: { file: string; rows: number };
}
