import { EXIT, type ExpectedError } from '../base/errors.js';
import { VERSION } from '../base/version.js';
import type { Report } from './report.js';

export function emptyReport(): Report {
  return {
    version: 1,
    ok: false,
    exitCode: EXIT.bug,
    error: null,
    results: [],
    unselected: [],
    uncovered: [],
    silent: [],
    totals: { declared: 0, passed: 0, failed: 0, skipped: 0 },
    gates: [],
    notes: [],
    selection: { shard: null, rows: [] },
    tree: { unchanged: true, changes: [] },
    instrument: { gateMutate: VERSION, node: process.version, tools: {}, table: null, tree: null, flags: [], root: '' },
    durationMs: 0,
  };
}

function hasFinding({ results, uncovered, silent, gates }: Report): boolean {
  const binding = results.filter((result) => !result.advisory);
  const advisory = new Set(gates.filter((gate) => gate.advisory).map((gate) => gate.name));
  return (
    binding.some((result) => !result.ok) ||
    (binding.length > 0 && binding.every((result) => result.verdict === 'skipped')) ||
    [...uncovered, ...silent].some(({ gate }) => !advisory.has(gate)) ||
    gates.some((gate) => gate.rowless && !gate.advisory)
  );
}

/** Derives the totals and the exit code from the facts of a report. */
export function conclude(report: Report, errors: ExpectedError[] = []): Report {
  const { results } = report;
  const skipped = results.filter((result) => result.verdict === 'skipped' && result.ok).length;
  const failed = results.filter((result) => !result.ok).length;
  const codes = errors.map((error) => error.exitCode);
  const treeChanged = !report.tree.unchanged || codes.includes(EXIT.treeChanged);
  const exitCode = treeChanged ? EXIT.treeChanged : (codes[0] ?? (hasFinding(report) ? EXIT.finding : EXIT.ok));
  return {
    ...report,
    ok: exitCode === EXIT.ok,
    exitCode,
    error: errors.map((error) => error.message).join('\n') || null,
    totals: { declared: results.length, passed: results.length - failed - skipped, failed, skipped },
    tree: { ...report.tree, unchanged: !treeChanged },
  };
}
