// The content of files as it was found, end to end in one file: far cheaper than one more copy of the tree.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { ABSENT, ignoreErrno } from '../../base/errors.js';
import { native } from '../../base/paths.js';
import type { FoundFile } from '../snapshot.js';
import type { Entry } from './listing.js';

const CHUNK = 1024 * 1024;
// It may have become a link or a pipe since it was listed.
const PLAIN_READ = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

export class Originals {
  /** What each saved file held, so that the snapshot agrees with the copies. */
  readonly found = new Map<string, FoundFile>();
  private readonly buffer = Buffer.allocUnsafe(CHUNK);
  private buffered = 0;
  private written = 0;

  constructor(
    private readonly repoRoot: string,
    readonly file: string,
  ) {}

  /** Gives the entries with the wanted ones saved as they are now, less those that are files no longer. */
  save(entries: Entry[], wanted: (entry: Entry) => boolean): Entry[] {
    const saved = entries.flatMap((entry) => (wanted(entry) ? (this.saveFile(entry) ?? []) : entry));
    this.flush();
    return saved;
  }

  private saveFile(entry: Entry): Entry | undefined {
    const from = native(`${this.repoRoot}/${entry.path}`);
    const fd = ignoreErrno([...ABSENT, 'ELOOP'], () => fs.openSync(from, PLAIN_READ));
    if (fd === undefined) return undefined;
    try {
      const [savedAt, hash] = [this.written + this.buffered, createHash('sha256')];
      const read = () => fs.readSync(fd, this.buffer, this.buffered, CHUNK - this.buffered, null);
      for (let length; (length = ignoreErrno(['EISDIR', 'EAGAIN'], read));) {
        hash.update(this.buffer.subarray(this.buffered, (this.buffered += length)));
        if (this.buffered === CHUNK) this.flush();
      }
      // Afterwards, so that a write in the meantime shows in its times.
      const stats = fs.fstatSync(fd);
      if (!stats.isFile()) return undefined;
      const { mode, ino: inode, ctimeMs: changedAt, mtimeMs: modifiedAt } = stats;
      const { path, kept, holdsPaths } = entry;
      this.found.set(path, { mode, content: hash.digest('base64'), inode, changedAt });
      const size = this.written + this.buffered - savedAt;
      return { path, mode, size, inode, changedAt, modifiedAt, kept, holdsPaths, savedAt };
    } finally {
      fs.closeSync(fd);
    }
  }

  private flush(): void {
    fs.appendFileSync(this.file, this.buffer.subarray(0, this.buffered));
    this.written += this.buffered;
    this.buffered = 0;
  }
}

/** The content of a saved entry, in pieces. `fd` is the file of originals. */
export function* savedContent(fd: number, { savedAt, size }: Entry): Generator<Buffer> {
  for (let done = 0; done < size; done += CHUNK) {
    const piece = Buffer.allocUnsafe(Math.min(CHUNK, size - done));
    yield piece.subarray(0, fs.readSync(fd, piece, 0, piece.length, savedAt! + done));
  }
}

/** The content of a file, in pieces that share one buffer. */
export function* piecesOf(file: string): Generator<Buffer> {
  const [fd, buffer] = [fs.openSync(native(file), 'r'), Buffer.allocUnsafe(CHUNK)];
  try {
    for (let length; (length = fs.readSync(fd, buffer)) > 0;) yield buffer.subarray(0, length);
  } finally {
    fs.closeSync(fd);
  }
}
