// The steps of a comparison, in order: find the base and the change, measure both sides, take their difference, and try the witnesses.
import os from 'node:os';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { CannotMeasure, type ExpectedError, explain, ignoreErrno, interrupted, UsageError } from '../base/errors.js';
import { readText, toRepoPath } from '../base/paths.js';
import { listed } from '../base/words.js';
import { branchesOf } from '../ci/gates.js';
import { type Campaign, inCampaign } from '../engine/campaign.js';
import { tryGit } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { FileFinder } from '../mutate/files.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locateOrStart, originOf, recoverProject } from '../project/project.js';
import type { CompareReport } from '../results/compare.js';
import { emptyReport, outcomeOf } from '../results/findings.js';
import { gather } from '../results/gather.js';
import type { RunEvent } from '../results/report.js';
import { tableOfCommit } from '../select/revisions.js';
import type { Table } from '../table/model.js';
import { BaseSide } from './sides/base.js';
import { acceptedInCommits, type Base, findBase } from './change/base-commit.js';
import { BaseCache } from './sides/cache.js';
import { type Change, readChange } from './change/change.js';
import { difference } from './losses/difference.js';
import { type HeadScope, measureHead } from './sides/head.js';
import { sortFindings, unmeasured } from './outcome.js';
import { RowComparison } from './sides/rows.js';
import { bearingsOn, changedSettings, isManifest, type Readers, readersOf, stagesToMeasure } from './change/scope.js';
import { OpenSide, type Outline, redStagesOf, type Side, type SideOptions } from './sides/side.js';
import { acceptedByHead, confirmAtBase } from './sides/witness.js';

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
  repository: Repository;
  base: Base;
  baseTable?: Table;
  baseSide: BaseSide;
  options: CompareOptions;
  sideOptions: SideOptions;
}

const readerOf =
  ({ project }: OpenSide) =>
  (file: string) =>
    ignoreErrno(['EISDIR'], () => readText(path.resolve(project.projectRoot, file)));

async function readersOfFile({ repository, base }: Comparison, head: OpenSide, file: string): Promise<Readers[]> {
  if (!isManifest(file)) return readersOf(file);
  const before = await tryGit(repository, ['cat-file', 'blob', `${base.commit}:${toRepoPath(head.project, file)}`]);
  const after = readerOf(head)(file);
  return readersOf(file, before !== undefined && after !== undefined ? [before, after] : undefined);
}

/** Works out which stages the change can bear on, and measures those in the base. */
async function measureBase(
  comparison: Comparison,
  head: OpenSide,
  change: Change,
  files: string[],
): Promise<{ base: Side; cached: boolean; scope: HeadScope }> {
  const tables = [...(comparison.baseTable?.files ?? []), ...(head.table?.files ?? [])];
  const scope = { change, files, settings: await changedSettings(head, change, tables) };
  // A table acts on a stage only through the gate's definition, which is a part of the stage's outline.
  const paths = scope.settings.flatMap((file) => [file, change.inBase(file) ?? file]);
  const others = unique(paths).filter((file) => !tables.includes(file));
  const readers = (await Promise.all(others.map((file) => readersOfFile(comparison, head, file)))).flat();
  const ofHead = head.outlines;
  const inBase = (outlines: Outline[]) => bearingsOn(outlines, ofHead, scope, readers);
  const { side: base, cached } = await comparison.baseSide.measure((outlines) => stagesToMeasure(inBase(outlines)));
  if (base.outlines.length + ofHead.length === 0 && !base.pipeline?.length) {
    throw new CannotMeasure("Found no check on either side. Name yours: npx gate-mutate compare --gate 'COMMAND'");
  }
  const bearings = { base: inBase(base.outlines), head: bearingsOn(ofHead, base.outlines, scope, readers) };
  return { base, cached, scope: { ...scope, bearings } };
}

