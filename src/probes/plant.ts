// Fits a probe to a file.
import { digest } from '../base/bytes.js';
import type { ProbeName } from '../table/schema.js';
import { type Snippet, SNIPPETS } from './snippets.js';
import { exemptionOf } from '../files/kind.js';
import { entryOf, familyOf, type SourceFile } from '../files/language.js';

export const snippetFor = (probe: ProbeName, file: SourceFile): Snippet | undefined =>
  SNIPPETS.find((one) => one.probe === probe && one.languages.includes(file.language) && (one.suits?.(file) ?? true));

/** Why a miss of this probe in this file is no finding, by the kind of file. */
export function excuseFor(probe: ProbeName, file: SourceFile): string | undefined {
  const exemption = probe === 'drift' ? undefined : exemptionOf(file);
  if (probe !== 'test') return exemption;
  // A test is meant to run, even if it is named like settings, or is in a folder that only has "fixture" in its name.
  const isSample = /(^|\/)_*(fixtures?|test[_-]?data)_*\//.test(file.path);
  return exemption === 'vendored' || exemption === 'generated' || isSample ? exemption : undefined;
}

/** Keys in the forms that scanners know. They are put together here, so that this file trips none. */
function madeUpKeys(seed: string): string {
  const random = (alphabet: string, length: number) =>
    Array.from(
      Buffer.from(digest(seed) + digest(alphabet + seed), 'hex').subarray(0, length),
      (byte) => alphabet[byte % alphabet.length],
    ).join('');
  const [upper, lower] = ['ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'];
  return `${'AK' + 'IA'}${random(`${upper}234567`, 16)} token="${'gh' + 'p_'}${random(`${upper}${lower}0123456789`, 36)}"`;
}

/** How a file is written. A probe takes that on, so that the file's formatter has little to dislike. */
export interface Style extends Pick<SourceFile, 'path' | 'language'> {
  doubleQuotes: boolean;
  semicolons: boolean;
  indent?: string;
  lineEnd: string;
}

export function styleOf({ path, language, text }: SourceFile): Style {
  const code = text.replace(/^\s*(\/\/|\/?\*|#).*/gm, '');
  const timesIn = (pattern: RegExp) => code.match(pattern)?.length ?? 0;
  const indent = /^(\t| {2,4})(?=[^\s*])/m.exec(text)?.[1];
  return {
    path,
    language,
    indent,
    lineEnd: text.includes('\r\n') ? '\r\n' : '\n',
    doubleQuotes: timesIn(/"/g) >= timesIn(/'/g),
    semicolons: /;\r?$/m.test(text) || !/[\w)'"\]]\r?$/m.test(code),
  };
}

function inStyle({ language, doubleQuotes, semicolons, indent }: Style, snippet: string): string {
  const isScript = familyOf(language) === 'javascript';
  let styled = doubleQuotes && (isScript || language === 'python') ? snippet.replaceAll("'", '"') : snippet;
  if (isScript && !semicolons) styled = styled.replace(/;$/gm, '');
  if (indent && (isScript || language === 'shell')) {
    styled = styled.replace(/^( {2})+/gm, (run) => indent.repeat(run.length / 2));
  }
  return styled;
}

/** Where in a file's text a snippet goes, and the blank lines that stand before and after it. */
export interface Spot {
  at: number;
  lead: string;
  tail: string;
}

export function spotIn({ text, language }: SourceFile, snippet: Snippet): Spot {
  const gap = language === 'python' ? '\n\n' : '\n';
  const before = snippet.before?.exec(text)?.index;
  if (before !== undefined) return { at: before, lead: '', tail: gap };
  return { at: text.length, lead: text.trim() === '' ? '' : (text.endsWith('\n') ? '' : '\n') + gap, tail: '' };
}

/** A snippet's fault or twin as it is inserted into one file. */
export function insertion(written: string, style: Style, { lead, tail }: Spot): string {
  const { path, language, lineEnd } = style;
  const words: Record<string, () => string> = {
    // Scripts share one scope, as do the files of a Go package.
    NAME: () => `planted${digest(path).slice(0, 6)}`,
    FILE: () => path.replace(/[^\w./@-]/g, '_'),
    NOTE: () => entryOf(language).comment ?? '',
    KEY: () => madeUpKeys(path),
    FILLER: () => 'Harmless words, '.repeat(4) + 'and no key.',
  };
  const body = inStyle(style, written).replace(/NAME|FILE\b|NOTE|KEY|FILLER/g, (word) => words[word]?.() ?? word);
  return (lead + body + tail).replaceAll('\n', lineEnd);
}

/** The file's text with the fault or the twin in it. */
export function planted(file: SourceFile, snippet: Snippet, which: 'fault' | 'twin'): string | undefined {
  const written = snippet[which];
  if (written === undefined) return undefined;
  const spot = spotIn(file, snippet);
  return file.text.slice(0, spot.at) + insertion(written, styleOf(file), spot) + file.text.slice(spot.at);
}
