import fs from 'node:fs';
import { digest } from '../../base/bytes.js';
import { type Edit, type FileState, fingerprint, readState } from '../../base/edit.js';
import { ignoreErrno } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { lstat } from '../../base/paths.js';
import { type Checkout, gitBytes, indexEntries } from '../../git/git.js';
import { savedContent } from '../source/originals.js';
import type { Source } from '../source/source.js';

/** What an edit leaves in a file. */
interface Trace {
  path: string;
  /** The file's fingerprint. */
  after: string;
  /** Set if the edit changed it. */
  mode?: number;
  /** Digests of the lines that it added. */
  lines: string[];
}

const MOST_LINES = 20;

const linesOf = (content: Buffer | undefined): Set<string> =>
  new Set((content?.toString('latin1') ?? '').split('\n').map((line) => line.trim()));

function addedLines(before: Buffer | undefined, after: Buffer | undefined): string[] {
  const old = linesOf(before);
  return [...linesOf(after)].filter((line) => line !== '' && !old.has(line));
}

/** Tells a mutation that has reached the real tree from the user's own edits. */
export class Leaks {
  private readonly traces = new Map<string, Trace>();

  constructor(private readonly repoRoot: string) {}

  remember(edits: Edit[]): void {
    for (const { path, before, after } of edits) {
      const state = fingerprint(after);
      if (this.traces.has(`${state} ${path}`)) continue;
      const lines = addedLines(before?.content, after?.content).slice(0, MOST_LINES).map(digest);
      const mode = before && after && before.mode !== after.mode ? after.mode : undefined;
      this.traces.set(`${state} ${path}`, { path, after: state, mode, lines });
    }
  }

  /** Those of the changed paths that hold what an edit did, or have gained the lines that it added. */
  async among(changes: string[], source: Source, repository: Checkout | undefined): Promise<string[]> {
    const entries = new Map(source.entries.map((entry) => [entry.path, entry]));
    const originals = fs.openSync(source.originals.file, 'r');
    const asFound = (file: string) => {
      const entry = entries.get(file);
      if (entry?.savedAt !== undefined) return Buffer.concat([...savedContent(originals, entry)]);
      return entry?.from === undefined ? undefined : readState(entry.from)?.content;
    };
    try {
      const leaks = changes.filter((file) => this.holdsMutation(file, asFound(file)));
      if (!repository || !changes.includes('.git/index')) return leaks;
      const edited = Array.from(this.traces.values(), (trace) => trace.path);
      const index = entries.get('.git/index')?.from;
      const before = new Set((await indexEntries({ ...repository, index }, edited)).map(({ oid }) => oid));
      for (const { path, oid } of await indexEntries(repository, edited)) {
        if (before.has(oid)) continue;
        if (this.gained(asFound(path), await gitBytes(repository, ['cat-file', 'blob', oid]))) {
          return [...leaks, '.git/index'];
        }
      }
      return leaks;
    } finally {
      fs.closeSync(originals);
    }
  }

  private holdsMutation(file: string, asFound: Buffer | undefined): boolean {
    const full = `${this.repoRoot}/${file}`;
    if (/(^|\/)\.git\//.test(file) || (lstat(full)?.size ?? 0) > LIMITS.mutatedFileBytes) return false;
    const now: FileState | null | undefined = ignoreErrno(['EACCES', 'ENOENT'], () => readState(full));
    const [state, mode] = [fingerprint(now), (lstat(full)?.mode ?? 0) & 0o7777];
    const own = [...this.traces.values()].filter((trace) => trace.path === file);
    return (
      own.some((trace) => trace.after === state || (now !== null && trace.mode === mode)) ||
      this.gained(asFound, now?.content)
    );
  }

  private gained(before: Buffer | undefined, now: Buffer | undefined): boolean {
    const added = new Set(addedLines(before, now).map(digest));
    if (added.size === 0) return false;
    const held = new Set(Array.from(linesOf(now), digest));
    return [...this.traces.values()].some(
      ({ lines }) => lines.some((line) => added.has(line)) && lines.every((line) => held.has(line)),
    );
  }
}
