import { type Diagnostic, finding, type Status, type Test } from '../../../output/diagnostic.js';
import { neverRan } from '../../../output/failures.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { MOST_HELD, type Shape, TAKEN } from '../../../output/line-reader.js';
import { endsOf } from '../../../output/names.js';
import { detach } from '../../../output/output.js';
import { missedFloor } from '../../coverage.js';
import { type DefinedTest, testsIn } from '../test-source.js';

const tool = 'pytest';
const OUTCOMES: Record<string, Status> = { PASSED: 'passed', FAILED: 'failed', ERROR: 'failed' };
const OUTCOME = 'PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS';
const NODE_ID = String.raw`([^\s:]+\.\w+)::([^\s[]+(?:\[.*?\])?)`;
const OUTCOME_FIRST = new RegExp(String.raw`^(?:\[ *\d+%\] )?(${OUTCOME}) ${NODE_ID}(?: - .*| *)$`);
const OUTCOME_LAST = new RegExp(String.raw`^${NODE_ID} (${OUTCOME})\b`);
const UNCOLLECTED = /^ERROR (\S+\.py)(?: - .*)?$/;
const SECTION = /^=+ (.+) =+$|^\d+ (?:failed|passed|skipped|errors?|warnings?)\b.* in [\d.]+s/;
/** Under a test's heading, these show source and captured output. */
const LISTINGS = ['FAILURES', 'ERRORS', 'PASSES', 'XFAILURES'];
const WARNED = /^(?: {2}|[^\s:]+\.py(?:::\S+)?(?:: \d+ warnings?)?$)/;
const HEADING = /^_+ (\S.*?) _+$/;

/** A parameter may hold `::` and dots. */
function partsOf(path: string, separator: string): string[] {
  const bracket = path.indexOf('[');
  if (bracket === -1) return path.split(separator);
  const parts = path.slice(0, bracket).split(separator);
  return [...parts.slice(0, -1), parts.at(-1)! + path.slice(bracket)];
}

function testOf(file: string, parts: string[], status: Status, text: string): Test {
  const check = `${file}::${parts.join('::')}`;
  const dotted = parts.join('.');
  const module = file.slice(file.lastIndexOf('/') + 1, file.lastIndexOf('.'));
  const aliases = [...endsOf(parts, '::'), dotted, `${module}.${dotted}`];
  const within = [file];
  for (const name of parts.slice(0, -1)) within.push(name, `${file}::${name}`);
  const listed = text.startsWith('FAILED');
  return { kind: 'test', tool, check, id: check, aliases, status, text, place: { file }, within, listed };
}

const results: Shape = {
  sign: new RegExp(
    String.raw`^(?:=+ |\d+ (?:failed|passed|skipped|error|warning)|[^\s:]+::|(?:\[ *\d+%\] )?(?:${OUTCOME}) )`,
  ),
  reader({ isLabel, needsPass }) {
    let section = '';
    let [inListing, inMessage] = [false, false];
    // The headings of failures stand in for the summary lines, which `-r` can turn off.
    const headings = new Map<string, Test>();
    let isSummarised = false;
    // In CI the summary repeats the whole of each error, which the listing has shown after `E`.
    const errorLines = new Set<string>();

    function result(line: string, outcome: string, file: string, path: string): Diagnostic[] {
      if (outcome === 'PASSED' && !needsPass(line)) return TAKEN;
      const test = testOf(file, partsOf(path, '::'), OUTCOMES[outcome] ?? 'skipped', line);
      if (test.status !== 'failed') return [test];
      inMessage = line.includes(' - ');
      if (outcome === 'ERROR') return neverRan(test);
      isSummarised = true;
      const suite = { kind: 'test', tool, status: 'failed', text: line, parent: true } as const;
      return [test, ...test.within!.filter(isLabel).map((check) => ({ ...suite, check }))];
    }

    function listed(line: string): void {
      if (line.startsWith('E  ') && errorLines.size < MOST_HELD) errorLines.add(detach(line.slice(1).trim()));
      const name = section === 'FAILURES' && headings.size < MOST_HELD && HEADING.exec(line)?.[1];
      if (!name || name.startsWith('_ ')) return;
      const check = detach(name);
      const aliases = endsOf(partsOf(check, '.'), '.');
      headings.set(check, { kind: 'test', tool, check, aliases, status: 'failed', text: detach(line) });
    }

    return {
      isOpen: () => inMessage || section === 'warnings summary' || LISTINGS.includes(section),
      read(line) {
        if ((inMessage &&= errorLines.has(detach(line.trim())))) return TAKEN;
        const title = SECTION.exec(line);
        if (title) [section, inListing] = [title[1] ?? '', false];
        if (section === 'warnings summary' && WARNED.test(line)) return TAKEN;
        inListing ||= LISTINGS.includes(section) && HEADING.test(line);
        if (inListing) return (listed(line), TAKEN);
        const last = OUTCOME_LAST.exec(line);
        if (last) return result(line, last[3]!, last[1]!, last[2]!);
        const first = OUTCOME_FIRST.exec(line);
        if (first) return result(line, first[1]!, first[2]!, first[3]!);
        const file = UNCOLLECTED.exec(line)?.[1];
        return file === undefined ? undefined : [finding(tool, '', 'failed', line, { file })];
      },
      end() {
        const rest = isSummarised ? [] : [...headings.values()];
        headings.clear();
        errorLines.clear();
        isSummarised = false;
        return rest;
      },
    };
  },
};

