import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupBy, unique } from '../../base/collections.js';
import type { Edit, FileState } from '../../base/edit.js';
import {
  type Checkout,
  git,
  gitBytes,
  GitFailed,
  GITLINK,
  gitMode,
  headOf,
  indexEntries,
  joinNul,
  REFRESH,
  tryGit,
} from '../../git/git.js';
import { byRepository } from '../../git/repository.js';
import { Journal, type JournalEntry, type Staged } from './journal.js';

const LOCK_TRIES = 20;

export const checkoutOf = (main: Checkout, { folder }: Pick<Staged, 'folder'>): Checkout =>
  folder === '' ? main : { repoRoot: path.join(main.repoRoot, folder), env: main.env };

const asText = (entries: Staged['before']): string =>
  entries.map(({ mode, oid, stage }) => `${mode} ${oid}${stage === '0' ? '' : ` ${stage}`}`).join();

/** Editors run `git status` all the time, and it holds the index's lock for a moment. */
async function writeIndex(checkout: Checkout, args: string[], input?: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return void (await git(checkout, args, input));
    } catch (error) {
      if (tries === LOCK_TRIES || !(error instanceof GitFailed)) throw error;
      await sleep(100);
    }
  }
}

async function blobOf(checkout: Checkout, file: string, state: FileState | null, write: boolean): Promise<string> {
  if (!state) return '';
  const options = [...(write ? ['-w'] : []), state.kind === 'link' ? '--no-filters' : `--path=${file}`];
  return `${gitMode(state)} ${(await git(checkout, ['hash-object', '--stdin', ...options], state.content)).trim()}`;
}

/** What the user's index holds for these edits, and what it would hold with them. */
export async function describeStaged(main: Checkout, edits: Edit[], stage: boolean): Promise<Staged[]> {
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const records: Staged[] = [];
  for (const [folder, paths] of byRepository(main.repoRoot, [...byPath.keys()])) {
    const checkout = checkoutOf(main, { folder });
    const entries = await indexEntries(checkout, paths);
    const added = await git(checkout, [
      'diff-files',
      '--ita-invisible-in-index',
      '--diff-filter=A',
      '--name-only',
      '-z',
    ]);
    for (const file of paths) {
      const edit = byPath.get(path.join(folder, file))!;
      const before = entries
        .filter((entry) => entry.path === file)
        .map(({ tag, mode, oid, stage }) => ({ tag, mode, oid, stage }));
      const unseen = edit.before && before.length === 0;
      const ours = stage && !(unseen && (await isIgnored(checkout, file)));
      const intentToAdd = added.split('\0').includes(file);
      records.push({
        folder,
        path: file,
        before,
        intentToAdd,
        ours,
        after: await blobOf(checkout, file, edit.after, ours),
      });
    }
  }
  return records;
}

/** What the index holds now, as a pack for each repository. Once it holds the mutation, `git gc` may delete that. */
export async function packStaged(main: Checkout, records: Staged[]): Promise<Map<string, Buffer>> {
  const packs = new Map<string, Buffer>();
  for (const [folder, own] of groupBy(records, (record) => record.folder)) {
    const entries = own.flatMap(({ before, intentToAdd }) => (intentToAdd ? [] : before));
    const objects = entries.filter(({ mode }) => mode !== GITLINK).map(({ oid }) => `${oid}\n`);
    const args = ['pack-objects', '--stdout', '--quiet', '--window=0', '--compression=1'];
    if (objects.length > 0) packs.set(folder, await gitBytes(checkoutOf(main, { folder }), args, objects.join('')));
  }
  return packs;
}

async function unpackStaged(journal: Journal, { packs }: JournalEntry, main: Checkout): Promise<void> {
  for (const [index, folder] of packs.entries()) {
    const args = ['-c', 'core.fsync=loose-object', 'unpack-objects', '-q'];
    await git(checkoutOf(main, { folder }), args, fs.readFileSync(journal.pack(index)));
  }
}

const isIgnored = async (checkout: Checkout, file: string): Promise<boolean> =>
  Boolean(await tryGit(checkout, ['ls-files', '--others', '--ignored', '--exclude-standard', '--', file]));

async function setEntries(checkout: Checkout, record: Staged, lines: string[]): Promise<void> {
  const anyOid = record.before[0]?.oid ?? record.after.split(' ')[1] ?? '';
  const all = [`0 ${'0'.repeat(anyOid.length)}`, ...lines].map((line) => `${line}\t${record.path}`);
  await writeIndex(checkout, ['update-index', '-z', '--index-info'], joinNul(all));
}

