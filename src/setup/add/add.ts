import { isDeepStrictEqual } from 'node:util';
import { asList } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import { didYouMean, listed, quote } from '../../base/words.js';
import type { GateRunner } from '../../engine/gate-runner.js';
import { inCopy, type Campaign, type CampaignSpec } from '../../engine/campaign.js';
import { pathsOf, plantsFile } from '../../mutate/change.js';
import { type Planned, planSteps } from '../../mutate/plan.js';
import { messageHolds } from '../../output/messages.js';
import { type Observation, readObservation } from '../../output/observation.js';
import { preflight } from '../../project/preflight.js';
import { Conditions } from '../../prove/conditions.js';
import { failPatternFor } from '../../search/naming.js';
import { full, judgeTrials } from '../../strategies/full.js';
import { shownOutput, type Trial } from '../../strategies/strategy.js';
import { type Gate, hasFamily, type Row, type Step, type Table } from '../../table/model.js';
import type { RowDefinition, StepDefinition } from '../../table/schema.js';
import { Baseline } from '../../verdict/baseline.js';
import { isCaught, type Judgement } from '../../verdict/judge.js';
import { countingLabels, distinctText, failedLabels, lastingLabel, saysBeside } from '../../verdict/suspects.js';
import type { Verdict } from '../../verdict/verdicts.js';
import { draftRow } from '../draft-table.js';
import { whyTableTrips } from '../table-file.js';

export interface Proposal {
  /** Relative to the project root. */
  file: string;
  steps: StepDefinition[];
  label?: string;
  says?: string;
  gate?: string;
  /** Why the row is known not to be caught. */
  gap?: string;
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
  /** Those of the reactions that could each be saved. */
  choices: Reaction[];
}

export type Added =
  | Refused
  | { outcome: 'known'; verdict: Verdict; twin: Row }
  | { outcome: 'saved'; verdict: Verdict; row: RowDefinition; file: string; warning?: string };

export function gatesFor({ gates }: Table, name: string | undefined): Gate[] {
  if (name === undefined) return [...gates.values()];
  if (gates.has(name)) return [gates.get(name)!];
  throw new UsageError(
    `There is no gate ${quote(name)}.${didYouMean(name, gates.keys()) || ` The gates are: ${listed([...gates.keys()])}.`}`,
  );
}

function rowOf(
  { gate, label, says, collateral = [] }: Reaction,
  { file, steps, gap }: Proposal,
  table: Table,
): RowDefinition {
  return {
    label,
    ...((table.gates.size > 1 || hasFamily(table)) && { gate }),
    files: file,
    mutation: steps.length === 1 ? steps[0]! : steps,
    ...(says && { says }),
    ...(collateral.length > 0 && { also: collateral }),
    ...(gap && { gap }),
  };
}

/** How to make a gate read a label that it prints in a way of its own. */
function adviceOnPattern(label: string, baseline: Baseline, trial: Observation): string | undefined {
  const line = [...trial.output.linesWith(label)].find(
    (one) => messageHolds(one, label) && !baseline.trial.output.includes(one),
  );
  if (line === undefined || baseline.reader.gate.patterns.failed || trial.exception) return undefined;
  const instead = baseline.reader.gate.format === 'exit' ? ' in place of "format: exit"' : '';
  return `to read names from such lines, give the gate${instead}: fail: '${failPatternFor(line, label).replaceAll("'", "''")}'`;
}

