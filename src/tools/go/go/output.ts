import {
  detached,
  type Diagnostic,
  finding,
  type Place,
  placeAt,
  type Status,
  type Test,
} from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { MOST_HELD, type Shape, TAKEN } from '../../../output/line-reader.js';

const STATUS: Record<string, Status> = { PASS: 'passed', ok: 'passed', FAIL: 'failed', SKIP: 'skipped' };
const TEST = /^ *--- (PASS|FAIL|SKIP): (\S+)(?: \([\d.]+s\))?$/;
const RUNNING = /^=== (?:RUN|CONT|NAME|PAUSE) +(\S+)/;
const LOG = /^ {4,}(\S+\.go):(\d+): /;
const PACKAGE = /^(ok|FAIL) *\t(\S+)(?:\t(?:[\d.]+s|\(cached\))|( \[\w+ failed\]))/;

/** `TestA/b/c` lies within `TestA/b` and `TestA`. */
const parentsOf = (name: string): string[] =>
  Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index)).slice(0, 10);

const tests: Shape = {
  sign: /^(?: *--- [A-Z]|=== [A-Z]| {4,}\S+\.go:\d|(?:ok|FAIL) *\t)/,
  reader() {
    // Failures wait for the line of their package, which fails with them.
    let failed: Test[] = [];
    const places = new Map<string, Place | undefined>();
    let current: string | undefined;

    function close(inPackage: string[] = []): Diagnostic[] {
      const tests = failed.map((test) => ({
        ...test,
        place: places.get(test.check),
        within: [...test.within!, ...inPackage],
      }));
      [failed, current] = [[], undefined];
      places.clear();
      return tests;
    }

    return {
      read(line) {
        const [, word, check] = TEST.exec(line) ?? [];
        if (check) {
          current = check;
          const test: Test = {
            check,
            status: STATUS[word!]!,
            kind: 'test',
            tool: 'go',
            text: line,
            within: parentsOf(check),
          };
          if (test.status !== 'failed' || failed.length >= MOST_HELD) return [test];
          failed.push(detached(test));
          return TAKEN;
        }
        const running = RUNNING.exec(line)?.[1];
        if (running) return ((current = running), TAKEN);
        const [, file, number] = (current && LOG.exec(line)) || [];
        if (file && places.size < MOST_HELD) {
          for (const name of [current!, ...parentsOf(current!)]) places.set(name, placeAt(file, number));
        }
        if (file) return TAKEN;
        const [, outcome, name, unbuilt] = PACKAGE.exec(line) ?? [];
        if (!name) return undefined;
        if (unbuilt) return [finding('go', '', 'failed', line)];
        return [
          ...close([name]),
          { check: name, status: STATUS[outcome!]!, kind: 'test', tool: 'go', text: line, parent: true },
        ];
      },
      end: close,
    };
  },
};

export const output: ToolOutput = {
  shapes: [tests],
  // A JUnit report of Go's tests has each subtest beside its parent.
  ownTest: (test) =>
    /^Test\w*\//.test(test.check)
      ? [{ ...test, within: [...(test.within ?? []), ...parentsOf(test.check)] }]
      : undefined,
};
