import type { Place } from '../base/place.js';
import { count, listed, quote, shellWord } from '../base/words.js';
import type { Report, Result } from '../run/report.js';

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

/** The gate and column, where there is more than the one default gate to tell apart. */
export const laneOf = ({ gate, column }: Pick<Result, 'gate' | 'column'>): string =>
  [gate === 'gate' ? null : gate, column].filter((part) => part !== null).join(' / ');

export const nameOf = (result: Result): string => result.label ?? result.id;

export function titleOf(result: Result): string {
  const lane = laneOf(result);
  return nameOf(result) + (result.files.length > 0 ? ` · ${listed(result.files, 3)}` : '') + (lane && ` [${lane}]`);
}

export const reasonOf = ({ verdict, consumer, gate, id, reason }: Result): string =>
  verdict === 'survived' && consumer ? `STALE CONSUMER: ${gate} did not notice ${id}` : reason;

/** What there is to say of a result that passes. */
export function remarksOf(result: Result): string[] {
  const { verdict, gap, collateral, trials } = result;
  return [
    verdict === 'skipped' ? result.reason : '',
    verdict === 'survived' && gap ? `known gap: ${gap}` : '',
    trials.of > 1 ? `${trials.caught} of ${trials.of}` : '',
    verdict === 'noticed' ? result.evidence : '',
    collateral.length > 0 ? `collateral: ${listed(collateral)}` : '',
    result.advisory ? 'advisory' : '',
  ].filter(Boolean);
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
  const binding = results.filter((result) => !result.advisory);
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
        'every result was skipped',
        'run it where the checks can run, or make the gate "advisory"',
      ),
    ),
  ];
}

export function totalsOf({ totals, results, unselected }: Report): string {
  const { declared, passed, failed, skipped } = totals;
  const gaps = results.filter((result) => result.ok && result.verdict === 'survived').length;
  const parts = [
    `${declared} declared`,
    `${passed} passed${gaps > 0 ? ` (${count(gaps, 'known gap')})` : ''}`,
    `${failed} failed`,
    `${skipped} skipped`,
  ];
  return parts.join(', ') + (unselected.length > 0 ? `; ${count(unselected.length, 'row')} unselected` : '');
}

/** The outcome in a few words. */
export function headlineOf(report: Report): string {
  if (!report.tree.unchanged) return 'The working tree is not as it was found';
  if (report.error !== null) return report.exitCode === 2 ? 'Nothing was run' : 'Could not measure';
  if (!report.ok) return count(findingsOf(report).filter(({ advisory }) => !advisory).length, 'finding');
  return report.results.length === 0 ? 'Nothing to prove' : 'Passed';
}

export const NOTICED =
  '"noticed" shows that a check names its mutation, not that it alone fails the gate; a run without --fast does.';

export const toolsOf = ({ instrument }: Report): string[] =>
  Object.values(instrument.tools).flatMap((tools) =>
    Object.entries(tools).map(([tool, version]) => `${tool} ${version.split('\n')[0]}`),
  );
