import { type Diagnostic, type Place, placeAt, type Test } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { MOST_HELD, type Shape, TAKEN } from '../../../output/line-reader.js';
import { namesInSuites } from '../../../output/names.js';
import { detach } from '../../../output/output.js';
import { neverRan } from '../../../output/failures.js';

const TALLY = /^ {2}(\d+) failing$/;
const NUMBER = /^ {2}\d+\) /;
const HOOK = /^"(?:before|after) (?:all|each)" hook/;
const OWN_FRAME = /^ +at (?:.* \()?(?:file:\/\/)?((?!node:)(?!.*node_modules)[^()]+?):(\d+):\d+\)?$/;
const MOST_SUITES = 50;

/** The numbered failures after mocha's tally: suites and test a line each, a colon, and the error. */
const failures: Shape = {
  sign: TALLY,
  reader() {
    let listing = false;
    let toCome = 0;
    let titles: string[] = [];
    let isTitled = false;
    let place: Place | undefined;

    function close(): Diagnostic[] {
      const suites = titles.splice(0);
      const name = suites.pop();
      if (name === undefined || !isTitled) return TAKEN;
      const { id, aliases } = namesInSuites(suites, name);
      const names = { check: name, id, aliases: [...aliases, [...suites, name].join(' ')], within: suites };
      const test: Test = { ...names, status: 'failed', kind: 'test', tool: 'mocha', text: `${name}:`, place };
      return HOOK.test(name) ? neverRan(test) : [test];
    }

    return {
      isOpen: () => listing,
      read(line, next) {
        const tally = TALLY.exec(line)?.[1];
        if (tally) [listing, toCome] = [true, Number(tally)];
        if (tally || !listing) return tally ? TAKEN : undefined;
        // A script may print such a tally with no list.
        if (titles.length === 0 && line !== '' && !NUMBER.test(line)) return void (listing = false);
        if (NUMBER.test(line)) [titles, isTitled, place, toCome] = [[], false, undefined, toCome - 1];
        if (!isTitled && line !== '' && titles.length < MOST_SUITES) {
          isTitled = line.endsWith(':');
          titles.push(line.replace(NUMBER, '').trim().replace(/:$/, ''));
        }
        // The outermost frame is the test's.
        const [, file, number] = OWN_FRAME.exec(line) ?? [];
        place = placeAt(file, number) ?? place;
        // A message may hold any lines, so the last error ends only with its stack, or with two blank lines.
        const isOver = (line === '' && next === '') || (/^ +at /.test(line) && !/^ +at /.test(next));
        listing = toCome > 0 || !isOver;
        return listing && !NUMBER.test(next) ? TAKEN : close();
      },
      end: close,
    };
  },
};

/** `- name` is a skipped test, which only the tally further down shows. */
const pending: Shape = {
  sign: /^ {2}(?: *- \S|\d+ pending$)/,
  reader() {
    const items: string[] = [];
    return {
      read(line) {
        const count = /^ {2}(\d+) pending$/.exec(line)?.[1];
        if (count === undefined) return void (items.length < MOST_HELD && items.push(detach(line)));
        const skipped = { kind: 'test', tool: 'mocha', status: 'skipped' } as const;
        return items
          .splice(0)
          .slice(-Number(count))
          .map((text) => ({ ...skipped, check: text.trim().slice(2), text }));
      },
    };
  },
};

export const output: ToolOutput = {
  shapes: [failures, pending],
  ownTest: (test) => (test.status === 'failed' && HOOK.test(test.check) ? neverRan(test) : undefined),
};
