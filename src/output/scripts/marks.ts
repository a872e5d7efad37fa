// Lines that start with a status word: a script's own `FAIL lint`, TAP, and most test runners' lists.
import { normalised, stemsOf } from '../checks.js';
import { detached, type Diagnostic, type Mark, placeAt, type Status, type Test } from '../diagnostic.js';
import type { Names } from '../format.js';
import { type Shape, TAKEN } from '../line-reader.js';
import { withoutCounts } from '../messages.js';
import { endsOf, fileIn, qualified } from '../names.js';
import { detach } from '../output.js';
import { inSuite } from '../failures.js';
import { TapNotes } from '../tap-notes.js';
import { IS_WHOLE_GATE, saysNotRun } from './wording.js';

const WORDS = {
  passed: ['ok', 'OK', 'PASS', '✓', '✔'],
  failed: ['FAILED', 'FAIL', 'not ok', '✗', '✖', '×', '✕'],
  skipped: ['skip', 'SKIP', '﹣'],
};
const STATUS = new Map(
  Object.entries(WORDS).flatMap(([status, words]) => words.map((word) => [word, status as Status])),
);
/** node:test announces a suite with one of these, then reports its tests, and then the suite. */
const OPENERS = ['▶', '# Subtest'];
/** It marks a TODO test that failed. With no directive after it, it is a script's warning and no mark. */
const FAILED_TODO = '⚠';
const WORD = `(${[...STATUS.keys(), ...OPENERS, FAILED_TODO].join('|')})\\ufe0f?`;
const MARKED = new RegExp(
  `^[ \\t]*(?:[[(] *${WORD} *[\\])]:?|${WORD}(?::(?!:)|(?=[ \\t])|(?<![a-zA-Z])))[ \\t]*(\\S.*)$`,
);

const SUMMARY =
  /^(\d+(\/\d+| of \d+)? (problem|error|warning|issue|test|check|file|module|pass|fail|skip)(s|ed|ped|ing|ures?)?\b|[\d/]+$|\(.*\)$)/i;
const CLOSING_WORDS =
  /^(failing tests$|built in \d|no (problem|error|issue)s found|all (\d+ \w+$|(\d+ )?\w* ?(passed|ok|green)\b))/i;
