// `add --auto`: searches each gate for rows, and writes what it found to the table.
import os from 'node:os';
import { asList, groupBy } from '../../base/collections.js';
import { EXIT, type ExpectedError, UsageError } from '../../base/errors.js';
import { toRepoPath } from '../../base/paths.js';
import { didYouMean, quote } from '../../base/words.js';
import { type Campaign, type CampaignSpec, inCampaign } from '../../engine/campaign.js';
import type { GateRunner } from '../../engine/gate-runner.js';
import { plan, planSteps } from '../../mutate/plan.js';
import { loadFormat } from '../../output/formats/index.js';
import { messageHolds } from '../../output/messages.js';
import { preflight } from '../../project/preflight.js';
import { Conditions } from '../../prove/conditions.js';
import type { Tree } from '../../search/edits/catalogue.js';
import type { Miss } from '../../search/ledger.js';
import type { GateKeys } from '../../search/naming.js';
import type { FoundRow } from '../../search/rows.js';
import { type Found, search, type Searched, type Task } from '../../search/search.js';
import { full } from '../../strategies/full.js';
import type { Gate, Row, Step, Table } from '../../table/model.js';
import { allTools } from '../../tools/index.js';
import { isRowless, listsMessages, uncoveredChecks } from '../../verdict/coverage.js';
import { isCaught } from '../../verdict/judge.js';
import { gatesFor } from '../add/add.js';
import { draftsOf, quietDrafts } from './drafts.js';
import { fileForRows, isEditable } from '../draft-table.js';
import { scriptsOf, treeOf } from './search-input.js';
import type { TableDraft } from '../table-file.js';

export interface AutoOptions {
  /** Paths and globs, relative to the project root. With none, any file may be edited. */
  files: string[];
  gate?: string;
  label?: string;
  /** Seconds. */
  budget?: number;
  jobs?: number;
  onRow(gate: Gate, row: FoundRow, found: Found): void;
  onStep(text: string): void;
}

/** What became of one gate. */
export interface GateResult extends Found, Partial<Omit<Searched, keyof Found>> {
  gate: Gate;
  /** Why it was not searched. */
  skipped?: string;
  /** Some check that it is known to have has no row. */
  lacksRows: boolean;
}

export interface AutoResult {
  gates: GateResult[];
  /** The table files that were written. */
  files: string[];
  warnings: string[];
  /** What stopped the search. The rows that it had found are saved all the same. */
  interruption?: ExpectedError;
}

function withKeys(gate: Gate, { fail, format = gate.format, checks }: GateKeys): Gate {
  const listed =
    typeof checks === 'object'
      ? { files: asList(checks.files), pattern: checks.pattern! }
      : checks === false
        ? checks
        : gate.checks;
  return { ...gate, format, checks: listed, patterns: { ...gate.patterns, ...(fail && { failed: new RegExp(fail) }) } };
}

class AutoRun {
  /** Grows with each row that is shown, so that an interruption loses none. */
  readonly results: GateResult[] = [];
  private readonly deadline: number;

  constructor(
    private readonly table: Table,
    private readonly options: AutoOptions,
  ) {
    this.deadline = Date.now() + 1000 * (options.budget ?? Infinity);
  }

  async searchAll(campaign: Campaign): Promise<{ drafts: TableDraft[]; warnings: string[] }> {
    const { table, options, results } = this;
    const tree = await treeOf(campaign.project, campaign.workspaces.all[0], table, options.files);
    campaign.workspaces.watch(tree.files.filter(tree.isWanted).map((file) => toRepoPath(campaign.project, file)));
    const runners: GateRunner[] = [];
    for (const gate of gatesFor(table, options.gate)) runners.push(...(await this.searchGate(campaign, gate, tree)));

    const drafted = await quietDrafts(campaign, table, results, runners);
    await campaign.close();
    return drafted;
  }

