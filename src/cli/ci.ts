import { CannotMeasure, EXIT, UsageError } from '../base/errors.js';
import { checkPipelines } from '../ci/check.js';
import { gatesToCheck } from '../ci/gates.js';
import { locate } from '../project/project.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { publisherFor } from './publish.js';

export async function ciCommand(context: Context): Promise<number> {
  const { args, flags, signal } = context;
  const publisher = publisherFor('ci', context);
  const project = await locate(toOptions(flags, args, signal));
  const gates = await gatesToCheck(project, flags.gates ?? []);
  const checked = checkPipelines(project, gates);
  if (!checked) {
    throw new CannotMeasure(
      `There is no CI configuration in ${project.repoRoot}: no .github/workflows/*.yml and no .gitlab-ci.yml.\n` +
        'Only GitHub Actions and GitLab CI can be read.',
    );
  }
  const { errors, ...report } = checked;
  if (gates.length === 0) {
    throw new UsageError(
      [...errors, `Found no gate in ${project.projectRoot}. Name yours: gate-mutate ci --gate 'COMMAND'`].join('\n'),
    );
  }
  const exitCode = errors.length > 0 ? EXIT.usage : report.findings.length > 0 ? EXIT.finding : EXIT.ok;
  const error = errors.length > 0 ? errors.join('\n') : null;
  return publisher.finish(
    { version: 1, ok: exitCode === EXIT.ok, exitCode, error, notices: [], accepted: [], ...report },
    project,
  );
}
