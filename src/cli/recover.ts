import { locate, recoverProject } from '../run/project.js';
import { type Context, tell } from './context.js';

export default async function recoverCommand(context: Context): Promise<number> {
  const recovered = await recoverProject(await locate({ root: context.flags.C }));
  return tell(context, recovered ?? 'There was nothing to put back.');
}
