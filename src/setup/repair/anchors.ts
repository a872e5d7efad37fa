// What the `find` of a replace step has most likely become, after its file was edited.
import { distance } from 'fastest-levenshtein';
import { lineEnd, lineStart, type Span } from '../../mutate/syntax.js';

export interface Anchored {
  find: string;
  with: string;
}

const MOST_CANDIDATES = 3;
/** Words of the file times words of the anchor. Past it, nothing is looked for. */
const MOST_COMPARISONS = 20_000_000;
/** Under 1, so that a word that has changed is taken in rather than left out. */
const OTHER_WORD = 0.9;

interface Word extends Span {
  text: string;
}

/** Space is left out, so that a formatter's changes cost nothing. */
const wordsOf = (text: string): Word[] =>
  Array.from(text.matchAll(/[\p{L}\p{N}_]+|\S/gu), ({ 0: word, index }) => ({
    text: word,
    start: index,
    end: index + word.length,
  }));

/** The stretches that take the fewest edits of words to become `find`, the nearest first. */
function nearestSpans(text: string, find: string): Span[] {
  const wanted = wordsOf(find).map((word) => word.text);
  const words = text.length * wanted.length > 4 * MOST_COMPARISONS ? [] : wordsOf(text);
  const costs = new Map<string, number[]>();
  const costsOf = (word: string) =>
    wanted.map((one) => Math.min(OTHER_WORD, distance(one, word) / Math.max(one.length, word.length)));

  // Entry n: the cheapest way to match the first n wanted words with a stretch that ends here.
  let column = Array.from({ length: wanted.length + 1 }, (_, cost) => ({ cost, from: 0 }));
  const found: (Span & { cost: number })[] = [];
  for (const [index, word] of words.entries()) {
    if (!costs.has(word.text)) costs.set(word.text, costsOf(word.text));
    const next = [{ cost: 0, from: index + 1 }];
    for (const [at, swap] of costs.get(word.text)!.entries()) {
      const gap = column[at + 1]!.cost < next[at]!.cost ? column[at + 1]! : next[at]!;
      const [best, extra] = column[at]!.cost + swap <= gap.cost + 1 ? [column[at]!, swap] : [gap, 1];
      next.push({ cost: best.cost + extra, from: best.from });
    }
    column = next;
    const { cost, from } = next.at(-1)!;
    if (from <= index && cost <= 0.45 * wanted.length) found.push({ start: words[from]!.start, end: word.end, cost });
  }
  const spans: Span[] = [];
  for (const span of found.sort((a, b) => a.cost - b.cost)) {
    const isApart = spans.every(({ start, end }) => end <= span.start || span.end <= start);
    if (isApart && spans.push(span) === MOST_CANDIDATES) break;
  }
  return spans;
}

function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return { head, tail };
}

/** The old step's edit, made to the new text where the two changes lie apart. Else the old replacement as it is. */
function replacementFor(now: string, { find, with: by }: Anchored): string {
  const [edit, drift] = [sharedEnds(find, by), sharedEnds(find, now)];
  if (find.length - drift.tail <= edit.head) {
    return now.slice(0, now.length - find.length + edit.head) + by.slice(edit.head);
  }
  if (find.length - edit.tail <= drift.head) {
    return by.slice(0, by.length - edit.tail) + now.slice(find.length - edit.tail);
  }
  return by === now ? shiftedNumbers(now, find, by) : by;
}

/** The row made `COUNT=9` into `COUNT=10`, which the file now says itself. So it makes that into `COUNT=11`. */
function shiftedNumbers(now: string, find: string, by: string): string {
  const [was, became] = [find, by].map((text) => (text.match(/\d+/g) ?? []).map(Number)) as [number[], number[]];
  return now.replace(/\d+/g, (number) => {
    const step = (became.shift() ?? 0) - (was.shift() ?? 0);
    return step === 0 ? number : String(Math.abs(Number(number) + step));
  });
}

/** A step for a stretch, with as many whole lines around it as it takes to occur only once. */
function uniqueStep(text: string, span: Span, by: string): Anchored {
  let { start, end } = span;
  for (let lines = 0; text.indexOf(text.slice(start, end)) !== text.lastIndexOf(text.slice(start, end)); lines++) {
    start = lineStart(text, Math.max(0, start - Math.min(lines, 1) - (lines >> 3) ** 3));
    end = lineEnd(text, Math.min(text.length, end + Math.min(Math.max(lines - 1, 0), 1)));
  }
  return { find: text.slice(start, end), with: text.slice(start, span.start) + by + text.slice(span.end, end) };
}

/** Steps that could stand for one whose `find` is gone from a text, or now occurs twice. The likeliest comes first. */
export function anchorsLike(text: string, old: Anchored, all = false): Anchored[] {
  const [, before = '', after = ''] = /^(\s*)[^]*?(\s*)$/.exec(old.find)!;
  return nearestSpans(text, old.find).map((words) => {
    const start = words.start - (text.endsWith(before, words.start) ? before.length : 0);
    const end = words.end + (text.startsWith(after, words.end) ? after.length : 0);
    const by = replacementFor(text.slice(start, end), old);
    return all ? { find: text.slice(start, end), with: by } : uniqueStep(text, { start, end }, by);
  });
}
