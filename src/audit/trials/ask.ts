// Puts questions to a stage's tools, in a copy with nothing broken.
import path from 'node:path';
import { asList } from '../../base/collections.js';
import { ancestors, isInside, liesIn } from '../../base/paths.js';
import type { Campaign } from '../../engine/campaign.js';
import { readSource } from '../../files/language.js';
import { type Asking, type Cause, NoAnswer, type Questions } from '../../tools/answers.js';
import { faultsOf, reads, type ToolCall, toolFor } from '../../tools/index.js';
import { suppressionsIn } from '../../tools/suppressions.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Plant } from '../plants.js';
import { expectedCheck } from './probe-reading.js';
import type { StageTrials } from './stage-trials.js';
import type { Stage } from '../stages.js';

/** A workspace of many packages calls its tool in each, and every question costs a start of that tool. */
const MOST_CALLS = 40;

function askingFor({ shell }: Campaign, workspace: Workspace, stage: Stage, call: ToolCall): Asking {
  const { projectRoot: root, repoRoot } = workspace;
  const cwd = path.resolve(root, call.cwd);
  // As a package manager would, for the folder of the call and each above it.
  const bins = [...ancestors(cwd)]
    .filter((folder) => isInside(repoRoot, folder))
    .map((folder) => `${folder}/node_modules/.bin`);
  const PATH = [...bins, stage.gate.env.PATH ?? workspace.env.PATH].join(':');
  return {
    ...{ ...call, cwd, root },
    newFile: (extension) => shell.newFile(extension),
    async run(command, { input, env } = {}) {
      const spec = {
        command,
        cwd: call.cwd,
        env: { ...stage.gate.env, PATH, ...env },
        input: input === undefined ? undefined : Buffer.from(input),
      };
      const { failure, stdout, said } = await shell.runCommand(workspace, spec);
      return { ok: failure === undefined, stdout: stdout.toString(), said };
    },
  };
}

/** Asks one call's tool a question. Gives nothing if its module cannot ask that, and the error if the tool does not answer. */
export async function ask<T>(
  campaign: Campaign,
  workspaces: readonly Workspace[],
  stage: Stage,
  call: ToolCall,
  question: (questions: Questions, asking: Asking) => Promise<T> | undefined,
): Promise<T | NoAnswer | undefined> {
  const questions = await toolFor(call.tool)?.ask?.();
  if (!questions) return undefined;
  return campaign.turns.take(workspaces, async (workspace) => {
    const asking = question(questions, askingFor(campaign, workspace, stage, call));
    try {
      return await asking;
    } catch (error) {
      if (error instanceof NoAnswer) return error;
      throw error;
    } finally {
      if (asking) await workspace.restore();
    }
  });
}

/** A comment in the file itself that switches this tool off for all of it. */
function suppressionOf(root: string, file: string, call: ToolCall): Cause | undefined {
  const tool = toolFor(call.tool);
  const all = tool ? suppressionsIn(tool, readSource(root, file)?.text ?? '') : [];
  const found = all.find(({ scope, rules }) => scope === 'file' && asList(rules).length === 0);
  return (
    found && {
      hint: `a comment in the file switches ${tool?.name} off: ${found.text}`,
      place: { file, line: found.line },
    }
  );
}

/** The lint probe breaks several rules. The one to ask about is the one that catches it in other files, if any does. */
function ruleFor(plant: Plant, trials: StageTrials): string | undefined {
  const { probe, language } = plant.facts;
  const usual = expectedCheck(plant, trials.stage);
  if (probe !== 'lint') return usual;
  const named = [...trials.seen].filter(([{ facts }, { labels }]) => facts.probe === probe && labels.length > 0);
  const caught = named.filter(([, { verdict }]) => verdict === 'caught');
  const [, seen] = caught.find(([{ facts }]) => facts.language === language) ?? caught[0] ?? named[0] ?? [];
  return seen?.labels[0] ?? usual;
}

/** Why a stage lets these plants of one probe through, for those of which its tool or their file tells that. */
export async function causesOf(campaign: Campaign, trials: StageTrials, plants: Plant[]): Promise<Map<Plant, Cause>> {
  const { stage, runner } = trials;
  const causes = new Map<Plant, Cause>();
  const probe = plants[0]?.facts.probe;
  const calls = stage.calls.filter(({ tool }) => faultsOf([tool]).some((fault) => fault === probe));
  let unasked = plants;
  // The call in a file's own package knows best.
  for (const call of calls.toSorted((a, b) => b.cwd.length - a.cwd.length).slice(0, MOST_CALLS)) {
    const isOwn = ({ facts }: Plant) => liesIn(call.cwd, facts.file) && reads([call.tool], facts.language);
    const own = unasked.filter(isOwn);
    const [first] = own;
    if (!first) continue;
    unasked = unasked.filter((plant) => !isOwn(plant));
    const files = own.map(({ facts }) => facts.file);
    const answer = await ask(campaign, runner.workspaces, stage, call, ({ whyMissed }, asking) =>
      whyMissed?.(asking, files, probe !== 'test' ? ruleFor(first, trials) : undefined),
    );
    for (const plant of own) {
      const { file } = plant.facts;
      const cause =
        (answer instanceof Map ? answer.get(file) : undefined) ??
        suppressionOf(campaign.project.projectRoot, file, call);
      if (cause) causes.set(plant, cause);
    }
  }
  return causes;
}
