// Finds the repository's folder in the value of a variable: alone, in a list, in a flag or in a URL, under any of its names.
import os from 'node:os';
import path from 'node:path';
import { ignoreErrno } from '../../base/errors.js';
import { isInside, lstat, resolveLinks } from '../../base/paths.js';

/** Where an absolute path can start: not inside a word, and not at the host of a URL, as in `redis://app`. */
const START = /(?<=^|[\s;,="'`([{<>|@]|(?:^|\s)-[A-Za-z]|:(?!\/\/)|:\/\/|file:\/\/localhost)~?\//g;
/** What may end a path. A name may hold these too, so the longest name that exists is taken. */
const END = /[\s:;,="'`)\]}<>|?#&]/g;

interface Spelling {
  read(text: string): string;
  write(file: string): string;
}

const SPELLINGS: Spelling[] = [
  { read: (text) => text, write: (file) => file },
  {
    read: (text) => new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? text,
    write: (file) => file.split('/').map(encodeURIComponent).join('/'),
  },
  { read: (text) => text.replaceAll('\\ ', ' '), write: (file) => file.replaceAll(' ', '\\ ') },
];

const exists = (file: string): boolean => Boolean(ignoreErrno(['EACCES', 'ENAMETOOLONG'], () => lstat(file)));

/** Follows the path that starts at `at`, name by name. If it leads into `root`, tells where it enters and how it is spelled. */
function entryInto(root: string, text: string, at: number) {
  let [real, end] = text[at] === '~' ? [resolveLinks(os.homedir()), at + 1] : ['/', at];
  let spelling = SPELLINGS[0] as Spelling;
  for (;;) {
    const [rest = ''] = text.slice(end, end + 4096).split(END, 1);
    // `/repo/../other` only passes through.
    if (isInside(root, real) && isInside(root, path.join(real, rest))) return { real, end, spelling };
    if (text[end] !== '/') return undefined;
    const [whole = ''] = text.slice(end + 1, end + 1024).split('/', 1);
    const names = [whole, ...Array.from(whole.matchAll(END), ({ index }) => whole.slice(0, index)).reverse()];
    const next = names
      .flatMap((name) => SPELLINGS.map((one) => ({ name, one, file: path.join(real, one.read(name)) })))
      .find(({ file }) => !file.includes('\0') && exists(file));
    if (!next) return undefined;
    if (next.one !== SPELLINGS[0]) spelling = next.one;
    [real, end] = [resolveLinks(next.file), end + 1 + next.name.length];
  }
}

/** The text with each path that leads into the folder `from` leading into `to`. */
export function movePaths(text: string, from: string, to: string): string {
  let [moved, done] = ['', 0];
  for (const { index } of text.matchAll(START)) {
    // In `sqlite:////repo/db`, the path is what starts at the last slash.
    const start = index + Math.max(0, text.slice(index, index + 8).search(/[^/]/) - 1);
    const entry = start < done ? undefined : entryInto(from, text, start);
    if (!entry) continue;
    moved += text.slice(done, start) + entry.spelling.write(to + entry.real.slice(from.length));
    done = entry.end;
  }
  return moved + text.slice(done);
}
