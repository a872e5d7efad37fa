// The places where a script complains, and which of them printed a line.
import { groupBy } from '../../base/collections.js';
import type { Span } from '../../mutate/syntax.js';
import { type Call, hasHole, hole, type Literal, piecesOf } from './literal.js';

/**
 * - `complaint`: given to a function of the script's own, as in `fail "no title"`, or printed after a word such as FAIL
 * - `print`: merely printed
 * - `summary`: no check of the project, as `3 problems` or `jq is not installed`
 * - `listed`: in a list or a variable, from where it may be printed
 * - `target`: a target of a makefile, which make names when its recipe fails
 */
export type Role = 'complaint' | 'print' | 'summary' | 'listed' | 'target';

export interface Message extends Span {
  role: Role;
  /** Its fixed text, around the values that are filled in. */
  pieces: string[];
  /** Its first line, with a hole for each of those values. */
  sentence: string;
  call?: Call;
  /** The name of its rule, as in `problem('no-dump', '…')`. */
  rule?: Literal;
  /** Every literal that is printed with it. */
  literals: Literal[];
  /** The script stops there, so it hides the checks that follow. */
  stops: boolean;
  /** The script goes on to exit with an error or to set its status, so this is surely a check. */
  fails: boolean;
}

const PRINTS = /^(echo|printf|print|puts|console\.\w+|(\w+\.)*std(err|out)\.write|fmt\.\w+)$/;
const THROWS = /^(\w*Error|SystemExit|sys\.exit)$/;
const COMPARES =
  /(^|\.)(includes|has|get|count|find\w*|index\w*|(starts|ends)with|r?split\w*|replace\w*|[lr]?strip|join|add_argument|ArgumentParser|\w*exec\w*|spawn\w*|e?grep|rg|git|sed|awk|test|\[)$/i;
const REASSURES =
  /(^|[._])(ok|pass(ed)?|success|good|note|info|debug|warn\w*|section|header|heading|step|skip\w*|usage|hint)(\.\w+)?$/i;
export const FAILING_LEAD = /^\s*(\W{0,2}(FAIL(ED|URE)?|ERROR|error|Error|VIOLATION|FATAL|not ok)\b|[✗✖✘❌×🚫⛔])/u;
const SUMS_UP =
  /\0\W* (\w+ ){0,2}(problem|error|violation|issue|failure|finding|check|fail)|\b(failed|violated|(problem|error|violation|issue)s?( found| detected)?)\b[^\p{L}\0]*($|See )/iu;
/** The name of a function that complains. */
export const FAILS = /fail|bad|die|err|problem|violat|issue|complain|assert|exit/i;
const STOPS = /\b(exit|die|throw|raise|assert)\b/;
const SETS_FAILURE = /^[^\n]*(\n[^\n]*)?(\b(exit|return|Exit)[ (]+[1-9]|\w ?\+?= ?[1-9]|\+\+|\+ ?1\b)/;
/** What stands before a message that is kept for later, as `message:` in a table of rules, or `errors+=(`. */
const NAMES_MESSAGE =
  /(\b(message|msg|errors?)["']? ?: ?\[?|\breturn \[|(err|fail|problem|issue|violation)\w*\+=\()\s*f?$/i;
/** A test of the machine or of the command line, and not of the project's files. */
const TESTS_SETUP = /\bcommand -v |\bwhich[ (]|\$#|\bargv\b|\bImportError\b/;
const COMPARISON_BEFORE = /(\bin|[=!]=)\s*f?$/;
const COMPARISON_AFTER = /^\s*((not )?in\b|[=!]=)/;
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
    // Variables that come first may be colours.
    const fixed = piecesOf(line).join(' ');
    if (FAILING_LEAD.test(fixed)) return /[\p{L}\d]/u.test(fixed.replace(FAILING_LEAD, ''));
    const words = wordsIn(line).join(' ');
    return /\S\s+\S/.test(line) ? words.length >= 5 : /\p{Lo}{3}/u.test(words);
  });
}

function roleOf({ call, start }: Literal, sentence: string, source: string): Role {
  const before = source.slice(Math.max(0, start - 200), start);
  if (TESTS_SETUP.test(/(\n.*(then|:|\{))?\n?.*$/.exec(before)![0])) return 'summary';
  if (!call) return NAMES_MESSAGE.test(before) ? 'complaint' : 'listed';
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

/** A summary comes last. Its words say so, or it is printed as the script exits, where the checks have a function to complain with. */
function markSummaries(messages: Message[]): void {
  const isDirect = ({ call }: Message) => [PRINTS, THROWS].some((name) => name.test(call?.name ?? ''));
  const gathered = messages.filter((one) => one.role === 'complaint' && one.call && !isDirect(one) && !one.stops);
  for (const one of messages.length > 1 ? messages.filter(isDirect).slice(-2) : []) {
    const texts = [one.sentence, one.literals[0]!.text.replace(FILLED_IN, hole(''))];
    const endsScript = one.stops && gathered.length > 1 && gathered.every(({ start }) => start < one.start);
    if (endsScript || texts.some((text) => SUMS_UP.test(text))) one.role = 'summary';
  }
}

/** `labels` are the checks that the gate names when it passes, and `usual` the lines that it prints then. */
export function messagesOf(source: string, literals: Literal[], labels: Set<string>, usual: string[]): Message[] {
  const messages: Message[] = [];
  for (const own of groupBy(literals, (one) => one.call?.start ?? -one.start).values()) {
    const { call } = own[0]!;
    // In `fail secrets`, one word is all that is said.
    const word =
      FAILS.test(call?.name ?? '') && own[0]!.kind === 'text' && /^[\w-]{3,}$/.test(own[0]!.text) ? own[0] : undefined;
    const isCompared = ({ start, end }: Literal) =>
      COMPARISON_AFTER.test(source.slice(end, end + 9)) ||
      COMPARISON_BEFORE.test(source.slice(Math.max(0, start - 9), start));
    const sentences = own.filter((one) => sentenceOf(one, labels) !== undefined && !isCompared(one));
    const isAssertion = /^assert/.test(call?.name ?? '');
    const first = sentences.at(isAssertion ? -1 : 0) ?? word;
    if (!first || COMPARES.test(call?.name ?? '')) continue;
    const sentence = sentenceOf(first, labels) ?? first.text;
    const { start, end } = call ?? first;
    const pieces = piecesOf(sentence)
      .map((piece) => piece.trim())
      .filter(Boolean);
    const role = roleOf(first, sentence, source);
    const isAside =
      (REASSURES.test(call?.name ?? '') && !isAssertion) ||
      (role === 'print' && usual.some((line) => fit({ pieces }, line)));
    const last = messages.at(-1);
    // The lines that are printed right after a complaint explain it.
    if (
      last?.call &&
      (isAside || role === 'print') &&
      /^[\s;]*$/.test(source.slice(last.end, start)) &&
      last.end <= start
    ) {
      last.end = end;
      last.fails ||= SETS_FAILURE.test(source.slice(end, end + 200));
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
      const fails =
        SETS_FAILURE.test(source.slice(end, end + 200)) ||
        (call ? FAILS.test(call.name.replace(PRINTS, '')) : role === 'complaint');
      messages.push({
        role,
        pieces,
        sentence,
        call,
        start,
        end,
        stops,
        fails,
        literals: said,
        ...(isRule && { rule }),
      });
    }
  }
  markSummaries(messages);
  return messages.sort((a, b) => a.start - b.start);
}
