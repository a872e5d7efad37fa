import { isDeepStrictEqual } from 'node:util';
import { asList } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { didYouMean, listed, quote } from '../base/words.js';
import { GateRunner } from '../engine/gate-runner.js';
import { inCopy, type Session, type SessionSpec } from '../engine/session.js';
import { plantsFile } from '../mutate/change.js';
import { type Planned, planSteps } from '../mutate/plan.js';
import { preflight } from '../project/preflight.js';
import { Conditions } from '../prove/conditions.js';
import { full } from '../strategies/full.js';
import { shownOutput } from '../strategies/strategy.js';
import type { Gate, Row, Step, Table } from '../table/model.js';
import type { RowDefinition, StepDefinition } from '../table/schema.js';
import { judge, type Judgement } from '../verdict/judge.js';
import { distinctText, failedLabels } from '../verdict/suspects.js';
import { draftRow } from './draft-table.js';
import { whyTableTrips } from './table-file.js';

export interface Proposal {
  /** Relative to the project root. */
  file: string;
  steps: StepDefinition[];
  label?: string;
  gate?: string;
}

/** What one gate made of a proposal, for one label or for none. */
export interface Reaction extends Judgement {
  gate: string;
  label?: string;
  says?: string;
  output?: string;
}

export interface Refused {
  outcome: 'refused';
  mutation: Planned;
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

/** Shows a mutation to a gate, and gives a reaction for each check that fails, or for the label if there is one. */
async function reactionsOf(runner: GateRunner, mutation: Planned, given: string | undefined): Promise<Reaction[]> {
  const { baseline } = runner;
  const { gate } = baseline.reader;
  const meanings = given && baseline.ambiguity(given)?.map(({ name }) => quote(name));
  if (meanings) throw new UsageError(`--label ${quote(given)} matches several checks: ${listed(meanings)}.`);

  const trial = await runner.observe([mutation]);
  const says = gate.format === 'exit' ? distinctText(baseline, trial) : undefined;
  const verdictOn = (label?: string): Judgement => {
    const skip = label && baseline.skipOf(label, plantsFile(mutation));
    if (skip) return skip;
    const expected = { labels: asList(label), also: [], says };
    const judgement = judge(label ?? null, { expected, baseline, trial, strict: false });
    if (judgement.verdict !== 'proven' || gate.format !== 'exit' || says) return judgement;
    return { verdict: 'wrong-red', reason: 'the gate printed nothing new', hint: 'have it say what is wrong' };
  };
  const labels = given ? [given] : failedLabels(baseline, trial);
  return (labels.length > 0 ? labels : [undefined]).map((label) => {
    const judgement = verdictOn(label);
    return { ...judgement, gate: gate.name, label, says, output: shownOutput(trial, judgement) };
  });
}

/** Tries one gate. A proof must hold in every column, and in every trial that the gate asks for. */
async function tryGate(session: Session, gate: Gate, labels: string[], mutation: Planned, given: string | undefined) {
  const conditions = new Conditions(session.shell, session.workspaces.all[0], gate, gate.columns[0]);
  const runners: GateRunner[] = [];
  const answer = (reactions: Reaction[]) => ({ runners, reactions });
  if (await conditions.whySkipped(gate.when)) {
    return answer([{ gate: gate.name, verdict: 'skipped', reason: 'its "when" says that it cannot run here' }]);
  }
  runners.push(await GateRunner.open(session, { gate, column: gate.columns[0], labels }));
  const reactions = await reactionsOf(runners[0]!, mutation, given);
  const first = reactions[0]!;
  if (reactions.length > 1 || first.verdict !== 'proven') return answer(reactions);

  const claim = { mutation, labels: [first.label!], also: [], says: first.says, trials: gate.trials };
  for (const [index, column] of gate.columns.entries()) {
    if (index === 0 && gate.trials === 1) continue;
    const runner = (runners[index] ??= await GateRunner.open(session, { gate, column, labels }));
    const outcome = await runner.follow(full(claim, runner.baseline), ([only]) => only!);
    if (outcome.verdict !== 'proven') {
      return answer([{ ...first, ...outcome, reason: `${runner.title}: ${outcome.reason}` }]);
    }
  }
  return answer(reactions);
}

/** Tries a mutation in a copy, and saves it as a row if exactly one check is proven by it. */
export async function addRow(
  spec: Pick<SessionSpec, 'project' | 'signal' | 'emit'>,
  table: Table,
  proposal: Proposal,
): Promise<Added> {
  const { project } = spec;
  const [files, steps] = [[proposal.file], proposal.steps as Step[]];
  const gates = gatesFor(table, proposal.gate);
  preflight(project, gates);
  const found = await inCopy(
    { ...spec, exclude: table.exclude, keep: table.keep },
    async (session): Promise<Added & { write?: () => void }> => {
      const mutation = await planSteps(steps, files, session.shell.planning(session.workspaces.all[0], table.exclude));
      const tried: Awaited<ReturnType<typeof tryGate>>[] = [];
      for (const gate of mutation.unapplied ? [] : gates) {
        const labels = [...table.rows.flatMap((row) => row.targets.get(gate.name) ?? []), ...asList(proposal.label)];
        tried.push(await tryGate(session, gate, labels, mutation, proposal.label));
      }
      const reactions = tried.flatMap((one) => one.reactions);
      const [proven, ...others] = reactions.filter(({ verdict }) => verdict === 'proven');
      if (!proven || others.length > 0) return { outcome: 'refused', mutation, reactions };

      const isAlike = (row: Row) => isDeepStrictEqual([row.files, row.steps], [files, steps]);
      const twin = table.rows.find((row) => row.targets.get(proven.gate)?.includes(proven.label!) && isAlike(row));
      if (twin) return { outcome: 'known', twin };
      const row = rowOf(proven, proposal, table);
      const draft = await draftRow(session, table, proven.gate, row);
      const runners = tried.flatMap((one) => one.runners);
      return { outcome: 'saved', row, ...draft, warning: await whyTableTrips(session, runners, draft) };
    },
  );
  // Only now, as the session ends by checking that the working tree is unchanged.
  found.write?.();
  return found;
}
