// The steps of an audit, in order: find the gates, plant the probes, measure, name the findings, and write the rows.
import os from 'node:os';
import { unique } from '../base/collections.js';
import { CannotMeasure, type ExpectedError, interrupted, UsageError } from '../base/errors.js';
import { count } from '../base/words.js';
import { type Campaign, inCampaign } from '../engine/campaign.js';
import { FileFinder } from '../mutate/files.js';
import { checkOptions } from '../project/options.js';
import { locateOrStart, originOf, readTableIfAny, recoverProject } from '../project/project.js';
import type { AuditReport } from '../results/audit.js';
import type { Finding } from '../results/finding.js';
import { emptyReport, outcomeOf } from '../results/findings.js';
import { gather } from '../results/gather.js';
import type { RunEvent } from '../results/report.js';
import { draftTable } from '../setup/draft-table.js';
import type { Table } from '../table/model.js';
import { type ProbeName, PROBES } from '../table/schema.js';
import { findingsOf } from './conclusions/findings.js';
import { markKnownGaps } from './gaps.js';
import { gatesToAudit } from './gates.js';
import type { Inventory } from './inventory.js';
import { gateSummary, probeMaps, stageSummaries } from './conclusions/map.js';
import { measure } from './trials/measure.js';
import { aboutSparseCheckout, announce, notesOn, whyUnmeasured } from './conclusions/notes.js';
import { type AuditOptions, pathsOf, probesNamed, reproducer } from './options.js';
import { Merger, NO_PIPELINE, type PipelineFindings, readPipeline } from './conclusions/pipeline.js';
import { filesToAudit, plantsFor } from './plants.js';
import { draftRows } from './conclusions/rows.js';
import { type AuditGate, roleOf } from './stages.js';

/** What is known before the copies are made. */
interface Audit {
  options: AuditOptions;
  table: Table | undefined;
  gates: AuditGate[];
  files: string[];
  pipeline: PipelineFindings;
  deadline: number;
}

type Facts = Partial<AuditReport> & { errors?: ExpectedError[] };

interface Draft {
  file: string;
  rows: number;
  write(): void;
}

/** Each job needs a copy, and an audit seldom has more stages than this to run at the same time. */
const MOST_JOBS = 4;
/** With more files than this, each job takes over 50 MB of memory, so there is one unless the user asks for more. */
const MANY_FILES = 10_000;
/** The `tool` probe needs a fault that the gate catches, so these are planted for it too. */
const NEEDED_BY_TOOL: ProbeName[] = ['syntax', 'type', 'lint', 'format', 'secret'];

/** Gives a function that prints the findings of an unfinished inventory, each only once. */
function findingsPrinter({ project, emit }: Campaign, { options, gates, pipeline }: Audit) {
  const printed = new Set<string>();
  return (soFar: Inventory) => {
    const merger = new Merger(pipeline, gates, soFar);
    for (const finding of findingsOf(soFar, reproducer(project, options)).findings) {
      const key = JSON.stringify([finding.kind, finding.probe, finding.files]);
      // Only at the end is it known whether the table records a fail-open check as a gap.
      if (finding.kind === 'fail-open' || printed.has(key)) continue;
      printed.add(key);
      emit({ type: 'finding', finding: merger.explained(finding) });
    }
  };
}

async function takeInventory(campaign: Campaign, audit: Audit): Promise<Inventory> {
  const { project, workspaces, emit } = campaign;
  const { options, table, gates, files, deadline } = audit;
  const named = probesNamed(options.probes);
  const probes = named.length > 0 ? named : [...PROBES];
  const stages = gates.flatMap((gate) => gate.stages);
  const planted = unique([...probes, ...(probes.includes('tool') ? NEEDED_BY_TOOL : [])]).filter(
    (probe) => named.includes(probe) || stages.some((stage) => roleOf(stage, probe)),
  );
  const ownScripts = new Set(gates.flatMap(({ whole }) => whole.files));
  const plants = await plantsFor(project, workspaces.all[0], files, planted, ownScripts);
  if (plants.length === 0) emit({ type: 'note', text: `No probe suits any of the ${count(files.length, 'file')}.` });
  const isKnownToFailOpen = await markKnownGaps(project, table, plants, stages);
  workspaces.watch(unique(plants.map(({ path }) => path)));

  const inventory = await measure(campaign, gates, plants, {
    probes,
    partial: options.paths.length > 0,
    named,
    timeout: options.timeout,
    deadline,
    onStageDone: findingsPrinter(campaign, audit),
  });
  for (const trial of inventory.stages.flatMap(({ toolTrials }) => toolTrials)) {
    trial.knownGap = isKnownToFailOpen(trial.program);
  }
  return inventory;
}

