import { type Place, placeAt } from '../../../output/diagnostic.js';
import { neverRan } from '../../../output/failures.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { type Shape, TAKEN } from '../../../output/line-reader.js';
import { missedFloor } from '../../coverage.js';
import { FailedTests } from '../failed-tests.js';

const tool = 'node:test';
/** The values of `failureType` for a test whose own code did not fail. */
const NEVER_RAN = /^(cancelledByParent|hookFailed|testAborted|parentAlreadyFinished)$/;

const TIMED_MARK = /^ *[✔✖﹣⚠] .* \(\d+\.\d{2,}ms\)(?: # .*)?$/;
const CANCELLED = /^ *'test did not finish before its parent/;

/** The marks of the spec reporter. Node 20 shows each error under its mark, indented. */
const marks: Shape = {
  sign: /^ *(?:✖ |[✔﹣⚠] .*ms\))/,
  reader(task) {
    let errorIndent: number | undefined;
    return {
      isOpen: () => errorIndent !== undefined,
      read(line, next) {
        if (errorIndent !== undefined && (line === '' || line.search(/\S/) > errorIndent)) return TAKEN;
        const isFailed = /^ *✖/.test(line);
        const blocked = isFailed && CANCELLED.test(next);
        if (blocked || TIMED_MARK.test(line)) task.runner = { tool, blocked };
        errorIndent = isFailed && TIMED_MARK.test(line) ? line.search(/\S/) : undefined;
        return undefined;
      },
    };
  },
};

const PLACE = /^test at (.+?)(?::(\d+):\d+)?$/;
const FAILURE = /^[✖⚠] (.+?)(?: \([\d.]+ms\)( # .*)?)?$/;
const HOOK_FRAME = /^ +at (?:async )?TestHook\.run/;

/** The list that the spec reporter ends with. It gives each failure's file and stack. */
const failingTests: Shape = {
  sign: /^✖ failing tests:$/,
  reader(task) {
    const failed = new FailedTests(task);
    let isListing = false;
    let place: Place | undefined;
    return {
      isOpen: () => isListing,
      read(line, next) {
        if (line === '✖ failing tests:') return ((isListing = true), TAKEN);
        if (line === '' || line.startsWith(' ')) {
          if (CANCELLED.test(line) || HOOK_FRAME.test(line)) failed.blameSetUp();
          return (failed.read(line, next), TAKEN);
        }
        const [, file, number] = PLACE.exec(line) ?? [];
        const [, check, directive] = FAILURE.exec(line) ?? [];
        isListing = Boolean(file ?? check);
        failed.close();
        if (!isListing) return undefined;
        const test = { kind: 'test', tool, status: 'failed', text: line, place, ran: true } as const;
        place = placeAt(file, number);
        return check && !directive ? failed.add({ ...test, check, marked: [check] }, check) : TAKEN;
      },
      end: () => failed.end(),
    };
  },
};

export const output: ToolOutput = {
  shapes: [missedFloor(tool, /^(?:ℹ|#) Error: [\d.]+% \w+ coverage does not meet threshold/), failingTests, marks],
  ownTest(test, { fields: { failureType, type }, inner }) {
    const hasFailedTest = inner?.some(({ check, status }) => check && status === 'failed');
    const isHollow = failureType === 'subtestsFailed' && !hasFailedTest;
    return test.status === 'failed' && (isHollow || NEVER_RAN.test(String(failureType ?? type)))
      ? neverRan(test)
      : undefined;
  },
};
