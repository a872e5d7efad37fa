// The steps of a comparison, in order: find the base and the change, measure both sides, take their difference, and try the witnesses.
import os from 'node:os';
import path from 'node:path';
import { filesToAudit } from '../audit/plants.js';
import { CannotMeasure, type ExpectedError, explain, ignoreErrno, interrupted, UsageError } from '../base/errors.js';
import { readText, toRepoPath } from '../base/paths.js';
import { indent, listed, quote } from '../base/words.js';
import { branchesOf } from '../ci/gates.js';
import { type Campaign, type CampaignSpec, inCampaign, inCopy } from '../engine/campaign.js';
import { isLockFile } from '../files/kind.js';
import { FileFinder } from '../mutate/files.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locateOrStart, originOf, type Project, recoverProject } from '../project/project.js';
import { allowedAt, sortOut } from '../results/accept.js';
import type { CompareReport } from '../results/compare.js';
import type { Finding } from '../results/finding.js';
import { emptyReport, outcomeOf } from '../results/findings.js';
import type { RunEvent } from '../results/report.js';
import { commandFor } from '../results/reproduce.js';
import { tableOfCommit } from '../select/revisions.js';
import type { Table } from '../table/model.js';
import { acceptedInCommits, type Base, findBase } from './base-commit.js';
import { BaseCache } from './cache.js';
import { type Change, readChange } from './change.js';
import { difference } from './difference.js';
import { changedSettings, measureHead } from './head.js';
import { RowComparison } from './rows.js';
import { measureBase, OpenSide, type Side, type SideOptions } from './side.js';
import { acceptedByHead, confirmAtBase } from './witness.js';

export interface CompareOptions extends RunOptions {
  /** Default: the pull request's target in CI, and else the default branch. */
  ref?: string;
  /** Commands, in place of the gates that would be found. */
  gates: string[];
  /** Ids of findings. */
  accept: string[];
}

type Facts = Partial<CompareReport> & { errors?: ExpectedError[] };

const MOST_JOBS = 4;

/** All that the steps of one comparison share. */
interface Comparison {
  project: Project;
  base: Base;
  baseTable?: Table;
  options: CompareOptions;
  sideOptions: SideOptions;
  spec: Omit<CampaignSpec, 'kind'>;
  cache?: BaseCache;
  /** The base, once it has been measured anew. */
  toKeep?: Side;
}

/** Builds the base in a private copy, with the packages that are installed now. */
function inBase<T>({ base, spec, sideOptions }: Comparison, work: (side: OpenSide) => Promise<T>): Promise<T> {
  const emit = (event: RunEvent) =>
    event.type === 'phase' && spec.emit?.({ ...event, text: `in the base: ${event.text}` });
  // The head's campaign is still open, and it compares the working tree when it ends.
  const own = { ...spec, kind: 'staged', commit: base.commit, allowEdits: true, emit } as const;
  return inCopy(own, async (campaign) => work(await OpenSide.of(campaign, sideOptions)));
}

const redStagesOf = ({ inventory }: Side) => inventory.stages.filter(({ baseline }) => baseline === 'red');

async function baseSide(comparison: Comparison): Promise<{ side: Side; cached: boolean }> {
  const kept = comparison.cache?.read();
  if (kept) return { side: kept, cached: true };
  const { exclude } = comparison.spec;
  const side = await inBase(comparison, async (open) =>
    measureBase(open, await filesToAudit(open.project, [], exclude)),
  );
  // A stage that is red may be so for a passing reason, so it gets another chance next time.
  if (redStagesOf(side).length === 0) comparison.toKeep = side;
  return { side, cached: false };
}

