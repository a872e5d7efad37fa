// The steps of an audit, in order: find the gates, plant the probes, measure, name the findings, and write the rows.
import os from 'node:os';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { CannotMeasure, type ExpectedError, explain, interrupted, UsageError } from '../base/errors.js';
import { resolveLinks } from '../base/paths.js';
import { count, didYouMean, listed, quote, shellWord, shorten } from '../base/words.js';
import { checkPipelines } from '../ci/check.js';
import { gatesToCheck } from '../ci/gates.js';
import { inCampaign, type Campaign } from '../engine/campaign.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locateOrStart, originOf, type Project, readTableIfAny, recoverProject } from '../project/project.js';
import type { AuditedGate, AuditReport } from '../results/audit.js';
import type { Finding } from '../results/finding.js';
import { emptyReport, outcomeOf } from '../results/findings.js';
import type { RunEvent } from '../results/report.js';
import { draftTable } from '../setup/draft-table.js';
import type { Table } from '../table/model.js';
import { type ProbeName, PROBES } from '../table/schema.js';
import { findingsOf } from './findings.js';
import { knownGaps, mapPlants, probeMaps } from './map.js';
import { measure, type StageResult } from './measure.js';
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

type Audited = Facts & { draft?: { file: string; rows: number; write(): void } };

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

function describeGate({ whole, stages, source }: AuditGate, results: StageResult[]): AuditedGate {
  const own = results.filter(({ stage }) => stage === whole || stages.includes(stage));
  const baseline =
    (['red', 'green'] as const).find((one) => own.some((result) => result.baseline === one)) ?? 'skipped';
  const described = own.map(({ stage: { run, cwd }, baseline, reason, durationMs }) => ({
    run,
    cwd,
    baseline,
    reason,
    durationMs,
  }));
  return { gate: whole.gate.name, run: whole.run, source, baseline, stages: described };
}

async function auditIn(
  campaign: Campaign,
  gates: AuditGate[],
  files: string[],
  table: Table | undefined,
  options: AuditOptions,
  deadline: number,
): Promise<Audited> {
  const { project } = campaign;
  const note = (text: string) => campaign.emit({ type: 'note', text });
  const named = probesNamed(options.probes);
  const probes = named.length > 0 ? named : [...PROBES];
  const planted = unique([...probes, ...(probes.includes('tool') ? BEHIND_TOOL : [])]);
  const ownScripts = new Set(gates.flatMap(({ whole }) => whole.files));
  const plants = await plantsFor(project, campaign.workspaces.all[0], files, planted, ownScripts);
  if (plants.length === 0) {
    throw new CannotMeasure(`No probe suits any of the ${count(files.length, 'file')}, so nothing could be measured.`);
  }
  const forced = named.filter((probe) => !gates.some(({ stages }) => stages.some((stage) => roleOf(stage, probe))));
  const results = await measure(campaign, gates, plants, {
    forced,
    hidesTools: probes.includes('tool'),
    timeout: options.timeout,
    deadline,
  });

  const gaps = await knownGaps(project, table);
  const mapped = mapPlants(plants, results, gaps).filter(({ plant }) => probes.includes(plant.probe));
  const partial = options.paths.length > 0;
  const gateArguments = options.gates.flatMap((command) => ['--gate', command]);
  const { findings, atFault } = await findingsOf(probes, { project, results, mapped, gaps, partial, gateArguments });
  const facts = {
    gates: gates.map((gate) => describeGate(gate, results)),
    findings,
    probes: probeMaps(probes, mapped, results, atFault),
  };
  if (!results.some(({ seen }) => [...seen.values()].some(({ verdict }) => verdict !== 'undecided'))) {
    const isRed = results.some(({ baseline }) => baseline === 'red');
    const why = isRed
      ? 'Make a gate pass first, or name one with --gate.'
      : deadline < Infinity
        ? 'Raise --budget.'
        : 'No gate has a tool for these probes.';
    return { ...facts, errors: [new CannotMeasure(`Nothing could be measured. ${why}`)] };
  }
  if (mapped.some(({ verdict }) => verdict === 'undecided') && results.every(({ baseline }) => baseline !== 'red')) {
    note(
      deadline < Infinity
        ? '--budget left some files undecided.'
        : 'Some files are undecided, as the gate failed without naming them. Audit fewer paths, or allow more time with --budget.',
    );
  }
  if (!options.write) return facts;
  const draft = await draftRows(project, table, mapped, results, findings, partial);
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
  commands: string[],
  note: (text: string) => void,
): Promise<Finding[]> {
  const checked = checkPipelines(project, await gatesToCheck(project, commands));
  const reproduce = ['npx', 'gate-mutate', 'ci', ...commands.flatMap((command) => ['--gate', command])]
    .map(shellWord)
    .join(' ');
  for (const text of checked ? [...checked.errors, ...checked.notes] : []) note(text);
  return checked?.findings.map((finding) => ({ ...finding, probe: null, reproduce })) ?? [];
}

function announce(gates: AuditGate[], leftOut: AuditReport['leftOut']): string[] {
  const willRun = gates.map(({ whole, stages, source }) => {
    const inStages = stages.length > 1 ? `, in stages: ${stages.map(({ shown }) => shown).join('; ')}` : '';
    return `Will run ${whole.shown} (${source})${inStages}`;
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
  const { draft, findings = [], errors: own = [], ...facts }: Audited = value ?? {};
  // Before the table is written, which would change which gates there are. Some paths say nothing of a pipeline.
  const pipeline = value && paths.length === 0 ? await pipelineFindings(project, commands, note) : [];
  // Only now, as the campaign ends by checking that the working tree is unchanged.
  const saved = write && errors.length === 0 ? draft : undefined;
  saved?.write();
  return {
    ...facts,
    leftOut,
    findings: [...pipeline, ...findings],
    errors: [...own, ...errors],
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
