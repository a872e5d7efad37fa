import { CannotMeasure } from '../base/errors.js';
import { toProjectPath } from '../base/paths.js';
import { listed } from '../base/words.js';
import { locate } from '../project/project.js';
import { refuseIfLive } from '../workspace/in-place/put-back.js';
import { type Context, finishWithNote } from './context.js';

export default async function statusCommand(context: Context): Promise<number> {
  const project = await locate({ root: context.flags.C });
  const { journal } = project;
  refuseIfLive(journal);
  if (!journal.exists()) return finishWithNote(context, 'The working tree holds no mutation.');
  const files = journal.read()?.files.map((file) => toProjectPath(project, file.path)) ?? [];
  throw new CannotMeasure(
    `A killed in-place run may have left a mutation in ${listed(files)}. Run: gate-mutate recover`,
  );
}
