// What an audit says beside its findings.
import { count, listed, shorten } from '../../base/words.js';
import type { AuditReport } from '../../results/audit.js';
import { commandFor } from '../../results/reproduce.js';
import { type Inventory, verdictOf, wasShown } from '../inventory.js';
import type { AuditOptions } from '../options.js';
import type { AuditGate } from '../stages.js';

const MOST_LEFT_OUT = 6;

/** What will be run and what will not, said before anything starts. */
export function announce(gates: AuditGate[], leftOut: AuditReport['leftOut']): string[] {
  const willRun = gates.map(({ whole, stages, source }) => {
    const inStages = stages.length > 1 ? `, in stages: ${stages.map(({ title }) => title).join('; ')}` : '';
    const verb = whole.outsideGate
      ? `Will run only if the gate misses something, since ${whole.outsideGate}:`
      : 'Will run';
    return `${verb} ${whole.title} (${source})${inStages}`;
  });
  const left = leftOut.map(({ command, reason }) => `${shorten(command.replace(/\n.*/s, ''), 60)} (${reason})`);
  return left.length > 0 ? [...willRun, `Left out: ${listed(left, MOST_LEFT_OUT)}`] : willRun;
}

export const aboutSparseCheckout = (files: string[]): string =>
  `Not audited: ${count(files.length, 'file')} outside the sparse checkout (${listed(files, 3)}). To audit all, run: git sparse-checkout disable`;

/** If no fault got a verdict, the audit must not pass. This then says what to do about it. */
export function whyUnmeasured(inventory: Inventory, options: AuditOptions): string | undefined {
  const { plants, stages } = inventory;
  const verdicts = new Set(plants.map((plant) => verdictOf(plant, stages)));
  // Misses that are no finding say little beside what could not be decided.
  const hasOnlyMisses = verdicts.has('missed') && !verdicts.has('undecided');
  if (verdicts.has('caught') || verdicts.has('unenforced') || hasOnlyMisses) return undefined;
  if (stages.some(({ baseline }) => baseline === 'red')) return 'Make a gate pass first, or name one with --gate.';
  if (options.budget !== undefined) return 'Raise --budget.';
  if (verdicts.has('undecided')) {
    return 'The gate fails without naming files. Audit fewer paths, or allow more time with --budget.';
  }
  const forGuards = ` For a gate that you wrote yourself, run: ${commandFor(options, ['init'])} && ${commandFor(options, ['add', '--auto'])}`;
  return `No gate has a tool for these probes.${stages.some(({ unknown }) => unknown) ? forGuards : ''}`;
}

/** The notes at the end of an audit. */
export function notesOn(inventory: Inventory, undecided: boolean, options: AuditOptions): string[] {
  const { stages } = inventory;
  const guards = stages.filter(
    (stage) => stage.unknown && Object.keys(stage.tools).length === 0 && wasShown(stage, inventory),
  );
  const whyUndecided =
    options.budget !== undefined
      ? '--budget left some files undecided.'
      : 'Some files are undecided, because a stage does not name every file that it fails for. Audit fewer paths, or allow more time with --budget.';
  return [
    ...(undecided && stages.every(({ baseline, mayBeLost }) => baseline !== 'red' && !mayBeLost) ? [whyUndecided] : []),
    ...(guards.length > 0
      ? [
          `The probes try only a little of what ${listed(guards.map(({ title }) => title))} may check. To get a row for each of its checks, run: ${commandFor(options, ['add', '--auto'])}`,
        ]
      : []),
  ];
}
