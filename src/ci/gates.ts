import { unique } from '../base/collections.js';
import { type Location, lstat, toProjectPath } from '../base/paths.js';
import { describeGate, discoverGates, type FoundGate } from '../discover/discover.js';
import { indexEntries } from '../git/git.js';
import { FileFinder, fileSets } from '../mutate/files.js';
import { type Project, readTable } from '../project/project.js';
import { findTableFiles } from '../table/find.js';
import type { Table } from '../table/model.js';
import type { PipelineGate } from './check.js';

const withOwnFiles = (gate: FoundGate): PipelineGate => ({
  ...gate,
  watched: unique(gate.stages.flatMap(({ files }) => files)),
});

/** A table's gates, each watching its `sources` and the files that its rows break. */
export async function gatesOfTable(project: Project, table: Table): Promise<PipelineGate[]> {
  const finder = new FileFinder(project, table.exclude);
  const tracked =
    project.repository &&
    new Set((await indexEntries(project.repository)).map((entry) => toProjectPath(project, entry.path)));
  // A file that git ignores is in no change. One that a row creates could be.
  const canChange = (file: string) => !tracked || tracked.has(file) || !exists(project, file);
  const gates: PipelineGate[] = [];
  for (const { name, run, cwd, sources = [], advisory } of table.gates.values()) {
    const rows = table.rows.filter((row) => row.targets.has(name) && !row.control && !row.gap);
    const broken = (await Promise.all(rows.map((row) => fileSets(row, finder)))).flatMap((sets) =>
      Array.isArray(sets) ? sets.flat() : [],
    );
    const { files } = await finder.find(sources.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]));
    gates.push({ name, run, cwd, advisory, isInTable: true, watched: unique([...broken, ...files]).filter(canChange) });
  }
  return gates;
}

const exists = ({ projectRoot }: Location, file: string): boolean => lstat(`${projectRoot}/${file}`) !== undefined;

/** The gates of `--gate`, else the table's, else those that can be found. */
export async function gatesToCheck(project: Project, commands: string[]): Promise<PipelineGate[]> {
  const hasTable = project.tableGlobs.length > 0 || (await findTableFiles(project.projectRoot, [])).length > 0;
  if (commands.length > 0) {
    return (await Promise.all(commands.map((run) => describeGate(project, { name: run, run })))).map(withOwnFiles);
  }
  return hasTable
    ? gatesOfTable(project, await readTable(project))
    : (await discoverGates(project)).gates.map(withOwnFiles);
}
