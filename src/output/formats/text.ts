import { normalName } from '../../table/model.js';
import { stemsOf } from '../checks.js';
import { type Check, type Format, inSuite, type Status } from '../format.js';
import { detach, Output } from '../output.js';

const WORDS: Record<Status, string[]> = {
  passed: ['ok', 'OK', 'PASS', '✓', '✔'],
  failed: ['FAILED', 'FAIL', 'not ok', '✗', '✖', '×', '✕'],
  skipped: ['skip', 'SKIP', '﹣'],
};
const STATUS = new Map(
  Object.entries(WORDS).flatMap(([status, words]) => words.map((word) => [word, status as Status])),
);
/** node:test announces a suite with one of these, then reports its tests, and then the suite. */
const OPENERS = ['▶', '# Subtest'];
const WORD = `(${[...STATUS.keys(), ...OPENERS].join('|')})\\ufe0f?`;
const MARKED = new RegExp(
  `^[ \\t]*(?:[[(] *${WORD} *[\\])]:?|${WORD}(?::(?!:)|(?=[ \\t])|(?<![a-zA-Z])))[ \\t]*(\\S.*)$`,
  'gm',
);

const SUMMARY =
  /^(\d+(\/\d+| of \d+)? (problem|error|warning|issue|test|check|file|module|pass|fail|skip)(s|ed|ped|ing|ures?)?\b|[\d/]+$|\(.*\)$)/i;
const CLOSING_WORDS =
  /^(failing tests$|built in \d|no (problem|error|issue)s found|all (\d+ \w+$|(\d+ )?\w* ?(passed|ok|green)\b))/i;
const DURATION = / (\([\d.]+ ?m?s\)|[\d.]+ms|· <?[\d.]+m?s)$/;
const TAP_DIRECTIVE = / # (TODO|SKIP)\b.*/i;
/** What node:test puts after the time of a TODO or a skip. */
const SPEC_DIRECTIVE = /(?<= \([\d.]+ms\)) # .*/;
/** A test that node:test shows as failed, though it never ran. */
const CANCELLED =
  /^ *(?:✖ |not ok \d+ - )(.+)\n(?: *'test did not finish before its parent| *---\n(?: +\w+:.*\n){0,6}? +failureType: 'cancelledByParent')/gm;
const MOST_HELD = 10_000;

interface Mark {
  line: string;
  word: string;
  /** What follows the word, less a directive. */
  rest: string;
  /** None for an opener. */
  status?: Status;
}

function toMark([line, bracketed, bare, written]: RegExpExecArray): Mark {
  const word = (bracketed ?? bare)!;
  const rest = written!.replace(word.endsWith('ok') ? TAP_DIRECTIVE : SPEC_DIRECTIVE, '');
  return { line, word, rest, status: rest === written ? STATUS.get(word) : 'skipped' };
}

/** The status that a line is marked with, if it is marked. */
export function markOf(line: string): Status | undefined {
  const match = line.matchAll(MARKED).next().value;
  return match && (toMark(match).status ?? 'skipped');
}

function nameOf({ word, rest }: Mark, isLabel: (name: string) => boolean): string | undefined {
  const written = normalName(rest);
  if (isLabel(written)) return written;
  const name = written.replace(DURATION, '').replace(/:$/, '');
  if (stemsOf(name).some(isLabel)) return name;
  if (SUMMARY.test(name) || CLOSING_WORDS.test(name)) return undefined;
  const isTap = word === '# Subtest' || (word.endsWith('ok') && /^\d+ /.test(name));
  const bare = (word.endsWith('ok') ? name.replace(/^\d+ /, '') : name).replace(/^- /, '');
  return isTap ? bare.replace(/\\([#\\])/g, '$1') : bare;
}

function cancelledIn(output: Output): Set<string> {
  return new Set(Array.from(output.passages(CANCELLED), ([, name]) => detach(name!.replace(DURATION, ''))));
}

/** Marked lines. What an unmarked line names is a matter for `mention.ts`, as it depends on the baseline. */
export const text: Format = {
  *read({ output, isLabel }) {
    const suites: { name: string; checks: Check[] }[] = [];
    // node:test lists its failures again at the end, without their suites.
    const listed = new Set<string>();
    let cancelled: Set<string> | undefined;
    for (const match of output.matches(MARKED)) {
      const mark = toMark(match);
      const { line, word, rest } = mark;
      const name = nameOf(mark, isLabel);
      if (name === undefined || (word === '✖' && listed.has(rest) && suites.length === 0)) continue;
      if (word === '✖' && DURATION.test(rest) && listed.size < MOST_HELD) listed.add(detach(rest));
      const closes = suites.at(-1)?.name === name && word !== '# Subtest';
      if (!mark.status && !closes) {
        if (suites.length < 100) suites.push({ name, checks: [] });
        continue;
      }
      const neverRan = ['✖', 'not ok'].includes(word) && (cancelled ??= cancelledIn(output)).has(name);
      const status = neverRan ? 'skipped' : mark.status;
      const inner = closes ? suites.pop()!.checks : [];
      const parent = inner.length > 0 && (DURATION.test(rest) || word.endsWith('ok'));
      const checks: Check[] = [
        ...inner.map((check) => inSuite(check, name, status === 'skipped')),
        ...(status ? [{ name, status, line, parent }] : []),
      ];
      const open = suites.at(-1)?.checks;
      if (open && open.length < MOST_HELD) open.push(...checks);
      else yield* checks;
    }
    for (const suite of suites) yield* suite.checks;
  },
};
