import picomatch from 'picomatch';
import { cached } from '../../../base/cached.js';
import { asList } from '../../../base/collections.js';
import { isInside } from '../../../base/paths.js';
import { escaped, quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, TestRun } from '../../answers.js';
import { absolute, argumentsOf, jsonOf, nearest, runTool, textOf, without } from '../../asking.js';
import { causeAt, causesOf, whereWritten } from '../../causes.js';
import { coverageRule, floorsIn, leavingOut } from '../../rules.js';
import { fromRealRoot } from '../modules.js';

interface Report {
  testResults: {
    name: string;
    assertionResults: {
      ancestorTitles: string[];
      title: string;
      status: string;
      failing?: boolean;
      location?: { line: number } | null;
    }[];
  }[];
}

interface Settings {
  version: string;
  globalConfig: {
    collectCoverage: boolean;
    collectCoverageFrom?: string[];
    coverageThreshold?: Record<string, Record<string, number>>;
  };
  configs: (Record<'roots' | 'testMatch' | 'testRegex' | 'testPathIgnorePatterns', string[]> & { rootDir: string })[];
}

const SETTINGS_FILES = [
  ...['js', 'ts', 'mjs', 'cjs', 'mts', 'cts', 'json'].map((end) => `jest.config.${end}`),
  'package.json',
];

const settingsOf = async (asking: Asking): Promise<Settings> =>
  jsonOf(asking, await runTool(asking, ['--showConfig=true', ...argumentsOf(asking)]));

export const questions: Questions = {
  async tests(asking) {
    const file = asking.newFile('.json');
    const own = without(argumentsOf(asking), '--json', '--outputFile');
    const ran = await runTool(asking, ['--json', '--testLocationInResults', `--outputFile=${file}`, ...own]);
    const linesOf = cached((name: string) => textOf(asking, fromRealRoot(asking, name)).split('\n'));
    const tests = jsonOf<Report>(asking, ran, file).testResults.flatMap(({ name, assertionResults }) =>
      assertionResults.map(({ ancestorTitles, title, status, failing, location }): TestRun => {
        // Before version 30, only the test's own line says that it is expected to fail.
        failing ??= /\b(it|test)[.\w]*\.failing\b/.test(linesOf(name)[(location?.line ?? 0) - 1] ?? '');
        const outcome =
          status === 'failed' ? 'failed' : status !== 'passed' ? 'skipped' : failing ? 'excused' : 'passed';
        return {
          file: fromRealRoot(asking, name),
          name: [...ancestorTitles, title].join(' > '),
          line: location?.line,
          outcome,
        };
      }),
    );
    return { ok: ran.ok, tests };
  },

  async whyMissed(asking, files) {
    const [config, ...others] = (await settingsOf(asking)).configs;
    if (!config || others.length > 0) return new Map();
    const isNamed = asking.argv.some((arg) => /^(-c|--config)(=|$)/.test(arg));
    const settings = isNamed ? [] : asList(nearest(asking, SETTINGS_FILES));
    const shown = (text: string) => quote(text.replace(config.rootDir, '<rootDir>'));
    const blame = (key: string, rest: string): Cause => {
      const place = whereWritten(asking, settings, new RegExp(`\\b${escaped(key)}["']?\\s*:`));
      return place ? causeAt(place, rest) : { hint: `Jest ${rest}` };
    };
    const { roots, testMatch, testRegex, testPathIgnorePatterns } = config;
    const elsewhere = blame('roots', `looks for tests only in ${roots.map(shown).join(', ')}`);
    const misnamed = blame(
      testRegex.length > 0 ? 'testRegex' : 'testMatch',
      `takes only the tests that match ${[...testMatch, ...testRegex].map(shown).join(' or ')}`,
    );
    const ignored = cached((pattern) => blame('testPathIgnorePatterns', `ignores ${shown(pattern)}`));
    const matches = picomatch(
      testMatch.filter((one) => !one.startsWith('!')),
      { dot: true },
    );
    return causesOf(files, (file) => {
      const full = absolute(asking, file);
      const fits = (pattern: string) => new RegExp(pattern).test(full);
      if (!roots.some((root) => isInside(absolute(asking, fromRealRoot(asking, root)), full))) return elsewhere;
      return matches(full) || testRegex.some(fits) ? testPathIgnorePatterns.filter(fits).map(ignored)[0] : misnamed;
    });
  },

  async rules(asking, files) {
    const { version, globalConfig } = await settingsOf(asking);
    const { collectCoverage, coverageThreshold = {}, collectCoverageFrom = [] } = globalConfig;
    const excluded = leavingOut(
      collectCoverageFrom.filter((one) => one.startsWith('!')).map((one) => one.slice(1)),
      files,
    );
    const rules = Object.entries(collectCoverage ? coverageThreshold : {}).flatMap(([part, floors]) =>
      Object.entries(
        part === 'global'
          ? coverageRule(floorsIn(floors), excluded)
          : coverageRule(floorsIn(floors), [], `coverage of ${part}`),
      ),
    );
    return { sets: [], overall: Object.fromEntries(rules), versions: { jest: version } };
  },
};
