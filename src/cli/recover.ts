import { locate, recoverProject } from '../run/project.js';
import { sweep } from '../tree/scratch.js';
import { type Context, tell } from './context.js';

export default async function recoverCommand(context: Context): Promise<number> {
  const project = await locate({ root: context.flags.C });
  const recovered = await recoverProject(project);
  // A run that was killed during a baseline left no journal, but its gate may still be running.
  await sweep(project.top);
  return tell(context, recovered ?? 'There was nothing to put back.');
}
