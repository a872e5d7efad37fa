// The steps of an audit, in order: find the gates, plant the probes, measure, name the findings, and write the rows.
import os from 'node:os';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { CannotMeasure, type ExpectedError, explain, interrupted, UsageError } from '../base/errors.js';
import { resolveLinks } from '../base/paths.js';
import { count, didYouMean, listed, quote, shorten } from '../base/words.js';
import { checkPipelines } from '../ci/check.js';
import { gatesToCheck } from '../ci/gates.js';
import { inCampaign, type Campaign } from '../engine/campaign.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locateOrStart, originOf, type Project, readTableIfAny, recoverProject } from '../project/project.js';
import type { AuditedGate, AuditReport } from '../results/audit.js';
import type { Finding } from '../results/finding.js';
import { commandFor } from '../results/reproduce.js';
import { emptyReport, outcomeOf } from '../results/findings.js';
import type { RunEvent } from '../results/report.js';
import { draftTable } from '../setup/draft-table.js';
import type { Table } from '../table/model.js';
import { type ProbeName, PROBES } from '../table/schema.js';
import { findingsOf, type Reproduce } from './findings.js';
import { markKnownGaps } from './gaps.js';
import { type Inventory, wasShown } from './inventory.js';
import { probeMaps, stageSummaries } from './map.js';
import { measure } from './measure.js';
import { filesToAudit, plantsFor } from './plants.js';
import { draftRows } from './rows.js';
import { type AuditGate, gatesToAudit, roleOf } from './stages.js';

export interface AuditOptions extends RunOptions {
  /** Files or folders, relative to the current folder. Default: all. */
  paths: string[];
  /** Commands, in place of the gates that would be found. */
  gates: string[];
  probes: string[];
  write?: boolean;
}

type Facts = Partial<AuditReport> & { errors?: ExpectedError[] };

type Audited = Facts & { draft?: { file: string; rows: number; write(): void }; unmeasured?: CannotMeasure };

/** An audit has few trials that can run at the same time, and each job costs it two runs of every stage. */
const MOST_JOBS = 4;
const MOST_LEFT_OUT = 6;
/** `tool` needs a fault that the gate catches, so it brings these along. */
const BEHIND_TOOL: ProbeName[] = ['syntax', 'type', 'lint', 'format', 'secret'];

function probesNamed(names: string[]): ProbeName[] {
  const unknown = names.find((name) => !(PROBES as readonly string[]).includes(name));
  if (unknown !== undefined) {
    throw new UsageError(
      `There is no probe ${quote(unknown)}.${didYouMean(unknown, PROBES) || ` The probes are: ${PROBES.join(', ')}.`}`,
    );
  }
  return PROBES.filter((probe) => names.includes(probe));
}

function describeGate({ whole, stages, source }: AuditGate, inventory: Inventory): AuditedGate {
  const described = unique([...stages, whole]).flatMap(({ run, cwd, gate }) => {
    const facts = inventory.stages.find(({ name }) => name === gate.name);
    return facts ? [{ run, cwd, baseline: facts.baseline, reason: facts.reason, durationMs: facts.durationMs }] : [];
  });
  const baseline = (['red', 'green'] as const).find((one) => described.some((stage) => stage.baseline === one));
  return { gate: whole.gate.name, run: whole.run, source, baseline: baseline ?? 'skipped', stages: described };
}

/** The folder that paths on the command line are relative to. */
const startOf = ({ cwd = '.', root = '.' }: AuditOptions): string => resolveLinks(path.resolve(cwd, root));

function reproducer({ projectRoot }: Project, options: AuditOptions): Reproduce {
  const gates = options.gates.flatMap((command) => ['--gate', command]);
  const asArgument = (file: string) =>
    path.relative(startOf(options), path.join(projectRoot, file)).replace(/^-/, './-');
  return (files, probe) => {
    const paths = files.length > 0 ? files.map(asArgument) : options.paths;
    return commandFor(options, ['audit', ...paths, '--probe', probe, ...gates]);
  };
}

/** Why an audit with no finding is still no pass, if it is none. */
function whyUnmeasured(inventory: Inventory, options: AuditOptions): string | undefined {
  const { plants, stages } = inventory;
  if (plants.some(({ seen }) => seen.some(({ verdict }) => verdict !== 'undecided'))) return undefined;
  if (stages.some(({ baseline }) => baseline === 'red')) return 'Make a gate pass first, or name one with --gate.';
  if (options.budget !== undefined) return 'Raise --budget.';
  const forGuards = ` For a gate that you wrote yourself, run: ${commandFor(options, ['init'])} && ${commandFor(options, ['add', '--auto'])}`;
  return `No gate has a tool for these probes.${stages.some(({ unknown }) => unknown) ? forGuards : ''}`;
}

