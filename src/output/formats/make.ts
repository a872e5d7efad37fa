import type { Check, Format } from '../format.js';

/** `make[1]: *** [Makefile:5: target] Error 1`. Before GNU Make 4.2 there is no file and line. */
const FAILURE = /^\S*make(?:\[(\d+)\])?: \*\*\* \[(?:[^\]\n]*?:\d+: |<builtin>: )?(.+)\] (?!.*\(ignored\)).*$/gm;

export const make: Format = {
  failuresOnly: true,
  read({ output }) {
    const checks: (Check & { depth: number })[] = [];
    for (const [line, level, name] of output.matches(FAILURE)) {
      const depth = Number(level ?? 0);
      // A target that runs make again fails with the targets of that run, which come just before it.
      for (let at = checks.length - 1; (checks[at]?.depth ?? -1) > depth; at--) checks[at]!.within!.push(name!);
      checks.push({ name: name!, status: 'failed', line, depth, within: [] });
    }
    return checks;
  },
};
