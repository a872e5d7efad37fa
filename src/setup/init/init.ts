import path from 'node:path';
import { parse } from 'yaml';
import { asList, groupBy, unique } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import { lstat, readText, showPlace } from '../../base/paths.js';
import { kebab, listed } from '../../base/words.js';
import type { LeftOut } from '../../discover/discover.js';
import { PRE_COMMIT_CONFIG } from '../../tools/general/pre-commit/hooks.js';
import { faultsOf, namesRules, reads, runsCode, toolsNamedIn } from '../../tools/index.js';
import { RedBaseline } from '../../engine/gate-command.js';
import type { GateRunner } from '../../engine/gate-runner.js';
import { inCopy, type Campaign, type CampaignSpec } from '../../engine/campaign.js';
import { mayBeSettings } from '../../files/kind.js';
import { missingPath, preflight } from '../../project/preflight.js';
import type { Project } from '../../project/project.js';
import { Conditions } from '../../prove/conditions.js';
import { toGate } from '../../table/gate.js';
import { AUDIT_TABLE, TABLE_FOLDER } from '../../table/find.js';
import type { Gate, Row, Table } from '../../table/model.js';
import type { Baseline } from '../../verdict/baseline.js';
import { reportedChecks, uncoveredChecks } from '../../verdict/coverage.js';
import { draftGates, FIRST_TABLE } from '../draft-table.js';
import { type Member, withFamilies } from './families.js';
import { type FirstGate, firstGates, leftOutLines } from './first-gates.js';
import { whyTableTrips } from '../table-file.js';