  private async searchGate(campaign: Campaign, gate: Gate, tree: Tree): Promise<GateRunner[]> {
    const { table, options } = this;
    const [copy] = campaign.workspaces.all;
    const result: GateResult = { gate, rows: [], keys: {}, lacksRows: false };
    this.results.push(result);
    const skip = (skipped: string, lacksRows: boolean) => (Object.assign(result, { skipped, lacksRows }), []);
    const own = table.rows.filter((row) => row.targets.has(gate.name) && !row.control);
    const scripts = await scriptsOf(campaign.project, gate, tree);
    if (Date.now() > this.deadline) return skip('the --budget ran out', true);
    const isHandWritten = scripts.some(
      ({ file, text }) => file !== undefined || /\b(e?grep|rg|test|find|diff)\s+\S/.test(text),
    );
    if (!isHandWritten && options.gate === undefined && table.gates.size > 1) {
      return skip(
        'it runs no script of the project. For rows that prove its tools, run: npx gate-mutate audit --write',
        false,
      );
    }
    const conditions = new Conditions(campaign.shell, copy, gate, gate.columns[0]);
    if (await conditions.whySkipped(gate.when)) return skip('its "when" says that it cannot run here', false);
    // A list of messages, or of the numbers of rules, tells no more than the script does.
    const listed = listsMessages(gate) ? [] : ((await conditions.declaredChecks()) ?? []);
    const declared = uncoveredChecks(gate, own, listed).filter((name) => !/^\d+$/.test(name));
    const planning = campaign.shell.planning(copy, table.exclude);
    const mutants = groupBy(await plan(own, table, planning), ({ row }) => row);
    await copy.restore();

    const labels = own.flatMap((row) => row.targets.get(gate.name)!);
    const runner = await campaign.open({ gate, column: gate.columns[0], labels }, [...campaign.workspaces.all]);
    const formats = {
      [gate.format]: runner.baseline.reader.format,
      text: await loadFormat('text', allTools()),
      exit: await loadFormat('exit', allTools()),
    };
    const task: Task = {
      ...{
        baseline: runner.baseline,
        scripts,
        tree,
        declared,
        label: options.label,
        isFixed: !isEditable(gate.place.file),
      },
      rows: own.map((row) => ({
        row,
        mutation: row.when ? undefined : mutants.get(row)?.find(({ unapplied }) => !unapplied),
      })),
      readerFor: (keys, more) => ({
        gate: withKeys(gate, keys),
        format: formats[keys.format ?? gate.format]!,
        labels: new Set([...labels, ...more]),
      }),
      // The last trials, the look at the new table and the closing baseline are still to come.
      isOutOfTime: () => Date.now() + runner.timeFor(4) + 2 * runner.baselineMs > this.deadline,
      onRow: (row, found) => (Object.assign(result, found), options.onRow(gate, row, found)),
      onStep: (doing, runs) => options.onStep(`${runner.title}: ${doing} (${runs} runs so far)`),
    };
    Object.assign(result, await runner.follow(search(task), (searched) => searched));
    const others = await this.holdInColumns(campaign, result);
    await this.judgeCoverage(campaign, result, own);
    return [runner, ...others];
  }

  /** A row runs in every column of its gate, so it is kept only if it holds in each. */
  private async holdInColumns(campaign: Campaign, result: GateResult): Promise<GateRunner[]> {
    const gate = withKeys(result.gate, result.keys);
    const planning = campaign.shell.planning(campaign.workspaces.all[0], this.table.exclude);
    const runners: GateRunner[] = [];
    for (const column of result.rows.length > 0 ? gate.columns.slice(1) : []) {
      const runner = await campaign.open({ gate, column, labels: result.rows.flatMap(({ row }) => row.label ?? []) });
      runners.push(runner);
      for (const found of result.rows) {
        const { label = gate.name, says, files, mutation: step } = found.row;
        const claim = {
          mutation: await planSteps([step as Step], [files], planning),
          labels: [label],
          also: [],
          says,
          trials: gate.trials,
        };
        const { verdict, reason } = await runner.follow(full(claim, runner.baseline), ([only]) => only!);
        if (isCaught(verdict)) continue;
        result.rows = result.rows.filter((one) => one !== found);
        result.misses?.push({
          name: says ?? label,
          isSure: true,
          refusal: { verdict, reason: `${runner.title}: ${reason}`, file: files },
        });
      }
    }
    return runners;
  }

