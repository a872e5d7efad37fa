import { unique } from '../base/collections.js';
import { type Location, lstat, type Place, toProjectPath } from '../base/paths.js';
import { describeGate, discoverGates } from '../discover/discover.js';
import { indexEntries, tryGit } from '../git/git.js';
import { FileFinder, fileSets } from '../mutate/files.js';
import { type Project, readTable } from '../project/project.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { findTableFiles } from '../table/find.js';
import type { Table } from '../table/model.js';
import type { Branches } from '../discover/pipelines/pipeline.js';

/** A gate to look for in the pipelines. Paths are relative to the project root. */
export interface PipelineGate {
  name: string;
  run: string | string[];
  cwd?: string;
  /** Where it is defined. */
  place?: Place;
  /** The files whose change must start a job that runs it. */
  watched?: string[];
  /** It is a gate of the table, so a job that runs gate-mutate runs it too. */
  isInTable?: boolean;
  /** Nobody named it. It stands for its tools, and is passed over if CI runs them. */
  isOffered?: boolean;
  tools?: string[];
  /** It gets a status, and no finding. */
  advisory?: boolean;
}

/** A table's gates, each watching its `sources` and the files that its rows break. */
export async function gatesOfTable(project: Project, table: Table): Promise<PipelineGate[]> {
  const finder = new FileFinder(project, table.exclude);
  const tracked =
    project.repository &&
    new Set((await indexEntries(project.repository)).map((entry) => toProjectPath(project, entry.path)));
  // A file that git ignores is in no change. One that a row creates could be.
  const canChange = (file: string) => !tracked || tracked.has(file) || !exists(project, file);
  const gates: PipelineGate[] = [];
  for (const { name, run, cwd, sources = [], advisory, place } of table.gates.values()) {
    const rows = table.rows.filter((row) => row.targets.has(name) && !row.control && !row.gap);
    const broken = (await Promise.all(rows.map((row) => fileSets(row, finder)))).flatMap((sets) =>
      Array.isArray(sets) ? sets.flat() : [],
    );
    const { files } = await finder.find(sources.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]));
    gates.push({
      name,
      run,
      cwd,
      place,
      advisory,
      isInTable: true,
      watched: unique([...broken, ...files]).filter(canChange),
    });
  }
  return gates;
}

const exists = ({ projectRoot }: Location, file: string): boolean => lstat(`${projectRoot}/${file}`) !== undefined;

/** The stages of the gates that can be found. */
export async function offeredGates(location: Location, files?: RepoFiles): Promise<PipelineGate[]> {
  const { gates } = await discoverGates(location, { files });
  return gates.flatMap(({ name, stages }) =>
    stages.map(({ own, cwd, place, calls, ...stage }) => ({
      ...{ name: stage.name ?? name, run: own, cwd, place, isOffered: true },
      tools: calls.map(({ tool }) => tool),
    })),
  );
}

/** The gates of `--gate`, else the table's, else those that can be found. */
export async function gatesToCheck(project: Project, commands: string[], files?: RepoFiles): Promise<PipelineGate[]> {
  if (commands.length > 0) {
    const gates = await Promise.all(commands.map((run) => describeGate(project, { name: run, run })));
    return gates.map(({ name, run, cwd, stages }) => ({
      name,
      run,
      cwd,
      watched: unique(stages.flatMap((stage) => stage.files)),
    }));
  }
  const hasTable = project.tableGlobs.length > 0 || (await findTableFiles(project.projectRoot, [])).length > 0;
  return hasTable ? gatesOfTable(project, await readTable(project)) : offeredGates(project, files);
}

/** The default branch is the one that `origin` names, or else `main` or `master` if there is only one of them. */
export async function branchesOf({ repository }: Pick<Project, 'repository'>): Promise<Branches> {
  const format = '--format=%(refname) %(symref)';
  const refs = repository && (await tryGit(repository, ['for-each-ref', format, 'refs/heads', 'refs/remotes']));
  const nameOf = (ref = '') => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
  const lines = (refs ?? '').split('\n').map((line) => line.split(' '));
  const all = unique(lines.map(([ref]) => nameOf(ref)));
  const usual = ['main', 'master'].filter((name) => all.includes(name));
  const named = lines.find(([ref]) => ref === 'refs/remotes/origin/HEAD')?.[1];
  return { all, main: nameOf(named) || (usual.length === 1 ? usual[0] : undefined) };
}
