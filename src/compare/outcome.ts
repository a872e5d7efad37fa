// Turns what a comparison found into its result: which findings are accepted, and what could not be measured.
import type { StageFacts } from '../audit/inventory.js';
import { CannotMeasure, type ExpectedError } from '../base/errors.js';
import { indent, listed, quote } from '../base/words.js';
import { isLockFile } from '../files/kind.js';
import { allowedAt, sortOut } from '../results/accept.js';
import type { Finding, Findings } from '../results/finding.js';
import { commandFor } from '../results/reproduce.js';
import type { Change } from './change/change.js';
import type { CompareOptions } from './compare.js';
import { redStagesOf, type Side } from './sides/side.js';

function redStageError(side: string, { command, reason = '' }: StageFacts): ExpectedError {
  const text = `In the ${side}, ${quote(command)} fails with nothing broken, so it could not be compared.`;
  return new CannotMeasure(`${text}\n${indent(reason)}`);
}

/** The stages that fail with nothing broken. The base may well do so with packages that were installed for the head. */
export function unmeasured(base: Side, head: Side, change: Change): { errors: ExpectedError[]; notices: Finding[] } {
  const [inBase, inHead] = [redStagesOf(base), redStagesOf(head)];
  const locks = [...change.files.keys()].filter(isLockFile);
  if (locks.length > 0 && inHead.length === 0) {
    const notices = inBase.map(({ title, command }) => {
      const reason = `in the base, ${quote(command)} fails with the packages that are installed for this change to ${listed(locks)}, so it was not compared`;
      return { kind: 'rule', subject: title, reason, files: locks };
    });
    return { errors: [], notices };
  }
  const errors = [
    ...inHead.map((stage) => redStageError('head', stage)),
    ...inBase.map((stage) => redStageError('base', stage)),
  ];
  return { errors, notices: [] };
}

interface Accepting {
  ref: string;
  options: CompareOptions;
  /** Id → the reason that a commit message gives. */
  inCommits: Map<string, string>;
  read(file: string): string | undefined;
}

/** Gives each finding the command that shows it again, and sets the accepted ones apart. */
export function sortFindings(
  found: Omit<Findings, 'accepted'>,
  { ref, options, inCommits, read }: Accepting,
): Findings {
  const { staged, gates, strict, accept } = options;
  const words = [
    staged ? '--staged' : ref,
    ...gates.flatMap((gate) => ['--gate', gate]),
    ...(strict ? ['--strict'] : []),
  ];
  const reproduce = commandFor(options, ['compare', ...words]);
  const withCommand = (finding: Finding) => ({ ...finding, reproduce });
  function whyAccepted({ id = '', place }: Finding): string | undefined {
    if (accept.includes(id)) return 'accepted with --accept';
    return strict ? undefined : (inCommits.get(id) ?? allowedAt(place, read));
  }
  const { findings, notices } = found;
  return sortOut({ findings: findings.map(withCommand), notices: notices.map(withCommand) }, whyAccepted, strict);
}