export async function stageMutation(main: Checkout, record: Staged): Promise<void> {
  if (!record.ours || record.after === asText(record.before)) return;
  const checkout = checkoutOf(main, record);
  await setEntries(checkout, record, record.after ? [record.after] : []);
  await refresh(checkout);
}

/** Without it, git's plumbing calls a file modified because its mtime moved. */
export const refresh = (checkout: Checkout): Promise<unknown> => tryGit(checkout, ['update-index', ...REFRESH]);

/** Puts an entry back if it still holds the mutation, and tells what it found. */
export async function unstageMutation(main: Checkout, record: Staged): Promise<'original' | 'mutation' | 'other'> {
  const checkout = checkoutOf(main, record);
  const entries = await indexEntries(checkout, [record.path]);
  const [now, before] = [asText(entries), asText(record.before)];
  const tag = record.before[0]?.tag ?? 'H';
  // An earlier recovery may have been stopped between the entry and its flags.
  const halfway =
    (now === before && (entries[0]?.tag ?? 'H') !== tag && record.ours) || (now === '' && record.intentToAdd);
  if (now === before && !halfway) return 'original';
  if (now !== record.after && !halfway) return 'other';
  const lines = record.before.map(({ mode, oid, stage }) => `${mode} ${oid} ${stage}`);
  await setEntries(checkout, record, record.intentToAdd ? [] : lines);
  if (record.intentToAdd) await writeIndex(checkout, ['add', '--intent-to-add', '--force', '--', record.path]);
  if (/s/i.test(tag)) await writeIndex(checkout, ['update-index', '--skip-worktree', '--', record.path]);
  if (/[a-z]/.test(tag)) await writeIndex(checkout, ['update-index', '--assume-unchanged', '--', record.path]);
  return 'mutation';
}

async function keepStaged(journal: Journal, main: Checkout, record: Staged): Promise<string> {
  const file = path.join(record.folder, record.path);
  const [original] = record.before;
  if (!original) return `${file} was staged while it was mutated.`;
  const content = await gitBytes(checkoutOf(main, record), ['cat-file', 'blob', original.oid]);
  const kept = journal.keep(file, { kind: 'file', mode: 0o644, content });
  return `${file} was staged while it was mutated. What the index held is kept at ${kept}`;
}

/** History is not ours to rewrite, but a mutation in it must not go unsaid. */
async function committed(main: Checkout, { head, staged }: JournalEntry): Promise<string[]> {
  if (staged.length === 0 || ((await headOf(main)) ?? null) === head) return [];
  const entryIn = async (commit: string | null, file: string) =>
    ((commit && (await tryGit(main, ['ls-tree', commit, '--', file]))) ?? '').replace(/ blob( \w+)\t[^]*/, '$1');
  const found: string[] = [];
  for (const { path: file, after } of staged.filter(({ folder }) => folder === '')) {
    if ((await entryIn('HEAD', file)) !== after || (await entryIn(head, file)) === after) continue;
    found.push(
      `HEAD holds the mutation of ${file}, which was committed meanwhile. Commit the restored file, or amend.`,
    );
  }
  return found;
}

/** Takes a mutation out of each index that may hold it, and says what had to be left alone. */
export async function putIndexBack(journal: Journal, entry: JournalEntry, env?: NodeJS.ProcessEnv): Promise<string[]> {
  const { repository, repoRoot } = journal;
  if (!repository) return [];
  const own = path.join(repository.gitDir, 'index');
  const used = path.resolve(repository.gitDir, entry.index ?? own);
  // A commit that is under way has an index of its own, which may have picked the mutation up.
  const others = [used, repository.index].filter((index) => fs.existsSync(index));
  const conflicts = await committed({ repoRoot, env }, entry);
  const replaced: Staged[] = [];
  for (const index of unique([...others, own])) {
    const main: Checkout = { repoRoot, index, env };
    const rewritten = new Set<string>();
    for (const record of entry.staged) {
      const found = await unstageMutation(main, record);
      if (found === 'mutation') rewritten.add(record.folder);
      if (found === 'other' && record.ours && index === used) replaced.push(record);
    }
    for (const folder of rewritten) await refresh(checkoutOf(main, { folder }));
  }
  // Only now that the index names them again are the objects safe from the next `git gc`.
  await unpackStaged(journal, entry, { repoRoot, env });
  for (const record of replaced) conflicts.push(await keepStaged(journal, { repoRoot, env }, record));
  return conflicts;
}