/** The stages that fail with nothing broken. The base may well do so with packages that were installed for the head. */
function unmeasured(base: Side, head: Side, change: Change): { errors: ExpectedError[]; notices: Finding[] } {
  const locks = [...change.files.keys()].filter(isLockFile);
  const isExcused = locks.length > 0 && redStagesOf(head).length === 0;
  const describe =
    (side: string) =>
    ({ command, reason }: { command: string; reason?: string }) =>
      new CannotMeasure(
        `In the ${side}, ${quote(command)} fails with nothing broken, so it could not be compared.\n${indent(reason ?? '')}`,
      );
  const notices = (isExcused ? redStagesOf(base) : []).map(({ title, command }) => ({
    ...{ kind: 'rule', subject: title, files: locks },
    reason: `in the base, ${quote(command)} fails with the packages that are installed for this change to ${listed(locks)}, so it was not compared`,
  }));
  return {
    errors: [...redStagesOf(head).map(describe('head')), ...(isExcused ? [] : redStagesOf(base).map(describe('base')))],
    notices,
  };
}

async function compareIn(campaign: Campaign, comparison: Comparison): Promise<Facts> {
  const { project, options, sideOptions, spec } = comparison;
  const note = (text: string) => campaign.emit({ type: 'note', text });
  const { change, files: all } = await readChange(campaign, comparison.base.commit);
  const counted = { base: { ...comparison.base, cached: false }, changed: change.files.size };
  if (change.files.size === 0) {
    note(`Nothing differs from ${comparison.base.ref}, so nothing was run.`);
    return counted;
  }
  const finder = new FileFinder(project, spec.exclude);
  const files = all.filter((file) => !finder.isExcluded(file));
  // Git in the copy then sees uncommitted work as committed, as it would in CI.
  campaign.workspaces.watch([...change.files.keys()].map((file) => toRepoPath(project, file)));
  const open = await OpenSide.of(campaign, sideOptions);
  const { side: base, cached } = await baseSide(comparison);
  if (base.inventory.stages.length + open.stages.length === 0 && !base.pipeline?.length) {
    throw new CannotMeasure("Found no check on either side. Name yours: npx gate-mutate compare --gate 'COMMAND'");
  }
  const settings = await changedSettings(open, change, comparison.baseTable?.files ?? []);
  const head = await measureHead(open, base, { change, files, settings });
  const { errors, notices: excused } = unmeasured(base, head, change);
  const rows = new RowComparison(comparison.baseTable, open, change);
  if (redStagesOf(head).length === 0)
    await rows.tryAtHead(settings).catch((error: unknown) => errors.push(explain(error)));
  if (rows.doubtful.length > 0) await inBase(comparison, ({ campaign: own }) => rows.tryAtBase(own));

  const read = (file: string) => ignoreErrno(['EISDIR'], () => readText(path.resolve(open.project.projectRoot, file)));
  const ofRows = rows.difference(settings);
  const { weakenings, notices } = difference({ base, head, change, files, settings, read, rows: ofRows });
  const candidates = redStagesOf(head).length === 0 ? await acceptedByHead(open, weakenings, change) : [];
  const green = base.inventory.stages.flatMap(({ name, baseline }) => (baseline === 'green' ? name : []));
  if (candidates.length > 0) await inBase(comparison, (side) => confirmAtBase(side, candidates, change, green));

  const words = [
    ...(options.staged ? ['--staged'] : [comparison.base.ref]),
    ...options.gates.flatMap((gate) => ['--gate', gate]),
  ];
  const reproduce = commandFor(options, ['compare', ...words, ...(options.strict ? ['--strict'] : [])]);
  const withCommand = (finding: Finding) => ({ ...finding, reproduce });
  const inCommits =
    options.staged || !project.repository
      ? new Map<string, string>()
      : await acceptedInCommits(project.repository, comparison.base);
  const whyAccepted = ({ id = '', place }: Finding) =>
    options.accept.includes(id)
      ? 'accepted with --accept'
      : options.strict
        ? undefined
        : (inCommits.get(id) ?? allowedAt(place, read));
  const found = {
    findings: weakenings.map(({ finding }) => withCommand(finding)),
    notices: [...notices, ...excused].map(withCommand),
  };
  const sorted = sortOut(found, whyAccepted, options.strict);
  const unused = options.accept.filter((id) => !sorted.accepted.some((one) => one.id === id));
  if (unused.length > 0) note(`--accept names no finding with ${listed(unused)}.`);
  const stages = base.inventory.stages.flatMap(({ command, baseline }) => (baseline === 'green' ? command : []));
  // A weakening that was shown stands, whatever else could not be measured.
  if (sorted.findings.length > 0) for (const { message } of errors.splice(0)) note(message);
  return { ...counted, base: { ...counted.base, cached }, stages, ...sorted, errors };
}

