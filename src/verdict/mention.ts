import { markOf } from './formats/text.js';
import { detach, type Output } from './output.js';
import { type Broken, quoteTest } from './quotes.js';

const WORD = /[\p{L}\p{N}_/-]/u;
/** A numbered line of source, as test runners and compilers show around an error. */
const CODE_FRAME = /^[ >❯]*\d+ *[|│]/;
/** Status words that mark no line, and still say plainly that the check did not fail. */
const SAYS_NO_FAILURE =
  /^\W*(pass(ed)?|skip(ped|ping)?|success)[\s:\]]|^(?!.*(fail|error|not )).*\W(passed|skipped|ok)\W*$/i;
const ESLINT_LINE = /^\s*\d+:\d+\s+(warning|error)\s/;

function* wholeWords(line: string, label: string): Generator<number> {
  for (let at = line.indexOf(label); at !== -1; at = line.indexOf(label, at + 1)) {
    if (!WORD.test(line[at - 1] ?? '') && !WORD.test(line[at + label.length] ?? '')) yield at;
  }
}

export function holdsWord(output: Output, label: string): boolean {
  for (const line of output.linesWith(label)) if (!wholeWords(line, label).next().done) return true;
  return false;
}

const isWarning = (line: string, label: string): boolean =>
  ESLINT_LINE.exec(line)?.[1] === 'warning' ||
  line.includes(`[Warning/${label}]`) ||
  (line.includes(`"${label}","severity":1`) && !line.includes(`"${label}","severity":2`));

/** A warning does not fail ESLint, so it proves nothing where something else turned the gate red. */
function warningsAreIdle(output: Output, red: boolean): boolean {
  return output.has(/^ *\d+:\d+ +error /m) || (red && !output.includes('too many warnings'));
}

/** The first unmarked line that names a label, by the trial's output alone. */
export function mention(output: Output, label: string, broken: Broken, red: boolean): string | undefined {
  let isQuote: ReturnType<typeof quoteTest> | undefined;
  let idle: boolean | undefined;
  let found: string | undefined;
  let [cleared, failed] = [false, false];
  for (const line of output.linesWith(label)) {
    const places = [...wholeWords(line, label)];
    const mark = places.length > 0 ? markOf(line) : undefined;
    // As in "✓ suite > label", where the label is only the end of a name.
    cleared ||= mark !== undefined && mark !== 'failed';
    failed ||= mark === 'failed';
    if (found !== undefined || mark || CODE_FRAME.test(line) || SAYS_NO_FAILURE.test(line)) continue;
    if (places.every((at) => (isQuote ??= quoteTest(label, broken))(line, at))) continue;
    if (isWarning(line, label) && (idle ??= warningsAreIdle(output, red))) continue;
    found = detach(line);
  }
  return cleared && !failed ? undefined : found;
}
