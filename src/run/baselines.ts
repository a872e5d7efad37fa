import { CannotMeasure } from '../base/errors.js';
import { indent, kebab } from '../base/words.js';
import { excerpt } from '../output/output.js';
import { TABLE_FOLDER } from '../table/find.js';
import { Baseline, whyRed } from '../verdict/baseline.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Lane } from './lane.js';
import type { Recorded } from './trial.js';

const SHOWN_LINES = 30;

export class RedBaseline extends CannotMeasure {}

function describe(lane: Lane, headline: string, trial: Recorded, advice: string[]): RedBaseline {
  const output = excerpt(
    trial.output,
    trial.checks.failed.map(({ line }) => line),
    SHOWN_LINES,
  );
  const log = lane.session.scratch.keep(trial.log, kebab(`baseline ${lane.gate.name}`));
  const lines = [
    `${headline}: ${whyRed(lane.reader, trial)}.`,
    indent(output || '(no output)', '  │ '),
    `  log: ${log}`,
  ];
  return new RedBaseline([...lines, ...advice].join('\n'));
}

function whatToTry({ session, gate }: Lane, trial: Recorded): string[] {
  const { inPlace, staged, table } = session.setup;
  if (trial.ending.how === 'timeout') return ['Raise "timeout" or --timeout, or remove it.'];
  if (trial.ending.exitCode === 126) return ['The command is not executable: try chmod +x.'];
  if (trial.ending.exitCode === 127) return [`A command was not found. Check "run" in ${gate.place.file}, and PATH.`];
  if (trial.output.includes(`${TABLE_FOLDER}/`)) {
    return [
      `The output names ${TABLE_FOLDER}/, so the table itself may trip the gate: format it, or reword the mutation.`,
    ];
  }
  if (trial.ending.exitCode === 0 || inPlace) return ['Make the gate pass, then run gate-mutate again.'];
  return [
    'Make the gate pass first. If it passes in your working tree, something about the copy troubles it:',
    ...(staged ? ['  - The copy holds what is staged: is a file that the gate needs not added yet?'] : []),
    ...(table.exclude.length > 0 ? ['  - Does tree.exclude leave out something that it needs?'] : []),
    '  - If it needs its real path, or files beside the repository, use --in-place.',
  ];
}

/** Runs the baseline in each workspace at once, and gives one trial: a red one if there is any. */
async function round(lane: Lane, workspaces: Workspace[], times: number): Promise<{ trial: Recorded; red: boolean }> {
  let shown: { trial: Recorded; red: boolean } | undefined;
  const repeat = async (workspace: Workspace) => {
    for (let done = 0; done < times; done++) {
      const trial = await lane.run(workspace, []);
      const red = whyRed(lane.reader, trial) !== undefined;
      lane.baselineMs = Math.max(lane.baselineMs, trial.ending.durationMs);
      if (shown && (shown.red || !red)) trial.discard();
      else shown = { trial, red };
    }
  };
  await lane.session.together(workspaces.map(repeat));
  return shown!;
}

/** Gives a lane its baseline and the workspaces in which that is green. Throws if there is none. */
export async function openBaseline(lane: Lane, jobs: number): Promise<Baseline> {
  const { session } = lane;
  const times = lane.tasks.reduce((most, { mutant }) => Math.max(most, lane.trialsOf(mutant.row)), lane.trialsOf());
  session.emit({ type: 'phase', text: `running the baseline of ${lane.title}` });
  lane.workspaces = session.workspaces.slice(0, jobs);
  let { trial, red } = await round(lane, lane.workspaces, times);
  if (red && lane.workspaces.length > 1) {
    lane.workspaces = lane.workspaces.slice(0, 1);
    ({ trial, red } = await round(lane, lane.workspaces, times));
    const text = `The baseline of ${lane.title} is red beside itself and green alone, so it gets one job. Set "jobs: 1" to save the try.`;
    if (!red) session.emit({ type: 'note', text });
  }
  if (red) throw describe(lane, `The baseline of ${lane.title} is red`, trial, whatToTry(lane, trial));
  return new Baseline(lane.reader, trial);
}

/** Throws if the gate is red now that all is restored, since then its failures may not be the mutations' doing. */
export async function closeBaseline(lane: Lane, lanes: Lane[]): Promise<void> {
  const heldInAll = (workspace: Workspace) => lanes.reduce((sum, { held }) => sum + (held.get(workspace) ?? 0), 0);
  const used = lane.workspaces.filter(
    (one) => lane.held.get(one) && (lane.session.setup.inPlace || heldInAll(one) > 1),
  );
  if (used.length === 0) return;
  lane.session.emit({ type: 'phase', text: `running the closing baseline of ${lane.title}` });
  const { trial, red } = await round(lane, used, 1);
  if (!red) return trial.discard();
  throw describe(lane, `The results are void, as the closing baseline of ${lane.title} is red`, trial, [
    'The gate is flaky, or keeps state that a restore does not reach: outside the tree, or in a kept folder.',
  ]);
}
