import path from 'node:path';
import picomatch from 'picomatch';
import { asList } from '../../../base/collections.js';
import { ancestors } from '../../../base/paths.js';
import { quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, TestRun } from '../../answers.js';
import { absolute, argumentsOf, fromRoot } from '../../asking.js';
import { causeAt, causesOf, outOfReach, reachedBy, whereWritten } from '../../causes.js';
import { coverageRule, leavingOut } from '../../rules.js';
import { withModule } from '../module.js';

const PLUGIN = 'gate_mutate_plugin';

const REPORTS = `
import ast, hashlib

outcomes = {}
lines = {}
bodies = {}
idle = {}
files = set()

def functions_in(scope, prefix):
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from functions_in(node, prefix + "::" + node.name)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield prefix + "::" + node.name, node

def read_bodies(root, file, collected):
    try:
        tree = ast.parse((root / file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    # A helper or a fixture runs although it is no test.
    used = collected | {getattr(node, key, None) for node in ast.walk(tree) for key in ("id", "attr", "arg")}
    last = dict(functions_in(tree, file))
    for name, node in functions_in(tree, file):
        bodies[name] = hashlib.sha256(ascii([ast.dump(one) for one in node.body]).encode()).hexdigest()[:12]
        if node is not last[name] or node.name not in used:
            idle[bodies[name]] = last[name].lineno

def pytest_deselected(items):
    outcomes.update((item.nodeid, "skipped") for item in items)

def pytest_collectreport(report):
    files.add(report.nodeid)
    if report.skipped:
        outcomes[report.nodeid] = "skipped"

def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        outcome = "excused" if hasattr(report, "wasxfail") else report.outcome
        outcomes[report.nodeid] = outcome if outcome in ("excused", "passed", "skipped") else "failed"
        lines[report.nodeid] = report.location[1]

def pytest_sessionfinish(session):
    if not hasattr(session.config, "workerinput"):
        collected = {name.split("[")[0].split("::")[-1] for name in outcomes}
        for file in {name.split("::")[0] for name in [*files, *outcomes]}:
            read_bodies(session.config.rootpath, file, collected)
        tests = [[name, outcome, lines.get(name), bodies.get(name.split("[")[0])] for name, outcome in outcomes.items()]
        answer({"root": str(session.config.rootpath), "tests": tests, "idle": idle})
`;

const SETTINGS = `
import pytest

@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    option = lambda name: getattr(config.option, name, None)
    floor, omit = 0, []
    if option("cov_source") and not option("no_cov"):
        import coverage
        own = coverage.Coverage(config_file=option("cov_config")).config
        floor = own.fail_under if option("cov_fail_under") is None else option("cov_fail_under")
        omit = [*(own.run_omit or []), *(own.report_omit or [])]
    answer({
        "version": pytest.__version__, "file": config.inipath and str(config.inipath), "floor": floor, "omit": omit,
        "paths": config.args, "ignore": option("ignore") or [], "ignore_glob": option("ignore_glob") or [],
        **{name: config.getini(name) for name in ("python_files", "norecursedirs", "testpaths")},
    })
    os._exit(0)
`;

interface Reports {
  root: string;
  tests: [id: string, outcome: TestRun['outcome'], line: number | null, body: string | null][];
  idle: Record<string, number>;
}

type Settings = { version: string; file: string | null; floor: number } & Record<
  'omit' | 'paths' | 'ignore' | 'ignore_glob' | 'python_files' | 'norecursedirs' | 'testpaths',
  string[]
>;

const run = <T>(asking: Asking, code: string) =>
  withModule<T>(asking, { name: PLUGIN, code }, ['-p', PLUGIN, ...argumentsOf(asking)]);

/** A pattern without a `/` is for the name alone, and a `*` matches a `/` too. */
const fits = (file: string, pattern: string): boolean =>
  pattern.includes('/')
    ? picomatch.isMatch(file, `*${pattern}`, { dot: true, bash: true })
    : picomatch.isMatch(path.basename(file), pattern, { dot: true });

export const questions: Questions = {
  async tests(asking) {
    const { ok, answer } = await run<Reports>(asking, REPORTS);
    const tests = answer.tests.map(([id, outcome, line, body]) => {
      const [file = '', ...names] = id.split('::');
      return {
        file: fromRoot(asking, path.resolve(answer.root, file)),
        name: names.join(' > '),
        outcome,
        ...(line !== null && { line: line + 1 }),
        ...(body !== null && { body }),
      };
    });
    return { ok, tests, idle: answer.idle };
  },

  async whyMissed(asking, files) {
    const { answer } = await run<Settings>(asking, SETTINGS);
    const settings = asList(answer.file).map((file) => fromRoot(asking, file));
    const blame = (key: string, rest: string): Cause => {
      const place = whereWritten(asking, settings, new RegExp(`(?<![\\w-])${key}\\s*=|--${key}[= ]`));
      return place ? causeAt(place, rest) : { hint: `pytest ${rest}` };
    };
    const paths = answer.paths.map((one) => one.replace(/::.*/, ''));
    const unreached = outOfReach(asking, paths);
    const isByTestpaths = answer.testpaths.length > 0 && !argumentsOf(asking).some((arg) => answer.paths.includes(arg));
    const elsewhere = blame('testpaths', `looks for tests only in ${answer.testpaths.map(quote).join(', ')}`);
    const misnamed = blame('python_files', `collects only files named ${answer.python_files.map(quote).join(' or ')}`);
    const ignores = [
      ...answer.ignore.map((one) => ({
        matches: reachedBy(asking.cwd, [one]),
        cause: blame('ignore', `has --ignore ${one}`),
      })),
      ...answer.ignore_glob.map((one) => ({
        matches: (file: string) => fits(file, path.resolve(asking.cwd, one)),
        cause: blame('ignore-glob', `has --ignore-glob ${one}`),
      })),
    ];
    const skipped = answer.norecursedirs.map((one) => ({
      one,
      cause: blame('norecursedirs', `does not enter folders named ${quote(one)}`),
    }));
    const named = new Set(paths.flatMap((one) => [...ancestors(path.resolve(asking.cwd, one))]));
    return causesOf(files, (file) => {
      const full = absolute(asking, file);
      if (unreached(file)) return isByTestpaths ? elsewhere : unreached(file);
      if (named.has(full)) return undefined;
      const folders = [...ancestors(path.dirname(full))].filter((folder) => !named.has(folder));
      return (
        ignores.find(({ matches }) => matches(full))?.cause ??
        skipped.find(({ one }) => folders.some((folder) => fits(folder, one)))?.cause ??
        (answer.python_files.some((pattern) => fits(full, pattern)) ? undefined : misnamed)
      );
    });
  },

  async rules(asking, files) {
    const { answer } = await run<Settings>(asking, SETTINGS);
    return {
      sets: [],
      overall: coverageRule({ total: answer.floor }, leavingOut(answer.omit, files)),
      versions: { pytest: answer.version },
    };
  },
};
