import type { Diagnostic } from '../diagnostic.js';
import { type Shape, TAKEN } from '../line-reader.js';
import { namesInSuites } from '../names.js';
import { neverRan } from './failures.js';

const TALLY = /^ {2}\d+ failing$/;
const NUMBER = /^ {2}\d+\) /;
const HOOK = /^"(?:before|after) (?:all|each)" hook/;
const OWN_FRAME = /^ +at (?:.* \()?(?:file:\/\/)?((?!node:)(?!.*node_modules)[^()]+?):\d+:\d+\)?$/;
const MOST_SUITES = 50;

/** The numbered failures after mocha's tally: suites and test a line each, a colon, and the error. */
export const mocha: Shape = () => {
  let listing = false;
  let titles: string[] = [];
  let isTitled = false;
  let file: string | undefined;

  function close(): Diagnostic[] {
    const suites = titles.splice(0);
    const name = suites.pop();
    if (name === undefined || !isTitled) return TAKEN;
    const { id, aliases } = namesInSuites(suites, name);
    const names = { check: name, id, aliases: [...aliases, [...suites, name].join(' ')], within: suites };
    const test: Diagnostic = { ...names, status: 'failed', kind: 'test', line: `${name}:`, file };
    return HOOK.test(name) ? neverRan(test) : [test];
  }

  return {
    read(line, next) {
      if (TALLY.test(line)) return ((listing = true), TAKEN);
      if (!(listing &&= line === '' || NUMBER.test(line) || line.startsWith('   '))) return undefined;
      if (NUMBER.test(line)) [titles, isTitled, file] = [[], false, undefined];
      if (!isTitled && line !== '' && titles.length < MOST_SUITES) {
        isTitled = line.endsWith(':');
        titles.push(line.replace(NUMBER, '').trim().replace(/:$/, ''));
      }
      // The outermost frame is the test's.
      file = OWN_FRAME.exec(line)?.[1] ?? file;
      return next === '' || next.startsWith('   ') ? TAKEN : close();
    },
    end: close,
  };
};
