// Reads free text. Each line is shown to the readers whose sign it matches, and the first to take it has it.
import type { Diagnostic } from '../diagnostic.js';
import { Failures } from '../failures.js';
import type { Format, FormatInput } from '../format.js';
import type { LineReader, Shape, Task } from '../line-reader.js';
import { linesIn } from '../output.js';
import { type Line, PerTask } from '../prefixes.js';
import { failedLists, records } from '../scripts/lists.js';
import { marks } from '../scripts/marks.js';
import { statementIn } from '../scripts/statements.js';
import { diffs } from '../shapes/diffs.js';
import { located } from '../shapes/located.js';
import { syntaxErrors } from '../shapes/syntax.js';
import { NONE, Signs, withIndex } from '../signs.js';

/** These may turn up in the middle of any tool's output, so they come before even a reader that is open. */
const FIRST = [diffs, syntaxErrors];
/** These get what no tool's reader takes. */
const LAST = [marks, located, failedLists, records];

const LONGEST_LINE = 2500;
/** A name stands at one end of a line. A report on one line is kept whole. */
const shortened = (text: string): string =>
  text.length <= LONGEST_LINE || text.startsWith('[{"') ? text : `${text.slice(0, 2100)}…${text.slice(-300)}`;

/** Where a scan puts what it finds: diagnostics, and the text of each line that no reader knows. */
type Found = (Diagnostic | string)[];

/** The readers of one task. They run a line behind, so that each can look at the next. */
class TaskReader {
  private readonly task: Task;
  private readonly readers: (LineReader | undefined)[] = [];
  private open = NONE;
  private line: Line | undefined;
  private matching = NONE;
  /** The line before that one, if no reader took it. */
  private unread: string | undefined;

  constructor(
    input: FormatInput,
    private readonly shapes: Shape[],
    private readonly signs: Signs,
    private readonly found: Found,
    private readonly keepsUnread: boolean,
  ) {
    this.task = {
      ...input,
      failures: new Failures(),
      source: (file) => input.source(file, this.line?.scope),
      runner: undefined,
    };
  }

  write(next: Line): void {
    // A banner starts another package's output.
    if (this.line && this.line.scope !== next.scope) this.finish();
    next.text = shortened(next.text);
    // A flood is often one line over and over.
    if (next.text === this.unread && next.text === this.line?.text && this.open.length === 0) return;
    const matching = this.signs.matching(next.text);
    if (this.line) this.read(this.line, next.text, matching);
    this.line = next;
    this.matching = matching;
  }

  /** Reads the last line, and gives up all that the readers still hold. */
  finish(): void {
    const { line } = this;
    if (!line) return;
    this.read(line, '', NONE);
    for (const reader of this.readers) this.keep(reader?.end?.() ?? [], line);
    this.keep(this.task.failures.end(), line);
    this.line = undefined;
  }

  /** The indexes of the readers that want the line at hand, in the order in which they get it. */
  private candidates(matchingNext: number[]): number[] {
    let { matching } = this;
    for (const index of matchingNext) {
      if (this.shapes[index]!.above) matching = withIndex(matching, index);
    }
    if (this.open.length === 0) return matching;
    if (matching.length === 0) return this.open;
    const others = matching.filter((index) => !this.open.includes(index));
    if (others.length === 0) return this.open;
    return others[0]! < FIRST.length ? [others[0]!, ...this.open, ...others.slice(1)] : this.open.concat(others);
  }

  private read(line: Line, next: string, matchingNext: number[]): void {
    const { task } = this;
    task.runner = this.unread = undefined;
    for (const index of this.candidates(matchingNext)) {
      const reader = (this.readers[index] ??= this.shapes[index]!.reader(task));
      const found = reader.read(line.text, next);
      const isOpen = reader.isOpen?.() ?? false;
      if (isOpen !== this.open.includes(index)) {
        this.open = isOpen ? withIndex(this.open, index) : this.open.filter((one) => one !== index);
      }
      if (found) return this.keep(found, line);
    }
    const statement = statementIn(line.text, task);
    if (statement) return this.keep([statement], line);
    this.unread = line.text;
    if (this.keepsUnread) this.found.push(line.text);
  }

  private keep(diagnostics: Diagnostic[], { prefix, scope }: Line): void {
    for (const one of diagnostics) {
      if (scope !== undefined) one.scope = scope;
      // What a task runner relays is its tasks' output, and not the gate's own list of checks.
      if (prefix && one.listed) one.listed = false;
      this.found.push(one);
    }
  }
}

function* scan(input: FormatInput, keepsUnread: boolean): Generator<Diagnostic | string> {
  const found: Found = [];
  const shapes = [...FIRST, ...input.tools.shapes, ...LAST];
  const signs = new Signs(shapes);
  const tasks = new PerTask(() => new TaskReader(input, shapes, signs, found, keepsUnread));
  const split = input.tools.prefixes.splitter();
  for (const block of input.output.blocks()) {
    signs.startBlock(block);
    for (const raw of linesIn(block)) {
      const line = split(raw);
      const { prefix } = line;
      tasks.of(line).write(line);
      // In `lint:js: FAILED` and `[lint] error`, the prefix is the name.
      const isName = prefix && input.isLabel(prefix.slice(prefix[0] === '[' ? 1 : 0, -1));
      const statement = isName && statementIn(`${prefix} ${line.text}`, input);
      if (statement) found.push(statement);
    }
    yield* found.splice(0);
  }
  for (const task of tasks.all) task.finish();
  yield* found;
}

export const text: Format = { read: (input) => scan(input, false) as Iterable<Diagnostic> };

export function* unreadLines(input: FormatInput): Generator<string> {
  for (const found of scan(input, true)) if (typeof found === 'string' && found.trim()) yield found;
}