function notesOn(inventory: Inventory, undecided: boolean, options: AuditOptions): string[] {
  const { stages } = inventory;
  const guards = stages.filter(
    (stage) => stage.unknown && Object.keys(stage.tools).length === 0 && wasShown(stage, inventory),
  );
  const whyUndecided =
    options.budget !== undefined
      ? '--budget left some files undecided.'
      : 'Some files are undecided, as the gate failed without naming them. Audit fewer paths, or allow more time with --budget.';
  return [
    ...(undecided && stages.every(({ baseline }) => baseline !== 'red') ? [whyUndecided] : []),
    ...(guards.length > 0
      ? [
          `Stock faults reach little of what ${listed(guards.map(({ title }) => title))} may check. For a row for each check, run: ${commandFor(options, ['add', '--auto'])}`,
        ]
      : []),
  ];
}

async function auditIn(
  campaign: Campaign,
  gates: AuditGate[],
  files: string[],
  table: Table | undefined,
  options: AuditOptions,
  deadline: number,
): Promise<Audited> {
  const { project, emit } = campaign;
  const note = (text: string) => emit({ type: 'note', text });
  const named = probesNamed(options.probes);
  const probes = named.length > 0 ? named : [...PROBES];
  const stages = gates.flatMap((gate) => gate.stages);
  const hasRole = (probe: ProbeName) => stages.some((stage) => roleOf(stage, probe));
  const forced = named.filter((probe) => !stages.some((stage) => !stage.outsideGate && roleOf(stage, probe)));
  const wanted = unique([...probes, ...(probes.includes('tool') ? BEHIND_TOOL : [])]);
  const ownScripts = new Set(gates.flatMap(({ whole }) => whole.files));
  const planted = wanted.filter((probe) => hasRole(probe) || forced.includes(probe));
  const plants = await plantsFor(project, campaign.workspaces.all[0], files, planted, ownScripts);
  if (plants.length === 0) note(`No probe suits any of the ${count(files.length, 'file')}.`);
  const isKnownToFailOpen = await markKnownGaps(project, table, plants, stages);

  const reproduce = reproducer(project, options);
  const announced = new Set<string>();
  const onStageDone = (settled: Inventory) => {
    for (const finding of findingsOf(settled, reproduce).findings) {
      const key = JSON.stringify([finding.kind, finding.probe, finding.files]);
      if (finding.kind !== 'fail-open' && announced.size < announced.add(key).size) emit({ type: 'finding', finding });
    }
  };
  const partial = options.paths.length > 0;
  const inventory = await measure(campaign, gates, plants, {
    probes,
    partial,
    forced,
    allSyntax: named.includes('syntax'),
    timeout: options.timeout,
    deadline,
    onStageDone,
  });
  for (const trial of inventory.stages.flatMap(({ toolTrials }) => toolTrials))
    trial.knownGap = isKnownToFailOpen(trial.program);

  const { findings, atFault } = findingsOf(inventory, reproduce);
  const maps = probeMaps(inventory, atFault);
  const facts = {
    gates: gates.map((gate) => describeGate(gate, inventory)),
    stages: stageSummaries(inventory, options),
    findings,
    probes: maps,
  };
  const unmeasured = whyUnmeasured(inventory, options);
  if (unmeasured) return { ...facts, unmeasured: new CannotMeasure(`Nothing could be measured. ${unmeasured}`) };
  notesOn(
    inventory,
    maps.some(({ undecided }) => undecided.length > 0),
    options,
  ).forEach(note);
  if (!options.write) return facts;

  const draft = await draftRows(
    project,
    table,
    inventory,
    unique([...stages, ...gates.map(({ whole }) => whole)]),
    findings,
  );
  draft.notes.forEach(note);
  if (draft.rows.length === 0) {
    note('There is no row to write.');
    return facts;
  }
  return {
    ...facts,
    draft: { ...(await draftTable(campaign, table, draft.gates, draft.rows)), rows: draft.rows.length },
  };
}

/** The findings of `ci`, where there is a CI configuration. */
async function pipelineFindings(
  project: Project,
  options: AuditOptions,
  note: (text: string) => void,
): Promise<Finding[]> {
  const { gates: commands } = options;
  const checked = checkPipelines(project, await gatesToCheck(project, commands));
  const reproduce = commandFor(options, ['ci', ...commands.flatMap((command) => ['--gate', command])]);
  for (const text of checked ? [...checked.errors, ...checked.notes] : []) note(text);
  return checked?.findings.map((finding) => ({ ...finding, probe: null, reproduce })) ?? [];
}

/** Whether trials have settled what a finding of `ci` only reads from the files. */
function isMeasured({ kind, gate, subject }: Finding, measured: Finding[], gates: AuditGate[]): boolean {
  const isAboutIt = ({ whole }: AuditGate) => whole.gate.name === gate || whole.tools.includes(subject);
  if (kind === 'absent') return gates.some((one) => one.whole.outsideGate && !one.whole.unknown && isAboutIt(one));
  return kind === 'unenforced' && measured.some((one) => one.kind !== 'blind' && one.subject === subject);
}