const DURATION = / (\([\d.]+ ?m?s\)|(in )?[\d.]+ms|· <?[\d.]+m?s)$/;
const TAP_DIRECTIVE = / # (TODO|SKIP)\b.*/i;
/** What node:test puts after the time of a TODO or a skip. */
const SPEC_DIRECTIVE = /(?<= \([\d.]+ms\)) # .*/;
/** `✗ lint failed`, `✗ check "lint" failed` and `FAIL [lint] why` hold more than the name. */
const NAME_AMONG_WORDS = /^(?:check )?["'`]?(.+?)["'`]? (?:check )?(?:failed|passed)(?:[.!]?$|: | \()|^\[([^\]]+)\]/i;
const TAP_START = /^(?:TAP version \d|1\.\.\d+$|# Subtest)/;
const PLAIN_PASS = /^ *[✓✔] /;
const MOST_IN_A_SUITE = 10_000;
const MOST_SUITES = 100;

interface Marked {
  word: string;
  /** What follows the word, less a directive. */
  rest: string;
  /** None for an opener. */
  status?: Status;
}

function markOf(line: string): Marked | undefined {
  const [, bracketed, bare, written] = MARKED.exec(line) ?? [];
  if (written === undefined) return undefined;
  const word = (bracketed ?? bare)!;
  const directive = word.endsWith('ok') ? TAP_DIRECTIVE : SPEC_DIRECTIVE;
  const rest = written.includes('#') ? written.replace(directive, '') : written;
  if (word === FAILED_TODO && rest === written) return undefined;
  return { word, rest, status: rest === written ? STATUS.get(word) : 'skipped' };
}

function nameOf({ word, rest }: Marked, { isLabel }: Names): string | undefined {
  const written = normalised(rest);
  if (isLabel(written)) return written;
  const name = written.replace(DURATION, '').replace(/:$/, '');
  if (stemsOf(name).some(isLabel)) return name;
  if (/\d/.test(name) && stemsOf(withoutCounts(name)).some(isLabel)) return withoutCounts(name);
  if (SUMMARY.test(name) || CLOSING_WORDS.test(name)) return undefined;
  const isTap = word === '# Subtest' || (word.endsWith('ok') && /^\d+ /.test(name));
  const bare = (word.endsWith('ok') ? name.replace(/^\d+ /, '') : name).replace(/^- /, '');
  if (isTap) return bare.replace(/\\([#\\])/g, '$1');
  const inner = /ed\b|^\[/i.test(bare) ? NAME_AMONG_WORDS.exec(bare)?.slice(1).find(Boolean) : undefined;
  if (inner !== undefined && isLabel(inner)) return inner;
  // `✗ verify failed` sums the gate up, where `✗ tests failed` and `✗ lint.sh failed` may be checks of it.
  const sumsUp =
    inner !== undefined && bare.endsWith(' failed') && IS_WHOLE_GATE.test(inner) && !/test|\./i.test(inner);
  return sumsUp ? undefined : bare;
}

function diagnosticOf(line: string, check: string, { rest, status }: Marked, names: Names, tool?: string): Mark | Test {
  // A test in its suites, as in `suite > test 3ms`.
  const isInSuite = check.includes(' > ') && DURATION.test(rest);
  const mark: Mark | Test =
    tool || isInSuite
      ? { kind: 'test', tool, check, status: status!, text: line, listed: true, parent: false }
      : { kind: 'mark', check, status: status!, text: line, listed: true };
  if (isInSuite) Object.assign(mark, { id: check, aliases: endsOf(check.split(' > '), ' > ') });
  if (status !== 'failed') return mark;
  // A check may well be named after the file that it watches, so only a detail names one.
  const stem = stemsOf(check).at(-1)!;
  return { ...mark, place: placeAt(fileIn(/^\S+\.\w+$/.test(stem) ? check : check.slice(stem.length), names)) };
}

export const marks: Shape = {
  sign: new RegExp(String.raw`^(?:[ \t]*(?:[[(] *)?${WORD}|TAP version|1\.\.|# )`),
  reader(task) {
    const suites: { name: string; inner: Diagnostic[] }[] = [];
    const notes = new TapNotes(task);
    let isTap = false;

    const failed = new Set<string>();

    /** A script's check did not run if it says so, or if it blames one that failed before it: `FAIL lint (needs build)`. */
    function isBlocked({ check }: Mark, { rest }: Marked): boolean {
      const name = stemsOf(check).find(task.isLabel) ?? stemsOf(check).at(-1)!;
      const detail = rest.slice(rest.indexOf(name) + name.length);
      const words = detail.match(/[^\s()"'`,:]+/g) ?? [];
      if (failed.size < MOST_IN_A_SUITE) failed.add(detach(name));
      return saysNotRun(detail) || (words.length <= 6 && words.some((word) => word !== name && failed.has(word)));
    }

    /** Into the open suite, or else out. */
    function place(found: Diagnostic[]): Diagnostic[] {
      const open = suites.at(-1)?.inner;
      if (open && open.length < MOST_IN_A_SUITE) {
        for (const one of found) open.push(detached(one));
        return TAKEN;
      }
      return found.filter((one) => one.status !== 'failed' || !task.failures.hold(one));
    }

    function read(line: string, next: string): Diagnostic[] | undefined {
      if (notes.isOpen) return place(notes.read(line, next));
      if (suites.length === 0 && PLAIN_PASS.test(line) && !task.needsPass(line)) return TAKEN;
      isTap ||= TAP_START.test(line);
      const mark = markOf(line);
      if (!mark) return void notes.noteComment(line);
      const { word, rest, status } = mark;
      const name = nameOf(mark, task);
      if (name === undefined) return undefined;
      const closes = suites.at(-1)?.name === name && word !== '# Subtest';
      if (!status && !closes) {
        if (suites.length < MOST_SUITES) suites.push({ name: detach(name, 2000), inner: [] });
        return TAKEN;
      }
      const inner = closes ? suites.pop()!.inner : [];
      const parent = inner.length > 0 && (DURATION.test(rest) || word.endsWith('ok'));
      const tests = inner.map((one) => inSuite(one, name, status === 'skipped'));
      const found = parent ? tests.map((one) => (one.kind === 'test' ? qualified(one) : one)) : tests;
      if (!status) return place(found);
      const isPoint = word.endsWith('ok') && ((isTap && /^\d/.test(rest)) || /^ +---$/.test(next));
      const own = diagnosticOf(line, name, mark, task, isPoint ? 'tap' : task.runner?.tool);
      if (own.kind === 'test') own.parent = parent;
      if (own.kind === 'test' && isPoint && notes.opens(own, found, next)) return place(found);
      return place([
        ...found,
        task.runner?.blocked || (own.kind === 'mark' && status === 'failed' && isBlocked(own, mark))
          ? { ...own, status: 'skipped', skip: 'blocked' }
          : own,
      ]);
    }

    return {
      isOpen: () => notes.isOpen,
      read,
      end() {
        const unclosed = [...suites.splice(0).flatMap(({ inner }) => inner), ...notes.close()];
        return place(unclosed);
      },
    };
  },
};
