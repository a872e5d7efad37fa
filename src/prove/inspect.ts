import { asList } from '../base/collections.js';
import { Shell, type Site } from '../engine/commands.js';
import { inCopy } from '../engine/campaign.js';
import { type Mutant, plan } from '../mutate/plan.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { preflight } from '../project/preflight.js';
import { locate, recoverProject } from '../project/project.js';
import type { Report } from '../results/report.js';
import type { Selection } from '../select/select.js';
import { isRowless, uncoveredChecks } from '../verdict/coverage.js';
import { Conditions } from './conditions.js';
import { selectRows } from './run.js';

/** A table as far as it can be judged without running a gate. */
export interface Inspection extends Selection {
  /** Empty where a live run may have the files under mutation. */
  mutants: Mutant[];
  nested: boolean;
}

export interface Checked extends Inspection {
  unapplied: Mutant[];
  uncovered: Report['uncovered'];
  rowless: string[];
}

async function inspect<T>(
  options: RunOptions,
  runsCommands: (selection: Selection) => boolean,
  more: (inspection: Inspection, shell: Shell, site: Site) => Promise<T>,
) {
  checkOptions(options);
  const project = await locate(options);
  const { nested } = project;
  const recovered = nested ? undefined : await recoverProject(project);
  const selection = await selectRows(project, options);
  const { table, rows } = selection;
  const notes = [...asList(recovered), ...selection.notes];
  const work = async (shell: Shell, site: Site) => {
    const mutants = nested ? [] : await plan(rows, table, shell.planning(site, table.exclude), selection.onlyFiles);
    return more({ ...selection, notes, nested, mutants }, shell, site);
  };
  // Only a copy holds the index's content, and a table's commands may write where they run.
  const hasFilter = rows.some((row) => row.steps.some((step) => step.filter));
  if (!nested && (options.staged || hasFilter || runsCommands(selection))) {
    const { signal, staged } = options;
    const spec = {
      project,
      kind: staged ? 'staged' : 'copy',
      exclude: table.exclude,
      keep: table.keep,
      signal,
    } as const;
    return inCopy(spec, ({ shell, workspaces }) => work(shell, workspaces.all[0]));
  }
  const shell = new Shell(project.repoRoot, options.signal);
  return work(shell, { ...project, env: process.env }).finally(() => shell.close());
}

export const list = (options: RunOptions): Promise<Inspection> =>
  inspect(
    options,
    () => false,
    async (inspection) => inspection,
  );

export function check(options: RunOptions): Promise<Checked> {
  const runsCommands = ({ table, rows }: Selection) =>
    rows.some(({ when }) => when) ||
    [...table.gates.values()].some(({ when, checks }) => when || (typeof checks === 'object' && 'run' in checks));
  return inspect(options, runsCommands, async (inspection, shell, site) => {
    const { table, rows, judged, mutants, nested } = inspection;
    const gates = [...table.gates.values()].filter((gate) => !gate.advisory);
    if (!nested) preflight(site, gates, rows, options.inPlace ?? table.inPlace);
    const unapplied = new Set<Mutant>();
    const uncovered: Checked['uncovered'] = [];
    for (const gate of gates) {
      const conditions = new Conditions(shell, site, gate);
      const mayRun = async (when?: string) =>
        !(await conditions.whySkipped(gate.when)) && !(await conditions.whySkipped(when));
      // A row that `when` would skip may well name files that are not here.
      for (const mutant of mutants.filter((one) => one.unapplied && !one.skipped && one.row.targets.has(gate.name))) {
        if (await mayRun(mutant.row.when)) unapplied.add(mutant);
      }
      if (!judged.has(gate.name) || typeof gate.checks !== 'object' || !(await mayRun())) continue;
      const names = uncoveredChecks(gate, table.rows, (await conditions.declaredChecks())!);
      uncovered.push(...names.map((name) => ({ gate: gate.name, check: name })));
    }
    const rowless = gates
      .filter((gate) => judged.has(gate.name) && isRowless(gate, table.rows))
      .map(({ name }) => name);
    return { ...inspection, unapplied: mutants.filter((mutant) => unapplied.has(mutant)), uncovered, rowless };
  });
}
