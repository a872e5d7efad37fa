import test from 'node:test';
import { type Report, run, type RunOptions } from './index.js';
import { describeRun } from './report/describe/run.js';
import { testCasesOf } from './report/page.js';
import { plainText } from './report/render/plain.js';
import { defused, oneLine, visible } from './report/text.js';

/** The test runner prints all this to a log from which CI takes commands. */
const safeLine = (text: string): string => defused(oneLine(text));

/** Registers a node:test test that runs the table, with a subtest for each result and each other finding. */
export async function testTable(options: RunOptions = {}): Promise<Report> {
  let report!: Report;
  await test('gate-mutate', async (parent) => {
    report = await run({ ...options, signal: AbortSignal.any([parent.signal, options.signal ?? parent.signal]) });
    for (const note of report.notes) parent.diagnostic(safeLine(note));
    for (const { name, outcome, kind, message = '', details = [] } of testCasesOf(describeRun(report))) {
      await parent.test(safeLine(name), { skip: outcome === 'skipped' && safeLine(message) }, () => {
        // Its stack would point here, and the details point at the row.
        const text = defused(visible((outcome === 'error' ? '' : `${kind}: `) + plainText(details)));
        if (outcome !== 'passed') throw Object.assign(new Error(text), { stack: text });
      });
    }
  });
  return report;
}
