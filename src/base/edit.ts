import fs from 'node:fs';
import { digest } from './bytes.js';
import { lstat } from './paths.js';

/** What is at a path. A link's content is its target. */
export interface FileState {
  kind: 'file' | 'link';
  mode: number;
  content: Buffer;
}

/** One path before and after a mutation; `null` is no file. The path is relative to the repository root and passes no link. */
export interface Edit {
  path: string;
  before: FileState | null;
  after: FileState | null;
}

/** `undefined` stands for what no edit can hold, such as a folder. */
export function readState(file: string): FileState | null | undefined {
  const stats = lstat(file);
  if (!stats) return null;
  if (stats.isSymbolicLink()) return { kind: 'link', mode: 0o777, content: fs.readlinkSync(file, 'buffer') };
  return stats.isFile() ? { kind: 'file', mode: stats.mode & 0o7777, content: fs.readFileSync(file) } : undefined;
}

/** Equal for equal states. Journals store it, so its form is fixed. */
export function fingerprint(state: FileState | null | undefined): string {
  if (state === undefined) return 'other';
  return state === null ? 'absent' : `${state.kind} ${state.mode.toString(8)} ${digest(state.content)}`;
}

/** How git sees edits. */
export type GitMode = 'commit' | 'index' | 'none';