function announce(gates: AuditGate[], leftOut: AuditReport['leftOut']): string[] {
  const willRun = gates.map(({ whole, stages, source }) => {
    const inStages = stages.length > 1 ? `, in stages: ${stages.map(({ title }) => title).join('; ')}` : '';
    const verb = whole.outsideGate
      ? `Will run only if the gate misses something, since ${whole.outsideGate}:`
      : 'Will run';
    return `${verb} ${whole.title} (${source})${inStages}`;
  });
  const left = leftOut.map(({ command, reason }) => `${shorten(command.split('\n')[0]!, 40)} (${reason})`);
  return left.length > 0 ? [...willRun, `Left out: ${listed(left, MOST_LEFT_OUT)}`] : willRun;
}

/** Relative to the project root. */
function pathsOf({ projectRoot }: Project, { paths, cwd = '.', root = '.' }: AuditOptions): string[] {
  return paths.map((given) => path.relative(projectRoot, resolveLinks(path.resolve(cwd, root, given))) || '.');
}

async function auditProject(options: AuditOptions, started: number, emit: (event: RunEvent) => void): Promise<Facts> {
  const { paths, gates: commands, probes, write, ...run } = options;
  const note = (text: string | undefined) => text && emit({ type: 'note', text });
  checkOptions(run);
  probesNamed(probes);
  if (commands.some((command) => command.trim() === '')) throw new UsageError('--gate needs a command.');
  const project = await locateOrStart(run);
  if (project.nested) {
    note('This audit is nested in a run on the same tree, so it does nothing.');
    return {};
  }
  note(await recoverProject(project));

  const table = await readTableIfAny(project);
  const { exclude = [], keep = [] } = table ?? {};
  const files = await filesToAudit(project, pathsOf(project, options), exclude);
  const { gates, leftOut } = await gatesToAudit(project, table, commands);
  announce(gates, leftOut).forEach(note);

  const { signal, allowEdits, cold } = run;
  const kind = (run.inPlace ?? table?.inPlace) ? 'in-place' : 'copy';
  const jobs = run.jobs ?? table?.jobs ?? Math.min(MOST_JOBS, os.availableParallelism());
  const deadline = started + 1000 * (run.budget ?? Infinity);
  const spec = { project, kind, jobs, exclude, keep, allowEdits, cold, signal, emit } as const;
  const { value, errors, changes } = await inCampaign(spec, (campaign) =>
    auditIn(campaign, gates, files, table, options, deadline),
  );
  const { draft, findings = [], unmeasured, ...facts }: Audited = value ?? {};
  // Before the table is written, which would change which gates there are. Some paths say nothing of a pipeline.
  const ofCi = value && paths.length === 0 ? await pipelineFindings(project, options, note) : [];
  const pipeline = ofCi.filter((one) => !isMeasured(one, findings, gates));
  const isDead = ({ kind }: Finding) => kind === 'dead';
  // Only now, as the campaign ends by checking that the working tree is unchanged.
  const saved = write && errors.length === 0 ? draft : undefined;
  saved?.write();
  return {
    ...facts,
    leftOut,
    findings: [...findings.filter(isDead), ...pipeline, ...findings.filter((one) => !isDead(one))],
    // What was found stands, although no probe could be tried.
    errors: [...(unmeasured && pipeline.length === 0 ? [unmeasured] : []), ...errors],
    tree: { unchanged: true, changes },
    ...(saved && { written: { file: saved.file, rows: saved.rows } }),
    instrument: { ...emptyReport().instrument, ...(await originOf(project, started)) },
  };
}

/** Audits a project and returns the report, whatever happens. It neither prints nor exits. */
export async function audit(options: AuditOptions): Promise<AuditReport> {
  const started = Date.now();
  const notes: string[] = [];
  const emit = (event: RunEvent) => {
    if (event.type === 'note') notes.push(event.text);
    options.onEvent?.(event);
  };
  const { errors = [], ...facts } = await auditProject(options, started, emit).catch((error: unknown): Facts => ({
    errors: [explain(error)],
  }));
  const { tree, instrument } = emptyReport();
  const report = {
    tree,
    instrument,
    gates: [],
    stages: [],
    leftOut: [],
    findings: [],
    notices: [],
    accepted: [],
    probes: [],
    ...facts,
    notes,
  };
  const outcome = outcomeOf(
    report.tree,
    report.findings.length > 0,
    options.signal?.aborted ? interrupted(errors) : errors,
  );
  return { version: 1, ...outcome, ...report, tree: outcome.tree, durationMs: Date.now() - started };
}
