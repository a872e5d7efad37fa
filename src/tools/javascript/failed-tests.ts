// A JavaScript runner reports a hook that failed as a failure of each test that needed it.
// The stack and the test file together show whose code it was.
import { groupBy } from '../../base/collections.js';
import { detached, type Diagnostic } from '../../output/diagnostic.js';
import type { Detail } from '../../output/failures.js';
import { TAKEN, type Task } from '../../output/line-reader.js';
import { detach } from '../../output/output.js';
import { type Block, blocksIn } from './test-source.js';

const STACK_FRAME = /^ +(?:at|❯) (?:.*?\(|(?:async )?(?:\S+ )??)((?:file:\/\/)?[^()]+):(\d+):(\d+)\)?(?: \{)?$/;
const CODE_FRAME = /^ +(?:> )?\d+ ?\|/;
const CARET = /^ +\| *\^/;
const CALL = /\b(?:(before(?:All|Each))|it|test)(?:\.\w+)*\(/g;
/** A hook of this form has ended when it returns, so an error in it has the hook in its stack. */
const SYNCHRONOUS = /^[\w.]+\(\s*(?:\(\) *=>|function *\(\)) *\{(?![^]*\breturn\b)/;
const MOST_HELD = 10_000;
const MOST_FRAMES = 100;

interface Failure {
  detail: Detail;
  title: string;
  /** The places in the test's own file that its stack holds, innermost first. */
  frames: { line: number; column: number }[];
  /** Whether the code frame shows a hook around the line that threw. It decides only where the file cannot be read. */
  showsHook: boolean;
}

const isWithin = (inner: Block, outer: Block | undefined): boolean =>
  !outer || (outer.start <= inner.start && inner.end <= outer.end);

/** The failures among these, all of one file, that are a hook's. */
function failuresOfHooks(failures: Failure[], source: string): Failure[] {
  const blocks = blocksIn(source).filter(({ kind }) => kind !== 'suite');
  const lineStarts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
  const ownerOf = ({ frames }: Failure) =>
    frames
      .map(({ line, column }) => (lineStarts[line - 1] ?? NaN) + column - 1)
      .map((offset) => blocks.findLast(({ start, end }) => start <= offset && offset < end))
      .findLast(Boolean);
  const byOwner = groupBy(failures, (failure) => ownerOf(failure)?.kind ?? 'unknown');

  // An error from a timer or a socket has neither in its stack. It may be a hook's if every test under that hook has one.
  const unknown = byOwner.get('unknown') ?? [];
  const titles = new Set(unknown.map(({ title }) => title));
  const hooks = blocks.filter(
    ({ kind, start, end }) => kind === 'before' && !SYNCHRONOUS.test(source.slice(start, end)),
  );
  const suspected = (unknown.length > 0 ? hooks : []).flatMap((hook) => {
    const tests = blocks.filter(
      (test) => test.kind === 'test' && test.parent?.kind !== 'test' && !test.skipped && isWithin(test, hook.parent),
    );
    const named = new Set(tests.flatMap(({ title }) => title ?? []));
    if (![...named].every((title) => titles.has(title))) return [];
    return named.size < tests.length ? unknown : unknown.filter(({ title }) => named.has(title));
  });
  return [...(byOwner.get('before') ?? []), ...(byOwner.get('after') ?? []), ...suspected];
}

const fileOf = (printed: string): string =>
  printed.startsWith('file://')
    ? printed
        .slice(7)
        .replace(/(?:%[\dA-F]{2})+/g, (escaped) => Buffer.from(escaped.replaceAll('%', ''), 'hex').toString())
    : printed;

/** The failed tests that a runner shows with their errors. They are held until the output ends. */
export class FailedTests {
  private held: Failure[] = [];
  /** Those whose error is being shown. Tests that failed alike may share one. */
  private shown: Failure[] = [];
  private isPastCaret = false;

  constructor(private readonly task: Task) {}

  get any(): boolean {
    return this.held.length > 0;
  }

  /** Starts a failure. `title` is the test's own, without its suites. */
  add(detail: Detail, title: string): Diagnostic[] {
    const done = this.held.length >= MOST_HELD ? this.end() : TAKEN;
    const kept = { ...detached(detail), marked: detail.marked.map((name) => detach(name, 2000)) };
    const failure = { detail: kept, title: detach(title, 2000), frames: [], showsHook: false };
    this.held.push(failure);
    this.shown.push(failure);
    return done;
  }

  /** Ends the error that is being shown. */
  close(): void {
    [this.shown, this.isPastCaret] = [[], false];
  }

  /** Says that the error being shown is not the test's own. */
  blameSetUp(): void {
    for (const { detail } of this.shown) detail.ran = false;
  }

  /** Takes a line of the error. */
  read(text: string, next: string): void {
    const [, printed, line, column] = STACK_FRAME.exec(text) ?? [];
    for (const { detail, frames } of printed ? this.shown : []) {
      const { place } = detail;
      if (!place || !`/${fileOf(printed!)}`.endsWith(`/${place.file.replace(/^\.?\//, '')}`)) continue;
      if (frames.length < MOST_FRAMES) frames.push({ line: Number(line), column: Number(column) });
    }
    if (this.isPastCaret || !CODE_FRAME.test(text)) return;
    this.isPastCaret = CARET.test(next);
    const source = this.isPastCaret ? text.slice(0, next.indexOf('^')) : text;
    for (const [, hook] of source.matchAll(CALL)) for (const one of this.shown) one.showsHook = hook !== undefined;
  }

  /** `root` is the folder from which the runner gives its paths, if it says. */
  end(root?: string): Diagnostic[] {
    this.close();
    const held = this.held.splice(0);
    for (const [file, failures] of groupBy(held, ({ detail }) => detail.place?.file ?? '')) {
      const source = file ? this.task.source(root ? `${root}/${file}` : file) : undefined;
      const ofHooks = source ? failuresOfHooks(failures, source) : failures.filter(({ showsHook }) => showsHook);
      for (const { detail } of ofHooks) detail.ran = false;
    }
    for (const { detail, frames } of held) if (detail.place) detail.place.line ??= frames.at(-1)?.line;
    return held.flatMap(({ detail }) => this.task.failures.detail(detail));
  }
}
