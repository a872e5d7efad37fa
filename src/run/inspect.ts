import type { Mutant } from '../mutate/plan.js';
import { checkOptions, type RunOptions } from '../project/options.js';
import { preflight } from '../project/preflight.js';
import { locate, type Project, recoverProject } from '../project/project.js';
import type { Report } from '../results/report.js';
import { select, type Selection } from '../select/select.js';
import type { Row } from '../table/model.js';
import { isRowless, uncoveredChecks } from '../verdict/coverage.js';
import { planAt, runCommand, type Shell, type Site } from './commands.js';
import { declaredChecks } from './declared.js';
import { inCopy, Session } from './session.js';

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

async function atSite<T>(
  project: Project,
  { table }: Selection,
  options: RunOptions,
  work: (shell: Shell, site: Site) => Promise<T>,
) {
  const setup = { project, table, staged: options.staged, signal: options.signal };
  // Only a copy holds the index's content.
  if (options.staged && !project.nested) return inCopy(setup, work);
  const session = new Session(setup);
  try {
    return await work(session, { ...project, env: process.env });
  } finally {
    await session.close();
  }
}

async function inspect<T>(options: RunOptions, more: (inspection: Inspection, shell: Shell, site: Site) => Promise<T>) {
  checkOptions(options);
  const project = await locate(options);
  const { nested } = project;
  const recovered = nested ? undefined : await recoverProject(project);
  const selection = await select(project, options);
  if (recovered) selection.notes.unshift(recovered);
  const { table, rows } = selection;
  return atSite(project, selection, options, async (shell, site) => {
    return more({ ...selection, nested, mutants: nested ? [] : await planAt(shell, site, table, rows) }, shell, site);
  });
}

export const list = (options: RunOptions): Promise<Inspection> => inspect(options, async (inspection) => inspection);

export function check(options: RunOptions): Promise<Checked> {
  return inspect(options, async (inspection, shell, site) => {
    const { table, rows, judged, mutants, nested } = inspection;
    const gates = [...table.gates.values()].filter((gate) => !gate.advisory);
    if (!nested) preflight(site, table, gates, rows, options.inPlace ?? table.inPlace);

    const allows = async (command: string | undefined, { cwd, env }: (typeof gates)[number]) =>
      command === undefined || (await runCommand(shell, site, { command, cwd, env })).ok;
    /** A row that `when` would skip may well name files that are not here. */
    const wouldRun = async (row: Row) => {
      for (const gate of gates.filter(({ name }) => row.targets.has(name))) {
        if ((await allows(gate.when, gate)) && (await allows(row.when, gate))) return true;
      }
      return false;
    };
    const checked: Checked = { ...inspection, unapplied: [], uncovered: [], rowless: [] };
    for (const mutant of mutants) if (mutant.unapplied && (await wouldRun(mutant.row))) checked.unapplied.push(mutant);
    for (const gate of gates.filter(({ name }) => judged.has(name))) {
      if (isRowless(gate, table.rows)) checked.rowless.push(gate.name);
      if (typeof gate.checks !== 'object' || !(await allows(gate.when, gate))) continue;
      const declared = (await declaredChecks(gate, shell, site))!;
      for (const name of uncoveredChecks(gate, table.rows, declared)) {
        checked.uncovered.push({ gate: gate.name, check: name });
      }
    }
    return checked;
  });
}
