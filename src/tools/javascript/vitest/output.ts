import { type Diagnostic, finding } from '../../../output/diagnostic.js';
import type { Detail } from '../../../output/failures.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { type Shape, TAKEN } from '../../../output/line-reader.js';
import { namesInSuites } from '../../../output/names.js';
import { annotationIn } from '../../../output/shapes/annotations.js';
import { FailedTests } from '../failed-tests.js';
import { blocksIn, skippedTests } from '../test-source.js';

const tool = 'vitest';
const START = /^ RUN {2}v\S+ (.+)/;
const SECTION = /^⎯+ Failed (Suites|Tests) \d+ ⎯+$/;
const LOGGED = /^std(?:out|err) \| \S+\.\w+/;
const FAILURE = /^ FAIL {2}(?:\S+ +)?(\S+\.\w+)(?: > (.+)| \[ .* \])$/;
const FILE_WITH_SKIPS = /^ ([✓↓❯]) (?:\S+ +)?(\S+\.\w+) \(\d+ tests? .*\d+ skipped/;
const SKIPPED = /^ +↓ (.+?)(?: [\d.]+ms)?(?: \[.*\])?$/;
const ANNOTATION = /^::error file=.*,column=\d+::/;
const RUNNER = { tool };

function failedTest(title: string, text: string, file: string, ran: boolean): [Detail, string] {
  const suites = title.split(' > ');
  const name = suites.pop()!;
  const { id, aliases } = namesInSuites([file, ...suites], name);
  // A mark has the whole name up to Vitest 3, and only the test's own from Vitest 4.
  const names = { check: title, id, aliases, marked: ran ? [title, id, name] : [title, id], within: [file] };
  return [{ kind: 'test', tool, ...names, status: 'failed', text, place: { file }, ran }, name];
}

/** A line for each file, marks for some tests, and then a section that shows each failure with its error. */
const results: Shape = {
  sign: /^(?: RUN {2}v|⎯| FAIL {2}|std(?:out|err) \| | +× .* \d+ms$|::error file=.*,column=\d+::)/,
  reader(task) {
    const failed = new FailedTests(task);
    let root: string | undefined;
    let section: string | undefined;
    let [isRunning, inError] = [false, false];
    // In what a test logged, or in an error's message under its mark.
    let inAside = false;

    /** On GitHub it repeats each failure that it has shown. */
    function annotated(line: string): Diagnostic[] {
      const annotation = annotationIn(line, tool)!;
      const [, file, title] = /(\S+\.\w+) > (.+)/.exec(annotation.check) ?? [];
      if (section !== undefined) return TAKEN;
      return title ? failed.add(...failedTest(title, line, file!, true)) : [{ ...annotation, check: '' }];
    }

    function mark(line: string, next: string): Diagnostic[] | undefined {
      const [, sign, file] = FILE_WITH_SKIPS.exec(line) ?? [];
      if (file) {
        const isListed = /^ {3,}[✓×↓] /.test(next);
        const source = isListed ? undefined : task.source(`${root}/${file}`);
        const blocks = blocksIn(source ?? '').filter(({ skipped }) => skipped || sign === '↓');
        const status = sign === '↓' ? 'skipped' : 'passed';
        const own: Diagnostic[] =
          sign === '❯' ? [] : [{ kind: 'test', tool, check: file, status, text: line, parent: true }];
        return [...skippedTests(blocks, tool, file, line), ...own];
      }
      const suites = SKIPPED.exec(line)?.[1]!.split(' > ');
      const check = suites?.pop();
      if (check) {
        return [
          {
            kind: 'test',
            tool,
            check,
            ...(suites!.length > 0 && namesInSuites(suites!, check)),
            status: 'skipped',
            text: line,
          },
        ];
      }
      if (/^ +[✓×] /.test(line)) task.runner = RUNNER;
      return undefined;
    }

    return {
      isOpen: () => isRunning || inError || inAside,
      read(line, next) {
        if (inAside || LOGGED.test(line)) {
          inAside = !/^$|^ +[✓×↓❯] /.test(next);
          return TAKEN;
        }
        inAside = /^ +→ /.test(next) && /^ +× .* \d+ms$/.test(line);
        if (line.startsWith('⎯')) {
          section = SECTION.exec(line)?.[1] ?? section;
          inError = false;
          return (failed.close(), TAKEN);
        }
        const [, file, title] = FAILURE.exec(line) ?? [];
        if (file !== undefined) {
          inError = section !== undefined;
          if (title === undefined) return [finding(tool, '', 'failed', line, { file })];
          return failed.add(...failedTest(title, line, file, section !== 'Suites'));
        }
        if (inError) return (failed.read(line, next), TAKEN);
        if (ANNOTATION.test(line)) return annotated(line);
        const folder = START.exec(line)?.[1];
        if (folder) {
          const earlier = failed.end(root);
          [root, isRunning, section] = [folder, true, undefined];
          return earlier;
        }
        isRunning &&= !/^ +Duration {2}/.test(line);
        return isRunning ? mark(line, next) : undefined;
      },
      end: () => failed.end(root),
    };
  },
};

export const output: ToolOutput = { shapes: [results] };
