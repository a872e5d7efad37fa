import { FileFinder } from '../mutate/files.js';
import type { Project } from '../project/project.js';
import type { Row, Table } from '../table/model.js';
import type { ProbeName } from '../table/schema.js';
import type { Plant } from './plants.js';
import { roleOf, type Stage } from './stages.js';

/** Whether a row with a `gap` is about this probe. One that was written by hand does not say, so it counts for those of its gate. */
function isAbout(row: Row, probe: ProbeName, stages: Stage[]): boolean {
  if (row.steps.some((step) => step.hide)) return false;
  if (row.steps.some((step) => step.probe)) return row.steps.some((step) => step.probe === probe);
  return stages.some((stage) => row.targets.has(stage.gate.name) && (stage.unknown || roleOf(stage, probe) === 'own'));
}

/** Marks the plants that the table records as gaps. Gives a test of whether it records that a check passes without a program. */
export async function markKnownGaps(
  project: Project,
  table: Table | undefined,
  plants: Plant[],
  stages: Stage[],
): Promise<(program: string) => boolean> {
  const finder = new FileFinder(project, table?.exclude ?? []);
  const rows = table?.rows.filter(({ gap }) => gap !== undefined) ?? [];
  for (const row of rows) {
    const files = new Set((await finder.find(row.files)).files);
    for (const { facts } of plants) {
      if (files.has(facts.file) && isAbout(row, facts.probe, stages)) facts.knownGap = true;
    }
  }
  return (program) => rows.some((row) => row.steps.some((step) => [step.hide].flat().includes(program)));
}
