import path from 'node:path';
import { parse } from 'yaml';
import { UsageError } from '../base/errors.js';
import { readText } from '../base/paths.js';
import { GateRunner } from '../engine/gate-runner.js';
import { inCopy, type Session, type SessionSpec } from '../engine/session.js';
import { preflight } from '../project/preflight.js';
import type { Project } from '../project/project.js';
import { Conditions } from '../prove/conditions.js';
import { toGate } from '../table/gate.js';
import type { Gate } from '../table/model.js';
import type { Baseline } from '../verdict/baseline.js';
import { reportedChecks, uncoveredChecks } from '../verdict/coverage.js';
import { detectGates, type Found, PRE_COMMIT_CONFIG } from './detect.js';
import { draftTable, FIRST_TABLE } from './draft-table.js';
import { whyTableTrips } from './table-file.js';

const UNIT_TESTS = /node\b.* --test|vitest|jest|mocha|pytest|\b(ava|tap|bats)\b/;
const NAMES_FAILURES = /eslint|\btsc\b|shellcheck|ruff|flake8|FAIL|not ok|[✗✖]/;

export interface Initialised extends Found {
  /** The checks that need a row. */
  needed: string[];
}

function gateOf({ name, gate }: Found, project: Project): Gate {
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

/** Settles what only the gate's own output can tell. */
function refine({ gate, script }: Found, baseline: Baseline, project: Project): Found['gate'] {
  const { run, ...rest } = gate;
  const { checks, output } = baseline.trial;
  if (gate.format === 'pre-commit') {
    const idle = checks.all
      .filter(({ status }) => status === 'skipped')
      .map(({ name }) => [name, 'it has no files to check']);
    const exempt = [...idle, ...ownHooks(project).map((name) => [name, "it is gate-mutate's own hook"])];
    return exempt.length > 0 ? { ...gate, exempt: Object.fromEntries(exempt) as Record<string, string> } : gate;
  }
  if (gate.format) return gate;
  if (UNIT_TESTS.test(script) || output.has(/^TAP version/m)) {
    // A script that runs tests among checks of its own, with their output hidden, still owes rows for those.
    const listsTests =
      checks.all.length === 0 ||
      output.has(/^(TAP version|[ℹ#] tests \d)|\d+ pass(ed|ing)\b.*\d+(ms|\.\d+s)|^ *Tests:? +\d/m);
    return listsTests ? { run, checks: false, ...rest } : gate;
  }
  return checks.all.length > 0 || NAMES_FAILURES.test(script) ? gate : { run, format: 'exit', ...rest };
}

async function describe(
  { project, shell, workspaces }: Session,
  found: Found,
  baseline: Baseline,
): Promise<Initialised> {
  const refined = { ...found, gate: refine(found, baseline, project) };
  const gate = gateOf(refined, project);
  const declared = await new Conditions(shell, workspaces.all[0], gate).declaredChecks();
  const reported = gate.format === 'exit' ? [gate.name] : reportedChecks(baseline);
  return { ...refined, needed: gate.checks === false ? [] : uncoveredChecks(gate, [], declared ?? reported) };
}

/** Finds the gate, runs it in a copy, and writes a first table for it. Writes nothing if the gate is red. */
export async function init(
  spec: Pick<SessionSpec, 'project' | 'signal' | 'emit'>,
  command?: string,
): Promise<{ gates: Initialised[]; warning?: string }> {
  const { project } = spec;
  const found = detectGates(project.projectRoot, command);
  const drafts = found.map((one) => gateOf(one, project));
  preflight(project, drafts);
  const { gates, draft, warning } = await inCopy({ ...spec, exclude: [], keep: [] }, async (session) => {
    const [runners, gates]: [GateRunner[], Initialised[]] = [[], []];
    for (const [index, one] of found.entries()) {
      runners.push(await GateRunner.open(session, { gate: drafts[index]! }));
      gates.push(await describe(session, one, runners[index]!.baseline));
    }
    const draft = await draftTable(
      session,
      undefined,
      Object.fromEntries(gates.map(({ name, gate }) => [name, gate])),
      [],
    );
    return { gates, draft, warning: await whyTableTrips(session, runners, draft) };
  });
  draft.write();
  return { gates, warning };
}
