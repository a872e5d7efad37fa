import fs from 'node:fs';
import path from 'node:path';
import { isInside, lstat, resolveLinks } from '../base/paths.js';
import type { Gate } from '../table/model.js';

/** Gives the text of a file that an output names. `scope` is the folder of the task that named it, if that is known. */
export type Sources = (file: string, scope?: string) => string | undefined;

const LARGEST = 1024 * 1024;
const MOST_KEPT = 8 * LARGEST;

/**
 * The files of a workspace as a trial saw them, for readers that must look at a test to understand its result.
 * `edited` gives the text that the trial put in a file. Each answer is kept, as the next trial will change the workspace.
 */
export function sourcesIn(root: string, cwd: string, edited: (file: string) => string | undefined): Sources {
  const known = new Map<string, string | undefined>();
  let kept = 0;

  function read(printed: string): string | undefined {
    if (known.has(printed) || kept > MOST_KEPT) return known.get(printed);
    let text: string | undefined;
    try {
      const file = resolveLinks(printed);
      const stats = isInside(root, file) ? lstat(file) : undefined;
      text = edited(path.relative(root, file));
      if (stats?.isFile() && stats.size <= LARGEST) text ??= fs.readFileSync(file, 'utf8');
    } catch {
      // An output may name anything, such as a path that is too long or may not be read.
    }
    kept += printed.length + (text?.length ?? 0);
    known.set(printed, text);
    return text;
  }

  return (file, scope = '') => read(path.resolve(cwd, scope, file)) ?? read(path.resolve(cwd, file));
}

/** The files that may hold a gate's own code: the words of its command, and its `sources`. */
export const scriptsOf = ({ run, sources = [] }: Gate): string[] => [
  ...[run].flat().flatMap((part) => part.match(/[^\s"';&|()]+/g) ?? []),
  ...sources,
];
