import { createHash } from 'node:crypto';
import path from 'node:path';
import { readState } from '../base/edit.js';
import { isInside, lstat } from '../base/paths.js';
import { git, splitNul } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { walk } from '../workspace/files.js';

const pathIn = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);

function blobId(content: Buffer, like: string): string {
  const hash = createHash(like.length > 40 ? 'sha256' : 'sha1');
  return hash.update(`blob ${content.length}\0`).update(content).digest('hex');
}

/** What the index holds. It is searched as text, since a hook that selects nothing needs few of its entries. */
export class IndexListing {
  private constructor(
    private readonly repoRoot: string,
    private readonly text: string,
  ) {}

  static async read(repository: Repository): Promise<IndexListing> {
    return new IndexListing(repository.repoRoot, await git(repository, ['ls-files', '--stage', '-z']));
  }

  paths(): string[] {
    return splitNul(this.text).map(pathIn);
  }

  links(): string[] {
    return this.entriesWith('120000 ')
      .filter((entry) => entry.startsWith('120000 '))
      .map(pathIn);
  }

  /** Whether the working tree may differ from the index under these paths. Hashing a few files beats asking git. */
  differsFromDisk(paths: string[]): boolean {
    const { repoRoot } = this;
    const tops = paths.filter((file) => !paths.includes(path.dirname(file)));
    const entries = tops.flatMap((top) => this.entriesWith(`\t${top}`).filter((one) => isInside(top, pathIn(one))));
    const staged = new Map(entries.map((entry) => [pathIn(entry), entry.split(' ', 2)[1]!]));
    const present: string[] = [];
    for (const top of tops) {
      const stats = lstat(path.join(repoRoot, top));
      if (stats?.isDirectory() === false) present.push(top);
      else walk(repoRoot, top, (file, inner) => inner.isDirectory() || !present.push(file));
    }
    return [...new Set([...staged.keys(), ...present])].some((file) => {
      const oid = staged.get(file);
      const content = oid && readState(path.join(repoRoot, file))?.content;
      return !content || blobId(content, oid) !== oid;
    });
  }

  private entriesWith(part: string): string[] {
    const { text } = this;
    const entries: string[] = [];
    for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + 1)) {
      entries.push(text.slice(text.lastIndexOf('\0', at) + 1, text.indexOf('\0', at)));
    }
    return entries;
  }
}
