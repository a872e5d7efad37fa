import { locate, recoverProject } from '../project/project.js';
import { removeLeftovers } from '../workspace/scratch.js';
import { type Context, finishWithNote } from './context.js';

export default async function recoverCommand(context: Context): Promise<number> {
  const project = await locate({ root: context.flags.C });
  const recovered = await recoverProject(project);
  // A run that was killed during a baseline left no journal, but its gate may still be running.
  await removeLeftovers(project.repoRoot);
  return finishWithNote(context, recovered ?? 'There was nothing to put back.');
}
