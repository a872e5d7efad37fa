import path from 'node:path';
import { toBytes, toText } from '../base/bytes.js';
import { groupBy, pushTo } from '../base/collections.js';
import { type Edit, type FileState, fingerprint, readState } from '../base/edit.js';
import { TreeChanged } from '../base/errors.js';
import type { Variables } from '../table/model.js';

interface Splice {
  start: number;
  end: number;
  insert: Buffer;
}

/** An edit as it is planned. It holds only the bytes that differ, so a plan for many large files stays small. */
export interface Change {
  path: string;
  before: string;
  after: (Omit<FileState, 'content'> & { splice: Splice }) | null;
  /** It only alters bytes in a file that stays as it is otherwise, so others may edit elsewhere in it. */
  partial: boolean;
  /** The copy that it was planned in. A file such as `.env` may hold the path of its copy, and so differs from copy to copy. */
  plannedIn?: string;
}

/** Edits and changes of environment. It knows no row, so a probe is one too. */
export interface Mutation {
  changes: Change[];
  env: Variables;
  hide: string[];
  /** For the commit that holds it. */
  message?: string;
}

/** Relative to the repository root. */
export const pathsOf = ({ changes }: Mutation): string[] => changes.map((change) => change.path);

export const plantsFile = ({ changes }: Mutation): boolean =>
  changes.some(({ before }) => before === fingerprint(null));

const BLOCK = 4096;

/** The one stretch in which two contents differ. */
export function spliceBetween(before: Buffer, after: Buffer): Splice {
  const shortest = Math.min(before.length, after.length);
  const same = (a: number, b: number) => before.compare(after, b, b + BLOCK, a, a + BLOCK) === 0;
  let start = 0;
  while (start + BLOCK <= shortest && same(start, start)) start += BLOCK;
  while (start < shortest && before[start] === after[start]) start++;
  let tail = 0;
  while (start + tail + BLOCK <= shortest && same(before.length - tail - BLOCK, after.length - tail - BLOCK)) {
    tail += BLOCK;
  }
  while (start + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, insert: Buffer.from(after.subarray(start, after.length - tail)) };
}

export const contentOf = (state: FileState | null): Buffer => state?.content ?? Buffer.alloc(0);

export function toChange({ path: file, before, after }: Edit): Change {
  return {
    path: file,
    before: fingerprint(before),
    after: after && { kind: after.kind, mode: after.mode, splice: spliceBetween(contentOf(before), after.content) },
    partial: before?.kind === 'file' && after?.kind === 'file' && before.mode === after.mode,
  };
}

/** Whether two changes to one path cannot both be made. */
function overlap(a: Change, b: Change): boolean {
  if (!a.partial || !b.partial) return true;
  const [one, other] = [a.after!.splice, b.after!.splice];
  const addsLines = ({ start, end, insert }: Splice) => start === end && insert.at(-1) === 0x0a;
  return one.start <= other.end && other.start <= one.end && !(addsLines(one) && addsLines(other));
}

const foldersOf = (file: string): string[] => Array.from(file.matchAll(/\//g), ({ index }) => file.slice(0, index));

/** Mutations that can be applied in one trial. */
export class Combination {
  private readonly changes = new Map<string, Change[]>();
  private readonly folders = new Set<string>();

  /** Anything else would reach the other mutations of the trial too. */
  static isOnlyEdits({ env, hide, message }: Mutation): boolean {
    return message === undefined && hide.length + Object.keys(env).length === 0;
  }

  /** Adds a mutation, unless its edits overlap those that are here. */
  tryAdd({ changes }: Mutation): boolean {
    const fits = (change: Change) =>
      !this.changes.get(change.path)?.some((other) => overlap(change, other)) &&
      !this.folders.has(change.path) &&
      !foldersOf(change.path).some((folder) => this.changes.has(folder));
    if (!changes.every(fits)) return false;
    for (const change of changes) {
      pushTo(this.changes, change.path, change);
      for (const folder of foldersOf(change.path)) this.folders.add(folder);
    }
    return true;
  }
}

function withPath(state: FileState, from: string, to: string): FileState {
  return { ...state, content: toBytes(toText(state.content).replaceAll(from, () => to)) };
}

/** Its content is put together each time that it is read, so that a sweep of every file does not hold them all twice. */
function spliced({ kind, mode }: Omit<FileState, 'content'>, original: Buffer, splices: Splice[]): FileState {
  return {
    kind,
    mode,
    get content() {
      const parts: Buffer[] = [];
      let done = 0;
      for (const { start, end, insert } of splices) {
        parts.push(original.subarray(done, start), insert);
        done = end;
      }
      return Buffer.concat([...parts, original.subarray(done)]);
    },
  };
}

/** Makes edits of changes that do not overlap, from the files as they are under `repoRoot`. */
export function toEdits(repoRoot: string, changes: Change[]): Edit[] {
  return Array.from(
    groupBy(changes, (change) => change.path),
    ([file, own]): Edit => {
      const before = readState(path.join(repoRoot, file));
      const { after, before: planned, plannedIn = repoRoot } = own[0]!;
      const isSame = before !== undefined && fingerprint(before) === planned;
      const asPlanned = before && !isSame ? withPath(before, repoRoot, plannedIn) : (before ?? null);
      if (before === undefined || (!isSame && fingerprint(asPlanned) !== planned)) {
        throw new TreeChanged(`${file} changed during the run, and was left as it is. Run gate-mutate again.`);
      }
      if (!after) return { path: file, before, after };
      const splices = own.map((change) => change.after!.splice).sort((a, b) => a.start - b.start);
      const state = spliced(after, contentOf(asPlanned), splices);
      return { path: file, before, after: isSame ? state : withPath(state, plannedIn, repoRoot) };
    },
  );
}
