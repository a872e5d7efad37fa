import { detach, type Output } from './output.js';

const WHOLE = 14;
const TAIL = 6;
const AFTER = 3;
const MOST_FOCUSED = 4;

/** The lines worth showing: all of a short output, or else those of interest, what follows them, and the end. */
export function excerpt(output: Output, ofInterest: string[] = [], tailLength = TAIL): string {
  const wanted = new Set(ofInterest.slice(0, MOST_FOCUSED).map((line) => line.trim().slice(0, 200)));
  const most = Math.max(WHOLE, tailLength);
  const found: string[] = [];
  let last = '';
  let beforeLast = '';
  for (const block of output.blocks()) {
    for (const line of wanted) {
      const at = block.indexOf(line);
      if (at === -1) continue;
      const from = block.lastIndexOf('\n', at) + 1;
      const lines = block.slice(from).split('\n', 1 + AFTER);
      found.push(...lines.filter((one) => one.trim() && !found.includes(one)).map((one) => detach(one)));
      wanted.delete(line);
    }
    [beforeLast, last] = [last, block];
  }
  const end = (beforeLast + last).split('\n').filter((line) => line.trim());
  const kept = end.slice(end.length <= most ? 0 : -tailLength).map((line) => detach(line));
  const above = found.filter((line) => !kept.includes(line));
  return [...above, ...(end.length > kept.length ? ['…'] : []), ...kept].join('\n');
}
