import { finding, type Rule } from '../../../output/diagnostic.js';
import type { Detail } from '../../../output/failures.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { MOST_HELD, type Shape, TAKEN } from '../../../output/line-reader.js';
import { namesInSuites } from '../../../output/names.js';
import { annotationIn } from '../../../output/shapes/annotations.js';
import { missedFloor } from '../../coverage.js';
import { FailedTests } from '../failed-tests.js';

const tool = 'jest';
const FILE = /^ ?(?:PASS|FAIL) +((?:\S+ +)?(\S+\.\w+))(?: \(.*\))?$/;
const FAILURE = /^ {2}● (.+)/;
const SKIPPED = /^ +(?:○ skipped|✎ todo) (.+)/;
const RUNNER = { tool };

/** `suite` is the name on the line of the test's file, which fails with it. */
function failedTest(title: string, text: string, file: string, suite: string): Detail {
  const suites = title.split(' › ');
  const check = suites.pop()!;
  const { id, aliases } = namesInSuites(suites, check);
  const names = { check, id, aliases: [...aliases, title], marked: [check], within: [...suites, suite] };
  // jest marks each test only in some modes, so a failure counts alike with and without its mark.
  return { kind: 'test', tool, ...names, status: 'failed', text, place: { file }, listed: false, ran: true };
}

/** A line for each file, perhaps a mark for each test, and then each failure with its whole name and its error. */
const results: Shape = {
  sign: /^(?: ?(?:PASS|FAIL) | {2}● |Summary of all failing tests$|Test Suites:|::error file=[^,]*,line=\d*,title=.*%0A +at )/,
  reader(task) {
    const failed = new FailedTests(task);
    const annotations: Rule[] = [];
    let header: RegExpExecArray | null = null;
    let [inList, inError] = [false, false];
    // It lists the failures again after a long run.
    let isRepeating = false;

    function failure(line: string, title: string, [, suite, file]: RegExpExecArray) {
      [inList, inError] = [false, true];
      failed.close();
      if (isRepeating || title === 'Console') return TAKEN;
      task.failures.claimSuite(suite!, tool);
      if (title === 'Test suite failed to run') return [finding(tool, '', 'failed', line, { file: file! })];
      const test = failedTest(title, line, file!, suite!);
      return failed.add(test, test.check);
    }

    return {
      isOpen: () => inList || inError,
      read(line, next) {
        const title = FAILURE.exec(line)?.[1];
        if (title !== undefined) return header ? failure(line, title, header) : undefined;
        if ((inError &&= line === '' || line.startsWith('   '))) return (failed.read(line, next), TAKEN);
        if ((inList &&= line.startsWith('  '))) {
          const check = SKIPPED.exec(line)?.[1];
          if (check) return [{ kind: 'test', tool, check, status: 'skipped', text: line }];
          if (/^ +[✓✕]/.test(line)) task.runner = RUNNER;
          return undefined;
        }
        const annotation = /^::error .*%0A +at /.test(line) && annotationIn(line);
        if (annotation) return (annotations.length < MOST_HELD && annotations.push(annotation), TAKEN);
        const file = FILE.exec(line);
        if (file) [header, inList] = [file, /\.[cm]?[jt]sx?$/.test(file[2]!)];
        isRepeating = line === 'Summary of all failing tests' || (isRepeating && !line.startsWith('Test Suites:'));
        return undefined;
      },
      end() {
        // The github-actions reporter repeats the failures, unless it is the only one.
        const alone = annotations.splice(0).filter(() => !failed.any);
        for (const { check, text, place } of alone) {
          failed.add(failedTest(check, text, place!.file, place!.file), check);
        }
        return failed.end();
      },
    };
  },
};

export const output: ToolOutput = {
  shapes: [
    missedFloor(
      tool,
      /^Jest: (?:.* coverage threshold for .* not met|Coverage for .* does not meet|Uncovered count for .* exceeds)/,
    ),
    results,
  ],
};
