import { CannotMeasure, EXIT, UsageError } from '../base/errors.js';
import { checkPipelines } from '../ci/check.js';
import { branchesOf, gatesToCheck } from '../ci/gates.js';
import { locate } from '../project/project.js';
import { commandFor } from '../results/reproduce.js';
import { RepoFiles } from '../shell/repo-files.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { publisherFor } from './publish.js';

export async function ciCommand(context: Context): Promise<number> {
  const { args, flags, signal } = context;
  const { gates: commands = [], strict } = flags;
  const publisher = publisherFor('ci', context);
  const options = toOptions(flags, args, signal);
  const project = await locate(options);
  const words = ['ci', ...commands.flatMap((command) => ['--gate', command]), ...(strict ? ['--strict'] : [])];
  const files = new RepoFiles(project);
  const [gates, branches] = await Promise.all([gatesToCheck(project, commands, files), branchesOf(project)]);
  const checked = checkPipelines(project, gates, { branches, files, strict, reproduce: commandFor(options, words) });
  if (!checked) {
    throw new CannotMeasure(
      `There is no CI configuration in ${project.repoRoot}: no .github/workflows/*.yml and no .gitlab-ci.yml.\n` +
        'Only GitHub Actions and GitLab CI can be read.',
    );
  }
  const { errors, ...report } = checked;
  if (report.gates.length + report.findings.length + report.notices.length === 0) {
    throw new UsageError(
      [...errors, `Found no gate in ${project.projectRoot}. Name yours: npx gate-mutate ci --gate 'COMMAND'`].join(
        '\n',
      ),
    );
  }
  const exitCode = errors.length > 0 ? EXIT.usage : report.findings.length > 0 ? EXIT.finding : EXIT.ok;
  const error = errors.length > 0 ? errors.join('\n') : null;
  return publisher.finish({ version: 1, ok: exitCode === EXIT.ok, exitCode, error, ...report }, project);
}
