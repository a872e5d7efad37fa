import { EXIT, type ExpectedError } from '../base/errors.js';
import { run } from '../prove/run.js';
import { mergeReports } from '../results/merge.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { Publisher } from './publish.js';

export async function runCommand(context: Context): Promise<number> {
  const { args, flags, signal } = context;
  const publisher = new Publisher(context);
  const report = await run({ ...toOptions(flags, args, signal), onEvent: publisher.onEvent });
  if (report.exitCode !== EXIT.aborted) return publisher.finish(report);
  const { exitCode, message } = signal.reason as ExpectedError;
  return publisher.finish({ ...report, exitCode, error: message });
}

export async function reportCommand(context: Context): Promise<number> {
  const report = mergeReports(context.args);
  const publisher = new Publisher(context);
  for (const text of report.notes) publisher.onEvent({ type: 'note', text });
  for (const result of report.results) publisher.onEvent({ type: 'result', result });
  return publisher.finish(report);
}
