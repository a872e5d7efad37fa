import { diffLines } from 'diff';
import { TextView } from '../../mutate/line-ends.js';
import type { StepDefinition } from '../../table/schema.js';

/** A shorter one, unless it is a whole line, would not stay unique for long. */
const SHORTEST_ANCHOR = 8;
const WORD = /[\p{L}\p{N}_\ud800-\udfff]/u;
const isWordy = (character: string | undefined): boolean => character !== undefined && WORD.test(character);

/** The step that puts `inserted` in place of a stretch, anchored on as few whole words as occur only once. */
function anchored(text: string, from: number, to: number, inserted: string): StepDefinition {
  const removed = text.slice(from, to);
  let [head, tail] = [0, 0];
  const shortest = Math.min(removed.length, inserted.length);
  while (head < shortest && removed[head] === inserted[head]) head++;
  while (head + tail < shortest && removed.at(-1 - tail) === inserted.at(-1 - tail)) tail++;
  const [first, last, middle] = [from + head, to - tail, inserted.slice(head, inserted.length - tail)];
  if (first === last && (first === text.length || first === 0)) {
    return first === text.length ? { append: middle } : { prepend: middle };
  }

  let [start, end] = [first, last];
  const isUnique = (find: string) => /[\p{L}\p{N}]/u.test(find) && text.indexOf(find) === text.lastIndexOf(find);
  const isSturdy = () => end - start >= SHORTEST_ANCHOR || (text[start - 1] ?? '\n') + (text[end] ?? '\n') === '\n\n';
  for (let turn = 0; ; turn++) {
    while (isWordy(text[start - 1]) && isWordy(text[start])) start--;
    while (isWordy(text[end]) && isWordy(text[end - 1])) end++;
    if ((isSturdy() && isUnique(text.slice(start, end))) || end - start === text.length) break;
    // It stays on its line while it can, and takes longer strides through text that repeats itself.
    const stride = 1 + (turn >> 6) ** 2;
    const [left, right] = [start > 0 && text[start - 1] !== '\n', end < text.length && text[end] !== '\n'];
    const goLeft = left === right ? turn % 2 === 0 : left;
    if (end === text.length || (goLeft && start > 0)) start = Math.max(0, start - stride);
    else end = Math.min(text.length, end + stride);
  }
  return { replace: { find: text.slice(start, end), with: text.slice(start, first) + middle + text.slice(last, end) } };
}

/** The steps that turn one content into another, a step for each place that differs. */
export function smallestEdit(original: string, edited: string): StepDefinition[] {
  let { text } = new TextView(original);
  let wanted = new TextView(edited).text;
  // Many editors end the last line whether or not they are asked to.
  if (text && !text.endsWith('\n') && wanted.endsWith('\n') && !wanted.startsWith(text)) wanted = wanted.slice(0, -1);
  if (wanted === text) return [];
  if (wanted.startsWith(text)) return [{ append: wanted.slice(text.length) }];
  const parts = wanted === '' ? undefined : diffLines(text, wanted, { maxEditLength: 2000 });
  if (!parts) return [{ write: wanted }];
  const steps: StepDefinition[] = [];
  let offset = 0;
  for (const [index, part] of parts.entries()) {
    const inserted = part.added ? part.value : parts[index + 1]?.added && part.removed ? parts[index + 1]!.value : '';
    if (part.removed || (part.added && !parts[index - 1]?.removed)) {
      const end = offset + (part.removed ? part.value.length : 0);
      steps.push(anchored(text, offset, end, inserted));
      text = text.slice(0, offset) + inserted + text.slice(end);
    }
    if (!part.removed) offset += part.value.length;
  }
  return steps;
}
