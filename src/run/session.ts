import { setMaxListeners } from 'node:events';
import path from 'node:path';
import { matcher } from '../base/globs.js';
import { toProjectPath } from '../base/paths.js';
import { allDone } from '../base/promises.js';
import { count } from '../base/words.js';
import { Runner } from '../process/runner.js';
import type { Project } from '../project/project.js';
import type { RunEvent } from '../results/report.js';
import type { Table } from '../table/model.js';
import { Copy } from '../workspace/copy/copy.js';
import { makeSource } from '../workspace/copy/source.js';
import { copiesThatFit, survey } from '../workspace/copy/survey.js';
import { InPlace } from '../workspace/in-place/in-place.js';
import { removeLeftovers, Scratch } from '../workspace/scratch.js';
import { Snapshot } from '../workspace/snapshot.js';
import type { Workspace } from '../workspace/workspace.js';

export interface Setup {
  project: Project;
  table: Pick<Table, 'exclude' | 'keep'>;
  inPlace?: boolean;
  staged?: boolean;
  signal?: AbortSignal;
  emit?: (event: RunEvent) => void;
}

/** All that a run holds on to while it lasts: its folder, its workspaces, and the tree as it was found. */
export class Session {
  readonly scratch: Scratch;
  readonly runner: Runner;
  readonly workspaces: Workspace[] = [];
  readonly signal: AbortSignal;
  snapshot?: Snapshot;
  private readonly controller = new AbortController();
  private serial = 0;

  constructor(readonly setup: Setup) {
    this.signal = AbortSignal.any([this.controller.signal, ...(setup.signal ? [setup.signal] : [])]);
    // Each job listens, and past ten Node would print a warning.
    setMaxListeners(0, this.signal);
    this.scratch = new Scratch(setup.project.repoRoot);
    this.runner = new Runner(this.scratch.folder, this.scratch.mark, this.signal);
  }

  /** Opens up to `jobs` workspaces, and notes the state of the tree. */
  async open(jobs: number): Promise<void> {
    const { project, table, inPlace } = this.setup;
    await removeLeftovers(project.repoRoot);
    const excluded = matcher(project, table.exclude);
    if (inPlace) this.workspaces.push(new InPlace(project, project.repository, this.scratch.mark));
    const copies = inPlace ? [] : await this.makeCopies(jobs, excluded);
    const noting = Snapshot.take(project.repoRoot, project.repository, excluded).then(
      (taken) => void (this.snapshot = taken),
    );
    await this.together([noting, ...copies.map((copy) => copy.sync())]);
  }

  /** Waits for all, and stops the others as soon as one fails. */
  async together<T>(work: Promise<T>[]): Promise<T[]> {
    const errors: unknown[] = [];
    for (const one of work) one.catch((error: unknown) => (errors.push(error), this.controller.abort(error)));
    return allDone(work).catch(() => Promise.reject(errors[0] as Error));
  }

  /** A path for a new file in the run's folder. */
  file(extension: string): string {
    return path.join(this.scratch.folder, `${++this.serial}.${extension}`);
  }

  emit(event: RunEvent): void {
    this.setup.emit?.(event);
  }

  /** Gives the paths, relative to the project root, in which the tree is not as it was found. */
  async close(): Promise<string[]> {
    const compare = async () => (await this.snapshot?.changes()) ?? [];
    // In place, the lock is held until the comparison is over.
    const early = this.setup.inPlace ? compare() : undefined;
    await early?.catch(() => {});
    try {
      const closing = allDone(this.workspaces.map((workspace) => workspace.close()));
      const [changes] = await allDone([early ?? compare(), closing.then(() => [])]);
      return changes!.map((file) => toProjectPath(this.setup.project, file));
    } finally {
      this.scratch.close();
    }
  }

  private async makeCopies(jobs: number, excluded: (file: string) => boolean): Promise<Copy[]> {
    const { project, table, staged } = this.setup;
    const { folder } = this.scratch;
    this.emit({ type: 'phase', text: 'copying the repository' });
    const found = survey(project.repoRoot, excluded);
    const fit = copiesThatFit(found, folder);
    if (fit < jobs) this.emit({ type: 'note', text: `The disk has room for ${count(fit, 'job')} only.` });
    const source = await makeSource({ ...project, ...table, staged }, found, folder);
    const isIgnored = (file: string) => !this.snapshot!.holds(file) && !source.overlay.has(file);
    return Array.from({ length: Math.min(jobs, fit) }, (_, job) => {
      const copy = new Copy(source, path.join(folder, String(job)), isIgnored, this.signal);
      this.workspaces.push(copy);
      return copy;
    });
  }
}

/** For work that is not a run, but needs one private copy. */
export async function inCopy<T>(setup: Setup, work: (session: Session, copy: Workspace) => Promise<T>): Promise<T> {
  const session = new Session(setup);
  try {
    await session.open(1);
    return await work(session, session.workspaces[0]!);
  } finally {
    await session.close();
  }
}
