import { Parser, type Result } from 'tap-parser';
import { type Check, type Format, inSuite, NoReport } from '../format.js';

/** Gathers the test points of a parser and of its subtests. */
function collect(parser: Parser, into: Check[]): void {
  let inner: Check[] = [];
  parser.on('child', (child: Parser) => collect(child, (inner = [])));
  parser.on('assert', ({ ok, name, skip, todo, id, diag }: Result) => {
    // node:test reports a test that never ran as failed.
    const cancelled = (diag as { failureType?: unknown } | null)?.failureType === 'cancelledByParent';
    const excused = Boolean(skip || todo);
    const directive = excused
      ? ` # ${skip ? 'SKIP' : 'TODO'} ${[skip, todo].find((why) => typeof why === 'string') ?? ''}`
      : '';
    const line = `${ok ? 'ok' : 'not ok'} ${id} - ${name}${directive}`.trimEnd();
    for (const check of inner) into.push(inSuite(check, name, excused));
    if (name) {
      into.push({
        name,
        status: excused || cancelled ? 'skipped' : ok ? 'passed' : 'failed',
        line,
        parent: inner.length > 0,
      });
    }
    inner = [];
  });
}

export const tap: Format = {
  *read({ output }) {
    const checks: Check[] = [];
    let parser: Parser | undefined;
    let hasPoints = false;
    for (const line of output.lines()) {
      // A gate may run several suites in turn, and a parser takes nothing after a closing plan.
      const another =
        line.startsWith('TAP version') || (hasPoints && /^(not )?ok 1\b/.test(line) && parser?.planEnd !== -1);
      if (another || (!parser && /^\s*((not )?ok\b|1\.\.\d|# Subtest)/.test(line))) {
        parser?.end();
        collect((parser = new Parser()), checks);
        hasPoints = false;
      }
      hasPoints ||= /^(not )?ok\b/.test(line);
      // Whatever else the gate prints would only be held in memory.
      if (/^(\s|(not )?ok\b|1\.\.|# Subtest|Bail out!|[{}])/.test(line)) parser?.write(`${line}\n`);
      yield* checks.splice(0);
    }
    if (!parser) throw new NoReport('there is no TAP in it');
    parser.end();
    yield* checks;
  },
};
