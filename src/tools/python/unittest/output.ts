import { type Diagnostic, placeAt, type Status, type Test } from '../../../output/diagnostic.js';
import { neverRan } from '../../../output/failures.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { type Shape, TAKEN } from '../../../output/line-reader.js';
import { endsOf } from '../../../output/names.js';
import { testsIn } from '../test-source.js';

const FAILURE = /^(?:FAIL|ERROR): (\w+) \((\w+(?:\.\w+)+)\)/;
const PROGRESS = /^(\w+) \((\w+(?:\.\w+)+)\) \.\.\. (ok|skipped|FAIL|ERROR)/;
const SKIPPED_MODULE = /^([\w.]+) \(unittest\.loader\.ModuleSkipped[\w.]*\) \.\.\. skipped/;
const FRAME = /^ {2}File "(.+)", line (\d+), in (\w+)$/;

function testOf(name: string, suite: string, status: Status, text: string): Test {
  const id = suite.endsWith(`.${name}`) ? suite : `${suite}.${name}`;
  const aliases = [...endsOf(id.split('.'), '.'), `${name} (${suite})`];
  return { kind: 'test', tool: 'unittest', check: name, id, aliases, status, text };
}

const results: Shape = {
  sign: /^(?:(?:FAIL|ERROR): )?[\w.]+ \(\w+\.[\w.]+\)/,
  keyword: ' (',
  reader({ source }) {
    let open: Test | undefined;
    let ran = true;

    function close(): Diagnostic[] {
      const done = open;
      open = undefined;
      return !done ? TAKEN : ran ? [done] : neverRan(done);
    }

    return {
      isOpen: () => open !== undefined,
      read(line, next) {
        if (open) {
          const [, file, number, method] = FRAME.exec(line) ?? [];
          open.place ??= placeAt(file, number);
          ran &&= !/^(async)?setUp/i.test(method ?? '');
          return next === '' ? close() : TAKEN;
        }
        const failure = /^-{20}/.test(next) && FAILURE.exec(line);
        if (failure) {
          [open, ran] = [testOf(failure[1]!, failure[2]!, 'failed', line), true];
          return TAKEN;
        }
        const module = SKIPPED_MODULE.exec(line)?.[1];
        if (module) {
          const tests = testsIn(source(`${module.replaceAll('.', '/')}.py`) ?? '');
          return tests.map(({ path }) => testOf(path.at(-1)!, [module, ...path].join('.'), 'skipped', line));
        }
        const [, name, suite, outcome] = PROGRESS.exec(line) ?? [];
        // A failure is read from its traceback, which shows whether the test ran.
        return name ? [testOf(name, suite!, outcome === 'ok' ? 'passed' : 'skipped', line)] : undefined;
      },
      end: close,
    };
  },
};

export const output: ToolOutput = { shapes: [results] };
