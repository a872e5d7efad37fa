import { asList } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { listed, quote } from '../base/words.js';
import type { Mutant } from '../mutate/plan.js';
import { openBaseline } from '../run/baselines.js';
import { refusal, skippedByBaseline } from '../run/conditions.js';
import { fullTrial, shownOutput } from '../run/full.js';
import { Lane } from '../run/lane.js';
import type { Row, Step } from '../table/model.js';
import { judge, type Judgement } from '../verdict/judge.js';
import { distinctText, failedLabels } from './suspects.js';

/** What one gate made of a proposal, for one label or for none. */
export interface Reaction extends Judgement {
  gate: string;
  label?: string;
  says?: string;
  output?: string;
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

/** A row that is in no table yet, and expects nothing. */
export const draftRow = (file: string, steps: Step[]): Row => ({
  ...{ id: 'new', place: { file, line: null }, definition: '', targets: new Map(), patchFiles: [] },
  ...{ files: [file], steps, together: true, also: [], control: false },
});

/** Shows a mutant to a gate, given as the lanes of its columns, and sees which checks fail. */
export async function probe(lanes: Lane[], mutant: Mutant, label: string | undefined): Promise<Reaction[]> {
  const lane = lanes[0]!;
  const { gate } = lane;
  if (await refusal(lane, gate.when)) {
    return [{ gate: gate.name, verdict: 'skipped', reason: 'its "when" says that it cannot run here' }];
  }
  const baseline = (lane.baseline = await openBaseline(lane, 1));
  const meanings = label && baseline.ambiguity(label)?.map(({ name }) => quote(name));
  if (meanings) throw new UsageError(`--label ${quote(label)} matches several checks: ${listed(meanings)}.`);

  const trial = await lane.run(lane.workspaces[0]!, [mutant]);
  const says = gate.format === 'exit' ? distinctText(baseline, trial) : undefined;
  const rowFor = (name?: string): Row => ({ ...mutant.row, says, targets: new Map([[gate.name, asList(name)]]) });
  const verdictOn = (name?: string): Judgement => {
    const skipped = name && skippedByBaseline({ lane, mutant }, name);
    if (skipped) return { verdict: 'skipped', reason: skipped };
    const judgement = judge(name ?? null, { row: rowFor(name), baseline, trial, broken: trial.broken, strict: false });
    const mute = judgement.verdict === 'proven' && gate.format === 'exit' && !says;
    return mute
      ? { verdict: 'wrong-red', reason: 'the gate printed nothing new', hint: 'have it say what is wrong' }
      : judgement;
  };
  const react = (name?: string): Reaction => {
    const judgement = verdictOn(name);
    return { ...judgement, gate: gate.name, label: name, says, output: shownOutput(trial, judgement) };
  };
  const labels = label ? [label] : failedLabels(baseline, trial);
  const reactions = labels.length > 0 ? labels.map(react) : [react()];
  if (reactions.length > 1 || reactions[0]!.verdict !== 'proven') return reactions;
  return [await confirm(lanes, { ...mutant, row: rowFor(labels[0]) }, reactions[0]!)];
}
