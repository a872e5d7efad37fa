// The places where a script complains, and which of them printed a line.
import { groupBy } from '../../base/collections.js';
import type { Span } from '../../mutate/syntax.js';
import { type Call, hasHole, hole, type Literal, piecesOf } from './literal.js';

/**
 * - `complaint`: given to a function of the script's own, as in `fail "no title"`, or printed after a word such as FAIL
 * - `print`: merely printed
 * - `summary`: printed whenever anything fails, as `3 problems`
 * - `listed`: in a list or a variable, from where it may be printed
 * - `target`: a target of a makefile, which make names when its recipe fails
 */
export type Role = 'complaint' | 'print' | 'summary' | 'listed' | 'target';

export interface Message extends Span {
  role: Role;
  /** Its fixed text, around the values that are filled in. */
  pieces: string[];
  call?: Call;
  /** The name of its rule, as in `problem('no-dump', '…')`. */
  rule?: Literal;
  /** Every literal that is printed with it. */
  literals: Literal[];
  /** The script stops there, so it hides the checks that follow. */
  stops: boolean;
}

const PRINTS = /^(echo|printf|print|puts|console\.\w+|(\w+\.)*std(err|out)\.write|fmt\.\w+)$/;
const COMPARES =
  /(^|\.)(includes|has|get|count|find\w*|index\w*|(starts|ends)with|r?split\w*|replace\w*|[lr]?strip|join|add_argument|ArgumentParser|\w*exec\w*|spawn\w*|e?grep|rg|git|sed|awk|test|\[)$/i;
const REASSURES =
  /(^|[._])(ok|pass(ed)?|success|good|note|info|debug|warn\w*|section|header|heading|step|skip\w*|usage|hint)(\.\w+)?$/i;
export const FAILING_LEAD = /^\s*(\W{0,2}(FAIL(ED|URE)?|ERROR|error|Error|VIOLATION|FATAL|not ok)\b|[✗✖✘❌×🚫⛔])/u;
const SUMS_UP =
  /\0\W* (\w+ ){0,2}(problem|error|violation|issue|failure|finding|check|fail)|\b(failed|violated|(problem|error|violation|issue)s?( found| detected)?)\b[^\p{L}\0]*($|See )/iu;
/** The name of a function that complains. */
export const FAILS = /fail|bad|die|err|problem|violat|issue|complain/i;
const STOPS = /\b(exit|die|throw|raise|assert)\b/;
const FILLED_IN = /%[-\d.]*[sdrb]|\{\d?\}|\\(?:033|e|x1b)\[[\d;]*m|\p{Cc}\[[\d;]*m/gu;

const wordsIn = (text: string): string[] =>
  piecesOf(text)
    .join(' ')
    .match(/\p{L}{2,}/gu) ?? [];

/** The first line of a literal that reads as words, with a hole for each value. */
function sentenceOf({ kind, text }: Literal, labels: Set<string>): string | undefined {
  if (kind !== 'text') return undefined;
  if (labels.has(text)) return text;
  const lines = text.replace(FILLED_IN, hole('')).split(/\n|\\n/);
  return lines.slice(0, lines[0]?.trim() ? 1 : 2).find((line) => {
    const words = wordsIn(line.replace(FAILING_LEAD, '')).join(' ');
    if (FAILING_LEAD.test(line)) return /[\p{L}\d]/u.test(piecesOf(line.replace(FAILING_LEAD, '')).join(''));
    return /\S\s+\S/.test(line) ? words.length >= 5 : /\p{Lo}{3}/u.test(words);
  });
}

function roleOf(call: Call | undefined, sentence: string): Role {
  if (!call) return 'listed';
  return PRINTS.test(call.name) && !FAILING_LEAD.test(sentence) ? 'print' : 'complaint';
}

/** The length of a message's fixed text, if a line holds all of it in order. */
export function fit({ pieces }: Pick<Message, 'pieces'>, line: string): number {
  let [at, length] = [0, 0];
  for (const piece of pieces) {
    at = line.indexOf(piece, at);
    if (at === -1) return 0;
    at += piece.length;
    length += piece.length;
  }
  return length;
}

/** `labels` are the checks that the gate names when it passes, and `usual` the lines that it prints then. */
export function messagesOf(source: string, literals: Literal[], labels: Set<string>, usual: string[]): Message[] {
  const messages: Message[] = [];
  for (const own of groupBy(literals, (one) => one.call?.start ?? -one.start).values()) {
    const { call } = own[0]!;
    // In `fail secrets`, one word is all that is said.
    const word =
      FAILS.test(call?.name ?? '') && own[0]!.kind === 'text' && /^[\w-]{3,}$/.test(own[0]!.text) ? own[0] : undefined;
    const first = own.find((one) => sentenceOf(one, labels) !== undefined) ?? word;
    if (!first || COMPARES.test(call?.name ?? '')) continue;
    const sentence = sentenceOf(first, labels) ?? first.text;
    const { start, end } = call ?? first;
    const pieces = piecesOf(sentence)
      .map((piece) => piece.trim())
      .filter(Boolean);
    const role = roleOf(call, sentence);
    const isAside =
      REASSURES.test(call?.name ?? '') || (role === 'print' && usual.some((line) => fit({ pieces }, line)));
    const last = messages.at(-1);
    // The lines that are printed right after a complaint explain it.
    if (
      last?.call &&
      (isAside || role === 'print') &&
      /^[\s;]*$/.test(source.slice(last.end, start)) &&
      last.end <= start
    ) {
      last.end = end;
      last.literals.push(...own);
    } else if (!isAside) {
      const rule = own.find((one) => one.start < first.start && one.kind !== 'key');
      const isRule =
        rule &&
        !hasHole(rule.text) &&
        /^[\w:-]+$/.test(rule.text) &&
        /^\W*$/.test(source.slice(start + call!.name.length, rule.start));
      const stops = STOPS.test(
        source.slice(Math.max(0, start - 12), end + 40).replace(source.slice(first.start, first.end), ''),
      );
      const said = own.filter(
        (one) =>
          one === first ||
          (role !== 'listed' &&
            one.start > first.start &&
            /^[\s,+]*$/.test(source.slice(own[own.indexOf(one) - 1]!.end, one.start)) &&
            wordsIn(one.text).length > 3),
      );
      messages.push({ role, pieces, call, start, end, stops, literals: said, ...(isRule && { rule }) });
    }
  }
  for (const one of messages.filter(({ call }) => PRINTS.test(call?.name ?? '')).slice(-2)) {
    if (messages.length > 1 && SUMS_UP.test(one.literals[0]!.text.replace(FILLED_IN, hole('')))) one.role = 'summary';
  }
  return messages.sort((a, b) => a.start - b.start);
}

export const targetsOf = (makefile: string): Message[] =>
  Array.from(
    makefile.matchAll(/^(\w[\w./-]*) *:(?!=).*\n(?:\t.*\n?|.*(?<=\\\n.*)\n)+/gm),
    ({ 0: rule, 1: name = '', index }) => ({
      ...{
        role: 'target' as const,
        pieces: [name],
        start: index,
        end: index + rule.length,
        literals: [],
        stops: false,
      },
    }),
  );
