// Fits a probe to a file.
import { digest } from '../base/bytes.js';
import type { ProbeName } from '../table/schema.js';
import { type Snippet, SNIPPETS } from './snippets.js';
import { exemptionOf } from '../files/kind.js';
import { entryOf, familyOf, type SourceFile } from '../files/language.js';

export const snippetFor = (probe: ProbeName, file: SourceFile): Snippet | undefined =>
  SNIPPETS.find((one) => one.probe === probe && one.languages.includes(file.language) && (one.suits?.(file) ?? true));

/** Why a miss of this probe in this file is no finding, by the kind of file. */
export const excuseFor = (probe: ProbeName, file: SourceFile): string | undefined =>
  probe === 'drift' ? undefined : exemptionOf(file);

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

/** Takes on the file's indentation, quotes and semicolons, so that its formatter has little to dislike. */
function inStyleOf({ text, language }: SourceFile, snippet: string): string {
  const isScript = familyOf(language) === 'javascript';
  const occurrences = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const code = text.replace(/^\s*(\/\/|\/?\*|#).*/gm, '');
  const doubleQuotes = (code.match(/"/g)?.length ?? 0) >= (code.match(/'/g)?.length ?? 0);
  let styled = doubleQuotes && (isScript || language === 'python') ? snippet.replaceAll("'", '"') : snippet;
  if (isScript && occurrences(/;\r?$/gm) === 0 && /[\w)'"\]]\r?$/m.test(code)) styled = styled.replace(/;$/gm, '');
  const indent = /^(\t| {2,4})(?=[^\s*])/m.exec(text)?.[1];
  if (indent && (isScript || language === 'shell')) {
    styled = styled.replace(/^( {2})+/gm, (run) => indent.repeat(run.length / 2));
  }
  return styled;
}

/** The file's text with the fault or the twin in it. */
export function planted(file: SourceFile, snippet: Snippet, which: 'fault' | 'twin'): string | undefined {
  const written = snippet[which];
  if (written === undefined) return undefined;
  const { path, language, text } = file;
  const words: Record<string, () => string> = {
    // Scripts share one scope, as do the files of a Go package.
    NAME: () => `planted${digest(path).slice(0, 6)}`,
    FILE: () => path.replace(/[^\w./@-]/g, '_'),
    NOTE: () => entryOf(language).comment ?? '',
    KEY: () => madeUpKeys(path),
    FILLER: () => 'Harmless words, '.repeat(4) + 'and no key.',
  };
  const body = inStyleOf(file, written).replace(/NAME|FILE\b|NOTE|KEY|FILLER/g, (word) => words[word]!());
  const gap = language === 'python' ? '\n\n' : '\n';
  const before = snippet.before?.exec(text)?.index;
  const lead = text.trim() === '' ? '' : `${text.endsWith('\n') ? '' : '\n'}${gap}`;
  const added = before === undefined ? lead + body : body + gap;
  const at = before ?? text.length;
  return text.slice(0, at) + (text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added) + text.slice(at);
}
