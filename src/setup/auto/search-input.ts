// What the search is given of a project: its files, and the scripts of a gate.
import path from 'node:path';
import { toText } from '../../base/bytes.js';
import { cached } from '../../base/cached.js';
import { asList, unique } from '../../base/collections.js';
import { readState } from '../../base/edit.js';
import { matcher } from '../../base/globs.js';
import { ancestors, type Location, lstat, toRepoPath } from '../../base/paths.js';
import { describeGate } from '../../discover/discover.js';
import { hasTestName, isExecutable, isLockFile } from '../../files/kind.js';
import { splitNul, tryGit } from '../../git/git.js';
import { FileFinder } from '../../mutate/files.js';
import type { Project } from '../../project/project.js';
import type { Tree } from '../../search/edits/catalogue.js';
import type { Script } from '../../search/source/guard.js';
import { isManifest } from '../../search/safety/manifests.js';
import type { Gate, Table } from '../../table/model.js';
import { sourcesFor } from '../sources.js';

const LARGEST_FILE = 512 * 1024;
const MOST_SCRIPTS = 40;

async function gitFiles({ projectRoot }: Location, ...flags: string[]): Promise<string[]> {
  return splitNul((await tryGit({ repoRoot: projectRoot }, ['ls-files', '-z', '--exclude-standard', ...flags])) ?? '');
}

async function listing(project: Project): Promise<string[]> {
  if (!project.repository) return (await new FileFinder(project, []).find(['**', '!**/.env'])).files;
  // A file can be tracked and ignored at once. Nothing is taken from that either.
  const ignored = new Set(await gitFiles(project, '--cached', '--ignored'));
  return (await gitFiles(project, '--cached', '--others')).filter((file) => !ignored.has(file));
}

/** The files are read in `copy`, between trials. `only` are the paths and globs that the user named. */
export async function treeOf(
  project: Project,
  copy: Location,
  { exclude, keep }: Table,
  only: string[],
): Promise<Tree> {
  const isApart = matcher(project, [...exclude, ...keep]);
  const isNamed = matcher(project, only);
  const isOurs = (file: string) => file.isWellFormed() && !/[\n\r]/.test(file) && !isApart(toRepoPath(project, file));
  const statsOf = (file: string) => lstat(path.join(copy.projectRoot, file));
  const files = unique(await listing(project)).filter((file) => isOurs(file) && statsOf(file)?.isDirectory() === false);
  const listed = new Set(files);
  function read(file: string): ReturnType<Tree['read']> {
    if (!isOurs(file) || file.length > 200) return undefined;
    const stats = statsOf(file);
    if (stats) {
      return listed.has(file) && stats.size <= LARGEST_FILE ? readState(path.join(copy.projectRoot, file)) : undefined;
    }
    return [...ancestors(path.dirname(file))].every((folder) => statsOf(folder)?.isDirectory() ?? true)
      ? null
      : undefined;
  }
  return {
    files: files.sort(),
    read: cached(read),
    isWanted: (file) => only.length === 0 || isNamed(toRepoPath(project, file)),
    root: path.relative(project.repoRoot, project.projectRoot),
  };
}

/** The gate's command, and the scripts that it runs and that those load. */
export async function scriptsOf(project: Project, gate: Gate, tree: Tree): Promise<Script[]> {
  const { stages } = await describeGate(project, gate);
  const command = asList(gate.run).join(' ');
  const started = stages.flatMap(({ files }) => files);
  const followed = await sourcesFor(project, {
    script: [command, ...stages.map(({ script }) => script)].join('\n'),
    files: started,
  });
  const isSource = matcher(
    project,
    (gate.sources ?? []).filter((glob) => !/test|spec/.test(glob)),
  );
  const listed = tree.files.filter((file) => isSource(toRepoPath(project, file)) && !hasTestName(file));
  const files = unique([...asList(gate.file), ...started, ...followed, ...listed]).flatMap((file): Script[] => {
    const state = tree.read(file);
    const text = state?.kind === 'file' && !isManifest(file) && !isLockFile(file) ? toText(state.content) : '';
    const isList = /(allow|deny|block|ban|forbid|pattern|rule|word|term|polic|require)[^/]*$/i.test(file);
    return text && (isExecutable(file, text, state?.mode) || isList) ? [{ file, text }] : [];
  });
  const commands = unique([command, ...stages.map(({ run }) => run)]).map((text) => ({ text }));
  return [...commands, ...files.slice(0, MOST_SCRIPTS)];
}
