import { openCopies } from './copy/copies.js';
import { InPlace } from './in-place/in-place.js';
import { aboutFaultyBuilds, faultyBuilds } from './in-place/faulty-builds.js';
import { removeLeftovers } from './scratch.js';
import { findSecrets } from './secret-files.js';
import { difference, Snapshot } from './snapshot.js';
import type { Workspaces, WorkspacesSpec } from './workspace.js';

async function openInPlace(spec: WorkspacesSpec): Promise<Workspaces> {
  const tree = new InPlace(spec, spec.repository, spec.scratch);
  const snapshot = await Snapshot.take(spec).catch((error: Error) => (tree.close(), Promise.reject(error)));
  tree.onEdits = findSecrets(spec, snapshot);
  const mutated: string[][] = [];
  const cause = 'If the gate writes these, have git ignore them or list them under tree.exclude.';
  return {
    all: [tree],
    defaultGit: 'none',
    redBaselineAdvice: ['Make the gate pass, then run gate-mutate again.'],
    digest: () => snapshot.digest(),
    watch(files) {
      snapshot.watch(files);
      for (const file of files) if (snapshot.uncommitted.has(file)) tree.uncommitted.add(file);
      mutated.push(files);
    },
    // The lock is held until the comparison is over.
    async close() {
      try {
        // A run that gets to its end has run the gate once more on the restored tree.
        const since = spec.signal.aborted ? tree.firstMutatedAt : undefined;
        const text = since && aboutFaultyBuilds(spec, await faultyBuilds(spec.repository, since, mutated.flat()));
        if (text) spec.emit({ type: 'note', text });
        return difference(spec, await snapshot.changes(), cause);
      } finally {
        tree.close();
      }
    },
  };
}

/** Opens the workspaces of a run, and records the state of the working tree. */
export async function openWorkspaces(spec: WorkspacesSpec): Promise<Workspaces> {
  await removeLeftovers(spec.repoRoot);
  return spec.kind === 'in-place' ? openInPlace(spec) : openCopies(spec);
}