/** The table that --write will save, if there is a row for it. */
async function draftOf(
  campaign: Campaign,
  { table, gates }: Audit,
  inventory: Inventory,
  findings: Finding[],
): Promise<Draft | undefined> {
  const stages = unique([...gates.flatMap((gate) => gate.stages), ...gates.map(({ whole }) => whole)]);
  const { gates: definitions, rows, notes } = await draftRows(campaign.project, table, inventory, stages, findings);
  for (const text of rows.length > 0 ? notes : [...notes, 'There is no row to write.']) {
    campaign.emit({ type: 'note', text });
  }
  return rows.length > 0 ? { ...(await draftTable(campaign, table, definitions, rows)), rows: rows.length } : undefined;
}

async function auditIn(campaign: Campaign, audit: Audit): Promise<Facts & { draft?: Draft }> {
  const { options, gates, pipeline } = audit;
  const inventory = await takeInventory(campaign, audit);
  const { findings, atFault } = findingsOf(inventory, reproducer(campaign.project, options));
  const facts = {
    gates: gates.map((gate) => gateSummary(gate, inventory)),
    stages: stageSummaries(gates, inventory, options),
    probes: probeMaps(inventory, atFault),
    ...new Merger(pipeline, gates, inventory).merge(findings),
  };
  const wayOut = findings.length === 0 && whyUnmeasured(inventory, options);
  if (wayOut) {
    // A finding about the pipeline stands, although no probe could be tried.
    const errors = facts.findings.length > 0 ? [] : [new CannotMeasure(`Nothing could be measured. ${wayOut}`)];
    return { ...facts, errors };
  }
  const hasUndecided = facts.probes.some(({ undecided }) => undecided.length > 0);
  for (const text of notesOn(inventory, hasUndecided, options)) campaign.emit({ type: 'note', text });
  return { ...facts, draft: options.write ? await draftOf(campaign, audit, inventory, findings) : undefined };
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
  const outsideCheckout = await new FileFinder(project, exclude).outsideCheckout();
  const absent = files.filter((file) => outsideCheckout.has(file));
  if (absent.length > 0) note(aboutSparseCheckout(absent));
  const { gates, leftOut } = await gatesToAudit(project, table, commands);
  announce(gates, leftOut).forEach(note);
  // The pipeline belongs to the whole project, so an audit of some paths leaves it out.
  const pipeline = paths.length === 0 ? await readPipeline(project, options) : NO_PIPELINE;
  pipeline.errors.forEach(note);

  const { signal, allowEdits, cold } = run;
  const kind = (run.inPlace ?? table?.inPlace) ? 'in-place' : 'copy';
  const jobs =
    run.jobs ?? table?.jobs ?? Math.min(files.length > MANY_FILES ? 1 : MOST_JOBS, os.availableParallelism());
  const deadline = started + 1000 * (run.budget ?? Infinity);
  const spec = { project, kind, jobs, exclude, keep, allowEdits, cold, signal, emit } as const;
  const { value, errors, changes } = await inCampaign(spec, (campaign) =>
    auditIn(campaign, { options, table, gates, files, pipeline, deadline }),
  );
  const { draft, ...facts } = value ?? {};
  // The table is written only now, because the campaign ends by checking that the working tree is unchanged.
  const saved = write && errors.length === 0 ? draft : undefined;
  saved?.write();
  return {
    ...facts,
    leftOut,
    errors: [...(value?.errors ?? []), ...errors],
    tree: { unchanged: true, changes },
    ...(saved && { written: { file: saved.file, rows: saved.rows } }),
    instrument: { ...emptyReport().instrument, ...(await originOf(project, started)) },
  };
}

/** Audits a project and returns the report, whatever happens. It neither prints nor exits. */
export async function audit(options: AuditOptions): Promise<AuditReport> {
  const started = Date.now();
  const { facts, errors, notes } = await gather(options.onEvent, (emit) => auditProject(options, started, emit));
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
