import { isDeepStrictEqual } from 'node:util';
import { asList, groupBy } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { didYouMean, listed, quote } from '../base/words.js';
import type { Mutant } from '../mutate/plan.js';
import { preflight } from '../project/preflight.js';
import { planAt } from '../run/commands.js';
import { Lane } from '../run/lane.js';
import { inCopy, type Setup } from '../run/session.js';
import type { Gate, Row, Step, Table } from '../table/model.js';
import type { RowDefinition, StepDefinition } from '../table/schema.js';
import { formatted, whyTableTrips } from './own-table.js';
import { draftRow, probe, type Reaction } from './probe.js';
import { saveRow, tableFileFor } from './save-row.js';

export interface Proposal {
  /** Relative to the project root. */
  file: string;
  steps: StepDefinition[];
  label?: string;
  gate?: string;
}

export interface Refused {
  outcome: 'refused';
  mutant: Mutant;
  reactions: Reaction[];
}

export type Added =
  Refused | { outcome: 'known'; twin: Row } | { outcome: 'saved'; row: RowDefinition; file: string; warning?: string };

export function gatesFor({ gates }: Table, name: string | undefined): Gate[] {
  if (name === undefined) return [...gates.values()];
  if (gates.has(name)) return [gates.get(name)!];
  throw new UsageError(
    `There is no gate ${quote(name)}.${didYouMean(name, gates.keys()) || ` The gates are: ${listed([...gates.keys()])}.`}`,
  );
}

function rowOf(
  { gate, label, says, collateral = [] }: Reaction,
  { file, steps }: Proposal,
  table: Table,
): RowDefinition {
  return {
    label,
    ...(table.gates.size > 1 && { gate }),
    files: file,
    mutation: steps.length === 1 ? steps[0]! : steps,
    ...(says && { says }),
    ...(collateral.length > 0 && { also: collateral }),
  };
}

/** Tries a mutation in a copy, and saves it as a row if exactly one check is proven by it. */
export function addRow(setup: Setup & { table: Table }, proposal: Proposal): Promise<Added> {
  const { table, project } = setup;
  const gates = gatesFor(table, proposal.gate);
  preflight(project, table, gates, []);
  const draft = draftRow(proposal.file, proposal.steps as Step[]);
  return inCopy(setup, async (session, copy): Promise<Added> => {
    const mutant = (await planAt(session, copy, table, [draft]))[0]!;
    const expecting = { ...draft, targets: new Map(gates.map(({ name }) => [name, asList(proposal.label)])) };
    const lanes = await Lane.all(session, { ...table, rows: [...table.rows, expecting] }, gates, {});
    const reactions: Reaction[] = [];
    for (const own of mutant.unapplied ? [] : groupBy(lanes, (lane) => lane.gate).values()) {
      reactions.push(...(await probe(own, mutant, proposal.label)));
    }
    const [proven, ...others] = reactions.filter(({ verdict }) => verdict === 'proven');
    if (!proven || others.length > 0) return { outcome: 'refused', mutant, reactions };

    const isAlike = ({ files, steps }: Row) => isDeepStrictEqual([files, steps], [draft.files, draft.steps]);
    const twin = table.rows.find((row) => row.targets.get(proven.gate)?.includes(proven.label!) && isAlike(row));
    if (twin) return { outcome: 'known', twin };
    const [row, file] = [rowOf(proven, proposal, table), tableFileFor(table, proven.gate)];
    const text = await saveRow(project.projectRoot, file, row, (before, after) =>
      formatted(session, file, before, after),
    );
    const tried = lanes.filter(({ baseline }) => baseline);
    return { outcome: 'saved', row, file, warning: await whyTableTrips(tried, file, text) };
  });
}
