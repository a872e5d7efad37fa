// Changes values in a table file, and no other byte.
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'yaml';
import { isRecord } from '../../base/collections.js';
import { json } from '../../mutate/json-syntax.js';
import { TextView } from '../../mutate/line-ends.js';
import { editAt, pointerTo } from '../../mutate/pointer.js';
import type { Keys } from '../../mutate/syntax.js';
import type { Row } from '../../table/model.js';

export interface Rewrite {
  /** From the top of the file. A 0 also stands for a value that is written alone, in place of a list of one. */
  at: Keys;
  from: unknown;
  to: unknown;
}

export function listRewrites(at: Keys, from: string[], to: string[]): Rewrite[] {
  if (from.length !== to.length) return [{ at, from, to }];
  return from.flatMap((entry, index) =>
    entry === to[index] ? [] : [{ at: [...at, index], from: entry, to: to[index] }],
  );
}

/** What differs between a row and its mended form. `index` is its place among the rows of its file. */
export function rowRewrites(old: Row, mended: Row, index: number): Rewrite[] {
  const values = old.steps.flatMap(({ file, replace }, step): Rewrite[] => {
    const now = mended.steps[step]!;
    return [
      { at: ['mutation', step, 'file'], from: file, to: now.file },
      { at: ['mutation', step, 'replace', 'find'], from: replace?.find, to: now.replace?.find },
      { at: ['mutation', step, 'replace', 'with'], from: replace?.with, to: now.replace?.with },
    ];
  });
  return [
    ...listRewrites(['files'], old.files, mended.files),
    ...values,
    { at: ['says'], from: old.says, to: mended.says },
  ]
    .filter(({ from, to }) => from !== to)
    .map((rewrite) => ({ ...rewrite, at: ['rows', index, ...rewrite.at] }));
}

/** The keys that lead to a value as it is written, and that value. */
function locate(data: unknown, at: Keys): { keys: Keys; value: unknown } {
  const keys: Keys = [];
  let value = data;
  for (const key of at) {
    if (typeof key === 'number' && !Array.isArray(value)) continue;
    keys.push(key);
    value = isRecord(value) || Array.isArray(value) ? (value as Record<string, unknown>)[key] : undefined;
  }
  return { keys, value };
}

export async function withRewrites(content: string, file: string, rewrites: Rewrite[]): Promise<string> {
  const dataOf = (text: string, merge: boolean): unknown =>
    /\.json$/i.test(file) ? json.parse(new TextView(text).text) : parse(text, { merge, maxAliasCount: -1 });
  let text = content;
  for (const { at, to } of rewrites) {
    const meant = dataOf(text, true);
    // The gate named "gate" may stand under a key of its own.
    const isTheGate = at[0] === 'gates' && locate(meant, at.slice(0, 2)).value === undefined;
    const { keys, value } = locate(meant, isTheGate ? at.slice(1) : at);
    // It is so already where the value is an alias of one that has been rewritten.
    if (isDeepStrictEqual(value, to)) continue;
    // A key that comes from a YAML merge is first written out, so that the row it comes from stays as it is.
    const written = dataOf(text, false);
    const merged = keys
      .map((_, last) => keys.slice(0, last + 1))
      .find((one) => locate(written, one).value === undefined);
    if (merged) text = await editAt(text, file, pointerTo(merged), locate(meant, merged).value);
    text = await editAt(text, file, pointerTo(keys), to);
  }
  return text;
}
