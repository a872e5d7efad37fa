import { digest } from '../base/bytes.js';
import { CannotMeasure, ExpectedError, explain, interrupted } from '../base/errors.js';
import { tryGit } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { locate, originOf, type Project, recoverProject } from '../project/project.js';
import { conclude, deriveFindings, emptyReport } from '../results/findings.js';
import { gather } from '../results/gather.js';
import type { Report, RunEvent } from '../results/report.js';
import { select, type Selection } from '../select/select.js';
import type { Table } from '../table/model.js';
import { onlyFailed, readHistory } from './history.js';
import type { Measured } from './prove.js';

const tableDigest = ({ gates, rows, exclude, keep }: Table): string =>
  digest(
    JSON.stringify([
      [...gates.values()].map((gate) => [gate.name, gate.definition]),
      rows.map((row) => row.definition),
      exclude,
      keep,
    ]),
  );

const flagsOf = ({ strict, noSkips, fast, trials, failed, budget }: RunOptions): string[] =>
  Object.entries({
    '--strict': strict,
    '--no-skips': noSkips,
    '--fast': fast,
    [`--trials ${trials}`]: trials,
    '--failed': failed,
    '--budget': budget,
  })
    .filter(([, given]) => given)
    .map(([flag]) => flag);

export async function selectRows(project: Project, options: RunOptions): Promise<Selection> {
  const selection = await select(project, options);
  return options.failed ? onlyFailed(selection, readHistory(project)) : selection;
}

/** Equal for checkouts of the same commit with the same edits. Untracked files are left out, as CI jobs differ in those. */
async function checkoutDigest(repository: Repository): Promise<string> {
  const answers = await Promise.all([
    tryGit(repository, ['rev-parse', 'HEAD^{tree}']),
    tryGit(repository, ['diff-index', '--patch', '--binary', '--no-ext-diff', 'HEAD']),
  ]);
  return digest(JSON.stringify(answers));
}

/** Shards that died early leave the reports of an earlier run, and those agree with one another. */
export async function refuseStale({ instrument }: Report, options: Pick<RunOptions, 'root'>): Promise<void> {
  const { repository, repoRoot } = await locate(options);
  if (!repository || !instrument.checkout || instrument.checkout === (await checkoutDigest(repository))) return;
  throw new CannotMeasure(
    `These reports are of another tree than ${repoRoot} holds now. Did the shards stop early, and leave older reports?\n` +
      'Run the shards again. To merge old reports all the same, do so outside the repository.',
  );
}

/** What a run found. A key that is missing keeps the value that it has in an empty report. */
type Facts = Partial<Report> & { errors?: ExpectedError[] };

async function runTable(options: RunOptions, started: number, emit: (event: RunEvent) => void): Promise<Facts> {
  const note = (text: string | undefined) => text && emit({ type: 'note', text });
  checkOptions(options);
  options.signal?.throwIfAborted();
  const project = await locate(options);
  if (project.nested) {
    note('This run is nested in another on the same tree, so it does nothing.');
    return {};
  }
  note(await recoverProject(project));

  const selection = await selectRows(project, options);
  const { table, rows, shard, shardNotes } = selection;
  selection.notes.forEach(note);
  const nothingSelected = rows.length + selection.judged.size === 0;
  const origin = originOf(project, started, !nothingSelected);
  // Loaded only now, so that a hook with nothing to do is over quickly.
  const proving = async () => (await import('./prove.js')).prove(project, selection, options, emit);
  const measured: Partial<Measured> = nothingSelected
    ? {}
    : await proving().catch((error: unknown) => ({ errors: [explain(error)] }));

  const { tools = {}, treeDigest = null, changes = [], errors = [], ...found } = measured;
  const decided = new Set(found.results?.map((result) => result.id));
  const facts = { ...emptyReport(), ...found };
  const hasFindings = deriveFindings(facts).length > 0;
  return {
    ...found,
    findings: hasFindings ? await (await import('./findings.js')).findingsOfRun(facts, project, table, options) : [],
    errors,
    unselected: table.rows.map((row) => row.id).filter((id) => !decided.has(id)),
    selection: { shard, rows: selection.allShards.map((row) => row.id), ...(shard && { shardNotes }) },
    tree: { unchanged: true, changes },
    instrument: {
      ...emptyReport().instrument,
      ...{ tools, table: tableDigest(table), tree: treeDigest, flags: flagsOf(options) },
      ...(await origin),
      ...(shard && project.repository && { checkout: await checkoutDigest(project.repository) }),
    },
  };
}

/** Runs a table and returns the report, whatever happens. It neither prints nor exits. */
export async function run(options: RunOptions = {}): Promise<Report> {
  const started = Date.now();
  const { facts, errors, notes } = await gather(options.onEvent, (emit) => runTable(options, started, emit));
  const report = { ...emptyReport(), ...facts, notes, durationMs: Date.now() - started };
  return conclude(report, options.signal?.aborted ? interrupted(errors) : errors);
}
