import fs from 'node:fs';
import path from 'node:path';
import { type Edit, fingerprint, readState } from '../../base/edit.js';
import { ABSENT, CannotMeasure, codeOf, ignoreErrno, TreeChanged } from '../../base/errors.js';
import { type Location, lstat } from '../../base/paths.js';
import { type Checkout, headOf, withoutRepository } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { withMark } from '../../process/marks.js';
import { create, missingFolders, remove, touch } from '../files.js';
import type { Scratch } from '../scratch.js';
import type { TrialState, Workspace } from '../workspace.js';
import { copyOwner, Journal, type JournalEntry, recordOf } from './journal.js';
import { takeLock } from './lock.js';
import { putBack } from './put-back.js';
import { describeStaged, packStaged, refresh, stageMutation } from './staged.js';

/** By its name where it is in the git directory, so that it is found after the repository has moved. */
const indexName = ({ gitDir, index }: Repository): string =>
  path.dirname(index) === gitDir ? path.basename(index) : index;

/** The working tree itself, under a lock, with a journal of each mutation. */
export class InPlace implements Workspace {
  readonly projectRoot: string;
  readonly repoRoot: string;
  readonly env: NodeJS.ProcessEnv;
  /** Hears of each edit that is made. */
  onEdits?: (edits: Edit[]) => void;
  /** The files that some trial will edit, and that are not as HEAD has them. */
  readonly uncommitted = new Set<string>();
  firstMutatedAt?: number;
  private readonly journal: Journal;
  private readonly mark: string;
  private readonly checkout?: Checkout & Repository;
  private readonly unlock: () => void;
  private entry?: JournalEntry;
  private lastTrialEnded = Date.now();

  constructor({ projectRoot, repoRoot }: Location, repository: Repository | undefined, { mark, folder }: Scratch) {
    [this.projectRoot, this.repoRoot, this.mark] = [projectRoot, repoRoot, mark];
    this.journal = new Journal(repoRoot, repository);
    // Our own git commands carry the mark too, so that recovery never races one that outlived us.
    this.checkout = repository && { ...repository, env: withMark(process.env, mark) };
    const temporaryIndex = repository && repository.index !== path.join(repository.gitDir, 'index');
    this.env = {
      ...withoutRepository(process.env),
      ...(temporaryIndex && { GIT_INDEX_FILE: repository.index }),
      // Its own, as a gate that empties the usual one would take our logs with it.
      TMPDIR: path.join(folder, 'tmp'),
    };
    fs.mkdirSync(this.env.TMPDIR!, { recursive: true });
    this.unlock = takeLock(this.journal.state, repoRoot);
    if (!this.journal.exists()) return;
    this.unlock();
    throw new CannotMeasure('Another in-place run has just left a mutation behind. Run: npx gate-mutate recover');
  }

  async apply({ edits, git, outputs }: TrialState): Promise<void> {
    const files = edits.map((edit) => edit.path);
    this.onEdits?.(edits);
    const written = outputs
      .filter((file) => !files.includes(file))
      .map((file) => ({ path: file, before: readState(path.join(this.repoRoot, file)) ?? null }));
    // Staging a mutated file stages the user's edits to it too, so a baseline and all other trials get those as well.
    const alongside = (git === 'index' ? [...this.uncommitted] : [])
      .filter((file) => !files.includes(file))
      .flatMap((file) => {
        const state = readState(path.join(this.repoRoot, file));
        return state === undefined ? [] : { path: file, before: state, after: state };
      });
    if (files.length + written.length + alongside.length === 0) return;
    if (files.length > 0) this.firstMutatedAt ??= Date.now();
    const { checkout } = this;
    const staged = checkout ? await describeStaged(checkout, [...edits, ...alongside], git === 'index') : [];
    const packs = checkout ? await packStaged(checkout, staged) : new Map<string, Buffer>();
    const entry: JournalEntry = {
      version: 2,
      mark: this.mark,
      index: checkout ? indexName(checkout) : null,
      head: (checkout && (await headOf(checkout))) ?? null,
      files: [
        ...edits.map(recordOf),
        ...written.map((one) => ({ ...one, before: fingerprint(one.before), after: null })),
      ],
      folders: missingFolders(this.repoRoot, [...files, ...outputs]),
      staged,
      packs: [...packs.keys()],
    };
    this.journal.write(
      entry,
      [...edits, ...written].map(({ before }) => before),
      [...packs.values()],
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
    if (entry) await putBack(this.journal, entry, this.checkout?.env);
    else if (!this.journal.exists()) this.journal.clear();
    if (entry?.staged.length) await refresh(this.checkout!);
    // The gate may have removed it.
    ignoreErrno(ABSENT, () => lstat(this.env.TMPDIR!) ?? fs.mkdirSync(this.env.TMPDIR!));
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
      if (after && before) copyOwner(full, temporary);
      if (after) fs.renameSync(temporary, full);
      else remove(full);
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      const cause = (error as Error).message.replace(/, \w+( '.*)?$/, '');
      throw new CannotMeasure(`${file} cannot be mutated in place (${cause}). Mend that, or run without --in-place.`);
    }
  }
}
