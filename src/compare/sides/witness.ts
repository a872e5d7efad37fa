// A witness is a patch that the base's gate was seen to reject and the head's to accept.
import path from 'node:path';
import { structuredPatch, formatPatch } from 'diff';
import type { StageFacts } from '../../audit/inventory.js';
import type { Plant } from '../../audit/plants.js';
import type { Stage } from '../../audit/stages.js';
import { toText } from '../../base/bytes.js';
import { unique } from '../../base/collections.js';
import type { Edit } from '../../base/edit.js';
import { lstat, toProjectPath } from '../../base/paths.js';
import { isShipped } from '../../files/kind.js';
import { Combination, contentOf, type Mutation, pathsOf, toEdits } from '../../mutate/change.js';
import { planSteps } from '../../mutate/plan.js';
import { cutShort } from '../../output/observation.js';
import { toolFor } from '../../tools/index.js';
import type { Change } from '../change/change.js';
import type { Weakening } from '../losses/difference.js';
import type { Loss } from '../losses/loss.js';
import type { OpenSide } from './side.js';

/** Each try costs a run of the gate on both sides. */
const MOST_WITNESSES = 10;
const MOST_TRIES = 2;

/** A fault in one file, which either side can plant in its own version of that file. */
interface Fault {
  file: string;
  loss: Loss;
  /** In place of the probe's own text. */
  text?: string;
}

async function plantOf(side: OpenSide, { loss, text }: Fault, file: string): Promise<Plant | undefined> {
  const probe = loss.fault && 'probe' in loss.fault ? loss.fault.probe : 'format';
  const [plant] = await side.plants([file], [probe]);
  // A plant brings its own blank lines, and a formatter would object to more.
  return text === undefined ? plant : plant?.withFault(text.replace(/^\n+/, ''));
}

async function faultsOf(head: OpenSide, { losses, finding }: Weakening, change: Change): Promise<Fault[]> {
  const hasText = (file: string) => Boolean(lstat(path.resolve(head.project.projectRoot, file))?.size);
  const ofFinding = new Set(finding.files);
  const faults: Fault[] = [];
  for (const loss of losses) {
    // A file that the change leaves alone is the same on both sides, so one patch fits both.
    const files = loss.files.filter((file) => ofFinding.has(file) && change.inBase(file) !== undefined);
    const unchanged = files.filter((one) => !change.files.has(one));
    // A patch to an empty file, such as `__init__.py`, has no context and says little.
    const file = unchanged.find((one) => isShipped(one) && hasText(one)) ?? unchanged.find(hasText) ?? files[0];
    if (faults.length === MOST_TRIES) break;
    if (file === undefined || !loss.fault || 'steps' in loss.fault) continue;
    const text =
      'probe' in loss.fault ? undefined : (await toolFor(loss.tool)?.ask?.())?.example?.(file, loss.name, loss.fault);
    if ('probe' in loss.fault || text !== undefined) faults.push({ file, loss, text });
  }
  return faults;
}

/** Whether the stages of a side pass with a plant. Nothing if one did not run to its end. */
async function passes(side: OpenSide, plant: Plant, stages: Stage[]): Promise<boolean | undefined> {
  for (const stage of stages) {
    const trial = await side.run(stage, [plant]);
    trial.discard();
    if (cutShort(trial)) return undefined;
    if (trial.ending.exitCode !== 0) return false;
  }
  return true;
}

/** A plain patch cannot change a mode, or create or delete an empty file. */
function isText({ before, after }: Edit): boolean {
  const states = [before, after].filter((state) => !!state);
  if (states.some(({ kind, content }) => kind !== 'file' || content.includes(0))) return false;
  return before && after ? before.mode === after.mode : states.every(({ content }) => content.length > 0);
}

/** Nothing for what a patch of text cannot hold, such as a new mode or a variable. */
function patchOf({ project }: OpenSide, mutation: Mutation): string | undefined {
  const edits = toEdits(project.repoRoot, mutation.changes);
  const patches = edits.map(({ path: file, before, after }) => {
    const names = [before ? `a/${file}` : '/dev/null', after ? `b/${file}` : '/dev/null'] as const;
    const patch = formatPatch(
      structuredPatch(...names, toText(contentOf(before)), toText(contentOf(after)), undefined, undefined, {
        context: 1,
      }),
    );
    return patch.slice(patch.indexOf('--- '));
  });
  const patch = patches.join('');
  return Combination.isOnlyEdits(mutation) && edits.every(isText) && patch.isWellFormed() ? patch : undefined;
}

/** A row of the base has been tried on both sides already, so its own edit is the witness. */
async function witnessOfRow(head: OpenSide, { losses }: Weakening): Promise<string | undefined> {
  const fault = losses.map((loss) => loss.fault).find((one) => one && 'steps' in one);
  if (!fault || !('steps' in fault)) return undefined;
  const planning = head.campaign.shell.planning(head.campaign.workspaces.all[0], []);
  const planned = await planSteps(fault.steps, fault.files, planning);
  for (const file of pathsOf(planned)) {
    if (await planning.finder.isIgnored(toProjectPath(head.project, file))) return undefined;
  }
  return planned.unapplied ? undefined : patchOf(head, planned);
}

export interface Candidate extends Fault {
  weakening: Weakening;
  patch: string;
}

/** The faults that the head's gate accepts, one for each weakening that has any. */
export async function acceptedByHead(head: OpenSide, weakenings: Weakening[], change: Change): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  // A script such as `a; b` may pass although one of its stages fails, so it is run whole.
  const commands = unique(head.gates.flatMap(({ chained, stages, whole }) => (chained ? stages : whole)));
  for (const weakening of weakenings.slice(0, MOST_WITNESSES)) {
    const ofRow = await witnessOfRow(head, weakening);
    if (ofRow) weakening.finding.witness = ofRow;
    for (const fault of ofRow ? [] : await faultsOf(head, weakening, change)) {
      const plant = await plantOf(head, fault, fault.file);
      const patch = plant && patchOf(head, plant.mutation);
      if (!plant || !patch || !(await passes(head, plant, commands))) continue;
      candidates.push({ ...fault, weakening, patch });
      break;
    }
  }
  return candidates;
}

/** Gives a finding its witness if the base's gate rejects it. `green` are the base's stages that pass with nothing broken. */
export async function confirmAtBase(
  base: OpenSide,
  candidates: Candidate[],
  change: Change,
  green: StageFacts[],
): Promise<void> {
  for (const { weakening, patch, ...fault } of candidates) {
    const plant = await plantOf(base, fault, change.inBase(fault.file) ?? fault.file);
    const stages = base.stages.filter(
      ({ gate, tools, title }) =>
        green.some(({ name }) => name === gate.name) && [...tools, title].includes(fault.loss.tool),
    );
    if (plant && (await passes(base, plant, stages)) === false) weakening.finding.witness = patch;
  }
}
