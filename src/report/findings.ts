import type { Place } from '../base/place.js';
import { quote, shellWord } from '../base/words.js';
import type { Report, Result } from '../run/report.js';
import { reasonOf, titleOf } from './result.js';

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
