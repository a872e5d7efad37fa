// The steps of an audit, in order: find the gates, plant the probes, measure, name the findings, and write the rows.
import os from 'node:os';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { CannotMeasure, type ExpectedError, explain, interrupted, UsageError } from '../base/errors.js';
import { resolveLinks } from '../base/paths.js';
import { count, didYouMean, listed, quote } from '../base/words.js';
import { inSession, type Session } from '../engine/session.js';
import { headOf } from '../git/git.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locateOrStart, type Project, readTable, recoverProject } from '../project/project.js';
import type { AuditedGate, AuditReport } from '../results/audit.js';
import { emptyReport, outcomeOf } from '../results/findings.js';
import type { RunEvent } from '../results/report.js';
import { draftTable } from '../setup/draft-table.js';
import { findTableFiles } from '../table/find.js';
import type { Table } from '../table/model.js';
import { type ProbeName, PROBES } from '../table/schema.js';
import { findingsOf } from './findings.js';
import { knownGaps, mapPlants, probeMaps } from './map.js';
import { measure, type StageResult } from './measure.js';
import { filesToAudit, plantsFor } from './plants.js';
import { draftRows } from './rows.js';
import { type AuditGate, gatesToAudit } from './stages.js';

export interface AuditOptions extends RunOptions {
  /** Files or folders, relative to the current folder. Default: all. */
  paths: string[];
  /** Commands, in place of the gates that would be found. */
  gates: string[];
  probes: string[];
  write?: boolean;
}

type Facts = Partial<AuditReport> & { errors?: ExpectedError[] };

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
  session: Session,
  gates: AuditGate[],
  files: string[],
  table: Table | undefined,
  options: AuditOptions,
  deadline: number,
) {
  const { project } = session;
  const note = (text: string) => session.emit({ type: 'note', text });
  const named = probesNamed(options.probes);
  const probes = named.length > 0 ? named : [...PROBES];
  const planted = unique([...probes, ...(probes.includes('tool') ? BEHIND_TOOL : [])]);
  const ownScripts = new Set(gates.flatMap(({ whole }) => whole.files));
  const plants = await plantsFor(project, session.workspaces.all[0], files, planted, ownScripts);
  if (plants.length === 0) {
    throw new CannotMeasure(`No probe suits any of the ${count(files.length, 'file')}, so nothing could be measured.`);
  }
  const results = await measure(session, gates, plants, {
    named,
    hidesTools: probes.includes('tool'),
    timeout: options.timeout,
    deadline,
  });

  const gaps = await knownGaps(project, table);
  const mapped = mapPlants(plants, results, gaps).filter(({ plant }) => probes.includes(plant.probe));
  const partial = options.paths.length > 0;
  const gateArguments = options.gates.flatMap((command) => ['--gate', command]);
  const findings = await findingsOf(probes, { project, results, mapped, gaps, partial, gateArguments });
  const facts = {
    gates: gates.map((gate) => describeGate(gate, results)),
    findings,
    probes: probeMaps(probes, mapped, results),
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
  if (draft.rows.length === 0) return (note('There is no row to write.'), facts);
  const { file, write } = await draftTable(session, table, draft.gates, draft.rows);
  return { ...facts, written: { file, rows: draft.rows.length }, write };
}

async function tableOf(project: Project): Promise<Table | undefined> {
  const exists = project.tableGlobs.length > 0 || (await findTableFiles(project.projectRoot, [])).length > 0;
  return exists ? readTable(project) : undefined;
}

async function auditProject(
  { paths, gates: commands, probes, write, ...run }: AuditOptions,
  emit: (event: RunEvent) => void,
): Promise<Facts> {
  const options = { paths, gates: commands, probes, write, ...run };
  const note = (text: string | undefined) => text && emit({ type: 'note', text });
  const deadline = Date.now() + 1000 * (run.budget ?? Infinity);
  checkOptions(run);
  probesNamed(probes);
  if (commands.some((command) => command.trim() === '')) throw new UsageError('--gate needs a command.');
  const project = await locateOrStart(run);
  if (project.nested) return (note('This audit is nested in a run on the same tree, so it does nothing.'), {});
  note(await recoverProject(project));

  const table = await tableOf(project);
  const { exclude = [], keep = [] } = table ?? {};
  const start = path.resolve(run.cwd ?? '.', run.root ?? '.');
  const relative = paths.map(
    (given) => path.relative(project.projectRoot, resolveLinks(path.resolve(start, given))) || '.',
  );
  const files = await filesToAudit(project, relative, exclude);
  const { gates, leftOut } = await gatesToAudit(project, table, commands);
  for (const { whole, stages, source } of gates) {
    note(
      `Will run ${whole.run} (${source})${stages.length > 1 ? `, in stages: ${stages.map((stage) => stage.run).join('; ')}` : ''}`,
    );
  }
  if (leftOut.length > 0) {
    note(
      `Left out: ${listed(
        leftOut.map(({ command, reason }) => `${command} (${reason})`),
        6,
      )}`,
    );
  }

  const {
    signal,
    allowEdits,
    cold,
    inPlace = table?.inPlace,
    jobs = table?.jobs ?? Math.min(4, os.availableParallelism()),
  } = run;
  const spec = {
    project,
    kind: inPlace ? 'in-place' : 'copy',
    jobs,
    exclude,
    keep,
    allowEdits,
    cold,
    signal,
    emit,
  } as const;
  const { value, errors, changes } = await inSession(spec, (session): Promise<Facts & { write?: () => void }> =>
    auditIn(session, gates, files, table, options, deadline),
  );
  const { write: save, written, findings = [], errors: own = [], ...facts } = value ?? {};
  // Only now, as the session ends by checking that the working tree is unchanged.
  if (errors.length === 0) save?.();
  return {
    ...{
      ...facts,
      leftOut,
      findings: findings,
      errors: [...own, ...errors],
      tree: { unchanged: true, changes },
    },
    ...(errors.length === 0 && written && { written }),
    instrument: {
      ...emptyReport().instrument,
      ...{
        root: path.relative(project.repoRoot, project.projectRoot),
        repository: path.basename(project.repoRoot),
        date: new Date().toISOString(),
      },
      commit: project.repository && (await headOf(project.repository)),
    },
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
  const { errors = [], ...facts } = await auditProject(options, emit).catch((error: unknown): Facts => ({
    errors: [explain(error)],
  }));
  const { tree, instrument } = emptyReport();
  const report = { tree, instrument, gates: [], leftOut: [], findings: [], probes: [], ...facts, notes };
  const outcome = outcomeOf(
    report.tree,
    report.findings.length > 0,
    options.signal?.aborted ? interrupted(errors) : errors,
  );
  return { version: 1, ...outcome, ...report, tree: outcome.tree, durationMs: Date.now() - started };
}