async function compareIn(campaign: Campaign, comparison: Comparison): Promise<Facts> {
  const { repository, options, baseTable, baseSide } = comparison;
  const { project } = campaign;
  const { ref, commit } = comparison.base;
  const note = (text: string) => campaign.emit({ type: 'note', text });
  const { change, files: all } = await readChange(campaign, commit);
  if (change.files.size === 0) {
    note(`Nothing differs from ${ref}, so nothing was run.`);
    return {};
  }
  const finder = new FileFinder(project, baseTable?.exclude ?? []);
  const files = all.filter((file) => !finder.isExcluded(file));
  // Git in the copy then sees uncommitted work as committed, as it would in CI.
  campaign.workspaces.watch([...change.files.keys()].map((file) => toRepoPath(project, file)));
  const open = await OpenSide.of(campaign, comparison.sideOptions);
  await open.readPipeline(files);
  const { base, cached, scope } = await measureBase(comparison, open, change, files);
  const head = await measureHead(open, base, scope);
  const { errors, notices: ofRedBase } = unmeasured(base, head, change);
  const isHeadGreen = redStagesOf(head).length === 0;
  const bearings = [...scope.bearings.base.values(), ...scope.bearings.head.values()];
  if (bearings.length === 0) {
    note('Found no check that can be run here, so only CI was compared. Name one with --gate.');
  } else if (bearings.every((one) => one === 'none')) note('No check reads what has changed, so none was run.');

  const rows = new RowComparison(baseTable, open, change);
  if (isHeadGreen) await rows.tryAtHead(scope.bearings.head).catch((error: unknown) => errors.push(explain(error)));
  if (rows.doubtful.length > 0) await baseSide.open((side) => rows.tryAtBase(side.campaign));

  const read = readerOf(open);
  const { weakenings, notices } = difference({ ...scope, base, head, read, rows: rows.difference(scope.settings) });
  const green = base.inventory.stages.filter(({ baseline }) => baseline === 'green');
  // A witness needs a gate that passes without it.
  const isGreen = isHeadGreen && redStagesOf(base).length === 0;
  const candidates = isGreen ? await acceptedByHead(open, weakenings, change) : [];
  if (candidates.length > 0) await baseSide.open((side) => confirmAtBase(side, candidates, change, green));

  const inCommits = options.staged ? new Map<string, string>() : await acceptedInCommits(repository, comparison.base);
  const found = { findings: weakenings.map(({ finding }) => finding), notices: [...notices, ...ofRedBase] };
  const sorted = sortFindings(found, { ref, options, inCommits, read });
  const unused = options.accept.filter((id) => !sorted.accepted.some((one) => one.id === id));
  if (unused.length > 0) note(`--accept names no finding with ${listed(unused)}.`);
  // A weakening that was shown stands, whatever else could not be measured.
  if (sorted.findings.length > 0) for (const { message } of errors.splice(0)) note(message);
  const stages = green.map(({ command }) => command);
  return { base: { ref, commit, cached }, changed: change.files.size, stages, ...sorted, errors };
}

async function compareProject(
  options: CompareOptions,
  started: number,
  emit: (event: RunEvent) => void,
): Promise<Facts> {
  const { ref, gates, accept, ...run } = options;
  checkOptions(run);
  if (accept.includes('')) throw new UsageError('--accept needs the id of a finding.');
  if (run.staged && ref !== undefined) {
    throw new UsageError('--staged compares the index with HEAD, so it takes no REF.');
  }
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
  const baseSide = new BaseSide(base.commit, spec, sideOptions, cache);
  const comparison = { repository, base, baseTable, baseSide, options, sideOptions };
  const kind = run.staged ? 'staged' : 'copy';
  const { value, errors, changes } = await inCampaign({ ...spec, kind }, (campaign) => compareIn(campaign, comparison));
  // Only now, as the cache may lie in the working tree, which the campaign has just compared.
  const failure = baseSide.keep();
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
  const { facts, errors, notes } = await gather(options.onEvent, (emit) => compareProject(options, started, emit));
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
