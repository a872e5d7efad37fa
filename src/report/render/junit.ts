import { groupBy, sumOf } from '../../base/collections.js';
import { REPORT_MARK } from '../../base/report-file.js';
import { type Page, type TestCase, testCasesOf } from '../page.js';
import { markup, oneLine } from '../text.js';
import { plainText } from './plain.js';

const attribute = (text: string): string => markup(oneLine(text));

const seconds = (cases: TestCase[]): string => (sumOf(cases, (one) => one.durationMs ?? 0) / 1000).toFixed(3);

const tally = (cases: TestCase[], outcome: TestCase['outcome']): number =>
  cases.filter((one) => one.outcome === outcome).length;

const totals = (cases: TestCase[]): string =>
  `tests="${cases.length}" failures="${tally(cases, 'failure')}" errors="${tally(cases, 'error')}" time="${seconds(cases)}"`;

function testCase(one: TestCase): string {
  const { outcome, kind = '', message = '', details = [] } = one;
  const open = `    <testcase name="${attribute(one.name)}" classname="${attribute(one.suite)}" time="${seconds([one])}"`;
  if (outcome === 'passed') return `${open}/>`;
  const inner =
    outcome === 'skipped'
      ? `<skipped>${markup(message)}</skipped>`
      : `<${outcome} type="${attribute(kind)}" message="${attribute(message)}">${markup(plainText(details))}</${outcome}>`;
  return `${open}>\n      ${inner}\n    </testcase>`;
}

/** JUnit XML, as the Jenkins schema has it. */
export function toJunit(page: Page): string {
  const cases = testCasesOf(page);
  const suites = [...groupBy(cases, ({ suite }) => suite)].flatMap(([name, own]) => [
    `  <testsuite name="${attribute(name)}" ${totals(own)} skipped="${tally(own, 'skipped')}">`,
    ...own.map(testCase),
    '  </testsuite>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    REPORT_MARK,
    `<testsuites name="gate-mutate" ${totals(cases)}>`,
    ...suites,
    '</testsuites>\n',
  ].join('\n');
}
