// The findings of a run, and the totals and exit code that follow from them.
import { EXIT, type ExpectedError } from '../base/errors.js';
import type { Place } from '../base/paths.js';
import { VERSION } from '../base/version.js';
import { quote } from '../base/words.js';
import type { Finding } from './finding.js';
import type { Report, Result } from './report.js';
import { commandFor, type Whereabouts } from './reproduce.js';
import { nameOf, reasonOf } from './wording.js';

/** A finding with the result behind it, if there is one. */
export type RunFinding = Finding & { gate: string; result?: Result };

export function withoutResult(finding: RunFinding): Finding {
  const plain = { ...finding };
  delete plain.result;
  return plain;
}

/** The command that finds rows for a gate or a check. A count in the name, as in "lint (3 files)", is left out of the label. */
export function addCommand(gate: string, check?: string, where: Whereabouts = {}): string {
  const label = check?.replace(/ \(\d+ [^()]*\)$/, '');
  const flags = [...(gate === 'gate' ? [] : ['--gate', gate]), ...(label ? ['--label', label] : [])];
  return commandFor(where, ['add', '--auto', ...flags]);
}

/** For a check that has no row, or with no `check`, for a gate that has none. */
export function lacksRow(
  gate: string,
  check: string | undefined,
  place: Place | undefined,
  where: Whereabouts,
): RunFinding {
  const run = `run: ${addCommand(gate, check, where)}`;
  const words =
    check === undefined
      ? { kind: 'no rows', subject: gate, reason: 'the gate has no rows, so nothing shows that it can fail', hint: run }
      : {
          kind: 'uncovered',
          subject: check,
          reason: `the check ${quote(check)} has no row`,
          hint: `list it under "exempt" with a reason, or ${run}`,
        };
  return { ...words, gate, files: [], place };
}

/** These verdicts are mended in the row: it does not apply, breaks too much, or has a gap that has closed. */
const OF_A_ROW = ['unapplied', 'too-broad', 'proven', 'noticed'];

/** The findings that follow from a report's other keys. Their places are in the table, and they have no command. */
export function deriveFindings({ results, uncovered, silent, gates }: Report, where: Whereabouts = {}): RunFinding[] {
  const byName = new Map(gates.map((gate) => [gate.name, gate]));
  const placeOf = (gate: string) => byName.get(gate)?.place;
  const ofResult = (result: Result): RunFinding => {
    const { verdict: kind, hint, gate, column, files, id, advisory, place: row } = result;
    const place = OF_A_ROW.includes(kind) ? row : (placeOf(gate) ?? row);
    const words = { kind, subject: nameOf(result), reason: reasonOf(result), ...(hint && { hint }) };
    return { ...words, gate, ...(column && { column }), files, place, id, row, ...(advisory && { advisory }), result };
  };
  // A control proves nothing, so it cannot make up for rows that were all skipped.
  const binding = results.filter((result) => !result.advisory && result.label !== null);
  const idle = binding.every(({ verdict }) => verdict === 'skipped') ? binding.slice(0, 1) : [];
  const rowless = new Set(gates.filter((gate) => gate.rowless).map(({ name }) => name));
  const ofGates: RunFinding[] = [
    ...uncovered.map(({ gate, check }) => lacksRow(gate, check, placeOf(gate), where)),
    ...silent.map(({ gate, check }) => ({
      ...{ kind: 'silent', subject: check, reason: '"checks" lists it, but the baseline does not report it' },
      ...{ hint: 'it may never run; have it print ok, FAIL or skip', gate, files: [], place: placeOf(gate) },
    })),
    ...Array.from(rowless, (gate) => lacksRow(gate, undefined, placeOf(gate), where)),
    ...idle.map(({ gate, id }) => ({
      ...{ kind: 'nothing measured', subject: gate, reason: 'every row that should fail was skipped', id },
      ...{
        hint: 'run it where the checks can run, or make the gate "advisory"',
        gate,
        files: [],
        place: placeOf(gate),
      },
    })),
  ];
  return [
    ...results.filter((result) => !result.ok).map(ofResult),
    ...ofGates.map((finding) => (byName.get(finding.gate)?.advisory ? { ...finding, advisory: true } : finding)),
  ];
}

/**
 * The findings of a report, with the places and commands that its `findings` hold. An older report has none of those,
 * so its own command line serves. After an error, what the baselines told of the checks may be half the story.
 */
export function findingsOf(report: Report): RunFinding[] {
  const keyOf = ({ kind, subject, gate, column, id, files }: Finding) =>
    JSON.stringify([kind, subject, gate, column, id, files]);
  const known = new Map(report.findings.map((finding) => [keyOf(finding), finding]));
  const { command } = report.instrument;
  return deriveFindings(report)
    .filter(({ result }) => result || wasMeasured(report))
    .map((finding) => ({ ...finding, ...(known.get(keyOf(finding)) ?? (command && { reproduce: `npx ${command}` })) }));
}

/** A changed tree is the one error that leaves the measurements whole. */
const wasMeasured = ({ error, exitCode }: Report): boolean => error === null || exitCode === EXIT.treeChanged;

export function emptyReport(): Report {
  return {
    version: 1,
    ok: false,
    exitCode: EXIT.bug,
    error: null,
    findings: [],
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

/** Derives the findings, the totals and the exit code from the facts of a report. */
export function conclude(report: Report, errors: ExpectedError[] = []): Report {
  const { results } = report;
  const skipped = results.filter((result) => result.verdict === 'skipped' && result.ok).length;
  const failed = results.filter((result) => !result.ok).length;
  const hasFinding = deriveFindings(report).some(({ advisory }) => !advisory);
  const concluded = {
    ...report,
    ...outcomeOf(report.tree, hasFinding, errors),
    totals: { declared: results.length, passed: results.length - failed - skipped, failed, skipped },
  };
  return { ...concluded, findings: wasMeasured(concluded) ? findingsOf(concluded).map(withoutResult) : [] };
}
