import { groupBy, sumOf } from '../base/collections.js';
import { REPORT_MARK } from '../base/report-file.js';
import type { AnyReport } from './about.js';
import { markup, oneLine } from './text.js';

/** A part of a report, as a test runner sees it. */
export interface TestCase {
  suite: string;
  name: string;
  outcome: 'passed' | 'skipped' | 'failure' | 'error';
  kind: string;
  message: string;
  details: string;
  durationMs: number;
}

/** The case for a report's error, if it has one. */
export function errorCases({ error, exitCode }: AnyReport): TestCase[] {
  if (error === null) return [];
  const [kind, message] = [`exit ${exitCode}`, error.split('\n')[0]!];
  return [{ suite: 'gate-mutate', name: 'the run', outcome: 'error', kind, message, details: error, durationMs: 0 }];
}

const attribute = (text: string): string => markup(oneLine(text));

const seconds = (cases: TestCase[]): string => (sumOf(cases, (one) => one.durationMs) / 1000).toFixed(3);

const tally = (cases: TestCase[], outcome: TestCase['outcome']): number =>
  cases.filter((one) => one.outcome === outcome).length;

const totals = (cases: TestCase[]): string =>
  `tests="${cases.length}" failures="${tally(cases, 'failure')}" errors="${tally(cases, 'error')}" time="${seconds(cases)}"`;

function testCase(one: TestCase): string {
  const { outcome, kind, message, details } = one;
  const open = `    <testcase name="${attribute(one.name)}" classname="${attribute(one.suite)}" time="${seconds([one])}"`;
  if (outcome === 'passed') return `${open}/>`;
  const inner =
    outcome === 'skipped'
      ? `<skipped>${markup(message)}</skipped>`
      : `<${outcome} type="${attribute(kind)}" message="${attribute(message)}">${markup(details)}</${outcome}>`;
  return `${open}>\n      ${inner}\n    </testcase>`;
}

/** JUnit XML, as the Jenkins schema has it. */
export function toJunit(cases: TestCase[]): string {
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
