import { fileURLToPath } from 'node:url';
import { readArguments, valuesOf } from '../../../base/arguments.js';
import type { Asking, Questions, TestRun } from '../../answers.js';
import { argumentsOf, jsonOf, newScript, runTool, without } from '../../asking.js';
import { causesOf, outOfReach } from '../../causes.js';
import { coverageRule, leavingOut } from '../../rules.js';
import { fromRealRoot } from '../modules.js';

const MEASURES = ['lines', 'branches', 'functions'];
const REPORTERS = '--test-reporter --test-reporter-destination';
const VALUED = [
  `${REPORTERS} -r --require --import --loader --experimental-loader --env-file -C --conditions --disable-warning --tsconfig`,
  ...['name-pattern', 'skip-pattern', 'concurrency', 'timeout', 'shard', 'isolation', 'global-setup'].map(
    (name) => `--test-${name}`,
  ),
  ...[...MEASURES, 'include', 'exclude'].map((name) => `--test-coverage-${name}`),
].join(' ');

/** A test starts before those inside it, and ends after them. */
const REPORTER = `
export default async function* (events) {
  const tests = [];
  const open = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') open.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const { name, nesting, file, line, skip, todo, expectFailure, details } = data;
    const isSet = (flag) => flag !== undefined && flag !== false;
    const names = [...open.slice(0, nesting), name];
    const isExcused = isSet(todo) || isSet(expectFailure);
    if (isExcused) {
      const inside = tests.filter((one) => one.file === file && names.every((own, at) => one.names[at] === own));
      for (const one of inside) if (one.outcome === 'passed') one.outcome = 'excused';
    }
    if (details?.type === 'suite' && !isSet(skip) && !isExcused) continue;
    const outcome = isSet(skip) ? 'skipped' : isExcused ? 'excused' : type === 'test:pass' ? 'passed' : 'failed';
    tests.push({ file, line, names, outcome });
  }
  yield JSON.stringify(tests);
}
`;

const flagsOf = (asking: Asking) => readArguments(argumentsOf(asking), VALUED);

/** The files that Node takes when it is given none. */
const USUAL = /(^|\/)test\/|(^|\/)(test|test-[^/]*|[^/]*[._-]test)\.\w+$/;

export const questions: Questions = {
  async tests(asking) {
    const answer = asking.newFile('.json');
    const reporter = [
      `--test-reporter=${newScript(asking, '.mjs', REPORTER)}`,
      `--test-reporter-destination=${answer}`,
    ];
    const ran = await runTool(asking, [...reporter, ...without(argumentsOf(asking), '', REPORTERS)]);
    const reported = jsonOf<{ file?: string; line?: number; names: string[]; outcome: TestRun['outcome'] }[]>(
      asking,
      ran,
      answer,
    );
    const tests = reported.map(({ file: given, line, names, outcome }) => {
      const where = given ?? names[0] ?? '';
      const file = fromRealRoot(asking, where.startsWith('file:') ? fileURLToPath(where) : where);
      // A file that declares no test counts as one, which is named by its path.
      const isWholeFile = names.length === 1 && fromRealRoot(asking, names.join()) === file;
      return { file, name: isWholeFile ? file : names.join(' > '), line, outcome };
    });
    return { ok: ran.ok, tests };
  },

  async whyMissed(asking, files) {
    const { operands } = flagsOf(asking);
    if (operands.length > 0) return causesOf(files, outOfReach(asking, operands));
    const elsewhere = outOfReach(asking, ['.']);
    const hint =
      'node --test takes only the files in a folder named "test", and those named like a.test.js, a_test.js or test-a.js';
    return causesOf(files, (file) => elsewhere(file) ?? (USUAL.test(file) ? undefined : { hint }));
  },

  async rules(asking, files) {
    const flags = flagsOf(asking);
    const floors = MEASURES.map((measure) => [measure, valuesOf(flags, `--test-coverage-${measure}`).at(-1)] as const);
    const isMeasured = flags.flags.has('--experimental-test-coverage');
    const overall = isMeasured
      ? coverageRule(Object.fromEntries(floors), leavingOut(valuesOf(flags, '--test-coverage-exclude'), files))
      : {};
    return { sets: [], overall, versions: {} };
  },
};
