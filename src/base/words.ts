import { distance } from 'fastest-levenshtein';

// By hand, as toLocaleString takes 10 ms to load its locale.
export const grouped = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ',');

export const count = (n: number, noun: string): string => `${grouped(n)} ${noun}${n === 1 ? '' : 's'}`;

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;

export const quote = (text: string): string => JSON.stringify(shorten(text, 120));

export function listed(items: readonly string[], most = 5): string {
  const rest = items.length - most;
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export const indent = (text: string, prefix = '  '): string =>
  text
    .split('\n')
    .map((line) => prefix + line)
    .join('\n');

export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const kebab = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');

/** The candidate that `wanted` is most likely a misspelling of. */
export function nearest(wanted: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= least) continue;
    const apart = distance(wanted.toLowerCase(), candidate.toLowerCase());
    if (apart < least && apart < wanted.length) [best, least] = [candidate, apart];
  }
  return best;
}

export function didYouMean(wanted: string, candidates: Iterable<string>): string {
  const close = nearest(wanted, candidates);
  return close === undefined ? '' : ` Did you mean ${quote(close)}?`;
}

/** A text as a regular expression that matches just that text. */
export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
/** Labels are compared in this form, so that stray spaces and the spelling of an accent do not matter. */
export const normalName = (name: string): string => name.trim().replace(/\s+/g, ' ').normalize('NFC');
