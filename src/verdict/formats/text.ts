import { normalName } from '../../table/model.js';
import type { Check, Format, Status } from '../format.js';
import { stemsOf } from '../names.js';

const WORDS: Record<Status, string[]> = {
  passed: ['ok', 'OK', 'PASS', '✓', '✔'],
  failed: ['FAILED', 'FAIL', 'not ok', '✗', '✖', '×', '✕'],
  skipped: ['skip', 'SKIP', '﹣'],
};
const STATUS = new Map(
  Object.entries(WORDS).flatMap(([status, words]) => words.map((word) => [word, status as Status])),
);
const WORD = `(${[...STATUS.keys(), '▶'].join('|')})\\ufe0f?`;
const MARKED = new RegExp(
  `^([ \\t]*)(?:[[(] *${WORD} *[\\])]:?|${WORD}(?::(?!:)|(?=[ \\t])|(?<![a-zA-Z])))[ \\t]*(\\S.*)$`,
  'gm',
);

const SUMMARY =
  /^(\d+(\/\d+| of \d+)? (problems?|errors?|warnings?|tests?|checks?|files?|passed|failed|passing|failing|skipped)\b|\d+\/\d+$|failing tests:|all (\d+ )?\w* ?(passed|ok|green)\b|\(\w+=\d+|\(\d+ tests?)/i;
const DURATION = / (\([\d.]+ ?m?s\)|[\d.]+ms|· <?[\d.]+m?s)$/;
/** TAP's directive, or what node:test puts after the time of a TODO or a skip. */
const DIRECTIVE = /(?<= \([\d.]+ms\)) # .*| # (TODO|SKIP)\b.*/i;
const MOST_HELD = 10_000;

/** The status that a line is marked with, if it is marked. */
export function markOf(line: string): Status | undefined {
  const [, , bracketed, bare, rest] = line.matchAll(MARKED).next().value ?? [];
  if (rest === undefined) return undefined;
  return DIRECTIVE.test(rest) ? 'skipped' : (STATUS.get((bracketed ?? bare)!) ?? 'skipped');
}

function nameOf(written: string, word: string, isLabel: (name: string) => boolean): string | undefined {
  const name = normalName(written);
  if (isLabel(name)) return name;
  const untimed = name.replace(DURATION, '');
  if (stemsOf(untimed).some(isLabel)) return untimed;
  if (SUMMARY.test(untimed) || (!/\p{L}/u.test(untimed) && /ok/.test(word))) return undefined;
  const unnumbered = /ok$/.test(word) ? untimed.replace(/^\d+ /, '') : untimed;
  return unnumbered.replace(/^- /, '').replace(/\\([#\\])/g, unnumbered === untimed ? '$&' : '$1');
}

/** Marked lines. What an unmarked line names is a matter for `mention.ts`, as it depends on the baseline. */
export const text: Format = {
  *read({ output, isLabel }) {
    // node:test announces a suite, then reports its tests, then the suite; and repeats the failures at the end.
    const suites: { name: string; checks: Check[] }[] = [];
    const timed = new Set<string>();
    for (const [line, , bracketed, bare, rest] of output.matches(MARKED)) {
      const word = (bracketed ?? bare)!;
      const name = nameOf(rest!.replace(DIRECTIVE, ''), word, isLabel);
      if (name === undefined || (word === '✖' && timed.has(rest!) && suites.length === 0)) continue;
      if (word === '✖' && DURATION.test(rest!) && timed.size < MOST_HELD) timed.add(rest!);
      const closes = suites.at(-1)?.name === name;
      if (word === '▶' && !closes) {
        if (suites.length < 100) suites.push({ name, checks: [] });
        continue;
      }
      const status = DIRECTIVE.test(rest!) ? 'skipped' : STATUS.get(word);
      const inner = closes ? suites.pop()!.checks : [];
      const own = status ? [{ name, status, line, parent: inner.length > 0 && DURATION.test(rest!) }] : [];
      const nested = inner.map((check) => ({
        ...check,
        status: status === 'skipped' ? status : check.status,
        within: [...(check.within ?? []), name],
      }));
      const open = suites.at(-1)?.checks;
      if (open && open.length < MOST_HELD) open.push(...nested, ...own);
      else yield* [...nested, ...own];
    }
    for (const suite of suites) yield* suite.checks;
  },
};
