import path from 'node:path';
import { cached } from '../../../base/cached.js';
import { asList, isRecord } from '../../../base/collections.js';
import { quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, TestRun } from '../../answers.js';
import { absolute, argumentsOf, fromRoot, jsonOf, newScript, runTool, without } from '../../asking.js';
import { causeAt, causesOf, listedUnder, reachedBy, whereWritten } from '../../causes.js';
import { coverageRule, floorsIn, leavingOut } from '../../rules.js';
import { fromRealRoot } from '../modules.js';

/** Vitest 3 calls both hooks, and the versions before and after it call one. */
const REPORTS = `
function* testsIn(task, file, names) {
  if (task.tasks) {
    for (const inner of task.tasks) yield* testsIn(inner, file, [...names, inner.name]);
    return;
  }
  const ran = { pass: task.fails ? 'excused' : 'passed', fail: 'failed' }[task.result?.state];
  yield { file, name: names.join(' > '), line: task.location?.line, outcome: ran ?? 'skipped' };
}
const report = (files) => answer(files.flatMap((file) => [...testsIn(file, file.filepath, [])]));
export default class {
  onFinished(files) { report(files); }
  onTestRunEnd(modules) { report(modules.map(({ task }) => task)); }
}
`;

const SETTINGS = `
export default class {
  onInit({ config, version, projects = [], server, vite = server }) {
    const { root, dir, include, exclude, includeSource, coverage: { enabled, thresholds, exclude: uncovered } } = config;
    const hasProjects = projects.length > 1 || Boolean(config.projects ?? config.workspace);
    const file = vite.config.configFile;
    answer({ version, file, folder: dir || root, include, exclude, includeSource, hasProjects, enabled, thresholds, uncovered });
    process.exit(0);
  }
}
`;

interface Settings {
  version?: string;
  file?: string;
  folder: string;
  include: string[];
  exclude: string[];
  includeSource?: string[];
  hasProjects: boolean;
  enabled: boolean;
  thresholds?: Record<string, unknown>;
  uncovered?: string[];
}

async function withReporter<T>(asking: Asking, code: string): Promise<{ ok: boolean; answer: T }> {
  const file = asking.newFile('.json');
  const start = `import fs from 'node:fs';\nconst answer = (value) => fs.writeFileSync(${JSON.stringify(file)}, JSON.stringify(value));`;
  const own = without(argumentsOf(asking), '--run', '--reporter --outputFile');
  const ran = await runTool(asking, [...own, '--run', `--reporter=${newScript(asking, '.mjs', start + code)}`]);
  return { ok: ran.ok, answer: jsonOf<T>(asking, ran, file) };
}

export const questions: Questions = {
  async tests(asking) {
    const { ok, answer } = await withReporter<TestRun[]>(asking, REPORTS);
    return { ok, tests: answer.map((test) => ({ ...test, file: fromRealRoot(asking, test.file) })) };
  },

  async whyMissed(asking, files) {
    const { answer } = await withReporter<Settings>(asking, SETTINGS);
    // Each project has its own patterns.
    if (answer.hasProjects) return new Map();
    const settings = asList(answer.file).map((file) => fromRealRoot(asking, file));
    const folder = absolute(asking, fromRealRoot(asking, answer.folder));
    const blame = (key: string, pattern: string, rest: string): Cause => {
      const place = whereWritten(asking, settings, listedUnder(key, pattern));
      return place ? causeAt(place, rest) : { hint: `Vitest ${rest}` };
    };
    const included = [...answer.include, ...(answer.includeSource ?? [])];
    const isIncluded = reachedBy(folder, included);
    const where = folder === asking.root ? '' : ` in ${fromRoot(asking, folder)}`;
    const misnamed = blame(
      'include',
      included[0] ?? '',
      `takes only the tests that match ${included.map(quote).join(' or ')}${where}`,
    );
    const excludes = answer.exclude.map((pattern) => ({
      pattern,
      matches: reachedBy(folder, [pattern, path.join(pattern, '**')]),
    }));
    const excluded = cached((pattern) => blame('exclude', pattern, `excludes ${quote(pattern)}`));
    return causesOf(files, (file) => {
      const full = absolute(asking, file);
      return isIncluded(full)
        ? excludes.filter(({ matches }) => matches(full)).map(({ pattern }) => excluded(pattern))[0]
        : misnamed;
    });
  },

  async rules(asking, files) {
    const { answer } = await withReporter<Settings>(asking, SETTINGS);
    const thresholds = (answer.enabled && answer.thresholds) || {};
    const parts = Object.entries(thresholds).flatMap(([glob, own]) =>
      isRecord(own) ? Object.entries(coverageRule(floorsIn(own), [], `coverage of ${glob}`)) : [],
    );
    const overall = {
      ...coverageRule(floorsIn(thresholds), leavingOut(answer.uncovered ?? [], files)),
      ...Object.fromEntries(parts),
    };
    return { sets: [], overall, versions: { vitest: answer.version ?? '' } };
  },
};
