import { matcher } from '../base/globs.js';
import { openCopies } from './copy/copies.js';
import { InPlace } from './in-place/in-place.js';
import { removeLeftovers } from './scratch.js';
import { findSecrets } from './secret-files.js';
import { difference, Snapshot } from './snapshot.js';
import type { Workspaces, WorkspacesSpec } from './workspace.js';

async function openInPlace(spec: WorkspacesSpec): Promise<Workspaces> {
  const tree = new InPlace(spec, spec.repository, spec.scratch);
  const snapshot = await Snapshot.take(spec.repoRoot, spec.repository, matcher(spec, spec.exclude)).catch(
    (error: Error) => (tree.close(), Promise.reject(error)),
  );
  tree.onEdits = findSecrets(spec, snapshot);
  const cause = 'If the gate writes these, have git ignore them or list them under tree.exclude.';
  return {
    all: [tree],
    defaultGit: 'none',
    redBaselineAdvice: ['Make the gate pass, then run gate-mutate again.'],
    digest: () => snapshot.digest(),
    watch: (files) => snapshot.watch(files),
    // The lock is held until the comparison is over.
    close: () =>
      snapshot
        .changes()
        .then((files) => difference(spec, files, cause))
        .finally(() => tree.close()),
  };
}

/** Opens the workspaces of a run, and records the state of the working tree. */
export async function openWorkspaces(spec: WorkspacesSpec): Promise<Workspaces> {
  await removeLeftovers(spec.repoRoot);
  return spec.kind === 'in-place' ? openInPlace(spec) : openCopies(spec);
}