  /** Adds the checks that the gate's `checks` lists and that no row covers, as the next run would find them. */
  private async judgeCoverage(campaign: Campaign, result: GateResult, own: Row[]): Promise<void> {
    const { label } = this.options;
    const gate = withKeys(result.gate, result.keys);
    const fresh = result.rows.map(
      ({ row }) => ({ id: '', targets: new Map([[gate.name, [row.label ?? gate.name]]]), says: row.says }) as Row,
    );
    const declared = (await new Conditions(campaign.shell, campaign.workspaces.all[0], gate).declaredChecks()) ?? [];
    // Once `checks` lists the script's messages, a line of success needs no row of its own.
    const isStillAsked = ({ site, refusal }: Miss) => site ?? refusal ?? result.keys.checks === undefined;
    const misses = (result.misses = result.misses?.filter(isStillAsked) ?? []);
    for (const name of uncoveredChecks(gate, [...own, ...fresh], declared).filter(
      (one) => !label || messageHolds(one, label),
    )) {
      const same = misses.filter((miss) => messageHolds(name, miss.name) || miss.site?.rule?.text === name);
      for (const miss of same) miss.isSure = true;
      if (same.length === 0) misses.push({ name, isSure: true });
    }
    const isNeeded = ({ isSure, refusal }: Miss) =>
      (isSure && result.gate.checks !== false) || refusal?.verdict === 'unenforced';
    result.lacksRows =
      misses.some(isNeeded) ||
      (label === undefined ? isRowless(gate, [...own, ...fresh]) : misses.length > 0 && fresh.length === 0);
  }
}

function refuseUnknownLabel({ label }: AutoOptions, table: Table, results: GateResult[]): void {
  const labels = table.rows.flatMap((row) => [...[...row.targets.values()].flat(), ...asList(row.says)]);
  const isKnown = results.some(({ rows, misses, skipped }) => skipped ?? rows.length + (misses?.length ?? 0) > 0);
  if (label === undefined || isKnown || labels.some((one) => messageHolds(one, label))) return;
  throw new UsageError(
    `--label: no check is called ${quote(label)}.${didYouMean(label, labels) || ' To search for all, leave it out.'}`,
  );
}

export async function addAuto(
  spec: Pick<CampaignSpec, 'project' | 'signal' | 'emit' | 'allowEdits' | 'cold'>,
  table: Table,
  options: AutoOptions,
): Promise<AutoResult> {
  preflight(spec.project, gatesFor(table, options.gate));
  const run = new AutoRun(table, options);
  const jobs = options.jobs ?? table.jobs ?? Math.min(4, os.availableParallelism());
  const { exclude, keep } = table;
  const { value, errors } = await inCampaign({ ...spec, kind: 'copy', jobs, exclude, keep }, (campaign) =>
    run.searchAll(campaign),
  );
  const error = errors.at(-1);
  if (error && !(spec.signal?.aborted && error.exitCode !== EXIT.treeChanged)) throw error;
  if (!error) refuseUnknownLabel(options, table, run.results);

  // With no more runs to be had, a row is disguised if any gate may read the table.
  const isRead = run.results.some(
    ({ gate, rows, opened }) => rows.length > 0 && (opened?.has(fileForRows(table, gate.name)) ?? true),
  );
  const { drafts, warnings } = value ?? {
    drafts: await draftsOf(spec, table, run.results, () => isRead),
    warnings: [],
  };
  for (const draft of drafts) draft.write();
  return { gates: run.results, files: drafts.map(({ file }) => file), warnings, interruption: error };
}