const PROGRESS = /^(\S+\.py) ([.FExX]*s[.sFExX]*) *(?:\[ *\d+%\])?$/;
const SKIP_SUMMARY = /^SKIPPED \[\d+\] ([^\s:]+\.py)(?::(\d+))?: /;

/** Which tests of a file a line says were skipped. Where that is in doubt, none. */
function skippedAmong(tests: DefinedTest[], line: string, next: string): DefinedTest[] {
  const outcomes = PROGRESS.exec(line)?.[2];
  if (outcomes) {
    if (/^[.sFExX]+ *(?:\[ *\d+%\])?$/.test(next)) return [];
    if (/^s+$/.test(outcomes)) return outcomes.length >= tests.length ? tests : [];
    const marked = tests.filter(({ maySkip }) => maySkip);
    return marked.length === outcomes.replace(/[^s]/g, '').length ? marked : [];
  }
  // A module that skips itself does so above its first test.
  const number = Number(SKIP_SUMMARY.exec(line)?.[2]);
  const own = tests.filter((test) => test.line === number);
  return own.length === 0 && number < (tests[0]?.line ?? 0) && /could not import|module/i.test(line) ? tests : own;
}

/** `test_a.py s..` and the summary of `-rs` give the file of a skipped test, and not its name. */
const skips: Shape = {
  sign: /^(?:\S+\.py [.FExX]*s|SKIPPED \[\d)/,
  keyword: '.py',
  reader: ({ source }) => ({
    read(line, next) {
      const file = (PROGRESS.exec(line) ?? SKIP_SUMMARY.exec(line))?.[1];
      if (file === undefined) return undefined;
      return skippedAmong(testsIn(source(file) ?? ''), line, next).map(({ path }) => ({
        ...testOf(file, path, 'skipped', line),
        skip: 'unnamed',
      }));
    },
  }),
};

/** How its JUnit report words a failure that is not the test's own. */
const NOT_ITS_OWN = /^(failed on (setup|teardown)|collection failure|worker '.*' crashed)/;

/** As pytest-cov and coverage.py say it. */
const COVERAGE = missedFloor(
  tool,
  /^(?:FAIL Required test coverage of .* not reached|(?:ERROR: )?Coverage failure: total of)/,
);

export const output: ToolOutput = {
  shapes: [COVERAGE, skips, results],
  ownTest(test, { fields: { message }, source }) {
    if (test.status === 'failed') return NOT_ITS_OWN.test(String(message)) ? neverRan(test) : undefined;
    if (message !== 'collection skipped') return undefined;
    const file = `${test.check.replaceAll('.', '/')}.py`;
    return [test, ...testsIn(source(file) ?? '').map(({ path }) => testOf(file, path, 'skipped', test.text))];
  },
};
