import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Edit, FileState } from '../base/edit.js';
import { messageOf } from '../base/errors.js';
import { ask, type Checkout, git, indexEntries, joinNul } from './git.js';
import type { Staged } from './journal.js';
import { byRepository } from './repository.js';

const LOCK_TRIES = 20;

export const checkoutOf = (main: Checkout, { folder }: Pick<Staged, 'folder'>): Checkout =>
  folder === '' ? main : { top: path.join(main.top, folder), env: main.env };

const asText = (entries: Staged['before']): string =>
  entries.map(({ mode, oid, stage }) => `${mode} ${oid}${stage === '0' ? '' : ` ${stage}`}`).join();

/** Editors run `git status` all the time, and it holds the index's lock for a moment. */
async function writeIndex(checkout: Checkout, args: string[], input?: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return void (await git(checkout, args, input));
    } catch (error) {
      if (tries === LOCK_TRIES || !messageOf(error).includes('.lock')) throw error;
      await sleep(100);
    }
  }
}

async function blobOf(checkout: Checkout, file: string, state: FileState | null, write: boolean): Promise<string> {
  if (!state) return '';
  const mode = state.kind === 'link' ? '120000' : state.mode & 0o100 ? '100755' : '100644';
  const options = [...(write ? ['-w'] : []), state.kind === 'link' ? '--no-filters' : `--path=${file}`];
  return `${mode} ${(await git(checkout, ['hash-object', '--stdin', ...options], state.content)).trim()}`;
}

/** What the user's index holds for these edits, and what it would hold with them. */
export async function describeStaged(main: Checkout, edits: Edit[], stage: boolean): Promise<Staged[]> {
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const records: Staged[] = [];
  for (const [folder, paths] of byRepository(main.top, [...byPath.keys()])) {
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

const isIgnored = async (checkout: Checkout, file: string): Promise<boolean> =>
  Boolean(await ask(checkout, ['ls-files', '--others', '--ignored', '--exclude-standard', '--', file]));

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
export const refresh = (checkout: Checkout): Promise<unknown> =>
  ask(checkout, ['update-index', '-q', '--unmerged', '--ignore-submodules', '--ignore-missing', '--refresh']);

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