/** Judges a trial for one label, or for none, as a run would once that label is in the table. */
async function reactionTo(
  runner: GateRunner,
  mutation: Planned,
  seen: Trial,
  named: string | undefined,
  proposal: Proposal,
): Promise<Reaction> {
  const { gate } = runner.baseline.reader;
  const label = named && named !== proposal.label ? lastingLabel(named, runner.baseline, seen) : named;
  const reader = { ...runner.baseline.reader, labels: new Set([...runner.baseline.reader.labels, ...asList(label)]) };
  const baseline = new Baseline(reader, readObservation(reader, runner.baseline.trial));
  const trial = { ...seen, ...readObservation(reader, seen) };
  const own = () =>
    gate.format === 'exit' ? distinctText(baseline, trial) : label && saysBeside(label, baseline, trial);
  const says = proposal.says ?? own();
  const claim = { mutation, labels: asList(label), also: [], says, trials: 1 };
  const skip = label && baseline.skipOf(label, plantsFile(mutation));
  const outcome: Judgement = skip || (await runner.follow(judgeTrials(claim, baseline, [trial]), ([only]) => only!));
  const reaction = { ...outcome, gate: gate.name, label, says, output: shownOutput(trial, outcome) };
  if (outcome.verdict === 'wrong-red' && label && outcome.alone === undefined) {
    const isOwnWay = gate.format === 'exit' || !outcome.hint?.includes('"fail"');
    return { ...reaction, hint: (isOwnWay && adviceOnPattern(label, baseline, trial)) || outcome.hint };
  }
  if (outcome.verdict !== 'proven' || gate.format !== 'exit' || says) return reaction;
  const hint = 'have it say in words what is wrong, or give --says';
  return { ...reaction, verdict: 'wrong-red', reason: 'the gate printed nothing new but paths and numbers', hint };
}

/** Shows a mutation to a gate, and gives a reaction for each check that fails, or for the label if there is one. */
async function reactionsOf(runner: GateRunner, mutation: Planned, proposal: Proposal): Promise<Reaction[]> {
  const { baseline } = runner;
  const { gate } = baseline.reader;
  const { label: given } = proposal;
  const meanings = given && baseline.ambiguity(given)?.map(({ name }) => quote(name));
  if (meanings) throw new UsageError(`--label ${quote(given)} matches several checks: ${listed(meanings)}.`);

  const trial = await runner.observe({ mutations: [mutation] });
  const named = given ? [given] : gate.format === 'exit' ? [gate.name] : failedLabels(baseline, trial);
  const labels = named.length > 0 ? named : countingLabels(baseline, trial);
  const reactions: Reaction[] = [];
  for (const label of labels.length > 0 ? labels : [undefined]) {
    reactions.push(await reactionTo(runner, mutation, trial, label, proposal));
  }
  return reactions;
}

const GAPS: Verdict[] = ['unenforced', 'survived'];

const isWanted = ({ verdict }: Judgement, { gap }: Proposal): boolean =>
  gap === undefined ? isCaught(verdict) : GAPS.includes(verdict);

/** What one gate did, and the runners that it took. */
interface Attempt {
  runners: GateRunner[];
  reactions: Reaction[];
}

/** Tries one gate. What is to be saved must hold in every column, and in every trial that the gate asks for. */
async function tryGate(
  campaign: Campaign,
  table: Table,
  gate: Gate,
  mutation: Planned,
  proposal: Proposal,
): Promise<Attempt> {
  const labels = [...table.rows.flatMap((row) => row.targets.get(gate.name) ?? []), ...asList(proposal.label)];
  const conditions = new Conditions(campaign.shell, campaign.workspaces.all[0], gate, gate.columns[0]);
  const runners: GateRunner[] = [];
  const answer = (reactions: Reaction[]) => ({ runners, reactions });
  if (await conditions.whySkipped(gate.when)) {
    return answer([{ gate: gate.name, verdict: 'skipped', reason: 'its "when" says that it cannot run here' }]);
  }
  runners.push(await campaign.open({ gate, column: gate.columns[0], labels }));
  campaign.emit({ type: 'phase', text: `showing the mutation to ${runners[0]!.title}` });
  const reactions = await reactionsOf(runners[0]!, mutation, proposal);
  const first = reactions[0]!;
  if (reactions.length > 1 || !isWanted(first, proposal)) return answer(reactions);

  const claim = { mutation, labels: [first.label!], also: [], says: first.says, trials: gate.trials };
  for (const [index, column] of gate.columns.entries()) {
    if (index === 0 && gate.trials === 1) continue;
    const runner = (runners[index] ??= await campaign.open({ gate, column, labels: [...labels, first.label!] }));
    const outcome = await runner.follow(full(claim, runner.baseline), ([only]) => only!);
    if (!isWanted(outcome, proposal)) {
      return answer([{ ...first, ...outcome, reason: `${runner.title}: ${outcome.reason}` }]);
    }
  }
  return answer(reactions);
}

