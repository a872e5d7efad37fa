import { Parser, type Result } from 'tap-parser';
import type { Diagnostic, Test } from '../diagnostic.js';
import { type Format, type FormatInput, NoReport } from '../format.js';
import { qualified } from '../names.js';
import { PerTask } from '../prefixes.js';
import { inSuite } from '../failures.js';
import { commentIn, noted } from '../tap-notes.js';

/** As bats adds it. */
const TIME = / in \d+(?:ms|sec)$/;

/** Gathers the test points of a parser and of its subtests. Gives a function for when the parser has ended. */
function collect(parser: Parser, into: Diagnostic[], input: FormatInput): () => void {
  let inner: Diagnostic[] = [];
  let endChild: (() => void) | undefined;
  let comment: string | undefined;
  parser.on('child', (child: Parser) => (endChild = collect(child, (inner = []), input)));
  parser.on('comment', (line: string) => (comment = commentIn(line) ?? comment));
  parser.on('assert', ({ ok, name, skip, todo, id, diag }: Result) => {
    const excused = Boolean(skip || todo);
    const why = [skip, todo].find((reason) => typeof reason === 'string') ?? '';
    const line = `${ok ? 'ok' : 'not ok'} ${id} - ${name}${excused ? ` # ${skip ? 'SKIP' : 'TODO'} ${why}` : ''}`;
    const check = input.isLabel(name) ? name : name.replace(TIME, '');
    endChild?.();
    for (const test of inner) into.push(inSuite(test, check, excused));
    const status = excused ? 'skipped' : ok ? 'passed' : 'failed';
    const point: Test = { check, status, kind: 'test', tool: 'tap', text: line.trimEnd(), parent: inner.length > 0 };
    into.push(...noted(point, { fields: diag ?? {}, inner, comment, source: input.source }, input.tools));
    [inner, endChild] = [[], undefined];
  });
  // After a bail-out, a subtest gets no point of its own.
  return () => {
    endChild?.();
    for (const test of inner.splice(0)) into.push(test);
  };
}

/** The TAP of one task. It may run several suites in turn, and a parser takes nothing after a closing plan. */
class Streams {
  readonly points: Diagnostic[] = [];
  parser: Parser | undefined;
  private finish: (() => void) | undefined;
  private hasPoints = false;

  constructor(private readonly input: FormatInput) {}

  write(line: string): void {
    const { parser, hasPoints } = this;
    const isFirstPoint = hasPoints && /^(not )?ok 1\b/.test(line) && (parser?.planEnd !== -1 || parser.bailedOut);
    const another = line.startsWith('TAP version') || isFirstPoint;
    if (another || (!parser && /^\s*((not )?ok\b|1\.\.\d|# Subtest)/.test(line))) {
      this.end();
      this.finish = collect((this.parser = new Parser()), this.points, this.input);
      this.hasPoints = false;
    }
    this.hasPoints ||= /^(not )?ok\b/.test(line);
    // The parser drops an open subtest at a bail-out that is not indented, so the stream is ended instead.
    if (line.startsWith('Bail out!')) return this.end();
    // Whatever else the gate prints would only be held in memory.
    if (/^(\s|(not )?ok\b|1\.\.|# Subtest|Bail out!|[{}])/.test(line)) this.parser?.write(`${line}\n`);
    else if (commentIn(line) !== undefined) this.parser?.write(`${line}\n`);
  }

  end(): void {
    this.parser?.end();
    this.finish?.();
  }
}

const listed = (test: Diagnostic): Diagnostic =>
  test.kind === 'test' ? { ...(test.within ? qualified(test) : test), listed: true } : test;

export const tap: Format = {
  *read(input) {
    const tasks = new PerTask(() => new Streams(input));
    const taken = ({ points }: Streams) => points.splice(0).map(listed);
    for (const line of input.tools.prefixes.lines(input.output)) {
      const task = tasks.of(line);
      task.write(line.text);
      if (task.points.length > 0) for (const test of taken(task)) yield { ...test, scope: line.scope };
    }
    if (!tasks.all.some(({ parser }) => parser)) throw new NoReport('there is no TAP in it');
    for (const task of tasks.all) {
      task.end();
      yield* taken(task);
    }
  },
};
