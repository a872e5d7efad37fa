import type { Diagnostic } from '../diagnostic.js';
import type { Format, FormatInput, Names } from '../format.js';
import type { LineReader, Shape } from '../line-reader.js';
import { arrows } from '../linters/arrows.js';
import { biome } from '../linters/biome.js';
import { eslintJson, stylish } from '../linters/eslint.js';
import { diffs, formatters, prettier } from '../linters/formatters.js';
import { located } from '../linters/located.js';
import { oxlint } from '../linters/oxlint.js';
import { shellcheck } from '../linters/shellcheck.js';
import { syntaxErrors } from '../linters/syntax.js';
import { type Line, linesOf, PerTask } from '../prefixes.js';
import { cargoTest } from '../runners/cargo.js';
import { Failures } from '../runners/failures.js';
import { goTest } from '../runners/go.js';
import { jest, vitest } from '../runners/jest.js';
import { mocha } from '../runners/mocha.js';
import { nodeTest } from '../runners/node.js';
import { pytest, unittest } from '../runners/python.js';
import { failedLists, records } from '../scripts/lists.js';
import { labelledTargets } from '../scripts/make.js';
import { marks } from '../scripts/marks.js';
import { statementIn, statements } from '../scripts/statements.js';

/** Shapes that span lines come first, so that the source and captured output inside them reach no other reader. */
const SHAPES: Shape[] = [
  ...[diffs, syntaxErrors, pytest, unittest, jest, vitest, mocha, nodeTest, cargoTest, goTest],
  ...[shellcheck, biome, arrows, oxlint, stylish, prettier, formatters],
  ...[labelledTargets, marks, located, failedLists, records, statements],
];

const LONGEST_LINE = 2500;
/** A name stands at one end of a line. */
const shortened = (text: string): string =>
  text.length <= LONGEST_LINE ? text : `${text.slice(0, 2100)}…${text.slice(-300)}`;

/** The readers of one task. They run a line behind, so that each can look at the next. */
class Task {
  private readonly failures = new Failures();
  private readonly readers: LineReader[];
  private waiting: Line | undefined;
  private lastUnread: string | undefined;

  constructor(names: Names) {
    this.readers = SHAPES.map((shape) => shape(names, this.failures));
  }

  /** What the line before this one gives: diagnostics, or its text if no reader knows it. */
  advance(next: Line | undefined): Diagnostic[] | string {
    const line = this.waiting;
    this.waiting = next;
    if (!line) return '';
    if (line.text.startsWith('[{"')) return eslintJson(line.text).map((one) => placed(one, line));
    const [text, nextText] = [shortened(line.text), shortened(next?.text ?? '')];
    // A flood is often one line over and over.
    if (text === this.lastUnread && nextText === text) return '';
    this.lastUnread = undefined;

    for (const reader of this.readers) {
      const found = reader.read(text, nextText);
      if (found) return found.length > 0 && (line.prefix || line.scope) ? found.map((one) => placed(one, line)) : found;
    }
    this.lastUnread = text;
    return text;
  }

  /** All that the readers still hold, taken to come from where the last line did. */
  flush(last: Line): Diagnostic[] {
    const held = [...this.readers.flatMap((reader) => reader.end?.() ?? []), ...this.failures.end()];
    return held.map((one) => placed(one, last));
  }

  get last(): Line | undefined {
    return this.waiting;
  }
}

/** What a task runner relays is its tasks' output, and not the gate's own list of checks. */
const placed = (diagnostic: Diagnostic, { prefix, scope }: Line): Diagnostic =>
  diagnostic.listed && prefix ? { ...diagnostic, scope, listed: false } : { ...diagnostic, scope };

function* finish(task: Task): Generator<Diagnostic[] | string> {
  const { last } = task;
  if (!last) return;
  yield task.advance(undefined);
  yield task.flush(last);
}

/** For each line, its diagnostics or else its text. */
function* scan(input: FormatInput): Generator<Diagnostic[] | string> {
  const tasks = new PerTask(() => new Task(input));
  for (const line of linesOf(input.output)) {
    const task = tasks.of(line);
    // A banner starts another package's output.
    if (task.last && task.last.scope !== line.scope) yield* finish(task);
    yield task.advance(line);
    // In `lint:js: FAILED` and `[lint] error`, the prefix is the name.
    const isName = line.prefix && input.isLabel(line.prefix.replace(/^\[|[:\]]$/g, ''));
    const statement = isName && statementIn(shortened(`${line.prefix} ${line.text}`), input);
    if (statement) yield [statement];
  }
  for (const task of tasks.all) yield* finish(task);
}

export const text: Format = {
  *read(input) {
    for (const found of scan(input)) if (typeof found !== 'string') yield* found;
  },
};

export function* unreadLines(input: FormatInput): Generator<string> {
  for (const found of scan(input)) if (typeof found === 'string' && found.trim()) yield found;
}