/** The reactions that could be saved. Every gate that is blind to a file survives it, so those that know more come first. */
function choicesIn(attempts: Attempt[], proposal: Proposal, table: Table): Reaction[] {
  const reactions = attempts.flatMap((attempt) => attempt.reactions);
  if (proposal.gap === undefined) return reactions.filter((reaction) => isWanted(reaction, proposal));
  if (reactions.some(({ verdict }) => isCaught(verdict))) return [];
  // A gate that names no checks has its own name for a label, and is not meant unless the user says so.
  const isMeant = ({ gate, label }: Reaction) =>
    table.gates.get(gate)!.format !== 'exit' || (label === gate && (attempts.length === 1 || proposal.label === gate));
  const gaps = reactions.filter((reaction) => isWanted(reaction, proposal) && isMeant(reaction));
  const knowsLabel = ({ gate, label }: Reaction) =>
    table.rows.some((row) => row.targets.get(gate)?.includes(label!)) ||
    attempts.some(({ runners: [one] }) => one?.baseline.reader.gate.name === gate && one.baseline.checkOf(label!));
  const ranks = [gaps.filter(({ verdict }) => verdict === 'unenforced'), gaps.filter(knowsLabel)];
  return ranks.find((rank) => rank.length > 0) ?? gaps;
}

type Outcome = Added & { write?: () => void };

async function tryProposal(campaign: Campaign, table: Table, proposal: Proposal): Promise<Outcome> {
  const [files, steps] = [[proposal.file], proposal.steps as Step[]];
  const mutation = await planSteps(steps, files, campaign.shell.planning(campaign.workspaces.all[0], table.exclude));
  campaign.workspaces.watch(pathsOf(mutation));
  const attempts: Attempt[] = [];
  for (const gate of mutation.unapplied ? [] : gatesFor(table, proposal.gate)) {
    attempts.push(await tryGate(campaign, table, gate, mutation, proposal));
  }
  const choices = choicesIn(attempts, proposal, table);
  const [chosen] = choices;
  if (!chosen || choices.length > 1) {
    return { outcome: 'refused', mutation, reactions: attempts.flatMap(({ reactions }) => reactions), choices };
  }
  await campaign.close(attempts.find(({ reactions }) => reactions.includes(chosen))!.runners);

  const { gate, label, verdict } = chosen;
  const isAlike = (row: Row) => isDeepStrictEqual([row.files, row.steps], [files, steps]);
  const twin = table.rows.find((row) => row.targets.get(gate)?.includes(label!) && isAlike(row));
  if (twin) return { outcome: 'known', verdict, twin };
  // A row of such a gate needs a "says", and a gate that stays green may have said nothing.
  const says = table.gates.get(gate)!.format === 'exit' ? (chosen.says ?? proposal.file) : chosen.says;
  const row = rowOf({ ...chosen, says }, proposal, table);
  const draft = await draftRow(campaign.project, table, gate, row);
  const runners = attempts.flatMap((attempt) => attempt.runners);
  return { outcome: 'saved', verdict, row, ...draft, warning: await whyTableTrips(campaign, runners, draft) };
}

/** Tries a mutation in a copy, and saves it as a row if exactly one check is proven by it or, with a gap, misses it. */
export async function addRow(
  spec: Pick<CampaignSpec, 'project' | 'signal' | 'emit' | 'allowEdits' | 'cold'>,
  table: Table,
  proposal: Proposal,
): Promise<Added> {
  preflight(spec.project, gatesFor(table, proposal.gate));
  const { exclude, keep } = table;
  const found = await inCopy({ ...spec, exclude, keep }, (campaign) => tryProposal(campaign, table, proposal));
  found.write?.();
  return found;
}
