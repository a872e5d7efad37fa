// A row holds the very text that its check forbids. Where that check reads the table too, the text is written with
// escapes, as `T\u004fDO`, which mean the same to YAML and JSON.
import { isRecord } from '../../base/collections.js';
import { ESCAPE_NEXT } from '../table-text.js';

/** Marks some characters of each word of `hidden`, and each that is not ASCII, wherever they stand in a row. */
export function marked<T>(value: T, hidden: string): T {
  if (Array.isArray(value)) return value.map((one: unknown) => marked(one, hidden)) as T;
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, marked(one, hidden)])) as T;
  }
  if (typeof value !== 'string') return value;
  const words = new Set(hidden.match(/\w+/g) ?? hidden.match(/\S+/g));
  const mark = (word: string) => word.replace(/(^.?|.{7})(.)/g, `$1${ESCAPE_NEXT}$2`);
  const wide = value.replace(/[^\0-\x7f]/g, (one) => (hidden.includes(one) ? ESCAPE_NEXT + one : one));
  return wide.replace(/\w/.test(hidden) ? /\w+/g : /[!#-[\]-~]+/g, (word) =>
    words.has(word) ? mark(word) : word,
  ) as T;
}

export const withEscapes = (text: string): string =>
  text.replace(
    new RegExp(`${ESCAPE_NEXT}([^])`, 'g'),
    (_, one: string) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
