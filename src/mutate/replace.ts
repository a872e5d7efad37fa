import { distance } from 'fastest-levenshtein';
import { unique } from '../base/collections.js';
import { count, quote } from '../base/words.js';
import type { Step } from '../table/model.js';
import { lineAt, type Replacement, TextView } from './line-ends.js';
import { Unapplied, withinTime } from './unapplied.js';

const MOST_COUNTED = 100;
const SEARCHED_LINES = 200_000;
const pairsOf = (text: string): string[] => Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2));

/** Where a dead anchor has most likely gone. */
function nearestText(text: string, find: string): string | undefined {
  const parts = find.split('\n').map((part) => part.trim().slice(0, 200));
  const wanted = parts.find((part) => part && !text.includes(part)) ?? parts.find(Boolean) ?? '';
  const pairs = pairsOf(wanted.toLowerCase());
  const shared = (line: string) => pairs.filter((pair) => line.includes(pair)).length / Math.max(1, pairs.length);
  const candidates = text
    .split('\n', SEARCHED_LINES)
    .map((line, index) => ({ line: line.trim().slice(0, 500), index }))
    .map((entry) => ({ ...entry, score: shared(entry.line.toLowerCase()) }))
    .filter(({ score }) => score >= 0.5)
    .sort((a, b) => b.score - a.score)
    .slice(0, 50);
  const [best] = candidates.sort((a, b) => b.score - a.score || distance(wanted, a.line) - distance(wanted, b.line));
  return (
    best &&
    `the nearest text is on line ${best.index + 1}: ${quote(best.line)}; to follow it, run: npx gate-mutate repair`
  );
}

/** `$1`, `$<name>`, `$&` and `$$`, as `String.replace` reads them. */
function substitute(template: string, match: RegExpExecArray): string {
  return template.replace(/\$(?:([$&])|(\d)(\d?)|<([^>]+)>)/g, (whole, symbol, first, second, name) => {
    if (symbol) return symbol === '$' ? '$' : match[0];
    if (name) return match.groups ? (match.groups[name] ?? '') : whole;
    const isGroup = (digits: string) => Number(digits) > 0 && Number(digits) < match.length;
    if (isGroup(first + second)) return match[Number(first + second)] ?? '';
    return isGroup(first) ? (match[Number(first)] ?? '') + second : whole;
  });
}

function* literalMatches(text: string, find: string, by: string, all: boolean): Generator<Replacement> {
  // "aa" is ambiguous in "aaa", so overlaps count unless every match is wanted.
  for (let at = text.indexOf(find); at !== -1; at = text.indexOf(find, at + (all ? find.length : 1))) {
    yield { start: at, end: at + find.length, text: by };
  }
}

/** By whole characters, unless the regex is written in the looser syntax that forbids it. */
function compile(regex: string, flags = 'm'): RegExp {
  const own = `g${flags.replace('g', '')}`;
  for (const tried of /[uv]/.test(own) ? [own] : [`${own}u`, own]) {
    try {
      return new RegExp(regex, tried);
    } catch {
      continue;
    }
  }
  throw new Unapplied(`the regex /${regex}/ is not valid with the flags ${quote(flags)}`);
}

function* regexMatches(text: string, regex: RegExp, by: string): Generator<Replacement> {
  for (const match of text.matchAll(regex)) {
    yield { start: match.index, end: match.index + match[0].length, text: substitute(by, match) };
  }
}

function first<T>(most: number, items: Iterable<T>): T[] {
  const taken: T[] = [];
  for (const item of items) if (taken.push(item) === most) break;
  return taken;
}

export function replaceIn(content: string, step: NonNullable<Step['replace']>, file: string): string {
  const { find, regex, flags, all = flags?.includes('g') ?? false } = step;
  const view = new TextView(content, find === undefined ? /\r|\\r/.test(regex!) : find.includes('\r'));
  const subject = find === undefined ? `the regex /${regex}/${flags ?? ''}` : quote(find);
  const most = all ? Infinity : MOST_COUNTED;
  const found =
    find === undefined
      ? withinTime(subject, () => first(most, regexMatches(view.text, compile(regex!, flags), step.with)))
      : first(most, literalMatches(view.text, find, step.with, all));
  if (found.length === 0) {
    throw new Unapplied(`${subject} is not in ${file}`, find === undefined ? undefined : nearestText(view.text, find));
  }
  if (found.length > 1 && !all) {
    const lines = unique(found.slice(0, 5).map(({ start }) => lineAt(view.text, start)));
    throw new Unapplied(
      `${subject} occurs ${count(found.length, 'time')}${found.length === most ? ' or more' : ''} in ${file}`,
      `see line ${lines.join(', ')}; lengthen it until it is unique, or add "all: true"`,
    );
  }
  return view.replace(found);
}
