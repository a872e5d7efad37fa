import { CannotMeasure } from '../base/errors.js';
import { toProjectPath } from '../base/paths.js';
import { listed } from '../base/words.js';
import { locate, recoverProject } from '../project/project.js';
import { pathsIn } from '../workspace/in-place/journal.js';
import { refuseIfLive } from '../workspace/in-place/put-back.js';
import { removeLeftovers } from '../workspace/scratch.js';
import { type Context, finishWithNote } from './context.js';

export async function recoverCommand(context: Context): Promise<number> {
  const project = await locate({ root: context.flags.C });
  const recovered = await recoverProject(project);
  // A run that was killed during a baseline left no journal, but its gate may still be running.
  await removeLeftovers(project.repoRoot);
  return finishWithNote(context, recovered ?? 'There was nothing to put back.');
}

export async function statusCommand(context: Context): Promise<number> {
  const project = await locate({ root: context.flags.C });
  const { journal } = project;
  refuseIfLive(journal);
  if (!journal.exists()) return finishWithNote(context, 'The working tree holds no mutation.');
  const entry = journal.read();
  const files = (entry ? pathsIn(entry) : []).map((file) => toProjectPath(project, file));
  throw new CannotMeasure(
    `A killed in-place run may have left a mutation in ${listed(files)}. Run: npx gate-mutate recover`,
  );
}
