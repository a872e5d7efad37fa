import path from 'node:path';
import { parse } from 'yaml';
import { UsageError } from '../base/errors.js';
import { readText } from '../base/paths.js';
import type { LeftOut } from '../discover/discover.js';
import { PRE_COMMIT_CONFIG } from '../discover/survey.js';
import { faultsOf } from '../tools/index.js';
import { RedBaseline } from '../engine/gate-command.js';
import type { GateRunner } from '../engine/gate-runner.js';
import { inCopy, type Campaign, type CampaignSpec } from '../engine/campaign.js';
import { preflight } from '../project/preflight.js';
import type { Project } from '../project/project.js';
import { Conditions } from '../prove/conditions.js';
import { toGate } from '../table/gate.js';
import type { Gate } from '../table/model.js';
import type { Baseline } from '../verdict/baseline.js';
import { reportedChecks, uncoveredChecks } from '../verdict/coverage.js';
import { draftTable, FIRST_TABLE } from './draft-table.js';
import { type FirstGate, firstGates } from './first-gates.js';
import { whyTableTrips } from './table-file.js';

const NAMES_FAILURES = /eslint|oxlint|biome|\btsc\b|shellcheck|ruff|flake8|mypy|clippy|FAIL|not ok|[✗✖]/;
const TEST_SUMMARY = /^(TAP version|[ℹ#] tests \d|test result: )|\d+ pass(ed|ing)\b.*\d+(ms|\.\d+s)|^ *Tests:? +\d/m;

export interface WrittenGate extends FirstGate {
  /** The checks that need a row. Missing if the gate was not run. */
  needed?: string[];
}

export interface Initialised {
  gates: WrittenGate[];
  /** Why each gate that fails today is not in the table. */
  red: string[];
  leftOut: LeftOut[];
  warning?: string;
}

function gateOf({ name, gate }: FirstGate, project: Project): Gate {
  const complain = (_at: unknown, message: string) => {
    throw new UsageError(message);
  };
  return toGate(name, gate, { location: project, place: { file: FIRST_TABLE, line: null }, complain });
}

function ownHooks({ projectRoot }: Project): string[] {
  const config = parse(readText(path.join(projectRoot, PRE_COMMIT_CONFIG)) ?? '') as {
    repos?: { hooks?: Record<string, string>[] }[];
  } | null;
  const hooks = config?.repos?.flatMap((repo) => repo.hooks ?? []) ?? [];
  return hooks.filter(({ entry }) => entry?.includes('gate-mutate')).map(({ name, id }) => name ?? id!);
}

/** Settles how the gate's output is to be read. With no baseline, its tools are all there is to go by. */
function refine({ gate, script, tools }: FirstGate, project: Project, baseline?: Baseline): FirstGate['gate'] {
  const { run, ...rest } = gate;
  const checks = baseline?.trial.checks.all ?? [];
  if (gate.format === 'pre-commit') {
    const idle = checks
      .filter(({ status }) => status === 'skipped')
      .map(({ name }) => [name, 'it has no files to check']);
    const exempt = [...idle, ...ownHooks(project).map((name) => [name, "it is gate-mutate's own hook"])];
    return exempt.length > 0 ? { ...gate, exempt: Object.fromEntries(exempt) as Record<string, string> } : gate;
  }
  if (gate.format) return gate;
  // A script that runs tests among checks of its own, with their output hidden, still owes rows for those.
  const runsTests = faultsOf(tools).includes('test') || /\bbats\b/.test(script);
  if (baseline?.trial.output.has(TEST_SUMMARY) || (runsTests && checks.length === 0)) {
    return { run, checks: false, ...rest };
  }
  const namesChecks = checks.length > 0 || NAMES_FAILURES.test(script) || (!baseline && tools.length === 0);
  return namesChecks ? gate : { run, format: 'exit', ...rest };
}

async function describe(
  { project, shell, workspaces }: Campaign,
  found: FirstGate,
  baseline: Baseline,
): Promise<WrittenGate> {
  const refined = { ...found, gate: refine(found, project, baseline) };
  const gate = gateOf(refined, project);
  const declared = await new Conditions(shell, workspaces.all[0], gate).declaredChecks();
  const reported = gate.format === 'exit' ? [gate.name] : reportedChecks(baseline);
  return { ...refined, needed: gate.checks === false ? [] : uncoveredChecks(gate, [], declared ?? reported) };
}

/** Runs each gate once. Throws if none of them is green. */
async function runGates(campaign: Campaign, found: FirstGate[]) {
  const [gates, runners, red]: [WrittenGate[], GateRunner[], string[]] = [[], [], []];
  for (const one of found) {
    try {
      const runner = await campaign.open({ gate: gateOf(one, campaign.project) });
      runners.push(runner);
      gates.push(await describe(campaign, one, runner.baseline));
    } catch (error) {
      if (!(error instanceof RedBaseline)) throw error;
      red.push(`${error.message}\nIts command is: ${one.gate.run}`);
    }
  }
  if (gates.length > 0) return { gates, runners, red };
  throw new RedBaseline([...red, 'No table was written. To write one all the same, add --no-run.'].join('\n\n'));
}

/** Finds the gates, runs them in a copy unless `run` is false, and writes a first table for those that are green. */
export async function init(
  spec: Pick<CampaignSpec, 'project' | 'signal' | 'emit' | 'cold'>,
  { command, run = true }: { command?: string; run?: boolean } = {},
): Promise<Initialised> {
  const { project } = spec;
  const { gates: found, leftOut } = await firstGates(project, command);
  preflight(
    project,
    found.map((one) => gateOf(one, project)),
  );
  const draftOf = (gates: FirstGate[]) =>
    draftTable(spec, undefined, Object.fromEntries(gates.map(({ name, gate }) => [name, gate])), []);
  if (!run) {
    const gates = found.map((one) => ({ ...one, gate: refine(one, project) }));
    (await draftOf(gates)).write();
    return { gates, red: [], leftOut };
  }
  const { draft, ...initialised } = await inCopy({ ...spec, exclude: [], keep: [] }, async (campaign) => {
    const { gates, runners, red } = await runGates(campaign, found);
    const draft = await draftOf(gates);
    return { gates, red, leftOut, draft, warning: await whyTableTrips(campaign, runners, draft) };
  });
  draft.write();
  return initialised;
}
