// Opens the copies of a run: takes the warm ones, lists the tree, brings each copy to it, and in the end leaves or removes them.
import path from 'node:path';
import { UsageError } from '../../base/errors.js';
import { toProjectPath } from '../../base/paths.js';
import { allDone } from '../../base/promises.js';
import { listed } from '../../base/words.js';
import { withoutRepository } from '../../git/git.js';
import { secondOf } from '../files.js';
import { findSecrets } from '../secret-files.js';
import { difference, Snapshot } from '../snapshot.js';
import { sizeOf } from '../source/listing.js';
import { findOutside, type Outside } from '../source/outside.js';
import { Relocation } from '../source/relocate.js';
import { makeSource, type Source } from '../source/source.js';
import type { TreeDifference, Workspaces, WorkspacesSpec } from '../workspace.js';
import { Committer } from './commit.js';
import { Copy } from './copy.js';
import { type Job, Jobs } from './jobs.js';
import { Leaks } from './leaks.js';
import { WarmCopies } from './warm.js';

async function prepare(
  spec: WorkspacesSpec,
  warm?: WarmCopies,
): Promise<{ jobs: Jobs; source: Source; snapshot: Snapshot }> {
  const jobs = new Jobs(spec, warm);
  try {
    const listing = allDone<unknown>([jobs.resume(), makeSource(spec)]);
    const found = (await listing)[1] as Source;
    await jobs.fill(sizeOf(found.entries));
    const updating = jobs.update(found);
    const taking = Snapshot.take(spec, found.originals.found, found.foundAt);
    await allDone<unknown>([updating, taking]);
    return { jobs, source: await updating, snapshot: await taking };
  } catch (error) {
    await jobs.close();
    // Whatever is wrong with the cache folder or a copy from it, cold copies do without them.
    if (!warm || spec.signal.aborted || error instanceof UsageError) throw error;
    return prepare(spec);
  }
}

function environmentOf(spec: WorkspacesSpec, outside: Outside, job: Job, index: number): NodeJS.ProcessEnv {
  const own = (name: string) => path.join(spec.scratch.folder, `${index}-${name}`);
  const inherited = { ...withoutRepository(process.env), ...outside.variables };
  return {
    ...new Relocation(spec.repoRoot, job.repoRoot).environment(inherited),
    ...Object.fromEntries(outside.replaced.map((name) => [name, own(name)])),
    TMPDIR: own('tmp'),
  };
}

async function compare(
  spec: WorkspacesSpec,
  snapshot: Snapshot,
  source: Source,
  leaks?: Leaks,
): Promise<TreeDifference> {
  const files = await snapshot.changes();
  if (!leaks || files.length === 0) {
    const cause =
      'Either they were edited meanwhile, which --allow-edits permits, or the gate reaches the real tree by an absolute path. They were left as they are.';
    return difference(spec, files, cause);
  }
  const named = (some: string[]) => listed(some.map((file) => toProjectPath(spec, file)));
  const leaked = await leaks.among(files, source, spec.repository);
  const cause = `A mutation has reached ${named(leaked)}: unless you wrote the same yourself, the gate writes to the real tree by an absolute path. Take it out by hand.`;
  const { changes, error } = difference(spec, files, cause);
  if (leaked.length > 0) return { changes, error };
  spec.emit({
    type: 'note',
    text: `Edited during the run: ${named(files)}. The results are for the tree as it was found.`,
  });
  return { changes };
}

export async function openCopies(spec: WorkspacesSpec): Promise<Workspaces> {
  const { repoRoot, projectRoot, signal, emit } = spec;
  const staged = spec.kind === 'staged';
  if (spec.cold) WarmCopies.tidy(spec);
  emit({ type: 'phase', text: 'copying the repository' });
  const { jobs, source, snapshot } = await prepare(spec, spec.cold ? undefined : WarmCopies.open(spec));
  const leaks = spec.allowEdits ? new Leaks(repoRoot) : undefined;
  const addSecretsOf = findSecrets(spec, snapshot);
  const outside = findOutside(spec, source.entries);
  if (outside.sharedLinks.length > 0) {
    const links = listed(outside.sharedLinks.map((link) => toProjectPath(spec, link)));
    emit({
      type: 'note',
      text: `${links} leads to a folder outside the repository, which all jobs and your own builds share. If the gate writes there, list the link under tree.exclude.`,
    });
  }
  const isIgnored = (file: string) => !snapshot.holds(file) && !source.fromIndex.has(file);
  const hasGit = spec.repository?.repoRoot === repoRoot;
  const kept = new Set(source.entries.filter((entry) => entry.kept).map((entry) => entry.path));
  const isKept = (file: string) => kept.has(file);
  const keeps = outside.replaced.length + kept.size > 0;
  const facts = { isIgnored, isKept, isUncommitted: (file: string) => snapshot.uncommitted.has(file) };
  const committers = (hasGit ? jobs.all : []).map(
    (job) => new Committer(job.repoRoot, secondOf(source.foundAt), facts, source.fromIndex.size > 0),
  );
  const copies = jobs.all.map(
    (job, index) =>
      new Copy({
        repoRoot: job.repoRoot,
        projectRoot: path.join(job.repoRoot, path.relative(repoRoot, projectRoot)),
        env: environmentOf(spec, outside, job, index),
        relocation: new Relocation(repoRoot, job.repoRoot),
        mirror: job.mirror,
        committer: committers[index],
        keepsByTable: spec.keep.length > 0,
        keeps,
        onEdits: (edits) => (addSecretsOf(edits), leaks?.remember(edits)),
        signal,
      }),
  );
  return {
    all: copies as [Copy, ...Copy[]],
    defaultGit: 'commit',
    redBaselineAdvice: [
      'Make the gate pass first. If it passes in your working tree, the copy is the cause:',
      ...(staged ? ['  - The copy holds what is staged: is a file that the gate needs not added yet?'] : []),
      ...(spec.exclude.length > 0 ? ['  - Does tree.exclude leave out something that it needs?'] : []),
      ...outside.replaced.map((name) => `  - ${name} is a new, empty folder there: does the gate fill it?`),
      '  - If it needs its real path, or files beside the repository, use --in-place.',
    ],
    digest: () => (staged ? snapshot.indexDigest() : snapshot.digest()),
    watch(files) {
      snapshot.watch(files);
      for (const committer of committers) committer.expect(files);
    },
    async close() {
      const closing = jobs.close(true);
      return compare(spec, snapshot, source, leaks).finally(() => closing);
    },
  };
}
