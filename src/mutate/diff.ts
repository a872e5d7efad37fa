import { structuredPatch } from 'diff';
import type { Edit } from '../base/edit.js';
import { count, shorten } from '../base/words.js';
import type { Step } from '../table/model.js';
import { contentOf, spliceBetween } from './change.js';

const CONTEXT = 3;
const MOST_LINES = 200;
const LONGEST_LINE = 400;
const LF = 0x0a;

function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(LF); at !== -1; at = bytes.indexOf(LF, at + 1)) lines++;
  return lines;
}

/** Only the lines around the difference are compared, so the size of the file hardly matters. */
function hunks(before: Buffer, after: Buffer): string[] {
  const { start, end } = spliceBetween(before, after);
  let [from, to] = [start, end];
  for (let line = 0; line <= CONTEXT; line++) {
    from = from > 0 ? before.lastIndexOf(LF, from - 1) : -1;
    to = before.indexOf(LF, to) + 1 || before.length;
  }
  from++;
  const [old, now] = [before.subarray(from, to), after.subarray(from, after.length - (before.length - to))];
  if (old.includes(0) || now.includes(0)) return [`Binary content differs from byte ${start}`];
  const skipped = countLines(before.subarray(0, from));
  const options = { context: CONTEXT, maxEditLength: 2 * MOST_LINES };
  const patch = structuredPatch('', '', old.toString(), now.toString(), '', '', options);
  if (!patch) {
    const side = (bytes: Buffer, sign: string) =>
      bytes
        .toString()
        .split('\n', 20)
        .map((line) => sign + line);
    const summary = `@@ ${count(countLines(old), 'line')} from line ${skipped + 1} become ${countLines(now)} @@`;
    return [summary, ...side(old, '-').slice(0, countLines(old)), ...side(now, '+').slice(0, countLines(now)), '…'];
  }
  const range = (first: number, lines: number) => `${first + skipped - (lines === 0 ? 1 : 0)},${lines}`;
  return patch.hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
}

/** The text that a step itself holds and puts in a file. What a filter, a function or `$1` gives may be the file's own. */
export function writtenBy(step: Step): string[] {
  const added = (step.patch ?? []).flatMap((patch) => patch.hunks.flatMap((hunk) => hunk.lines));
  return [
    ...[step.append, step.prepend, step.write, step.create, step.replace?.with].flatMap((text) => text || []),
    ...Object.entries(step.set ?? {}).map(([pointer, value]) => `${pointer}: ${JSON.stringify(value)}`),
    ...added.filter((line) => line.startsWith('+')).map((line) => line.slice(1)),
  ].flatMap((text) => text.replace(/\n$/, '').split('\n'));
}

const onlyWritten = (lines: string[]): string[] => [
  '@@ only what the row writes is shown, as it touches a file that git ignores @@',
  ...lines.map((line) => `+${line}`),
];

/** A unified diff for people to read: a long one is cut short. Given what was `written`, it shows nothing else. */
export function diffOf({ before, after }: Edit, name: string, written?: string[]): string {
  const modes = before && after && before.mode !== after.mode ? [before.mode, after.mode] : [];
  const body = contentOf(before).equals(contentOf(after))
    ? []
    : written
      ? onlyWritten(written)
      : hunks(contentOf(before), contentOf(after));
  const lines = [
    `--- ${before ? `a/${name}` : '/dev/null'}`,
    `+++ ${after ? `b/${name}` : '/dev/null'}`,
    ...modes.map((mode, index) => `${index === 0 ? 'old' : 'new'} mode ${mode.toString(8)}`),
    ...body.slice(0, MOST_LINES).map((line) => shorten(line, LONGEST_LINE)),
    ...(body.length > MOST_LINES ? [`… ${count(body.length - MOST_LINES, 'more line')}`] : []),
  ];
  // Through a buffer, as a slice of a string would keep the whole file alive.
  return Buffer.from(`${lines.join('\n')}\n`).toString();
}
