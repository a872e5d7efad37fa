import { UsageError } from '../base/errors.js';
import { didYouMean, listed, quote } from '../base/words.js';
import { FileFinder } from '../mutate/files.js';
import { type Mutant, plan } from '../mutate/plan.js';
import { openBaseline } from '../run/baselines.js';
import { filterIn } from '../run/commands.js';
import { refusal } from '../run/conditions.js';
import { fullTrial, shownOutput } from '../run/full.js';
import { Lane } from '../run/lane.js';
import { preflight } from '../run/preflight.js';
import { inCopy, type Session, type Setup } from '../run/session.js';
import type { Gate, Row, Step, Table } from '../table/model.js';
import { judge, type Judgement } from '../verdict/judge.js';
import { distinctText, failedLabels } from './suspects.js';

export interface Proposal {
  /** Relative to the root. */
  file: string;
  steps: Step[];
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

export function gatesFor({ gates }: Table, name: string | undefined): Gate[] {
  if (name === undefined) return [...gates.values()];
  if (gates.has(name)) return [gates.get(name)!];
  throw new UsageError(
    `There is no gate ${quote(name)}.${didYouMean(name, gates.keys()) || ` The gates are: ${listed([...gates.keys()])}.`}`,
  );
}

/** A verdict that holds only if it does in every column and every trial that the gate asks for. */
async function confirm(lanes: Lane[], mutant: Mutant, first: Reaction): Promise<Reaction> {
  for (const lane of lanes.filter((one, index) => index > 0 || one.trialsOf() > 1)) {
    lane.baseline ??= await openBaseline(lane, 1);
    const [result] = await fullTrial({ mutant, lane, labels: [first.label!], slot: 0 }, lane.workspaces[0]!);
    if (result!.verdict !== 'proven') {
      return { ...first, ...result!, label: first.label, reason: `${lane.title}: ${result!.reason}` };
    }
  }
  return first;
}

async function reactionsOf(
  session: Session,
  table: Table,
  gate: Gate,
  mutant: Mutant,
  label?: string,
): Promise<Reaction[]> {
  const withLabel = (name?: string, says?: string): Row => ({
    ...mutant.row,
    says,
    targets: new Map([[gate.name, name ? [name] : []]]),
  });
  const lanes = await Lane.all(session, { ...table, rows: [...table.rows, withLabel(label)] }, [gate], {});
  const [lane, workspace] = [lanes[0]!, session.workspaces[0]!];
  if (await refusal(lane, gate.when)) {
    return [{ gate: gate.name, verdict: 'skipped', reason: 'its "when" says that it cannot run here' }];
  }
  const baseline = (lane.baseline = await openBaseline(lane, 1));
  const ambiguous = label && baseline.ambiguity(label);
  if (ambiguous) {
    throw new UsageError(
      `--label ${quote(label)} matches several checks: ${listed(ambiguous.map(({ name }) => quote(name)))}.`,
    );
  }
  const trial = await lane.run(workspace, [mutant]);
  const says = gate.format === 'exit' ? distinctText(baseline, trial) : undefined;
  const labels = label ? [label] : failedLabels(baseline, trial);
  const react = (name?: string): Reaction => {
    const judgement = judge(name ?? null, {
      row: withLabel(name, says),
      baseline,
      trial,
      broken: trial.broken,
      strict: false,
    });
    return { ...judgement, gate: gate.name, label: name, says, output: shownOutput(trial, judgement) };
  };
  if (labels.length !== 1) return labels.length > 0 ? labels.map(react) : [react()];
  const reaction = react(labels[0]);
  if (reaction.verdict !== 'proven') return [reaction];
  if (gate.format === 'exit' && !says) {
    return [
      {
        ...reaction,
        verdict: 'wrong-red',
        reason: 'the gate failed without printing anything new',
        hint: 'have it say what is wrong',
      },
    ];
  }
  return [await confirm(lanes, { ...mutant, row: withLabel(labels[0], says) }, reaction)];
}

/** Tries a mutation in a copy, and sees which checks fail. */
export function probe(
  setup: Setup & { table: Table },
  proposal: Proposal,
): Promise<{ mutant: Mutant; reactions: Reaction[] }> {
  const { table, project } = setup;
  const gates = gatesFor(table, proposal.gate);
  preflight(project, table, gates, []);
  const row: Row = {
    ...{ id: 'new', place: { file: proposal.file, line: null }, definition: '', targets: new Map(), patchFiles: [] },
    ...{ files: [proposal.file], steps: proposal.steps, together: true, also: [], control: false },
  };
  return inCopy(setup, async (session, copy) => {
    const [mutant] = await plan([row], {
      table,
      finder: new FileFinder(copy, table.exclude),
      filter: filterIn(session, copy),
    });
    const reactions: Reaction[] = [];
    for (const gate of mutant!.unapplied ? [] : gates) {
      reactions.push(...(await reactionsOf(session, table, gate, mutant!, proposal.label)));
    }
    return { mutant: mutant!, reactions };
  });
}
