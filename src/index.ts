import type { RunOptions } from './project/options.js';
import type { Report } from './results/report.js';

export type { RunEvent } from './results/report.js';
export type { RunOptions } from './project/options.js';
export type { Finding } from './results/finding.js';
export type { Report, Result } from './results/report.js';
export { defineTable } from './table/define.js';
export type {
  GateDefinition as Gate,
  RowDefinition as Row,
  StepDefinition as Step,
  StepFunction,
  TableDefinition as Table,
} from './table/schema.js';
export type { Verdict } from './verdict/verdicts.js';

/**
 * Runs a table and returns the report, also when the run ends in an error or is aborted.
 * It neither prints nor exits.
 */
export async function run(options?: RunOptions): Promise<Report> {
  // Loaded on demand, so that importing `defineTable` costs nothing.
  return (await import('./prove/run.js')).run(options);
}
