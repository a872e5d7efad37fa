// Linters and compilers that the gate starts through a runner such as pre-commit, tox or nox. Such a runner installs its own
// copy of the tool and hides the call, so we ask the tool on the PATH for its rules, with the arguments that the runner gives it.
import { gatesToAudit } from '../../audit/gates.js';
import type { Stage } from '../../audit/stages.js';
import { unique } from '../../base/collections.js';
import { shellWord } from '../../base/words.js';
import type { PipelineCheck } from '../../ci/inventory.js';
import { hooksOf } from '../../discover/hooks.js';
import type { Project } from '../../project/project.js';
import { RepoFiles } from '../../shell/repo-files.js';
import { allTools, namesRules, toolsOf } from '../../tools/index.js';

const mayRun = ({ status }: PipelineCheck): boolean => status === 'enforced' || status === 'unknown';

const inFolder = (cwd: string, command: string): string =>
  cwd === '.' ? command : `cd ${shellWord(cwd)} && ${command}`;

/** The hooks of each runner that a stage calls, or that a service may run. */
function commandsOfHooks(files: RepoFiles, stages: Stage[], pipeline: PipelineCheck[]): string[] {
  const ofStages = stages.flatMap(({ calls, gate }) =>
    calls.map(({ argv, env }) => ({ argv, env: { ...gate.env, ...env } })),
  );
  const ofPipeline = pipeline.filter(mayRun).map(({ command }) => ({ argv: command.split(' '), env: {} }));
  return [...ofStages, ...ofPipeline].flatMap(({ argv, env }) => {
    const hooks = hooksOf({ argv, env: env as Record<string, string>, launchers: [] }, files)?.hooks ?? [];
    // `*` stands for the files that match a hook's own pattern.
    const commands = hooks.flatMap(({ command, skipped }) => (skipped ? [] : command.replace(/ \*$/, ' .')));
    return commands.map((command) => inFolder(files.relative(files.location.repoRoot), command));
  });
}

function commandsOfTaskFiles(files: RepoFiles): string[] {
  return allTools().flatMap(({ tasks }) => {
    const text = tasks && files.text(files.absolute(tasks.file));
    return tasks && text ? tasks.commandsIn(text).map((argv) => argv.map(shellWord).join(' ')) : [];
  });
}

/** Stages that are asked for their rules and never run. `pipeline` is missing if the user has named the gates. */
export async function indirectStages(project: Project, stages: Stage[], pipeline?: PipelineCheck[]): Promise<Stage[]> {
  const files = new RepoFiles(project);
  const called = new Set(stages.flatMap(({ calls }) => calls.map(({ tool }) => tool)));
  const isWanted = (tool: string) => namesRules(tool) && !called.has(tool);
  const callsWanted = (command: string) =>
    toolsOf({ argv: command.replace(/^cd .*? && /, '').split(' ') }).some(isWanted);
  const ofPipeline = (pipeline ?? []).filter((check) => check.kind === 'tool' && mayRun(check));
  const commands = unique([
    ...commandsOfHooks(files, stages, pipeline ?? []),
    ...ofPipeline.flatMap(({ cwd, command, chain }) =>
      chain.length > 0 ? inFolder(cwd, command.replace(/ \*$/, ' .')) : [],
    ),
    ...(pipeline ? commandsOfTaskFiles(files) : []),
  ]).filter(callsWanted);
  if (commands.length === 0) return [];
  const { gates } = await gatesToAudit(project, undefined, commands);
  return gates.map(({ whole }) => ({ ...whole, gate: { ...whole.gate, name: `asked: ${whole.title}` } }));
}
