import path from 'node:path';
import { TreeChanged } from '../base/errors.js';
import { matcher } from '../base/globs.js';
import { toProjectPath } from '../base/paths.js';
import { allDone } from '../base/promises.js';
import { count, indent, listed } from '../base/words.js';
import { Copy } from './copy/copy.js';
import { copiesThatFit, makeSource, survey } from './copy/source.js';
import { InPlace } from './in-place/in-place.js';
import { removeLeftovers } from './scratch.js';
import { Snapshot } from './snapshot.js';
import type { TreeDifference, Workspaces, WorkspacesSpec } from './workspace.js';

async function compare(spec: WorkspacesSpec, snapshot: Snapshot, cause: string): Promise<TreeDifference> {
  const changes = (await snapshot.changes()).map((file) => toProjectPath(spec, file));
  if (changes.length === 0) return { changes };
  const message = `The working tree is not as it was found:\n${indent(listed(changes, 20))}\n${cause}`;
  return { changes, error: new TreeChanged(message) };
}

async function openInPlace(spec: WorkspacesSpec): Promise<Workspaces> {
  const tree = new InPlace(spec, spec.repository, spec.scratch);
  const snapshot = await Snapshot.take(spec.repoRoot, spec.repository, matcher(spec, spec.exclude)).catch(
    (error: Error) => (tree.close(), Promise.reject(error)),
  );
  const cause = 'If the gate writes these, have git ignore them or list them under tree.exclude.';
  return {
    all: [tree],
    defaultGit: 'none',
    redBaselineAdvice: ['Make the gate pass, then run gate-mutate again.'],
    digest: () => snapshot.digest(),
    watch: (files) => snapshot.watch(files),
    // The lock is held until the comparison is over.
    close: () => compare(spec, snapshot, cause).finally(() => tree.close()),
  };
}

async function openCopies(spec: WorkspacesSpec): Promise<Workspaces> {
  const { repoRoot, jobs, scratch, signal, emit } = spec;
  const staged = spec.kind === 'staged';
  const excluded = matcher(spec, spec.exclude);
  emit({ type: 'phase', text: 'copying the repository' });
  const found = survey(repoRoot, excluded);
  const fit = copiesThatFit(found, scratch.folder);
  if (fit < jobs) emit({ type: 'note', text: `The disk has room for ${count(fit, 'job')} only.` });
  const source = await makeSource({ ...spec, staged }, found, scratch.folder);

  const taking = Snapshot.take(repoRoot, spec.repository, excluded);
  const isIgnored = async (file: string) => !(await taking).holds(file) && !source.overlay.has(file);
  const copies = Array.from(
    { length: Math.min(jobs, fit) },
    (_, job) => new Copy(source, path.join(scratch.folder, String(job)), isIgnored, signal),
  ) as [Copy, ...Copy[]];
  const removeAll = () => allDone(copies.map((copy) => copy.close()));
  await allDone<unknown>([taking, ...copies.map((copy) => copy.sync())]).catch(async (error: Error) => {
    await removeAll();
    throw error;
  });
  const snapshot = await taking;
  const cause =
    'Either they were edited meanwhile, or the gate reaches the real tree by an absolute path. They were left as they are.';
  return {
    all: copies,
    defaultGit: 'commit',
    redBaselineAdvice: [
      'Make the gate pass first. If it passes in your working tree, the copy is the cause:',
      ...(staged ? ['  - The copy holds what is staged: is a file that the gate needs not added yet?'] : []),
      ...(spec.exclude.length > 0 ? ['  - Does tree.exclude leave out something that it needs?'] : []),
      '  - If it needs its real path, or files beside the repository, use --in-place.',
    ],
    digest: () => (staged ? snapshot.indexDigest() : snapshot.digest()),
    watch: (files) => snapshot.watch(files),
    async close() {
      const comparing = compare(spec, snapshot, cause);
      await allDone<unknown>([comparing, removeAll()]);
      return comparing;
    },
  };
}

/** Opens the workspaces of a run, and records the state of the working tree. */
export async function openWorkspaces(spec: WorkspacesSpec): Promise<Workspaces> {
  await removeLeftovers(spec.repoRoot);
  return spec.kind === 'in-place' ? openInPlace(spec) : openCopies(spec);
}
