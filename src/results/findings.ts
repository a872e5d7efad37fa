import { EXIT, type ExpectedError } from '../base/errors.js';
import type { Place } from '../base/paths.js';
import { VERSION } from '../base/version.js';
import { quote, shellWord } from '../base/words.js';
import type { Report, Result } from './report.js';
import { reasonOf, titleOf } from './wording.js';

/** Something that a report must point out, whether or not a result stands behind it. */
export interface Finding {
  /** A verdict, or "uncovered", "silent", "no rows" or "nothing measured". */
  kind: string;
  subject: string;
  reason: string;
  hint?: string;
  gate: string;
  place?: Place;
  advisory: boolean;
  result?: Result;
}

/** The command that adds a row. A count in the check's name, as in "lint (3 files)", is left out of its label. */
export function addCommand(gate: string, check?: string): string {
  const label = check?.replace(/ \(\d+ [^()]*\)$/, '');
  const flags = [...(gate === 'gate' ? [] : ['--gate', gate]), ...(label ? ['--label', label] : [])];
  return ['gate-mutate', 'add', 'FILE', ...flags].map(shellWord).join(' ');
}

export function findingsOf({ results, uncovered, silent, gates }: Report): Finding[] {
  const ofGate = (gate: string, kind: string, subject: string, reason: string, hint: string): Finding => {
    const { place, advisory = false } = gates.find(({ name }) => name === gate) ?? {};
    return {
      kind,
      subject: gate === 'gate' || gate === subject ? subject : `${subject} [${gate}]`,
      reason,
      hint,
      gate,
      place,
      advisory,
    };
  };
  const ofResult = (result: Result): Finding => {
    const { verdict: kind, hint, gate, place, advisory = false } = result;
    return { kind, subject: titleOf(result), reason: reasonOf(result), hint, gate, place, advisory, result };
  };
  const rowless = new Set(gates.filter((gate) => gate.rowless).map(({ name }) => name));
  // A control proves nothing, so it cannot make up for rows that were all skipped.
  const binding = results.filter((result) => !result.advisory && result.label !== null);
  const idle = binding.length > 0 && binding.every(({ verdict }) => verdict === 'skipped') ? binding.slice(0, 1) : [];
  return [
    ...results.filter((result) => !result.ok).map(ofResult),
    ...uncovered.map(({ gate, check }) =>
      ofGate(
        gate,
        'uncovered',
        check,
        `the check ${quote(check)} has no row`,
        `list it under "exempt" with a reason, or run: ${addCommand(gate, check)}`,
      ),
    ),
    ...silent.map(({ gate, check }) =>
      ofGate(
        gate,
        'silent',
        check,
        'it is declared, and the baseline does not report it',
        'it may never run; have it print ok, FAIL or skip',
      ),
    ),
    ...[...rowless].map((gate) =>
      ofGate(
        gate,
        'no rows',
        gate,
        'the gate has no row, so nothing shows that it can fail',
        `run: ${addCommand(gate)}`,
      ),
    ),
    ...idle.map(({ gate }) =>
      ofGate(
        gate,
        'nothing measured',
        gate,
        'every row that should fail was skipped',
        'run it where the checks can run, or make the gate "advisory"',
      ),
    ),
  ];
}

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

/** How a run or an audit ended. A changed tree outranks other errors, and those outrank findings. */
export function outcomeOf(
  tree: Report['tree'],
  hasFinding: boolean,
  errors: ExpectedError[],
): Pick<Report, 'ok' | 'exitCode' | 'error' | 'tree'> {
  const codes = errors.map((error) => error.exitCode);
  const treeChanged = codes.includes(EXIT.treeChanged);
  const exitCode = treeChanged ? EXIT.treeChanged : (codes[0] ?? (hasFinding ? EXIT.finding : EXIT.ok));
  return {
    ok: exitCode === EXIT.ok,
    exitCode,
    error: errors.map((error) => error.message).join('\n') || null,
    tree: { ...tree, unchanged: !treeChanged && tree.changes.length === 0 },
  };
}

/** Derives the totals and the exit code from the facts of a report. */
export function conclude(report: Report, errors: ExpectedError[] = []): Report {
  const { results } = report;
  const skipped = results.filter((result) => result.verdict === 'skipped' && result.ok).length;
  const failed = results.filter((result) => !result.ok).length;
  const hasFinding = findingsOf(report).some(({ advisory }) => !advisory);
  return {
    ...report,
    ...outcomeOf(report.tree, hasFinding, errors),
    totals: { declared: results.length, passed: results.length - failed - skipped, failed, skipped },
  };
}
