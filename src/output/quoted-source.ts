// Tells what a gate says from the source code that it shows in stack traces, code frames, diffs and listings.
import { Output } from './output.js';
import { type Line, PerTask } from './prefixes.js';
import { hunkTracker } from './shapes/diffs.js';

/** A test runner may put `#` or `E` before each line of an error. */
const RELAYED = /^(?: *# |E(?= {2}))/;
const CARET = /^\s*(?:[~^]*\^[\s~^]*$|~+$|\^-*\^? \w)/;
/** `/a/b.js:3`, which Node prints above the line that threw. */
const THROWN_AT = /^(?:(?:file:\/\/)?\/.+|\[\w+\]|node:\S+):\d+$/;
/** Python's frames and warnings, under which the source is indented. */
const PYTHON_FRAME = /^[\s|]*File ".+", line \d+|^\s*\S+\.py:\d+: \w*Warning: /;
const SHOWS_EXPRESSION = /The expression evaluated to a falsy value:$/;
const QUOTED_LINE = new RegExp(
  [
    String.raw`^\s*(?:> *)?\d+(?: +\d+)? ?[|│]`, // a code frame
    String.raw`^\++ `, // a shell's trace
    String.raw`^\s+(?:at|from|❯) .*:\d+`, // a stack frame
    String.raw`^\S.*: line \d+: \x60.*'$`, // the line that a shell could not parse
  ].join('|'),
);
/** The rest of such a line is source, or a command. */
const QUOTED_END = /(?<= line \d+, near )".*|(?<=Error: Command(?: failed: | '\[)).*/;
/** `___ test_adds ___` opens a listing of the test's source, and a rule of another kind closes it. */
const LISTING = { opens: /^_{3,} \S.* _{3,}$/, closes: /^(?:-{3,}|={3,}) /, source: /^(?: {4}|>)/ };
const GOROUTINE = /^goroutine \d+ \[.*\]:$/;

const indentOf = (text: string): number => text.search(/[^\s|]/);

/** Follows the lines of one task. Says of each whether it is quoted, as far as it and the lines above it show. */
function quoteTracker(): (line: string) => boolean {
  const isInHunk = hunkTracker();
  let frameIndent = Infinity;
  let [isNextQuoted, inListing, inStack] = [false, false, false];
  return (line) => {
    const text = line.replace(RELAYED, '');
    if (isInHunk(line)) return true;
    if (!text.trim()) return (inStack = false);
    const isQuoted = isNextQuoted || inStack || indentOf(text) > frameIndent;
    if (!isQuoted) frameIndent = PYTHON_FRAME.test(text) ? indentOf(text) : Infinity;
    isNextQuoted = THROWN_AT.test(text) || SHOWS_EXPRESSION.test(text);
    inStack ||= GOROUTINE.test(text);
    inListing = LISTING.opens.test(line) || (inListing && !LISTING.closes.test(line));
    return isQuoted || (inListing && LISTING.source.test(line)) || QUOTED_LINE.test(text);
  };
}

const LONGEST_LOOK = 2000;
/** A string in code, with the word before it: `echo 'text'` or `log("text")`. */
const LITERAL = /(\w{1,20}[ (]\w?)?("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)/g;

/** How a script spells a message, up to the message's end. Output that holds `echo 'port too low` is showing the script. */
export function spellingsOf(message: string, script: string): string[] {
  const lines = script.split('\n').filter((line) => line.includes(message) && line.length < LONGEST_LOOK);
  return lines
    .flatMap((line) => [...line.matchAll(LITERAL)])
    .filter(([, word, literal]) => word && literal?.includes(message))
    .map(([code]) => code.slice(0, code.lastIndexOf(message) + message.length));
}

/** An output with its quoted source left out. `lines` gives its lines, and one that holds a piece of `code` is source too. */
export function withoutSource(lines: () => Iterable<Line>, code: string[] = []): Output {
  return new Output(function* () {
    // Each line waits for the next of its task, since a caret under it shows that it is source.
    const tasks = new PerTask(() => ({ isQuoted: quoteTracker(), waiting: '' }));
    for (const line of lines()) {
      const task = tasks.of(line);
      const start = line.text.slice(0, LONGEST_LOOK);
      const isCaret = CARET.test(line.text.replace(RELAYED, '').trimStart().slice(0, LONGEST_LOOK));
      yield isCaret ? '\n' : task.waiting;
      const isSource = task.isQuoted(start) || code.some((piece) => line.text.includes(piece));
      const said = isSource ? '' : line.text.replace(QUOTED_END, '');
      task.waiting = line.prefix ? `${line.prefix} ${said}\n` : `${said}\n`;
    }
    for (const { waiting } of tasks.all) yield waiting;
  });
}

/** Exceptions that a program prints on one line as it dies: Go's, Rust's, Java's, PHP's and Ruby's. */
const UNCAUGHT =
  /^(?:(panic: .+)|(thread 'main'.* panicked at .+)|Exception in thread "main" (.+)|(?:PHP )?Fatal error: +Uncaught (.+)|\S+:\d+:in [`'].*?': (.+ \([A-Z][\w:]*\))$)/;
const TRACEBACK = 'Traceback (most recent call last):';
const CHAINED = /^(?:During handling of the above|The above exception was the direct cause)/;
const SIGNS = ['Traceback (', '^\n', '^\r', 'panic', 'Exception in thread', 'Uncaught', ':in `', ":in '"];

/** The first line of the first exception that nothing caught. */
export function uncaughtException(output: Output, lines: () => Iterable<Line>): string | undefined {
  if (!output.hasRaw(SIGNS)) return undefined;
  let [above, twoAbove] = ['', ''];
  let isNext = false;
  // Python prints the causes of an exception before it.
  let found: string | undefined;
  for (const { text } of lines()) {
    if (text === '') continue;
    if (found !== undefined && !CHAINED.test(text)) break;
    if (isNext && /^\S/.test(text)) [found, isNext] = [text, false];
    else if (found !== undefined) found = undefined;
    // A test runner draws a rule over a traceback that it caught.
    else if (text === TRACEBACK) isNext = !above.startsWith('-----');
    else if (THROWN_AT.test(twoAbove) && /^\s*\^+$/.test(text)) isNext = true;
    else found = UNCAUGHT.exec(text.slice(0, LONGEST_LOOK))?.slice(1).find(Boolean);
    [above, twoAbove] = [text, above];
  }
  return found;
}
