// The reasons for passing over a file that many tools share. Files with the same reason get the same words.
import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { ancestors, isInside, type Place, showPlace } from '../base/paths.js';
import { escaped, quote } from '../base/words.js';
import type { Asking, Cause } from './answers.js';
import { absolute, fromRoot, textOf } from './asking.js';
import { suppressionsIn } from './suppressions.js';
import type { Tool } from './tool.js';

/** A cause that starts with its place, as in `.prettierignore:3 ignores "docs"`. */
export const causeAt = (place: Place, rest: string): Cause => ({ place, hint: `${showPlace(place)} ${rest}` });

export function causesOf(files: string[], causeOf: (file: string) => Cause | undefined): Map<string, Cause> {
  const causes = new Map<string, Cause>();
  for (const file of files) {
    const cause = causeOf(file);
    if (cause) causes.set(file, cause);
  }
  return causes;
}

/** A comment that switches this tool off for the whole file, or for the rule that `isRule` knows by its name. */
export function switchedOff(
  asking: Asking,
  tool: Tool,
  file: string,
  isRule: (name: string) => boolean,
): Cause | undefined {
  const found = suppressionsIn(tool, textOf(asking, file)).find(
    ({ scope, rules }) => scope === 'file' && (rules.length === 0 || rules.some(isRule)),
  );
  const what = found?.rules.length ? found.rules.join(', ') : tool.name;
  return (
    found && { place: { file, line: found.line }, hint: `a comment in the file switches ${what} off: ${found.text}` }
  );
}

/** Tests absolute paths against files, folders and globs that are relative to a folder. */
export function reachedBy(folder: string, paths: string[]): (file: string) => boolean {
  const plain = new Set(paths.map((one) => path.resolve(folder, one)));
  const globs = paths.filter((one) => /[*?{[(]/.test(one) && !one.startsWith('!'));
  const matches = picomatch(
    globs.map((one) => path.normalize(path.isAbsolute(one) ? path.relative(folder, one) : one)),
    { dot: true },
  );
  return (file) => [...ancestors(file)].some((one) => plain.has(one)) || matches(path.relative(folder, file));
}

/** Says why the paths that a tool is given do not reach a file. `paths` are those after the shell's expansion. */
export function outOfReach(asking: Asking, paths: string[]): (file: string) => Cause | undefined {
  const { cwd, unquoted = [], argv } = asking;
  const isReached = reachedBy(cwd, paths);
  const narrowed = unquoted
    .filter((word) => word.includes('**'))
    .map((word) => ({ word, meant: reachedBy(cwd, [word]) }));
  const written = argv.slice(1).filter((word) => paths.includes(word) || unquoted.includes(word));
  const folder = fromRoot(asking, '.');
  const where = folder === '' ? '' : ` in ${folder}`;
  const given =
    written.length > 0 ? `is given only ${written.map(quote).join(', ')}${where}` : `looks only at the files${where}`;
  return (file) => {
    const full = absolute(asking, file);
    if (isReached(full)) return undefined;
    const word = narrowed.find(({ meant }) => meant(full))?.word;
    return {
      hint: word
        ? `the shell reads the ** in ${word} as *, so ${asking.tool} gets one depth of folders only; put the glob in quotes`
        : `${asking.tool} ${given}`,
    };
  };
}

export interface Pattern {
  /** As it is written. One that starts with `!` takes files back in. */
  text: string;
  /** Absolute. */
  folder: string;
  /** What it matches from that folder, without the `!`. One that ends in `/` matches only folders. */
  glob: string;
}

/** Finds the pattern that leaves out an absolute path, or a folder above it. The last that matches decides. */
export function ignoring<T extends Pattern>(patterns: T[]): (file: string) => T | undefined {
  const matchers = patterns
    .filter(({ glob }) => /[^/]/.test(glob))
    .map((one) => ({
      one,
      matches: picomatch(one.glob.replace(/^\.\/|\/$/g, ''), { dot: true, nonegate: true, strictSlashes: true }),
    }));
  const decide = (entry: string, isFolder: boolean) => {
    const last = matchers.findLast(
      ({ one, matches }) =>
        entry !== one.folder &&
        isInside(one.folder, entry) &&
        (isFolder || !one.glob.endsWith('/')) &&
        matches(entry.slice(one.folder.length + 1)),
    );
    return last?.one.text.startsWith('!') ? undefined : last?.one;
  };
  const folders = new Map<string, T | undefined>();
  const ofFolder = (folder: string): T | undefined => {
    if (folder === path.dirname(folder)) return undefined;
    if (!folders.has(folder)) folders.set(folder, ofFolder(path.dirname(folder)) ?? decide(folder, true));
    return folders.get(folder);
  };
  return (file) => ofFolder(path.dirname(file)) ?? decide(file, false);
}

/** A pattern in the syntax of .gitignore. */
export function gitPattern(text: string, folder: string): Pattern {
  const bare = text.replace(/^!/, '').replace(/[{}()]/g, '\\$&');
  return { text, folder, glob: /\/./.test(bare) ? bare.replace(/^\//, '') : `**/${bare}` };
}

/** Says which line of some ignore files, given from the project root, leaves a file out. */
export function inIgnoreFiles(asking: Asking, ignoreFiles: string[]): (file: string) => Cause | undefined {
  const finders = ignoreFiles.map((file) =>
    ignoring(
      textOf(asking, file)
        .split('\n')
        .map((text, index) => ({
          ...gitPattern(text.trimEnd(), path.dirname(absolute(asking, file))),
          place: { file, line: index + 1 },
        }))
        .filter(({ text }) => /^[^#]/.test(text)),
    ),
  );
  return (file) => {
    const found = finders.map((find) => find(absolute(asking, file))).find(Boolean);
    return found && causeAt(found.place, `ignores ${quote(found.text)}`);
  };
}

/** A settings file with the sections of other tools left blank. */
function ownPartOf(asking: Asking, file: string): string {
  const text = textOf(asking, file);
  if (!/(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(file)) return text;
  const isOwn = (section: string) =>
    new RegExp(`^\\[+(tool[.:])?${escaped(asking.tool.replace(/ .*/, ''))}\\b`).test(section);
  return text
    .split(/^(?=\[)/m)
    .map((section) => (isOwn(section) ? section : section.replace(/.+/g, '')))
    .join('');
}

/**
 * Where a pattern matches in some settings files, outside comments. If it matches several lines of one file, the place
 * has no line; if it matches in several files, there is no place.
 */
export function whereWritten(asking: Asking, files: string[], pattern: RegExp): Place | undefined {
  const places = files.flatMap((file) => {
    const text = ownPartOf(asking, file).replace(/^[ \t]*(\/\/|\/?\*|#).*/gm, '');
    const matches = text.matchAll(new RegExp(pattern, `${pattern.flags}g`));
    return Array.from(matches, ({ index }) => ({ file, line: text.slice(0, index).split('\n').length }));
  });
  const [first] = places;
  if (!first || places.some(({ file }) => file !== first.file)) return undefined;
  return places.every(({ line }) => line === first.line) ? first : { file: first.file, line: null };
}

/** Finds a text in quotes in a list that belongs to one of some keys, given as a regular expression. */
export const listedUnder = (keys: string, text: string): RegExp =>
  new RegExp(`(?=["'\`]${escaped(text)}["'\`])(?<=\\b(${keys})["']?\\s*[:=(]\\s*(\\[[^\\]]*)?)`);

export const exists = (asking: Asking, file: string): boolean => fs.existsSync(absolute(asking, file));
