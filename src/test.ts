import test from 'node:test';
import { type Report, run, type RunOptions } from './index.js';
import { testCasesOf } from './report/test-cases.js';
import { oneLine, visible } from './report/text.js';

/** Registers a node:test test that runs the table, with a subtest for each result and each other finding. */
export async function testTable(options: RunOptions = {}): Promise<Report> {
  let report!: Report;
  await test('gate-mutate', async (parent) => {
    report = await run({ ...options, signal: AbortSignal.any([parent.signal, options.signal ?? parent.signal]) });
    for (const note of report.notes) parent.diagnostic(oneLine(note));
    for (const { name, outcome, message, details } of testCasesOf(report)) {
      await parent.test(oneLine(name), { skip: outcome === 'skipped' && oneLine(message) }, () => {
        // Its stack would point here, and the details point at the row.
        const text = visible(outcome === 'error' ? details : `${message.split(':')[0]}: ${details}`);
        if (outcome !== 'passed') throw Object.assign(new Error(text), { stack: text });
      });
    }
  });
  return report;
}
