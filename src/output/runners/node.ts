import { type Diagnostic, type Place, placeAt } from '../diagnostic.js';
import { type Shape, TAKEN } from '../line-reader.js';
import type { Detail } from './failures.js';

/** The values of `failureType` for a test whose own code did not fail. */
export const NEVER_RAN = /^(cancelledByParent|hookFailed|testAborted|parentAlreadyFinished)$/;

const PLACE = /^test at (.+?)(?::(\d+):\d+)?$/;
const TEST = /^[✖⚠] (.+?)(?: \([\d.]+ms\)( # .*)?)?$/;
const NOT_ITS_OWN = /^ +(?:'test did not finish before its parent|at (?:async )?TestHook\.run )/;

/** The list that node:test's spec reporter ends with. It gives each failure's file, and whether the test ran. */
export const nodeTest: Shape = (_, failures) => {
  let listing = false;
  let place: Place | undefined;
  let open: Detail | undefined;

  function close(): Diagnostic[] {
    const done = open;
    open = undefined;
    return done ? failures.detail(done) : TAKEN;
  }

  return {
    read(line) {
      if (line === '✖ failing tests:') return ((listing = true), TAKEN);
      if (!listing) return undefined;
      if (line === '' || line.startsWith(' ')) {
        if (open && NOT_ITS_OWN.test(line)) open.ran = false;
        return TAKEN;
      }
      const [, file, number] = PLACE.exec(line) ?? [];
      const [, check, directive] = TEST.exec(line) ?? [];
      listing = Boolean(file ?? check);
      if (!listing) return undefined;
      const done = close();
      if (check && !directive)
        open = {
          check,
          status: 'failed',
          kind: 'test',
          tool: 'node:test',
          text: line,
          place,
          marked: [check],
          ran: true,
        };
      place = placeAt(file, number);
      return done;
    },
    end: close,
  };
};