const NAMES_FAILURES = /FAIL|not ok|[✗✖]/;
const TEST_SUMMARY = /^(TAP version|[ℹ#] tests \d|test result: )|\d+ pass(ed|ing)\b.*\d+(ms|\.\d+s)|^ *Tests:? +\d/m;

export interface WrittenGate extends FirstGate {
  /** The checks that need a row. Missing if the gate was not run. */
  needed?: string[];
}

export interface Initialised {
  /** The table file that was written. */
  file: string;
  gates: Member<WrittenGate>[];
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
function refine({ gate, script, tools, files }: FirstGate, project: Project, baseline?: Baseline): FirstGate['gate'] {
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
  const runsTests =
    faultsOf(tools).includes('test') || toolsNamedIn(script).some((tool) => runsCode(tool) && reads([tool], 'shell'));
  if (baseline?.trial.output.has(TEST_SUMMARY) || (runsTests && checks.length === 0)) {
    return { run, checks: false, ...rest };
  }
  const texts = [
    script,
    ...files.filter((file) => !mayBeSettings(file)).map((file) => readText(path.join(project.projectRoot, file)) ?? ''),
  ];
  const namesChecks =
    checks.length > 0 ||
    texts.some((text) => NAMES_FAILURES.test(text)) ||
    toolsNamedIn(script).some(namesRules) ||
    (!baseline && tools.length === 0);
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

const IS_NOT_INSTALLED = /exited 127|not found|Cannot find (module|package)|No module named|node_modules missing/i;

/** One message for the gates that fail in the same way, as they all do where nothing is installed. */
function byCause(red: [FirstGate, string][]): string[] {
  const causeOf = (why: string) =>
    IS_NOT_INSTALLED.test(why) ? 'not installed' : (why.match(/^ *│.*/gm)?.join() ?? why);
  return Array.from(
    groupBy(red, ([, why]) => causeOf(why)),
    ([cause, all]) => {
      const [[{ gate }, why], ...rest] = all as [[FirstGate, string], ...typeof red];
      const alike =
        rest.length > 0
          ? [
              `The same goes for: ${listed(
                rest.map(([one]) => one.name),
                20,
              )}.`,
            ]
          : [];
      const advice =
        cause === 'not installed' && rest.length > 0
          ? ["Install the project's dependencies and tools, and run init again."]
          : [];
      return [why, `Its command is: ${gate.run}`, ...alike, ...advice].join('\n');
    },
  );
}

/** Runs each gate once. Throws if none of them is green. */
async function runGates(campaign: Campaign, found: FirstGate[]) {
  const [gates, runners, failed]: [WrittenGate[], GateRunner[], [FirstGate, string][]] = [[], [], []];
  for (const one of found) {
    const { runner, red } = await campaign.tryOpen({ gate: gateOf(one, campaign.project) });
    if (red) failed.push([one, red.message]);
    else {
      runners.push(runner);
      gates.push(await describe(campaign, one, runner.baseline));
    }
  }
  const red = byCause(failed);
  if (gates.length > 0) return { gates, runners, red };
  throw new RedBaseline([...red, 'No table was written. To write one all the same, add --no-run.'].join('\n\n'));
}

/** Leaves out the gates whose program is not in the project, as one that an earlier step of CI downloads. */
function withPrograms(found: FirstGate[], project: Project): { gates: FirstGate[]; leftOut: LeftOut[] } {
  const lacking = found.flatMap((one) => {
    const missing = missingPath(project, gateOf(one, project));
    return missing
      ? { one, command: one.gate.run, source: one.source, reason: `${missing} is not in the project` }
      : [];
  });
  const gates = found.filter((one) => !lacking.some((other) => other.one === one));
  if (gates.length === 0) {
    throw new UsageError(['Found no gate that can run here.', ...leftOutLines(lacking)].join('\n'));
  }
  return { gates: gates.length === 1 ? gates.map((one) => ({ ...one, name: 'gate' })) : gates, leftOut: lacking };
}

/** A name and a file for one more gate. The file is a new one, so no byte of the table changes. */
function placeBeside(
  table: Table,
  { gate, files }: FirstGate,
  { projectRoot }: Project,
): { name: string; file: string } {
  const gates = [...table.gates.values()];
  const twin = gates.find(
    ({ run, cwd }) => cwd === '.' && path.normalize(asList(run).join(' ')) === path.normalize(gate.run),
  );
  if (twin) throw new UsageError(`The table has this gate already, at ${showPlace(twin.place)}.`);
  const isAmbiguous = ({ definition, targets, place }: Row) =>
    !/"gate":|"label":\{/.test(definition) &&
    !targets.has('gate') &&
    gates.filter((one) => one.place.file === place.file).length !== 1;
  const ambiguous = table.rows.find(isAmbiguous);
  if (ambiguous) {
    throw new UsageError(
      `${showPlace(ambiguous.place)}: with a second gate, this row must say which is its own. Give it a "gate".`,
    );
  }
  const script = files.find((file) => gate.run.includes(file));
  const stem =
    kebab(script ? path.parse(script).name : gate.run.split(' ').slice(0, 3).at(-1)!).slice(0, 40) || 'second';
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    const file = `${TABLE_FOLDER}/${name}.yaml`;
    if (!table.gates.has(name) && name !== 'gate' && file !== AUDIT_TABLE && !lstat(path.join(projectRoot, file))) {
      return { name, file };
    }
  }
}

/**
 * Finds the gates, runs them in a copy unless `run` is false, and writes a first table for those that are green.
 * With a `table`, it adds the gate of `command` to that.
 */
export async function init(
  spec: Pick<CampaignSpec, 'project' | 'signal' | 'emit' | 'cold'>,
  { command, run = true, table }: { command?: string; run?: boolean; table?: Table } = {},
): Promise<Initialised> {
  const { project } = spec;
  const all = await firstGates(project, command);
  const usable = command === undefined ? withPrograms(all.gates, project) : all;
  const leftOut = unique([...all.leftOut, ...usable.leftOut]);
  const { file = FIRST_TABLE, ...renamed } = table ? placeBeside(table, usable.gates[0]!, project) : {};
  const found = usable.gates.map((one) => ({ ...one, ...renamed }));
  preflight(
    project,
    found.map((one) => gateOf(one, project)),
  );
  async function finish(written: WrittenGate[]) {
    const gates = await withFamilies(written, project);
    return {
      gates,
      file,
      draft: await draftGates(project, file, Object.fromEntries(gates.map(({ name, gate }) => [name, gate]))),
    };
  }
  const { draft, ...initialised } = run
    ? await inCopy({ ...spec, exclude: table?.exclude ?? [], keep: table?.keep ?? [] }, async (campaign) => {
        const { gates, runners, red } = await runGates(campaign, found);
        const finished = await finish(gates);
        return { ...finished, red, warning: await whyTableTrips(campaign, runners, finished.draft) };
      })
    : { ...(await finish(found.map((one) => ({ ...one, gate: refine(one, project) })))), red: [] };
  draft.write();
  return { ...initialised, leftOut };
}
