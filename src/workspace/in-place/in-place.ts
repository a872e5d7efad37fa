import fs from 'node:fs';
import path from 'node:path';
import { type Edit, fingerprint, readState } from '../../base/edit.js';
import { CannotMeasure, codeOf, TreeChanged } from '../../base/errors.js';
import type { Location } from '../../base/paths.js';
import { type Checkout, headOf, withoutRepository } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { withMark } from '../../process/stop.js';
import { create, missingFolders, remove, touch } from '../files.js';
import type { TrialState, Workspace } from '../workspace.js';
import { Journal, type JournalEntry, recordOf } from './journal.js';
import { takeLock } from './lock.js';
import { putBack } from './put-back.js';
import { describeStaged, refresh, stageMutation } from './staged.js';

/** The working tree itself, under a lock, with a journal of each mutation. */
export class InPlace implements Workspace {
  readonly projectRoot: string;
  readonly repoRoot: string;
  readonly env: NodeJS.ProcessEnv;
  private readonly journal: Journal;
  private readonly checkout?: Checkout;
  private readonly unlock: () => void;
  private entry?: JournalEntry;
  private lastTrialEnded = Date.now();

  constructor(
    { projectRoot, repoRoot }: Location,
    repository: Repository | undefined,
    private readonly mark: string,
  ) {
    [this.projectRoot, this.repoRoot] = [projectRoot, repoRoot];
    this.journal = new Journal(repoRoot, repository);
    // Our own git commands carry the mark too, so that recovery never races one that outlived us.
    this.checkout = repository && { ...repository, env: withMark(process.env, mark) };
    const temporaryIndex = repository && path.basename(repository.index) !== 'index';
    this.env = { ...withoutRepository(process.env), ...(temporaryIndex && { GIT_INDEX_FILE: repository.index }) };
    this.unlock = takeLock(this.journal.state, repoRoot);
    if (!this.journal.exists()) return;
    this.unlock();
    throw new CannotMeasure('Another in-place run has just left a mutation behind. Run: gate-mutate recover');
  }

  async apply({ edits, git, outputs }: TrialState): Promise<void> {
    const files = edits.map((edit) => edit.path);
    const written = outputs
      .filter((file) => !files.includes(file))
      .map((file) => ({ path: file, before: readState(path.join(this.repoRoot, file)) ?? null }));
    const entry: JournalEntry = {
      version: 1,
      mark: this.mark,
      index: this.checkout?.index ?? null,
      head: (this.checkout && (await headOf(this.checkout))) ?? null,
      files: [
        ...edits.map(recordOf),
        ...written.map((one) => ({ ...one, before: fingerprint(one.before), after: null })),
      ],
      folders: missingFolders(this.repoRoot, [...files, ...outputs]),
      staged: this.checkout && edits.length > 0 ? await describeStaged(this.checkout, edits, git === 'index') : [],
    };
    if (entry.files.length === 0) return;
    this.journal.write(
      entry,
      [...edits, ...written].map(({ before }) => before),
    );
    this.entry = entry;
    // The journal shares each original's inode, so a file that the gate will write needs a new one first.
    const fresh = written.filter(({ before }) => before).map((one) => ({ ...one, after: one.before }));
    for (const edit of [...edits, ...fresh]) this.write(edit, entry);
    await touch(this.repoRoot, files, this.lastTrialEnded);
    for (const record of entry.staged) await stageMutation(this.checkout!, record);
  }

  async restore(): Promise<void> {
    const { entry } = this;
    this.entry = undefined;
    this.lastTrialEnded = Date.now();
    if (!entry) return this.journal.exists() ? undefined : this.journal.clear();
    await putBack(this.journal, entry, this.checkout?.env);
    if (entry.staged.length > 0) await refresh(this.checkout!);
  }

  close(): void {
    this.unlock();
  }

  /** By a rename, so that the path never holds half of anything. */
  private write({ path: file, before, after }: Edit, entry: JournalEntry): void {
    const [full, temporary] = [path.join(this.repoRoot, file), this.journal.temporaryFor(file, entry)];
    try {
      if (after) fs.mkdirSync(path.dirname(full), { recursive: true });
      if (after) create(temporary, after, true);
      if (fingerprint(readState(full)) !== fingerprint(before)) {
        throw new TreeChanged(`${file} changed during the run, and was left as it is. Run gate-mutate again.`);
      }
      if (after) fs.renameSync(temporary, full);
      else remove(full);
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      const cause = (error as Error).message.replace(/, \w+( '.*)?$/, '');
      throw new CannotMeasure(`${file} cannot be mutated in place (${cause}). Mend that, or run without --in-place.`);
    }
  }
}
