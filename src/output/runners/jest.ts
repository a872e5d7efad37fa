// jest and vitest, which mark each test, and then show each failure with its whole name and a code frame.
import { type Diagnostic, finding, placeAt } from '../diagnostic.js';
import { type Shape, TAKEN } from '../line-reader.js';
import { namesInSuites } from '../names.js';
import type { Detail, Failures } from './failures.js';

const FRAME_LINE = /^ +(?:> )?\d+ ?\|/;
const STACK_LINE = /^ +(?:at|❯) (?:.* \(?)?(\S+?):(\d+):\d+\)?$/;
const CARET = /^ +\| *\^/;
const BLOCK = /\b(?:(before(?:All|Each))|it|test)(?:\.\w+)*\(/g;

/** The failures being shown. Neither runner says that a hook threw, but its code frame may. */
class Shown {
  private open: Detail[] = [];
  private inHook = false;
  private pastCaret = false;

  constructor(private readonly failures: Failures) {}

  add(detail: Detail): void {
    this.open.push(detail);
  }

  read(line: string, next: string): void {
    const [, file, number] = STACK_LINE.exec(line) ?? [];
    for (const { place } of file ? this.open : []) if (place?.file.endsWith(file!)) place.line ??= Number(number);
    if (this.pastCaret || !FRAME_LINE.test(line)) return;
    this.pastCaret = CARET.test(next);
    const source = this.pastCaret ? line.slice(0, next.indexOf('^')) : line;
    for (const [, hook] of source.matchAll(BLOCK)) this.inHook = hook !== undefined;
  }

  close(): Diagnostic[] {
    const { inHook } = this;
    [this.inHook, this.pastCaret] = [false, false];
    return this.open.splice(0).flatMap((one) => this.failures.detail({ ...one, ran: one.ran && !inHook }));
  }
}

const JEST_FILE = /^ ?(?:PASS|FAIL) +((?:\S+ +)?(\S+\.\w+))(?: \(.*\))?$/;
const JEST_TEST = /^ {2}● (.+)/;

export const jest: Shape = (_, failures) => {
  const shown = new Shown(failures);
  let header: RegExpExecArray | null = null;
  let inBody = false;
  // It lists the failures again after a long run.
  let repeating = false;
  return {
    read(line, next) {
      const title = JEST_TEST.exec(line)?.[1];
      if (title === undefined) {
        if ((inBody &&= line === '' || line.startsWith('   '))) {
          shown.read(line, next);
          return next === '' || next.startsWith('   ') ? TAKEN : shown.close();
        }
        const file = JEST_FILE.exec(line);
        header = file ?? header;
        if (file && /\.[cm]?[jt]sx?$/.test(file[2]!)) failures.runner ??= 'jest';
        else if (failures.runner === 'jest' && /^\S/.test(line)) failures.runner = undefined;
        repeating = line === 'Summary of all failing tests' || (repeating && !line.startsWith('Test Suites:'));
        return undefined;
      }
      if (!header) return undefined;
      inBody = true;
      const [, suite, file] = header;
      if (repeating || title === 'Console') return TAKEN;
      failures.claimSuite(suite!, 'jest');
      if (title === 'Test suite failed to run') return [finding('jest', '', 'failed', line, placeAt(file))];
      const suites = title.split(' › ');
      const name = suites.pop()!;
      const { id, aliases } = namesInSuites(suites, name);
      const names = { check: name, id, aliases: [...aliases, title], marked: [name] };
      shown.add({
        ...names,
        status: 'failed',
        kind: 'test',
        tool: 'jest',
        text: line,
        place: placeAt(file),
        within: [...suites, suite!],
        ran: true,
      });
      return TAKEN;
    },
    end: () => shown.close(),
  };
};

const VITEST_SECTION = /^⎯+ Failed (Suites|Tests) \d+ ⎯+$/;
const VITEST_LOG = /^std(?:out|err) \| \S+\.\w+/;
const VITEST_TEST = /^ FAIL {2}(?:\S+ +)?(\S+\.\w+)(?: > (.+)| \[ .* \])$/;

export const vitest: Shape = (_, failures) => {
  const shown = new Shown(failures);
  let section: string | undefined;
  let inBody = false;
  // In what a test logged, or in an error's message under its mark.
  let inAside = false;
  return {
    read(line, next) {
      if (/^ RUN {2}v\d/.test(line)) failures.runner = 'vitest';
      else if (/^ +Duration {2}/.test(line)) failures.runner = undefined;
      if (inAside || VITEST_LOG.test(line)) {
        inAside = !/^$|^ +[✓×↓❯] /.test(next);
        return TAKEN;
      }
      inAside = /^ +→ /.test(next) && /^ +× .* \d+ms$/.test(line);
      if (line.startsWith('⎯')) {
        section = VITEST_SECTION.exec(line)?.[1] ?? section;
        inBody = false;
        return shown.close();
      }
      const [, file, title] = VITEST_TEST.exec(line) ?? [];
      if (file === undefined) return inBody ? (shown.read(line, next), TAKEN) : undefined;
      inBody = section !== undefined;
      if (title === undefined) return [finding('vitest', '', 'failed', line, placeAt(file))];
      const suites = title.split(' > ');
      const { id, aliases } = namesInSuites([file, ...suites.slice(0, -1)], suites.at(-1)!);
      const names = { check: title, id, aliases, marked: [title, id], within: [file] };
      shown.add({
        ...names,
        status: 'failed',
        kind: 'test',
        tool: 'vitest',
        text: line,
        place: placeAt(file),
        ran: section !== 'Suites',
      });
      return TAKEN;
    },
    end: () => shown.close(),
  };
};