async function compareProject(
  options: CompareOptions,
  started: number,
  emit: (event: RunEvent) => void,
): Promise<Facts> {
  const { ref, gates, accept, ...run } = options;
  checkOptions(run);
  if (accept.includes('')) throw new UsageError('--accept needs the id of a finding.');
  if (run.staged && ref !== undefined)
    throw new UsageError('--staged compares the index with HEAD, so it takes no REF.');
  const project = await locateOrStart(run);
  const { repository } = project;
  if (!repository) throw new UsageError('compare needs a git repository.');
  if (project.nested) {
    emit({ type: 'note', text: 'This comparison is nested in a run on the same tree, so it does nothing.' });
    return {};
  }
  const recovered = await recoverProject(project);
  if (recovered) emit({ type: 'note', text: recovered });

  const base = await findBase(repository, ref, run.staged);
  // The base says what is copied, or a change could hide files from its own comparison.
  const baseTable = await tableOfCommit(project, repository, base.commit);
  const { exclude = [], keep = [], jobs: usual = Math.min(MOST_JOBS, os.availableParallelism()) } = baseTable ?? {};
  const { signal, allowEdits, cold, jobs = usual, timeout } = run;
  const quiet = (event: RunEvent) => (event.type === 'note' || event.type === 'phase') && emit(event);
  const spec = { project, jobs, exclude, keep, allowEdits, cold, signal, emit: quiet };
  const sideOptions = { gates, timeout, branches: await branchesOf(project) };
  const cache = cold
    ? undefined
    : new BaseCache(project, base.commit, [gates, project.tableGlobs, sideOptions.branches?.main]);
  const comparison: Comparison = { project, base, baseTable, options, sideOptions, spec, cache };
  const kind = run.staged ? 'staged' : 'copy';
  const { value, errors, changes } = await inCampaign({ ...spec, kind }, (campaign) => compareIn(campaign, comparison));
  // Only now, as the cache may lie in the working tree, which the campaign has just compared.
  const failure = comparison.toKeep && cache?.write(comparison.toKeep);
  if (failure) emit({ type: 'note', text: `The base's measurements could not be cached: ${failure}` });
  return {
    base: { ...base, cached: false },
    ...value,
    errors: [...(value?.errors ?? []), ...errors],
    tree: { unchanged: true, changes },
    instrument: { ...emptyReport().instrument, ...(await originOf(project, started)) },
  };
}

/** Compares a change with its base and returns the report, whatever happens. It neither prints nor exits. */
export async function compare(options: CompareOptions): Promise<CompareReport> {
  const started = Date.now();
  const notes: string[] = [];
  const emit = (event: RunEvent) => {
    if (event.type === 'note') notes.push(event.text);
    options.onEvent?.(event);
  };
  const { errors = [], ...facts } = await compareProject(options, started, emit).catch((error: unknown): Facts => ({
    errors: [explain(error)],
  }));
  const { tree, instrument } = emptyReport();
  const head = options.staged ? ('index' as const) : ('working tree' as const);
  const report = {
    base: null,
    head,
    changed: 0,
    stages: [],
    findings: [],
    notices: [],
    accepted: [],
    tree,
    instrument,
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
